"""Every landmark of the dataset, laid over one box."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import Floats, Ints, distinct
from curator.charts.chart import Chart
from curator.layouts.skeletons import skeleton_of

if TYPE_CHECKING:
    from curator.document.query import Query


@dataclass(frozen=True)
class Cloud(Chart):
    """Landmarks as fractions of their object's box, or of the image. The arrays are parallel."""

    points: Floats
    numbers: Ints
    """Each point's number in its skeleton."""
    sides: Ints
    """-1 for a left point of the skeleton, 1 for a right one, and otherwise 0."""
    records: Ints

    def select(self, corners: Floats, reach: Floats) -> Ints:
        is_inside = (self.points >= corners[:2] - reach) & (self.points <= corners[2:] + reach)
        return distinct(self.records[is_inside.all(axis=1)].astype(np.int64))


def landmark_cloud(query: Query, where: str) -> Cloud | None:
    """Gather the labelled landmarks of the records that meet a condition."""
    points, numbers, records = query.landmark_cloud(where)
    spec = query.snapshot.layout.landmarks
    if spec is None or not len(points):
        return None
    known_sides = skeleton_of(spec, spec.count).sides
    sides = np.array([*known_sides, 0])[np.minimum(numbers, len(known_sides))]
    return Cloud(points, numbers, sides, records)
