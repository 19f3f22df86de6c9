"""Names for the arrays that pass between layers, and one that can grow while it is being read."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Buffer = bytes | bytearray | memoryview

NO_INTS: Ints = np.empty(0, np.int64)


def at_every_byte(buffer: Buffer, dtype: str) -> Array:
    """A view of `buffer` whose item i is the number that starts at byte i."""
    count = max(len(buffer) - np.dtype(dtype).itemsize + 1, 0)
    return np.ndarray((count,), dtype, buffer, strides=(1,))


def runs(numbers: Ints) -> list[tuple[int, int]]:
    """Stretches of consecutive numbers, each as (first, last + 1)."""
    if not len(numbers):
        return []
    breaks = np.flatnonzero(np.diff(numbers) != 1)
    firsts = numbers[np.r_[0, breaks + 1]]
    lasts = numbers[np.r_[breaks, len(numbers) - 1]]
    return list(zip(firsts.tolist(), (lasts + 1).tolist(), strict=True))


def holds(ordered: Ints, number: int) -> bool:
    at = int(np.searchsorted(ordered, number))
    return at < len(ordered) and bool(ordered[at] == number)


def distinct(*groups: Ints) -> Ints:
    """The sorted union. Sorting beats `np.unique`'s hashing on record numbers, which are nearly in order."""
    ordered = np.sort(np.concatenate([NO_INTS, *groups]), kind="stable")
    return ordered[np.r_[True, ordered[1:] != ordered[:-1]]] if len(ordered) else ordered


def offsets_of(lengths: Array) -> Ints:
    """Where each of these lists starts when they lie end to end, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def spread(lengths: Array) -> tuple[Ints, Ints]:
    """For each item of lists that lie end to end: its list, and its position in that."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - offsets_of(lengths)[owners]


def find_leaders(firsts: Ints, groups: Sequence[Ints]) -> Ints:
    """The lowest number that each is tied to, by a chain of `groups` and of ties to its item in `firsts`."""
    groups = [group for group in groups if len(group)]
    ones = np.concatenate([NO_INTS, *groups])
    others = np.repeat([group[0] for group in groups], list(map(len, groups))).astype(np.int64)
    leaders = firsts.copy()
    while (leaders[ones] != leaders[others]).any():
        pairs = leaders[ones], leaders[others]
        np.minimum.at(leaders, np.maximum(*pairs), np.minimum(*pairs))
        while (leaders[leaders] != leaders).any():
            leaders = leaders[leaders]
    return leaders


class GrowingInts:
    """One thread appends while others read `values`."""

    def __init__(self) -> None:
        self._store = NO_INTS
        self.values = NO_INTS

    @classmethod
    def of(cls, buffer: Buffer) -> Self:
        ints = cls()
        ints.values = ints._store = np.frombuffer(buffer, np.int64)
        return ints

    def extend(self, more: Array) -> None:
        used = len(self.values)
        needed = len(self.values) + len(more)
        if needed > len(self._store):
            self._store = np.empty(max(needed, used * 3 // 2), np.int64)
            self._store[:used] = self.values
        self._store[used:needed] = more
        self.values = self._store[:needed]


class Ragged:
    """Rows of any length, with their values end to end. Row i lies from `edges[i]` to `edges[i + 1]`."""

    def __init__(self, values: Array, edges: Ints) -> None:
        self._values = values
        self._edges = edges

    @classmethod
    def of(cls, rows: Sequence[Array]) -> "Ragged":
        """Join at least one row."""
        return cls(np.concatenate(rows), np.cumsum([0, *map(len, rows)]))

    @property
    def values(self) -> Array:
        return self._values[self._edges[0] : self._edges[-1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self._edges)

    def view(self, dtype: str) -> "Ragged":
        """Read rows of bytes as another type."""
        return Ragged(self.values.view(dtype), (self._edges - self._edges[0]) // np.dtype(dtype).itemsize)

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __iter__(self) -> Iterator[Array]:
        return (self._values[start:stop] for start, stop in itertools.pairwise(self._edges.tolist()))

    def __getitem__(self, rows: slice) -> "Ragged":
        start, stop, _ = rows.indices(len(self))
        return Ragged(self._values, self._edges[start : stop + 1])
