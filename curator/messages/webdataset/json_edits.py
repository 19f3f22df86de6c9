"""Putting a feature's values back into JSON, in the shape that it had. Nothing is changed in place."""

import math
from collections.abc import Iterator, Sequence

from curator.errors import CannotHold
from curator.messages.webdataset.json_values import Json, KeyPath, as_bytes, merged, values_by_path

_BOX_LENGTH = 4


def with_values(
    old: Json, path: KeyPath, values: Sequence[Json], example: Json, is_inner: bool = False
) -> Json:
    """Return `old` with these values at a path. Where it has no shape to follow, `example` gives one.

    `is_inner` says that `old` is the value of a key.
    """
    if values and old is not None and _count(old, path) == len(values):
        return _filled(old, path, iter(values))
    shape = example if old is None or (old == [] and isinstance(example, list)) else old
    if isinstance(shape, list) and any(isinstance(item, dict | list) for item in shape):
        return _with_rows(old or [], path, values, example)
    if not path:
        return _plain(shape, values)
    if old is not None and not isinstance(old, dict):
        raise CannotHold("its place in the JSON holds something else")
    key = path[0]
    members = old or {}
    inner = example.get(key) if isinstance(example, dict) else None
    if not values and len(path) == 1 and _is_null(key, merged(members, example)):
        return {**members, key: None}
    if not inner and len(path) == 1 and not members.get(key):
        inner = _likely_shape(key, values, merged(members, example) if is_inner else {}, inner)
    return {**members, key: with_values(members.get(key), path[1:], values, inner, is_inner=True)}


def without(old: Json, path: KeyPath) -> Json:
    """Return `old` without the last key of a path."""
    if isinstance(old, list):
        return [without(item, path) for item in old]
    if not isinstance(old, dict) or not path or path[0] not in old:
        return old
    if len(path) > 1:
        return {**old, path[0]: without(old[path[0]], path[1:])}
    return {key: item for key, item in old.items() if key != path[0]}


def with_key_renamed(old: Json, path: KeyPath, new: str) -> Json:
    """Return `old` with another name for the last key of a path."""
    if isinstance(old, list):
        return [with_key_renamed(item, path, new) for item in old]
    if not isinstance(old, dict) or path[0] not in old:
        return old
    if len(path) > 1:
        return {**old, path[0]: with_key_renamed(old[path[0]], path[1:], new)}
    return {new if key == path[0] else key: item for key, item in old.items()}


def without_emptied(old: Json, new: Json) -> Json:
    """Return `new` without the objects at the end of each list that edits have left with no values."""
    if old is new:
        return new
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: without_emptied(old.get(key), item) for key, item in new.items()}
    if not isinstance(old, list) or not isinstance(new, list):
        return new
    items = [*map(without_emptied, old, new), *new[len(old) :]]
    while 0 < len(items) <= len(old) and _is_emptied(old[len(items) - 1], items[-1]):
        items.pop()
    return items


def _is_emptied(old: Json, new: Json) -> bool:
    before = values_by_path(old)
    after = values_by_path(new)
    has_values = any(value is not None for values in after.values() for value in values)
    return isinstance(new, dict) and not has_values and bool(before.keys() - after.keys())


def _is_null(key: str, members: Json) -> bool:
    return isinstance(members, dict) and key in members and members[key] is None


def _likely_shape(key: str, values: Sequence[Json], neighbours: Json, otherwise: Json) -> Json:
    """Shape values of which the dataset has shown no example: boxes in fours, and a list among lists."""
    if key.lower().endswith("boxes") and not len(values) % _BOX_LENGTH:
        return [[None] * _BOX_LENGTH]
    if isinstance(neighbours, dict) and {type(each) for each in neighbours.values()} == {list}:
        return []
    return otherwise


def _plain(shape: Json, values: Sequence[Json]) -> Json:
    """Arrange values as a flat list, or as one value by itself."""
    slots = shape if isinstance(shape, list) else [shape]
    spelled = [_like(slots[min(at, len(slots) - 1)] if slots else None, new) for at, new in enumerate(values)]
    if isinstance(shape, list) or len(values) > 1:
        return spelled
    if values:
        return spelled[0]
    return [] if shape is None else None


def _with_rows(old: list[Json], path: KeyPath, values: Sequence[Json], example: Json) -> list[Json]:
    """Deal values out to the items of a list, which grows or shrinks to hold them."""
    models = [item for item in old if _count(item, path)]
    if not models and isinstance(example, list):
        models = [item for item in example[:1] if _count(item, path)]
    strides = {_count(item, path) for item in models}
    if not models and old and not len(values) % len(old):
        strides = {len(values) // len(old)}
    stride = (strides.pop() if len(strides) == 1 else 0) if values else 1
    if not stride or len(values) % stride:
        raise CannotHold("its values cannot be divided evenly among the items of its list in the JSON")
    rows = [values[at : at + stride] for at in range(0, len(values), stride)]
    rows = _with_old_spelling(rows, [values_by_path(item).get(path, []) for item in old])
    model = models[-1] if models else None
    if not path:
        return [_filled(model, path, iter(row)) for row in rows]
    items = [with_values(old[at] if at < len(old) else None, path, row, model) for at, row in enumerate(rows)]
    return items + [without(item, path) for item in old[len(rows) :]]


def _with_old_spelling(rows: Sequence[Sequence[Json]], old_rows: list[list[Json]]) -> list[Sequence[Json]]:
    """Give rows that have only moved up their own values again: a feature shows null as "" or NaN."""
    found: list[Sequence[Json]] = []
    start = 0
    for row in rows:
        later = range(start, len(old_rows))
        at = next((at for at in later if _stand_for(row, old_rows[at])), None)
        found.append(row if at is None else old_rows[at])
        start = start if at is None else at + 1
    return found


def _stand_for(row: Sequence[Json], old_row: Sequence[Json]) -> bool:
    return len(row) == len(old_row) and all(map(_stands_for, row, old_row))


def _stands_for(new: Json, old: Json) -> bool:
    """Tell whether a feature would show the old value as the new one."""
    if isinstance(new, str):
        return as_bytes(old) == as_bytes(new)
    if isinstance(new, float) and math.isnan(new):
        return old is None or (isinstance(old, float) and math.isnan(old))
    return bool(old == new)


def _count(value: Json, path: KeyPath) -> int:
    if isinstance(value, list):
        return sum(_count(item, path) for item in value)
    if isinstance(value, dict):
        return _count(value[path[0]], path[1:]) if path and path[0] in value else 0
    return 0 if path else 1


def _filled(old: Json, path: KeyPath, values: Iterator[Json]) -> Json:
    """Put the next value in each place that a path leads to."""
    if isinstance(old, list):
        return [_filled(item, path, values) for item in old]
    if isinstance(old, dict):
        is_on_path = bool(path) and path[0] in old
        return {**old, path[0]: _filled(old[path[0]], path[1:], values)} if is_on_path else old
    if path:
        return old
    new = next(values)
    return old if _stands_for(new, old) else _like(old, new)


def _like(old: Json, new: Json) -> Json:
    """Give a number the type of the value that it replaces, if that loses nothing."""
    if isinstance(old, bool) and new in (0, 1):
        return bool(new)
    if isinstance(old, int) and isinstance(new, float) and new.is_integer():
        return int(new)
    return new
