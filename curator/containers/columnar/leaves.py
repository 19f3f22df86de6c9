"""A table's nested columns as flat lists of values, and the way back.

A leaf is a column, or a field somewhere inside one, that holds plain values. A struct of lists and a list of
structs have the same leaves.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from curator.containers.columnar.payloads import Row
from curator.errors import CannotHold

TEXT = "text"
BINARY = "binary"
NULL = "null"
ANY_SIZE = 0
NULL_INTEGER = -1
"""Stands in for a null inside a list, as it does for a missing class in `datasets`."""

_BOXES = re.compile(r"(box|boxe?s|rois?|rects?)$", re.IGNORECASE)
_POINTS = re.compile(r"(key_?points?|landmarks?|kpts?|kps)$", re.IGNORECASE)
_BOX_SIZE = 4

Steps = tuple[str | int, ...]
"""The way from a row to a leaf: a text enters a field, and a number a list of that size."""
Origins = Sequence[int | None]
"""For each item of a changed list, its place in the old one. None if it is new or has changed."""


@dataclass(frozen=True)
class Leaf:
    """One place in a table that holds plain values."""

    steps: Steps
    dtype: str
    """`TEXT`, `BINARY`, `NULL`, or numpy's name of a number's type."""

    @cached_property
    def name(self) -> str:
        return "/".join(step for step in self.steps if isinstance(step, str))

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The size of each list around its values, from the outside in."""
        return tuple(step for step in self.steps if isinstance(step, int))

    @cached_property
    def stride(self) -> int:
        """How many values each item of its outer list has, or 0 if the type and the name do not say."""
        is_list_of_boxes = len(self.sizes) == 2 and _BOXES.search(self.name)
        return math.prod(self.sizes[1:]) or (_BOX_SIZE if is_list_of_boxes else 0)

    @cached_property
    def lengths_name(self) -> str | None:
        """The feature that counts the values of each item, if items vary in size as outlines do."""
        return None if self.stride or _POINTS.search(self.name) else f"{self.name}_lengths"

    @cached_property
    def stand_in(self) -> Any:
        """What keeps the place of a null inside a list."""
        if self.dtype in (TEXT, BINARY, NULL):
            return b""
        return math.nan if self.dtype.startswith("float") else NULL_INTEGER

    # Reading

    def nested(self, row: Row) -> Any:
        """Return its values in a row, in their lists."""
        return _project(row, self.steps)

    def runs(self, items: list[Any]) -> list[list[Any]]:
        """Return the values of each item of its outer list."""
        return [self._run(item) for item in items]

    def flat(self, nested: Any) -> list[Any]:
        """Return all its values, end to end."""
        if not self.sizes:
            return [nested]
        if len(self.sizes) == 1:
            return [self.stand_in if value is None else value for value in nested]
        return [value for item in nested for value in self._run(item)]

    def _run(self, item: Any) -> list[Any]:
        if item is None:
            return [self.stand_in] * self.stride
        return [self.stand_in if value is None else value for value in _flatten(item, len(self.sizes) - 1)]

    # Writing

    def nest(self, values: list[Any], old: Any, lengths: Sequence[int], origins: Origins) -> Any:
        """Arrange flat values in their lists. `old` is what they replace.

        `lengths` counts the values of each item, and `origins` is what a neighbour knows of the items.
        Each is used only if it fits.
        """
        if not self.sizes:
            if len(values) > 1:
                raise CannotHold(f"The column “{self.name}” holds one value in a row, not {len(values)}.")
            return values[0] if values else None
        old_items = old or []
        old_runs = self.runs(old_items)
        runs = _cut(values, self._lengths(len(values), old_runs, lengths, len(origins)))
        items = []
        for at, found in enumerate(_find_origins(runs, old_runs, origins)):
            if found is None:
                items.append(self._new_item(runs[at], [*old_items[at : at + 1], *old_items]))
            else:  # It is taken as it was, with its nulls and its inner lists.
                items.append(old_items[found])
        return items

    def origins(self, values: list[Any], old: Any) -> Origins:
        """Tell which old item each of the new ones is. It needs a known stride."""
        runs = _cut(values, [self.stride] * (len(values) // self.stride))
        return _find_origins(runs, self.runs(old or []), ())

    def _lengths(self, total: int, old_runs: list[list[Any]], given: Sequence[int], count: int) -> list[int]:
        """Decide how many of the values go to each item."""
        if len(self.sizes) == 1:
            return [1] * total
        if given and sum(given) == total and min(given) >= 0:
            return list(given)
        old = [len(run) for run in old_runs]
        if sum(old) == total:
            return old
        if not total:
            return []
        usual = old[0] if len(set(old)) == 1 else 0
        for_each = total // count if count and total % count == 0 else 0
        for size in (usual, self.stride, for_each):
            if size and total % size == 0:
                return [size] * (total // size)
        if old or self.stride:
            raise CannotHold(f"{total} values cannot be divided among the lists of the column “{self.name}”.")
        return [total]

    def _new_item(self, run: list[Any], models: list[Any]) -> Any:
        """Arrange one item's values: as the first model with as many, or else as the type demands."""
        inner = self.sizes[1:]
        if not inner:
            return run[0]
        for model in models:
            if model is not None and len(_flatten(model, len(inner))) == len(run):
                return self._refill(model, len(inner), iter(run))
        if run and ANY_SIZE in inner[1:]:
            raise CannotHold(f"Nothing tells how the column “{self.name}” groups {len(run)} new values.")
        for size in reversed(inner[1:]):
            run = [run[start : start + size] for start in range(0, len(run), size or 1)]
        return run

    def _refill(self, model: Any, depth: int, values: Any) -> Any:
        if depth:
            return model and [self._refill(each, depth - 1, values) for each in model]
        value = next(values)
        return None if model is None and _are_same([value], [self.stand_in]) else value


def _project(value: Any, steps: Steps) -> Any:
    for at, step in enumerate(steps):
        if value is None:
            return None
        if isinstance(step, str):
            value = value.get(step)
        elif any(isinstance(later, str) for later in steps[at:]):
            return [_project(item, steps[at + 1 :]) for item in value]
        else:
            break
    return value


def _inject(value: Any, steps: Steps, nested: Any) -> Any:
    """Return a value with one leaf replaced. A list of structs grows or shrinks to the leaf's length."""
    if not any(isinstance(step, str) for step in steps):
        return nested
    if value is None and nested is None:
        return None
    step = steps[0]
    if isinstance(step, str):
        fields = value or {}
        return {**fields, step: _inject(fields.get(step), steps[1:], nested)}
    old = value or []
    new = [None] * len(old) if nested is None else nested
    return [_inject(old[at] if at < len(old) else {}, steps[1:], item) for at, item in enumerate(new)]


def _flatten(value: Any, depth: int) -> list[Any]:
    values = [value]
    for _ in range(depth):
        values = [item for items in values for item in items or ()]
    return values


def _cut(values: list[Any], lengths: Sequence[int]) -> list[list[Any]]:
    remaining = iter(values)
    return [[next(remaining) for _ in range(length)] for length in lengths]


def _are_same(one: list[Any], other: list[Any]) -> bool:
    """Compare values, with NaN equal to itself and text equal to its bytes."""
    return len(one) == len(other) and list(map(_comparable, one)) == list(map(_comparable, other))


def _comparable(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode()
    return None if isinstance(value, float) and math.isnan(value) else value


def _find_origins(runs: list[list[Any]], old_runs: list[list[Any]], hints: Origins) -> Origins:
    """Find for each run an old one with its values: as hinted, or else in its place, or after the last."""
    origins: list[int | None] = []
    following = 0
    for at, run in enumerate(runs):
        places = [at] if len(runs) == len(old_runs) else range(following, len(old_runs))
        hint = hints[at] if len(hints) == len(runs) else None
        hinted = [hint] if hint is not None and hint < len(old_runs) else []
        found = next((each for each in chain(hinted, places) if _are_same(old_runs[each], run)), None)
        following = following if found is None else found + 1
        origins.append(found)
    return origins


def with_values(row: Row, leaves: Sequence[Leaf], features: Mapping[str, list[Any] | None]) -> Row:
    """Return a row with new flat values in some of its leaves. None stores a null."""
    given = [leaf for leaf in leaves if leaf.name in features]
    # In each column, the list with most values to an item, such as the boxes, tells the items apart best.
    lists = sorted((leaf for leaf in given if leaf.sizes and leaf.stride), key=lambda leaf: leaf.stride)
    guides = {leaf.steps[0]: leaf for leaf in lists}
    origins = {top: leaf.origins(features[leaf.name] or [], leaf.nested(row)) for top, leaf in guides.items()}
    new = row
    for leaf in given:
        values = features[leaf.name]
        lengths = features.get(leaf.lengths_name or "") or ()
        hints = origins.get(leaf.steps[0], ())
        nested = None if values is None else leaf.nest(values, leaf.nested(row), lengths, hints)
        new = _inject(new, leaf.steps, nested)
    return new
