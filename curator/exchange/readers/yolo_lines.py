"""What the numbers on YOLO's lines mean. One line cannot tell, so it is decided for the whole set."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from curator.errors import Ambiguous, CuratorError, Remedy
from curator.exchange.entries import flagged_keypoints
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE, Box, Keypoints

Values = Sequence[float]
"""The numbers that follow a line's class."""
PointShape = tuple[int, int]
"""Ultralytics' `kpt_shape`: the number of points, and of values to a point."""

_BOX = 4
_SHORTEST_OUTLINE = 6
_CORNERS = 8
_FACE_SHAPE = (5, 2)
_FACE = 14
_BEYOND_FRACTIONS = 2
_ENOUGH_TO_DOUBT = 3
"""Outlines vary in length, so this many lines of one length may be something else."""


class LineKind(StrEnum):
    """What follows the class on a line. In a set of any kind, a line may hold just a box."""

    BOX = "box"
    POSE = "pose"
    FACE = "face"
    OUTLINE = "outline"
    ROTATED = "rotated"


_DESCRIPTIONS = {
    LineKind.BOX: "A box",
    LineKind.POSE: "A box and its keypoints",
    LineKind.FACE: "A face's box and five landmarks",
    LineKind.OUTLINE: "The points of an outline",
    LineKind.ROTATED: "The corners of a rotated box",
}


@dataclass(frozen=True)
class LineParts:
    """What one line holds."""

    box: Box
    keypoints: Keypoints | None = None
    outline: Values = ()
    """x, y, x, y and so on, of an outline or of a rotated box's corners. `box` is then the one around it."""
    confidence: float | None = None


@dataclass(frozen=True)
class LineFormat:
    """How to read every line of a set."""

    kind: LineKind
    point_shape: PointShape = (0, 0)
    has_confidence: bool = False
    """An outline may end with a confidence. Otherwise an odd number out is a fault."""

    def parse(self, values: Values) -> LineParts:
        """Read a line's numbers, or refuse them if they are not what the set's lines are."""
        if len(values) < _BOX:
            raise CuratorError(f"a class and at least 4 numbers are needed, but there are {len(values)}.")
        if len(values) <= _BOX + 1 or self.kind is LineKind.BOX:
            return LineParts(_read_box(values), confidence=_read_confidence(values, _BOX, "a box"))
        if self.kind in (LineKind.POSE, LineKind.FACE):
            return self._parse_points(values)
        return self._parse_outline(values)

    def _parse_points(self, values: Values) -> LineParts:
        count, width = self.point_shape
        end = _BOX + count * width
        if len(values) not in (end, end + 1) or width not in (2, 3):
            raise CuratorError(
                f"{len(values) - _BOX} numbers follow the box, which does not fit kpt_shape {[count, width]}."
            )
        points = values[_BOX:end]
        keypoints = flagged_keypoints(points) if width == 3 else _read_bare_points(points)
        return LineParts(_read_box(values), keypoints, confidence=_read_confidence(values, end, "a pose"))

    def _parse_outline(self, values: Values) -> LineParts:
        end = len(values) - (self.has_confidence and len(values) % 2)
        if self.kind is LineKind.ROTATED and end != _CORNERS:
            raise CuratorError(f"the set's lines are rotated boxes of 8 numbers, but this has {end}.")
        if end % 2:
            raise CuratorError(
                f"{len(values)} numbers are no box, pose or outline. For a pose, give kpt_shape."
            )
        outline = values[:end]
        if max(outline) >= _BEYOND_FRACTIONS:
            raise CuratorError(
                f"an outline is in fractions of the image, but this has {max(outline):g}. "
                "For a pose, give kpt_shape."
            )
        confidence = _read_confidence(values, end, "an outline")
        return LineParts(Box.around(outline), outline=outline, confidence=confidence)


def decide_format(
    lines: Sequence[Values], stated_shape: PointShape | None, is_described: bool, chosen: str | None
) -> LineFormat:
    """Decide what a set's lines are. Raises `Ambiguous` if the user must choose.

    `is_described` says that the set has a data.yaml, in which a pose set would state its `kpt_shape`.
    """
    long_lines = [values for values in lines if len(values) >= _SHORTEST_OUTLINE]
    lengths = Counter(map(len, long_lines))
    usual_length = max(lengths, key=lengths.__getitem__, default=_BOX)
    chosen_kind = _kind_named(chosen) if chosen else None
    if chosen_kind and long_lines:
        kind = chosen_kind
    elif stated_shape:
        kind = LineKind.POSE
    elif long_lines:
        kind = _infer_kind(long_lines, usual_length, is_described)
    else:
        kind = LineKind.BOX
    if kind is LineKind.POSE:
        usual = [values for values in long_lines if len(values) == usual_length]
        return LineFormat(kind, stated_shape or _infer_point_shape(usual))
    if kind is LineKind.FACE:
        return LineFormat(kind, _FACE_SHAPE)
    return LineFormat(kind, has_confidence=_holds_for_most(lambda values: len(values) % 2 == 1, long_lines))


def _kind_named(name: str) -> LineKind:
    try:
        return LineKind(name)
    except ValueError as error:
        raise CuratorError(f"YOLO's lines cannot be “{name}”. They are {', '.join(LineKind)}.") from error


