"""How far each row lies from its neighbours. It is an order in which to look, and no verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Floats, Ints
from curator.dataset.columns import Columns
from curator.document import Snapshot
from curator.document.attachments import GONE, NewNumbers
from curator.document.query.scopes import Scope, Values
from curator.embeddings.items import Items
from curator.embeddings.neighbours import sample_rows
from curator.embeddings.vectors import Embeddings
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress

_NEIGHBOURS = 10
_MOST_REFERENCES = 8192


@dataclass(frozen=True, eq=False)
class Outliers:
    """An attachment that is its own scope. `records` and `boxes` are as in `Embeddings`."""

    title: str
    records: Ints
    boxes: Floats | None
    distances: Array
    names: Sequence[str] = ("outlier",)

    @property
    def prefix(self) -> str:
        return "embedding" if self.boxes is None else "object_embedding"

    @property
    def column(self) -> str:
        return f"{self.prefix}.outlier"

    def renumbered(self, new_numbers: NewNumbers) -> Outliers:
        return replace(self, records=new_numbers(self.records))

    def scopes(self, snapshot: Snapshot) -> Mapping[str, Scope]:
        return {self.prefix: self}

    def has(self, name: str) -> bool:
        return name in self.names

    def values(self, columns: Columns, name: str) -> Values:
        items = Items(columns, self.boxes is not None)
        positions = items.locate(self.records, self.boxes)
        exists = positions != GONE
        return items.values(positions[exists], pa.array(self.distances[exists], pa.float64()))


def outliers_kind(embeddings: Embeddings) -> str:
    return f"outliers of {embeddings.kind}"


def measure_outliers(embeddings: Embeddings, snapshot: Snapshot, progress: Progress = SILENT) -> Outliers:
    """Measure each row's mean cosine distance to its ten nearest. Among many, those come from a sample."""
    rows = embeddings.live_rows(snapshot)
    if len(rows) < 2:
        raise CuratorError("It takes two embeddings or more to find an outlier.")
    references = sample_rows(rows, _MOST_REFERENCES)
    vectors = embeddings.unit(references)
    count = min(_NEIGHBOURS, len(references) - 1)
    distances = np.empty(len(rows), np.float32)
    for part, block in embeddings.blocks(rows, progress):
        cosines = block @ vectors.T
        _, own_rows, own_columns = np.intersect1d(rows[part], references, return_indices=True)
        cosines[own_rows, own_columns] = -1
        cosines.partition(-count, axis=1)
        distances[part] = 1 - cosines[:, -count:].mean(axis=1)
    boxes = None if embeddings.boxes is None else embeddings.boxes[rows]
    return Outliers(embeddings.title, embeddings.records[rows], boxes, distances)
