"""An immutable list of edits that is cheap to lengthen, to cut and to search."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import overload

from curator.arrays import Ints, distinct
from curator.document.edits import Edit

_CHUNK_SIZE = 256


class _Chunk:
    """A run of edits. What is worked out about it serves every list that shares it."""

    def __init__(self, edits: tuple[Edit, ...]) -> None:
        self.edits = edits

    @cached_property
    def records(self) -> Ints:
        return distinct(*(edit.records for edit in self.edits))

    @cached_property
    def offsets(self) -> dict[int, int]:
        """Where each edit is, by its id."""
        return {edit.id: offset for offset, edit in enumerate(self.edits)}


class EditList(Sequence[Edit]):
    """The edits lie in chunks, and a list shares its full chunks with those made from it."""

    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        flat = tuple(edits)
        starts = range(0, len(flat), _CHUNK_SIZE)
        self._chunks = [_Chunk(flat[start : start + _CHUNK_SIZE]) for start in starts]
        self._length = len(flat)
        self.layout_positions: tuple[int, ...] = ()
        """Where the edits are that change the layout."""
        self.addition_positions: tuple[int, ...] = ()
        """Where the edits are that add records."""
        self.revert_positions: tuple[int, ...] = ()
        """Where the edits are that revert another."""
        self.reverted_positions: tuple[int, ...] = ()
        """For each of those, where the other is. -1 if it is not in the list."""
        for position, edit in enumerate(flat):
            self._index(position, edit)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Edit]:
        return itertools.chain.from_iterable(chunk.edits for chunk in self._chunks)

    @overload
    def __getitem__(self, index: int) -> Edit: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Edit, ...]: ...

    def __getitem__(self, index: int | slice) -> Edit | tuple[Edit, ...]:
        positions = range(self._length)
        if isinstance(index, slice):
            return tuple(self._chunks[at // _CHUNK_SIZE].edits[at % _CHUNK_SIZE] for at in positions[index])
        chunk, offset = divmod(positions[index], _CHUNK_SIZE)
        return self._chunks[chunk].edits[offset]

    def branch(self, length: int, edit: Edit) -> EditList:
        """Return a list of the first `length` edits, and then `edit`."""
        full_chunks, rest = divmod(length, _CHUNK_SIZE)
        tail = self._chunks[full_chunks].edits[:rest] if rest else ()
        layout_count = bisect.bisect_left(self.layout_positions, length)
        revert_count = bisect.bisect_left(self.revert_positions, length)
        addition_count = bisect.bisect_left(self.addition_positions, length)
        branch = EditList()
        branch._chunks = [*self._chunks[:full_chunks], _Chunk((*tail, edit))]
        branch._length = length + 1
        branch.layout_positions = self.layout_positions[:layout_count]
        branch.addition_positions = self.addition_positions[:addition_count]
        branch.revert_positions = self.revert_positions[:revert_count]
        branch.reverted_positions = self.reverted_positions[:revert_count]
        branch._index(length, edit)
        return branch

    def position_of(self, edit_id: int) -> int | None:
        """Find the edit with this id, looking among the newest first."""
        for number in reversed(range(len(self._chunks))):
            offsets = self._chunks[number].offsets
            if edit_id in offsets:
                return number * _CHUNK_SIZE + offsets[edit_id]
        return None

    def records_between(self, start: int, stop: int) -> Ints:
        """Return the records that the edits from `start` up to `stop` touch."""
        groups: list[Ints] = []
        for number in range(start // _CHUNK_SIZE, (stop + _CHUNK_SIZE - 1) // _CHUNK_SIZE):
            chunk = self._chunks[number]
            chunk_start = number * _CHUNK_SIZE
            wanted = chunk.edits[max(start - chunk_start, 0) : stop - chunk_start]
            if len(wanted) == _CHUNK_SIZE:
                groups.append(chunk.records)
            else:
                groups += [edit.records for edit in wanted]
        return distinct(*groups)

    def shared_length(self, other: EditList) -> int:
        """Count the edits with which both lists begin."""
        for number, (ours, theirs) in enumerate(zip(self._chunks, other._chunks, strict=False)):
            if ours is theirs:
                continue
            shared = shared_length(ours.edits, theirs.edits)
            if shared < _CHUNK_SIZE:
                return number * _CHUNK_SIZE + shared
        return min(len(self), len(other))

    def _index(self, position: int, edit: Edit) -> None:
        if edit.layout is not None:
            self.layout_positions += (position,)
        if edit.additions:
            self.addition_positions += (position,)
        if edit.cancels is not None:
            reverted = self.position_of(edit.cancels)
            self.revert_positions += (position,)
            self.reverted_positions += (-1 if reverted is None else reverted,)


def shared_length(old: Sequence[object], new: Sequence[object]) -> int:
    """Count the items at the start of two lists that are the very same objects."""
    for position, (one, other) in enumerate(zip(old, new, strict=False)):
        if one is not other:
            return position
    return min(len(old), len(new))
