"""The boxes of many images as arrays: a dataset's own, and a model's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from curator.arrays import Array, Floats, Ints, Mask
from curator.object_class import Label, ObjectClass

_DECIMALS = 3


@dataclass(frozen=True, eq=False)
class BoxRows:
    """A row for each box, in record order."""

    records: Ints
    corners: Floats
    """Left, top, right and bottom, in pixels."""
    classes: Ints
    """Positions in a list of classes that the owner keeps."""

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: Array | slice) -> Self:
        return replace(self, **{each.name: getattr(self, each.name)[rows] for each in fields(self)})

    def of_record(self, number: int) -> Self:
        return self.take(slice(*self.records.searchsorted([number, number + 1])))


@dataclass(frozen=True, eq=False)
class Detections(BoxRows):
    """A model's boxes. Those of one record are in order of falling confidence."""

    scores: Floats

    def ordered(self) -> Detections:
        return self.take(np.lexsort((-self.scores, self.records)))


@dataclass(frozen=True, eq=False)
class Truth(BoxRows):
    """A dataset's boxes."""

    objects: Ints
    """Each one's index in its record."""
    is_crowd: Mask
    sizes: Floats
    """The side of a square of the same area, as a share of the image's."""


class ClassList:
    """Gives a position to each class, whether it is known by id, by name or by both."""

    def __init__(self, names: Mapping[int, str]) -> None:
        self.classes: list[ObjectClass] = []
        self._names = names
        self._ids = {name: id_ for id_, name in names.items()}
        self._positions: dict[Label | None, int] = {}

    def positions(self, classes: Iterable[ObjectClass]) -> Ints:
        return np.array([self._position(each) for each in classes], np.int64)

    def current(self, class_: ObjectClass) -> ObjectClass:
        """Return a model's class as it is now, though a save has renumbered it or the user has renamed it."""
        id_, name = class_
        if name in self._ids and (id_ is None or self._names.get(id_) != name):
            return ObjectClass(self._ids[name], name)
        return class_ if id_ is None else ObjectClass(id_, self._names.get(id_, name))

    def caption(self, position: int) -> str:
        id_, name = self.classes[position]
        return name or ("object" if id_ is None else f"class {id_}")

    def _position(self, class_: ObjectClass) -> int:
        if class_.key not in self._positions:
            self._positions[class_.key] = len(self.classes)
            self.classes.append(class_)
        return self._positions[class_.key]


def without_noise(pixels: Floats) -> Floats:
    """Round away what storing as 32-bit fractions adds, which could tip an IoU of exactly one half."""
    return np.round(pixels, _DECIMALS)
