"""Some records of an open dataset, as a sequence."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from curator.api.item import Item
from curator.api.refusals import naming_keywords
from curator.api.shared import Shared
from curator.arrays import Ints
from curator.dataset.confirming import is_in_doubt
from curator.dataset.splits import split_of_record
from curator.errors import CuratorError
from curator.layouts import Layout

if TYPE_CHECKING:
    from curator.document.query import Query


class Selection:
    """Reads and filters. The other parts of `Records` build on it."""

    def __init__(self, shared: Shared, numbers: Ints | None = None) -> None:
        self._shared = shared
        self._numbers = numbers
        self._renumberings = shared.renumberings

    @property
    def layout(self) -> Layout:
        """The layout in use. The first use scans all the records, to confirm it."""
        self._shared.confirm_layout()
        return self._shared.document.layout

    @property
    def numbers(self) -> Ints:
        """Each record's number in the whole dataset."""
        return np.arange(len(self)) if self._chosen is None else self._chosen.copy()

    def __len__(self) -> int:
        return len(self._shared.document.snapshot if self._chosen is None else self._chosen)

    def __getitem__(self, index: SupportsIndex) -> Item:
        number = self._number(index)
        document = self._shared.document
        if not self._shared.is_confirmed and is_in_doubt(document.dataset, document.layout, number):
            self._shared.confirm_layout()
        snapshot = document.snapshot
        frame = snapshot.frame(number)
        split = split_of_record(frame.whole, snapshot.locate(number)[0])
        note = document.notes.get(number, "")
        guessed = tuple(document.model_objects(number, frame))
        return Item(number, frame, snapshot.is_dropped(number), note, split.name, guessed)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        document = self._shared.document
        return f"<{len(self):,} records of {document.dataset.name}, layout {document.layout.name}>"

    @naming_keywords()
    def filter(self, where: str = "", order_by: str | None = None, descending: bool = False) -> Self:
        """Return those of these records that meet an SQL condition."""
        from curator.document.query import query_for

        shared = self._shared
        query = query_for(shared.document.snapshot)
        shared.document.adopt_layout(query.snapshot.layout)
        found = query.select(where, order_by, descending)
        own = self._chosen
        if own is not None:
            found = found[np.isin(found, own)] if order_by else own[np.isin(own, found)]
        return self._with_numbers(found)

    def take(self, indices: ArrayLike) -> Self:
        """Return the records at these positions."""
        return self._with_numbers(self.numbers[np.atleast_1d(np.asarray(indices, np.int64))])

    def close(self) -> None:
        """Close the files, for this and every other view of the dataset. Unsaved edits are lost."""
        self._shared.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _chosen(self) -> Ints | None:
        if self._numbers is not None and self._renumberings != self._shared.renumberings:
            raise CuratorError(
                "A save has dropped records and renumbered the rest, or a source was removed. Filter again."
            )
        return self._numbers

    def _with_numbers(self, numbers: Ints) -> Self:
        return type(self)(self._shared, numbers)

    def _number(self, index: SupportsIndex) -> int:
        position = range(len(self))[operator.index(index)]
        return position if self._chosen is None else int(self._chosen[position])

    @naming_keywords()
    def _query(self) -> Query:
        """Scan the dataset. In the query, `finding('these')` selects these records."""
        from curator.document.query import Query, query_for

        whole = query_for(self._shared.document.snapshot)
        return Query(whole.on_disk, whole.snapshot, sets={"these": self.numbers})
