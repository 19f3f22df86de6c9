"""An immutable list of edits that is cheap to lengthen and to cut."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from curator.document.edits import Edit

_CHUNK = 256


class EditList(Sequence[Edit]):
    """The edits lie in chunks, and a list shares its full chunks with those made from it."""

    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        flat = tuple(edits)
        self._chunks = [flat[start : start + _CHUNK] for start in range(0, len(flat), _CHUNK)]
        self._length = len(flat)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Edit]:
        return itertools.chain.from_iterable(self._chunks)

    @overload
    def __getitem__(self, index: int) -> Edit: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Edit, ...]: ...

    def __getitem__(self, index: int | slice) -> Edit | tuple[Edit, ...]:
        positions = range(self._length)
        if isinstance(index, slice):
            return tuple(self._chunks[at // _CHUNK][at % _CHUNK] for at in positions[index])
        chunk, offset = divmod(positions[index], _CHUNK)
        return self._chunks[chunk][offset]

    def branched(self, length: int, edit: Edit) -> EditList:
        """The first `length` edits, and then `edit`."""
        full, rest = divmod(length, _CHUNK)
        tail = self._chunks[full][:rest] if rest else ()
        branch = EditList()
        branch._chunks = [*self._chunks[:full], (*tail, edit)]
        branch._length = length + 1
        return branch

    def shared_length(self, other: EditList) -> int:
        """For how many edits the two lists begin alike."""
        for chunk, (ours, theirs) in enumerate(zip(self._chunks, other._chunks, strict=False)):
            if ours is theirs:
                continue
            for offset, (one, another) in enumerate(zip(ours, theirs, strict=False)):
                if one is not another:
                    return chunk * _CHUNK + offset
        return min(len(self), len(other))
