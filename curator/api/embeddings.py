"""Wrong labels, neighbours, outliers and the map."""

from __future__ import annotations

from pathlib import Path
from typing import Self, SupportsIndex

import numpy as np

from curator.api.refusals import naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike
from curator.arrays import Array


class WithEmbeddings(Selection):
    """The methods of `Records` that take embeddings or class probabilities, and go by them."""

    @naming_keywords()
    def use_embeddings(self, source: PathLike | Array) -> list[str]:
        """Take the dataset's embeddings: an array, a .npy file or a feature. Returns what was not judged.

        They give the check `label-suspect`, and the columns `doubt.score` and `doubt.suggested`.
        """
        from curator.embeddings.ranking import take_embeddings
        from curator.embeddings.reading import embeddings_from, read_embeddings

        query = self._query()
        if isinstance(source, str | Path):
            embeddings = read_embeddings(source, query)
            self._shared.document.note_inputs(source)
        else:
            embeddings = embeddings_from(np.asarray(source), "The array", query)
        ranked = take_embeddings(embeddings, query)
        document = self._shared.document
        is_stored = isinstance(source, str | Path)
        document.attach(ranked.changes, document.history.as_saved if is_stored else None)
        return list(ranked.notes)

    @naming_keywords()
    def use_probabilities(self, source: PathLike | Array) -> list[str]:
        """Judge the labels by a classifier's probabilities: an array, or a CSV or .npy file."""
        from curator.embeddings.probabilities import opinions_from, read_probabilities

        if isinstance(source, str | Path):
            opinions = read_probabilities(Path(source), self._query())
            self._shared.document.note_inputs(source)
        else:
            opinions = opinions_from(np.asarray(source), "The array", self._query())
        document = self._shared.document
        is_stored = isinstance(source, str | Path)
        document.attach({opinions.kind: opinions}, document.history.as_saved if is_stored else None)
        return list(opinions.gaps)

    def map(self, seed: int = 0) -> Array:
        """Return each record's x and y on the dataset's map, or NaN where it has no embedding."""
        from curator.embeddings.map_layout import record_places

        return record_places(self._shared.document.snapshot, seed=seed)[self.numbers]

    def similar(self, index: SupportsIndex, count: int = 1000) -> Self:
        """Return the dataset's records whose embeddings are most like this one's, which is first."""
        from curator.embeddings.neighbours import similar_records
        from curator.embeddings.vectors import require_embeddings

        snapshot = self._shared.document.snapshot
        embeddings = require_embeddings(snapshot, "Finding similar records")
        return self._with_numbers(similar_records(embeddings, snapshot, self._number(index), count))

    def outliers(self) -> Self:
        """Return these records, with those first whose embeddings are least like any other's."""
        from curator.embeddings.outliers import measure_outliers, outliers_kind
        from curator.embeddings.vectors import OBJECT_EMBEDDINGS, embeddings_of, require_embeddings

        snapshot = self._shared.document.snapshot
        of_objects = None if embeddings_of(snapshot) else embeddings_of(snapshot, OBJECT_EMBEDDINGS)
        embeddings = of_objects or require_embeddings(snapshot, "Finding outliers")
        outliers = measure_outliers(embeddings, snapshot)
        self._shared.document.attach({outliers_kind(embeddings): outliers})
        return self.filter(order_by=outliers.column, descending=True)
