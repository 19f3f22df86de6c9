"""Changing and writing the lines of YOLO's label files."""

from __future__ import annotations

from dataclasses import dataclass

from curator.arrays import Floats
from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, ObjectChange
from curator.exchange.entries import ImageEntry
from curator.exchange.lines import Line, split_lines
from curator.exchange.patchers.yolo_outlines import ring_of
from curator.geometry import HIDDEN, UNLABELLED, Box, Instance, Keypoints
from curator.text_patches.numbers import FRACTION_DECIMALS, NumberStyle
from curator.text_patches.text_patch import Span, TextPatch

_BOX_WORDS = 5
"""The class, the centre and the size."""
_NOWHERE = -1.0
"""An unlabelled point's coordinates, where points have no visibility."""


@dataclass(frozen=True)
class LineStyle:
    """What a set's lines hold, and how they are spelt."""

    numbers: NumberStyle = NumberStyle(FRACTION_DECIMALS, FRACTION_DECIMALS)  # noqa: RUF009 - it is frozen.
    flags: NumberStyle = NumberStyle(0)  # noqa: RUF009
    separator: str = " "
    line_end: str = "\n"
    point_count: int = 0
    values_a_point: int = 3

    @classmethod
    def of(cls, patch: TextPatch, line: Line, instance: Instance) -> LineStyle:
        """Take the style of one object's line."""
        spans = _word_spans(patch, line)
        count = len(instance.keypoints or ())
        values_a_point = (len(line.words) - _BOX_WORDS) // count if count else 3
        flags = line.words[_BOX_WORDS + 2 :: 3] if count and values_a_point == 3 else []
        return cls(
            NumberStyle.like(line.words[1:_BOX_WORDS], FRACTION_DECIMALS),
            NumberStyle.like(flags, 0),
            patch.text[spans[1][1] : spans[2][0]],
            patch.line_end,
            count,
            values_a_point,
        )


def edit_labels(patch: TextPatch, change: EntryChange, usual: LineStyle) -> None:
    """Make an image's changes in its label file. `usual` is the style of the set."""
    lines = {line.number: line for line in split_lines(patch.plain_text)}
    for each in change.edited:
        _edit_line(patch, lines[each.place], each, change.entry, usual)
    patch.delete_lines(change.deleted)
    entry = change.entry
    style = usual
    if entry.instances and not usual.point_count:
        style = LineStyle.of(patch, lines[entry.object_places[-1]], entry.instances[-1])
    for instance in change.added:
        patch.add_line(style.separator.join(_new_words(instance, entry, style)))


def _edit_line(
    patch: TextPatch, line: Line, change: ObjectChange, entry: ImageEntry, usual: LineStyle
) -> None:
    old = change.old
    new = change.new
    style = LineStyle.of(patch, line, old)
    spans = _word_spans(patch, line)
    words = {}
    if new.class_id != old.class_id:
        words[0] = _class_word(new, entry)
    ring = ring_of(new)
    old_ring = ring_of(old)
    score_at = _BOX_WORDS if old_ring is None else 1 + old_ring.size
    if ring is not None:
        _edit_ring(patch, line, old_ring, ring, style)
    elif new.box != old.box:
        assert new.box is not None
        for at, (before, after) in enumerate(zip(line.numbers(1), _centred(new.box), strict=False), 1):
            if style.numbers.differs(before, after):
                words[at] = style.numbers.spell(after)
    if new.keypoints is not None and new.keypoints is not old.keypoints:
        if old.keypoints is not None:
            pairs = zip(
                _pose_words(old.keypoints, entry, style),
                _pose_words(new.keypoints, entry, style),
                strict=True,
            )
            words |= {at: after for at, (before, after) in enumerate(pairs, _BOX_WORDS) if after != before}
            words |= _newly_placed(old.keypoints, new.keypoints, entry, style)
        elif len(spans) == _BOX_WORDS:
            added = _pose_words(new.keypoints, entry, usual)
            patch.insert(spans[-1][1], "".join(style.separator + word for word in added))
        else:
            raise CannotHold(
                f"A line of {patch.path} holds an outline or a score, so it cannot take landmarks."
            )
    if "score" in change.attributes:
        if len(spans) != score_at + 1:
            raise CannotHold(f"A line of {patch.path} has no score to change.")
        words[score_at] = style.numbers.spell(new.attributes["score"])
    for at, word in words.items():
        patch.replace(*spans[at], word)


