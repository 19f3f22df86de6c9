"""The way back from saved payloads to those that the history began with, so that undo can cross a save."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from curator import wire
from curator.arrays import Ints
from curator.document.renumbering import Renumber

_ANCHOR = 64
"""So many bytes from the middle of one payload are looked for in the other, to split the search."""


@dataclass(frozen=True, eq=False)
class UndoSplices:
    """For each record that one save rewrote, the splices that undo it, packed end to end."""

    numbers: Ints
    ends: Ints
    deltas: bytes

    def restore(self, number: int, saved: bytes) -> bytes | None:
        """Return the payload that the history began with, or None if this save left the record alone."""
        at = int(np.searchsorted(self.numbers, number))
        if at == len(self.numbers) or self.numbers[at] != number:
            return None
        start = int(self.ends[at - 1]) if at else 0
        return wire.apply_splices(saved, self._splices(start, int(self.ends[at])))

    def with_numbers(self, renumber: Renumber) -> UndoSplices:
        """Return the same splices for records that have other numbers now, without those that are gone."""
        numbers = renumber(self.numbers)
        rows = np.arange(len(self.numbers))
        if len(numbers) < len(rows):
            rows = np.flatnonzero([len(renumber(self.numbers[row : row + 1])) for row in rows])
        order = rows[np.argsort(numbers)]
        starts = np.r_[0, self.ends[:-1]][order]
        ends = self.ends[order]
        deltas = b"".join(self.deltas[start:end] for start, end in zip(starts, ends, strict=True))
        return UndoSplices(np.sort(numbers), (ends - starts).cumsum(), deltas)

    def _splices(self, at: int, stop: int) -> Iterator[wire.Splice]:
        while at < stop:
            start, at = wire.read_varint(self.deltas, at)
            end, at = wire.read_varint(self.deltas, at)
            size, at = wire.read_varint(self.deltas, at)
            yield start, end, self.deltas[at : at + size]
            at += size


class UndoSplicesBuilder:
    """Collects the splices while a save writes."""

    def __init__(self) -> None:
        self._numbers = array("q")
        self._ends = array("q")
        self._deltas = bytearray()

    def add(self, number: int, saved: bytes, origin: bytes) -> None:
        """Note how to get from a saved payload back to its origin. Records must come in order."""
        for start, end, data in difference(saved, origin):
            self._deltas += wire.varint(start) + wire.varint(end) + wire.varint(len(data)) + data
        self._numbers.append(number)
        self._ends.append(len(self._deltas))

    def build(self) -> UndoSplices:
        return UndoSplices(
            np.array(self._numbers, np.int64), np.array(self._ends, np.int64), bytes(self._deltas)
        )


def difference(old: bytes, new: bytes, offset: int = 0, depth: int = 8) -> list[wire.Splice]:
    """Find splices that turn `old` into `new`. They leave out long stretches that both have."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old = old[head : len(old) - tail]
    new = new[head : len(new) - tail]
    offset = offset + head
    if len(new) > 2 * _ANCHOR and depth:
        middle = len(new) // 2
        # In flat colour the anchor matches too early, so the place that keeps the alignment is tried first.
        anchor = new[middle : middle + _ANCHOR]
        aligned = (middle + len(old) - len(new), middle)
        found = next((at for at in aligned if at >= 0 and old.startswith(anchor, at)), old.find(anchor))
        if found >= 0:
            before = difference(old[:found], new[:middle], offset, depth - 1)
            return before + difference(old[found:], new[middle:], offset + found, depth - 1)
    return [(offset, offset + len(old), new)] if old or new else []


def _shared_start(one: bytes, other: bytes) -> int:
    """Count the bytes with which both begin."""
    size = min(len(one), len(other))
    if size < 4096:  # Quicker than numpy for short payloads.
        differing = int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])
        return size - (differing.bit_length() + 7) // 8
    unequal = np.frombuffer(one, np.uint8, size) != np.frombuffer(other, np.uint8, size)
    return int(unequal.argmax()) if unequal.any() else size