def _infer_kind(lines: Sequence[Values], usual_length: int, is_described: bool) -> LineKind:
    """Tell the kind from the lines that hold more than a box."""
    usual = [values for values in lines if len(values) == usual_length]
    if 2 * len(usual) <= len(lines):
        return LineKind.OUTLINE
    has_flags = all(map(_has_visibility_flags, usual))
    if has_flags and (usual_length % 2 or any(VISIBLE in values[_BOX:] for values in usual)):
        return LineKind.POSE
    if usual_length in (_FACE, _FACE + 1) and _holds_for_most(_is_face, usual):
        return LineKind.FACE
    if len(usual) < len(lines):
        return LineKind.OUTLINE
    if usual_length in (_CORNERS, _CORNERS + 1) and _holds_for_most(_is_parallelogram, usual):
        return LineKind.ROTATED
    rivals = _rivals_of_outlines(usual, has_flags, is_described)
    if rivals:
        raise _ambiguity([*rivals, LineKind.OUTLINE], usual_length)
    return LineKind.OUTLINE


def _rivals_of_outlines(lines: Sequence[Values], has_flags: bool, is_described: bool) -> list[LineKind]:
    """List what else lines of one length could be."""
    width = _infer_point_shape(lines)[1]
    are_in_boxes = _holds_for_most(lambda values: _are_points_in_box(values, width), lines)
    are_many = len(lines) >= _ENOUGH_TO_DOUBT
    rivals = []
    if are_in_boxes and len(lines[0]) == _FACE:
        rivals.append(LineKind.FACE)
    if (are_in_boxes and are_many) or (has_flags and not is_described):
        rivals.append(LineKind.POSE)
    if are_many and len(lines[0]) == _BOX + 2:  # A tracker writes a box, a confidence and an id.
        rivals.append(LineKind.BOX)
    return rivals


def _ambiguity(kinds: Sequence[LineKind], length: int) -> Ambiguous:
    error = Ambiguous(
        f"The YOLO lines have {length} numbers after the class, which can be read in more than one way. "
        f"Say what they are: {' or '.join(kinds)}.",
        remedy=Remedy.YOLO_LINES,
    )
    error.choices = {kind.value: _DESCRIPTIONS[kind] for kind in kinds}
    return error


def _infer_point_shape(lines: Sequence[Values]) -> PointShape:
    """Tell from lines of one length whether a point has a visibility. An odd one out is a confidence."""
    count = len(lines[0]) - _BOX if lines else 0
    if count % 3 == 0 and (count % 2 or all(map(_has_visibility_flags, lines))):
        return count // 3, 3
    return count // 2, 2


def _holds_for_most(test: Callable[[Values], bool], lines: Sequence[Values]) -> bool:
    """Whether four lines in five pass. Real sets have faults, which is why they are opened."""
    return 5 * sum(map(test, lines)) >= 4 * len(lines)


def _has_visibility_flags(values: Values) -> bool:
    points = values[_BOX:]
    return len(points) % 3 == 0 and set(points[2::3]) <= {UNLABELLED, HIDDEN, VISIBLE}


def _are_points_in_box(values: Values, width: int) -> bool:
    """Whether the first numbers, as a box, hold the labelled points that follow, give or take a tenth."""
    centre_x, centre_y, box_width, box_height = values[:_BOX]
    points = zip(values[_BOX::width], values[_BOX + 1 :: width], strict=False)
    return all(
        abs(x - centre_x) <= 0.6 * box_width and abs(y - centre_y) <= 0.6 * box_height
        for x, y in points
        if x > 0 or y > 0
    )


def _is_face(values: Values) -> bool:
    """Whether five points are all missing, or lie in the box as eyes, a nose and a mouth do."""
    points = values[_BOX:_FACE]
    if max(points) < 0:
        return True
    left_eye, right_eye, _, left_mouth, right_mouth = zip(points[::2], points[1::2], strict=True)
    is_left_first = left_eye[0] <= right_eye[0] and left_mouth[0] <= right_mouth[0]
    are_eyes_above = left_eye[1] < left_mouth[1] and right_eye[1] < right_mouth[1]
    return is_left_first and are_eyes_above and _are_points_in_box(values[:_FACE], 2)


def _is_parallelogram(values: Values) -> bool:
    """Whether four corners are a rectangle's, which fractions of an oblong image skew."""
    x1, y1, x2, y2, x3, y3, x4, y4 = values[:_CORNERS]
    mismatch = math.hypot(x1 + x3 - x2 - x4, y1 + y3 - y2 - y4)
    return mismatch <= 0.02 * math.hypot(x3 - x1, y3 - y1)


def _read_box(values: Values) -> Box:
    x, y, width, height = values[:_BOX]
    if min(width, height) > _BEYOND_FRACTIONS:
        raise CuratorError(
            f"YOLO's sizes are fractions of the image, but these are {width:g} and {height:g}."
        )
    return Box.from_xywh(x - width / 2, y - height / 2, width, height)


def _read_confidence(values: Values, position: int, subject: str) -> float | None:
    if len(values) <= position:
        return None
    if not 0 <= values[position] <= 1:
        raise CuratorError(f"only a confidence from 0 to 1 may follow {subject}, not {values[position]:g}.")
    return values[position]


def _read_bare_points(values: Values) -> Keypoints | None:
    """Read x, y, x, y and so on, where -1 stands for a point that is not labelled."""
    flagged: list[float] = []
    for x, y in zip(values[::2], values[1::2], strict=True):
        flagged += (x, y, UNLABELLED if x == y == -1 else VISIBLE)
    return flagged_keypoints(flagged)