def _edit_ring(patch: TextPatch, line: Line, old: Floats | None, new: Floats, style: LineStyle) -> None:
    """Write vertices in the place of a line's old ones, or of its box. Those that stay keep their digits."""
    spans = _word_spans(patch, line)
    if old is not None and old.shape == new.shape:
        for span, before, after in zip(spans[1:], old.flat, new.flat, strict=False):
            if style.numbers.differs(before, after):
                patch.replace(*span, style.numbers.spell(after))
        return
    pairs = zip(line.words[1::2], line.words[2::2], strict=False)
    written = {} if old is None else dict(zip(map(tuple, old.tolist()), pairs, strict=False))
    words = [
        word for x, y in new.tolist() for word in written.get((x, y)) or map(style.numbers.spell, (x, y))
    ]
    last = _BOX_WORDS - 1 if old is None else old.size
    patch.replace(spans[1][0], spans[last][1], style.separator.join(words))


def _newly_placed(old: Keypoints, new: Keypoints, entry: ImageEntry, style: LineStyle) -> dict[int, str]:
    """Spell the points that were unlabelled and are not now. The line may have had any numbers for them."""
    size = style.values_a_point
    is_placed = (old.visibility == UNLABELLED) & (new.visibility != UNLABELLED)
    words = _pose_words(new, entry, style)
    return {_BOX_WORDS + at: word for at, word in enumerate(words) if is_placed[at // size]}


def _new_words(instance: Instance, entry: ImageEntry, style: LineStyle) -> list[str]:
    assert instance.box is not None
    ring = ring_of(instance)
    values = _centred(instance.box) if ring is None else ring.ravel().tolist()
    words = [_class_word(instance, entry), *map(style.numbers.spell, values)]
    keypoints = instance.keypoints
    if keypoints and (style.point_count or keypoints.bounds()):
        return words + _pose_words(keypoints, entry, style)
    if "score" in instance.attributes and (ring is None or instance.attributes["score"]):
        words.append(style.numbers.spell(instance.attributes["score"]))
    return words


def _pose_words(keypoints: Keypoints, entry: ImageEntry, style: LineStyle) -> list[str]:
    has_flags = style.values_a_point == 3
    if not has_flags and (keypoints.visibility == HIDDEN).any():
        raise CannotHold(f"A landmark of {entry.name} is hidden, but this set's points have no visibility.")
    words = []
    for point, state in zip(keypoints.points.tolist(), keypoints.visibility.tolist(), strict=True):
        blank = 0.0 if has_flags else _NOWHERE
        words += [style.numbers.spell(blank if state == UNLABELLED else value) for value in point]
        if has_flags:
            words.append(style.flags.spell(state))
    return words


def _class_word(instance: Instance, entry: ImageEntry) -> str:
    if instance.class_id is None or instance.class_id < 0:
        raise CannotHold(
            f"An object of {entry.name} has the class {instance.class_id}, but YOLO's count from 0."
        )
    return str(instance.class_id)


def _centred(box: Box) -> list[float]:
    return [(box.left + box.right) / 2, (box.top + box.bottom) / 2, box.width, box.height]


def _word_spans(patch: TextPatch, line: Line) -> list[Span]:
    spans = []
    position = patch.line_spans[line.number - 1][0]
    for word in line.words:
        start = patch.text.index(word, position)
        position = start + len(word)
        spans.append((start, position))
    return spans
