"""References to objects: which record, which of its frames, and which object there.

A reference holds positions, so it is only true of the snapshot that it was made from.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Ints
from curator.errors import CuratorError

_INDEX_BITS = 20
_FRAME_BITS = 12
_RECORD_BITS = 31
_RECORD_SHIFT = _FRAME_BITS + _INDEX_BITS

_Keys = TypeVar("_Keys", int, Ints)


class ObjectRef(NamedTuple):
    """One object of a dataset."""

    record: int
    frame: int
    object: int
    """Its index in the frame's annotation."""

    @classmethod
    def from_key(cls, key: int) -> ObjectRef:
        """Return the reference that one of `ObjectRefs.keys` stands for."""
        return cls(records_of(key), _frames_of(key), _objects_of(key))


@dataclass(frozen=True, eq=False)
class ObjectRefs:
    """Any number of objects, as one array."""

    keys: Ints
    """One integer for each object, for caches and set operations. They sort by record, frame and object."""

    @classmethod
    def of(cls, records: ArrayLike, frames: ArrayLike, objects: ArrayLike) -> ObjectRefs:
        """Build references from parallel arrays. A single number stands for all."""
        record_bits = _checked(records, _RECORD_BITS, "records in a dataset") << _RECORD_SHIFT
        frame_bits = _checked(frames, _FRAME_BITS, "frames in a record") << _INDEX_BITS
        object_bits = _checked(objects, _INDEX_BITS, "objects in a frame")
        return cls(np.atleast_1d(record_bits | frame_bits | object_bits))

    @property
    def records(self) -> Ints:
        """The record of each object."""
        return records_of(self.keys)

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[ObjectRef]:
        return map(ObjectRef.from_key, self.keys.tolist())

    def by_frame(self) -> dict[tuple[int, int], list[int]]:
        """Group the objects' indices by their record and frame."""
        groups: dict[tuple[int, int], list[int]] = {}
        for ref in self:
            groups.setdefault((ref.record, ref.frame), []).append(ref.object)
        return groups


def records_of(keys: _Keys) -> _Keys:
    """Return the record of one key, or of each in an array."""
    return keys >> _RECORD_SHIFT


def _frames_of(key: int) -> int:
    return (key >> _INDEX_BITS) % (1 << _FRAME_BITS)


def _objects_of(key: int) -> int:
    return key % (1 << _INDEX_BITS)


def _checked(positions: ArrayLike, bits: int, counted: str) -> Ints:
    """Refuse positions that would spill into the neighbouring field of a key."""
    array = np.asarray(positions, np.int64)
    if array.size and not 0 <= array.min() <= array.max() < 2**bits:
        raise CuratorError(f"Objects can be listed for at most {2**bits:,} {counted}.")
    return array
