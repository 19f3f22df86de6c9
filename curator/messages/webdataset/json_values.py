"""A JSON value as features.

A feature is every plain value that one path of keys leads to. Lists are no part of a path, so
`{"faces": [{"box": [1, 2]}, {"box": [3, 4]}]}` has the one feature `faces/box`, with four values.
"""

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from curator.messages.record import Feature, Kind

Json = Any
KeyPath = tuple[str, ...]
MAX_DEPTH = 32
_CONTAINERS = {dict, list}
_NUMBERS = {int, bool, float, type(None)}


def values_by_path(document: Json) -> dict[KeyPath, list[Json]]:
    """Gather the plain values at each path. Raises `RecursionError` past `MAX_DEPTH`."""
    found: dict[KeyPath, list[Json]] = {}

    if document != {}:
        _gather(document, (), 0, found)
    return found


def _gather(value: Json, path: KeyPath, depth: int, found: dict[KeyPath, list[Json]]) -> None:
    """A scan spends its time here, so plain values and rows of them take no call of their own."""
    if depth > MAX_DEPTH:
        raise RecursionError
    if type(value) is dict and value:
        for key, item in value.items():
            if type(item) in _CONTAINERS:
                _gather(item, (*path, key), depth + 1, found)
            else:
                found.setdefault((*path, key), []).append(item)
    elif type(value) not in _CONTAINERS:
        found.setdefault(path, []).append(value)
    elif _CONTAINERS.isdisjoint(types := set(map(type, value))):
        found.setdefault(path, []).extend(value)
    elif types == {list}:
        _gather(list(chain.from_iterable(value)), path, depth + 1, found)
    else:
        for item in value:
            _gather(item, path, depth + 1, found)


def to_feature(values: Sequence[Json], usual: Kind = Kind.NONE) -> Feature:
    """Make a feature of plain values. `usual` decides where JSON cannot tell: `[]`, and 1 against 1.0."""
    types = set(map(type, values))
    if types <= {type(None)}:
        return Feature.of(usual, [])
    try:
        if types <= {int, bool} and usual is not Kind.FLOAT:
            return Feature(Kind.INT, np.array(values, np.int64))
        if types <= _NUMBERS:
            return Feature(Kind.FLOAT, np.array(values, np.float64))
    except OverflowError:
        pass
    return Feature.of_bytes(map(as_bytes, values))


def to_values(feature: Feature) -> list[Json]:
    """Return a feature's values as JSON holds them. Its bytes must be UTF-8."""
    if feature.kind is Kind.BYTES:
        return [value.decode(errors="surrogatepass") for value in feature.values]
    if feature.values.dtype == np.float32:  # Text has the fewest digits that give the same float.
        return [float(str(value)) for value in feature.values]
    return list(feature.values.tolist())


def as_bytes(value: Json) -> bytes:
    """Return a plain value as a feature of bytes shows it."""
    if value is None or isinstance(value, bytes):
        return value or b""
    text = value if isinstance(value, str) else json.dumps(value)
    return text.encode(errors="surrogatepass")


def merged(first: Json, second: Json) -> Json:
    """Make one example of two values: the first, with what it lacks taken from the second."""
    if first is None or first == []:
        return first if second is None else second
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: merged(first.get(key), second.get(key)) for key in {**first, **second}}
    if holds_objects(first) and holds_objects(second):
        return [merged(first[0], second[0])]
    return first


def holds_objects(value: Json) -> bool:
    """Tell whether a value is a list of objects."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
