"""JSON as text: where each value lies, and new values in the style of their neighbours."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from curator.text_patches.numbers import NumberStyle
from curator.text_patches.text_patch import TextPatch

_SPACE = re.compile(r"\s*")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(strict=False)
_SKIPPER = json.JSONDecoder(strict=False, object_pairs_hook=lambda _: None)


class Verbatim(str):
    """Text that is JSON already, such as a number in a chosen spelling."""

    __slots__ = ()


class _Spacing(NamedTuple):
    """The white space of one list or object."""

    opening: str
    separator: str
    closing: str


class Node:
    """One value in a file of valid JSON. Its children are looked for only when they are needed."""

    def __init__(self, patch: TextPatch, start: int, parent: Node | None = None, key_start: int = -1) -> None:
        self.patch = patch
        self.start = start
        self.outer_start = start if key_start < 0 else key_start
        """Where its key begins, if it has one."""
        self.root: Node = parent.root if parent else self
        self.end: int = _SKIPPER.raw_decode(patch.text, start)[1] if parent else len(patch.text.rstrip())

    @classmethod
    def of(cls, patch: TextPatch) -> Node:
        """Return a file's outermost value."""
        return cls(patch, _skip(_SPACE, patch.text, 0))

    @property
    def text(self) -> str:
        return self.patch.text[self.start : self.end]

    @property
    def value(self) -> Any:
        return _DECODER.raw_decode(self.patch.text, self.start)[0]

    @cached_property
    def children(self) -> list[Node]:
        """The items of a list, or the values of an object."""
        text = self.patch.text
        if text[self.start] not in "[{":
            return []
        children = []
        position = _skip(_SPACE, text, self.start + 1)
        while text[position] not in "]}":
            key_start = -1
            if text[self.start] == "{":
                key_start = position
                position = _skip(_BETWEEN, text, _DECODER.raw_decode(text, position)[1])
            children.append(Node(self.patch, position, self, key_start))
            position = _skip(_BETWEEN, text, children[-1].end)
        return children

    @cached_property
    def members(self) -> dict[str, Node]:
        """The values of an object, by key."""
        if self.patch.text[self.start] != "{":
            return {}
        return {_DECODER.raw_decode(self.patch.text, child.outer_start)[0]: child for child in self.children}

    def __getitem__(self, key: str) -> Node:
        return self.members[key]

    # Changing it

    def set(self, value: object) -> None:
        """Put another value in its place."""
        self.patch.replace(self.start, self.end, self._spell(value, self, self.patch.margin_at(self.start)))

    def set_number(self, old: float, new: float, style: NumberStyle) -> None:
        """Write a number again if it has changed. One in quotes stays in quotes."""
        if style.differs(old, new):
            word = style.spell(new)
            self.set(word if self.text.startswith('"') else Verbatim(word))

    def change(self, old: Any, new: Any) -> None:
        """Turn its value, which is `old`, into `new`. Only the parts that differ are written again."""
        if old is new or old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict) and old:
            for key in old.keys() & new.keys():
                self[key].change(old[key], new[key])
            if old.keys() != new.keys():
                self.update({key: new[key] for key in new if key not in old}, old.keys() - new.keys())
        elif isinstance(old, list) and isinstance(new, list) and old:
            self._change_items(old, new)
        else:
            self.set(new)

    def _change_items(self, old: list[Any], new: list[Any]) -> None:
        deleted = _left_out(old, new)
        if deleted is None:
            deleted = range(len(new), len(old))
            for child, before, after in zip(self.children, old, new, strict=False):
                child.change(before, after)
        self.edit_items(set(deleted), new[len(old) :])

    def update(self, values: Mapping[str, object], removed: Collection[str] = ()) -> None:
        """Set and remove members of an object. Those that it lacks go last. Call it once for each object."""
        spacing = self._spacing(self, self._margin)
        added = []
        for key, value in values.items():
            if key in self.members:
                self[key].set(value)
            else:
                added.append(self._spell_member(key, value, None, _margin_after(spacing)))
        self._splice({self.children.index(self[key]) for key in removed}, added, spacing)

    def edit_items(self, deleted: Collection[int], added: Sequence[object], like: Node | None = None) -> None:
        """Delete items of a list, and add others in the style of `like` or of its last. Call it once."""
        if not deleted and not added:
            return
        if self.patch.text[self.start] != "[":
            self.set(list(added))
            return
        spacing = self._spacing(self, self._margin)
        like = like or (self.children[-1] if self.children else None)
        self._splice(deleted, [self._spell(each, like, _margin_after(spacing)) for each in added], spacing)

    def _splice(self, deleted: Collection[int], added: list[str], spacing: _Spacing) -> None:
        children = self.children
        last_kept = next((at for at in reversed(range(len(children))) if at not in deleted), None)
        if last_kept is None:
            inside = spacing.opening + spacing.separator.join(added) + spacing.closing if added else ""
            self.patch.replace(self.start + 1, self.end - 1, inside)
            return
        for at in deleted:
            if at < last_kept:
                self.patch.replace(children[at].outer_start, children[at + 1].outer_start, "")
        tail = "".join(spacing.separator + each for each in added)
        self.patch.replace(children[last_kept].end, children[-1].end, tail)

    # The file's style

    @property
    def _margin(self) -> str:
        return self.patch.margin_at(self.start)

    @cached_property
    def _colon(self) -> str:
        if not self.children:
            return ": "
        first = self.children[0]
        if not self.members:
            return first._colon
        key_end = _DECODER.raw_decode(self.patch.text, first.outer_start)[1]
        return self.patch.text[key_end : first.start]

    @cached_property
    def _is_ascii(self) -> bool:
        return self.patch.text.isascii()

    def _spacing(self, like: Node | None, margin: str) -> _Spacing:
        """Take the white space of `like` or, if that has no children, carry on the outermost value's."""
        comma = "," + self.root._colon.partition(":")[2]
        if like is None or not like.children:
            outer = self.root._spacing(self.root, "") if self.root.children else _Spacing("", comma, "")
            if "\n" not in outer.opening and "\r" not in outer.opening:
                return _Spacing("", comma, "")
            closing = self.patch.line_end + margin
            opening = closing + _margin_after(outer)
            return _Spacing(opening, "," + opening, closing)
        text = like.patch.text
        children = like.children
        opening = text[like.start + 1 : children[0].outer_start]
        closing = text[children[-1].end : like.end - 1]
        if len(children) > 1:
            return _Spacing(opening, text[children[-2].end : children[-1].outer_start], closing)
        return _Spacing(opening, "," + opening if opening else comma, closing)

    def _spell(self, value: object, like: Node | None, margin: str) -> str:
        if isinstance(value, Verbatim):
            return value
        if not value or not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=self.root._is_ascii)
        spacing = self._spacing(like, margin)
        inner = _margin_after(spacing)
        if isinstance(value, list):
            first = like.children[0] if like and like.children else None
            parts = [self._spell(each, first, inner) for each in value]
            return f"[{spacing.opening}{spacing.separator.join(parts)}{spacing.closing}]"
        members = like.members if like else {}
        keys = [key for key in dict.fromkeys([*members, *value]) if key in value]
        parts = [self._spell_member(key, value[key], members.get(key), inner) for key in keys]
        return f"{{{spacing.opening}{spacing.separator.join(parts)}{spacing.closing}}}"

    def _spell_member(self, key: str, value: object, like: Node | None, margin: str) -> str:
        return self._spell(key, None, margin) + self.root._colon + self._spell(value, like, margin)


def spell_numbers(values: Sequence[float], style: NumberStyle) -> list[Verbatim]:
    return [Verbatim(style.spell(value)) for value in values]


def number_style(nodes: Sequence[Node], decimals: int) -> NumberStyle:
    """Take the style of some numbers."""
    return NumberStyle.like([node.text.strip('"').replace(",", ".") for node in nodes], decimals)


def _left_out(old: list[Any], new: list[Any]) -> Sequence[int] | None:
    """Find the items whose deletion makes `new` of `old`. None if that takes more than deleting."""
    deleted = []
    kept = 0
    for at, item in enumerate(old):
        if kept < len(new) and item == new[kept]:
            kept += 1
        else:
            deleted.append(at)
    return deleted if kept == len(new) else None


def _margin_after(spacing: _Spacing) -> str:
    return re.split(r"[\r\n]", spacing.opening)[-1]


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    assert match is not None
    return match.end()
