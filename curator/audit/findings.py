"""What the checks report. There may be a million findings, so they are arrays, worded only when asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import NO_INTS, Array, Ints, distinct
from curator.document.tags import WHOLE_DATASET as WHOLE_DATASET
from curator.errors import Note

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Finding:
    """One problem that a check reports."""

    check: str
    severity: Severity
    record: int | None
    message: str
    """A `Note`, if the error behind it had a remedy. `errors.explain` then adds a front end's hint."""
    object: int | None = None
    group: int | None = None
    """The findings of one check that share this number belong together."""
    score: float | None = None
    """Where a check ranks its findings, higher is worse."""
    frame: int = 0
    """Of a record with several images, the one that has the object."""


@dataclass(frozen=True, eq=False)
class Hits:
    """Findings that are worded alike, in record order. Each column has a value for each of them.

    The columns `frame`, `object`, `group`, `rank` (in the group) and `score` mean what they say. Any
    column can be named in `template`, so text from the data is never part of a template. A finding
    takes the remedy of a `Note` among its values.
    """

    template: str
    records: Ints
    columns: Mapping[str, Array]

    @classmethod
    def at(cls, where: Array, records: Ints, template: str, **columns: ArrayLike) -> Hits:
        """Make findings of the rows that `where` selects. A column may be one value for all of them."""
        whole = {name: np.broadcast_to(_as_array(values), len(records)) for name, values in columns.items()}
        return cls(template, records, whole).rows(where).ordered()

    @classmethod
    def of_dataset(cls, message: str) -> Hits:
        """Make one finding that is about no record."""
        return cls.at(np.array([0]), np.array([WHOLE_DATASET]), "{message}", message=message)

    def rows(self, where: Array) -> Hits:
        where = np.flatnonzero(where) if where.dtype == bool else where
        columns = {name: column[where] for name, column in self.columns.items()}
        return Hits(self.template, self.records[where], columns)

    def ordered(self) -> Hits:
        in_order = (self.records[1:] >= self.records[:-1]).all()
        return self if in_order else self.rows(np.argsort(self.records, kind="stable"))

    def without(self, records: Ints) -> Hits:
        gone = np.isin(self.records, records)
        return self.rows(~gone) if gone.any() else self

    def plus(self, more: Hits) -> Hits:
        columns = {name: np.concatenate([old, more.columns[name]]) for name, old in self.columns.items()}
        return Hits(self.template, np.concatenate([self.records, more.records]), columns).ordered()


def _as_array(values: ArrayLike) -> Array:
    return np.array(values, object) if isinstance(values, str) else np.asarray(values)


@dataclass(frozen=True, eq=False)
class Listing(Sequence[Finding]):
    """One check's findings: the worst first, or group by group, or else in record order."""

    check: str
    severity: Severity
    parts: tuple[Hits, ...] = ()

    def plus(self, more: Iterable[Hits]) -> Listing:
        parts = {hits.template: hits for hits in self.parts}
        for hits in more:
            if len(hits.records):
                parts[hits.template] = parts[hits.template].plus(hits) if hits.template in parts else hits
        return replace(self, parts=tuple(parts.values()))

    def without(self, records: Ints) -> Listing:
        if not len(records) or (len(records) == 1 and not self.of_record(int(records[0]))):
            return self
        return Listing(self.check, self.severity).plus(hits.without(records) for hits in self.parts)

    def __len__(self) -> int:
        return sum(len(hits.records) for hits in self.parts)

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> list[Finding]: ...
    def __getitem__(self, index: int | slice) -> Finding | list[Finding]:
        if isinstance(index, slice):
            return [self[each] for each in range(*index.indices(len(self)))]
        row = int(self._order[index])
        part = 0
        while row >= len(self.parts[part].records):
            row = row - len(self.parts[part].records)
            part = part + 1
        return self._finding(self.parts[part], row)

    def of_record(self, number: int) -> list[Finding]:
        return [
            self._finding(hits, row)
            for hits in self.parts
            for row in range(hits.records.searchsorted(number), hits.records.searchsorted(number, "right"))
        ]

    @cached_property
    def records(self) -> Ints:
        numbers = distinct(*(hits.records for hits in self.parts))
        return numbers[numbers.searchsorted(0) :]

    @cached_property
    def ranked(self) -> Ints:
        """The same records as `records`, in the order of the findings."""
        numbers = self._numbers[self._order]
        firsts: Ints = numbers[np.sort(np.unique(numbers, return_index=True)[1])]
        return np.delete(firsts, firsts == WHOLE_DATASET)

    @property
    def order_name(self) -> str | None:
        """What the order of the findings is called, unless it is that of the records."""
        columns = self.parts[0].columns if self.parts else {}
        if "group" in columns:
            return "Group by group"
        return "Worst first" if "score" in columns else None

    @cached_property
    def groups(self) -> list[Ints]:
        """The records of each group. A group of which only one member is still listed is left out."""
        if not self or "group" not in self.parts[0].columns:
            return []
        edges = np.flatnonzero(np.diff(self._column_of_all("group")[self._order])) + 1
        return [group for group in np.split(self._numbers[self._order], edges) if len(group) > 1]

    @property
    def _numbers(self) -> Ints:
        return np.concatenate([NO_INTS, *(hits.records for hits in self.parts)])

    def _column_of_all(self, name: str) -> Array:
        columns = (hits.columns.get(name, np.zeros(len(hits.records))) for hits in self.parts)
        return np.concatenate([NO_INTS, *columns])

    @cached_property
    def _order(self) -> Ints:
        within_group = (
            self._column_of_all("object"),
            self._numbers,
            -self._column_of_all("score"),
            self._column_of_all("rank"),
        )
        return np.lexsort((*within_group, self._column_of_all("group")))

    def _finding(self, hits: Hits, row: int) -> Finding:
        values: dict[str, Any] = {name: column.item(row) for name, column in hits.columns.items()}
        record = int(hits.records[row])
        frame = values.get("frame", 0)
        message = (f"Frame {frame + 1}: " if frame else "") + hits.template.format_map(values)
        remedies = [value.remedy for value in values.values() if isinstance(value, Note) and value.remedy]
        return Finding(
            self.check,
            self.severity,
            None if record == WHOLE_DATASET else record,
            Note(message, remedies[0]) if remedies else message,
            values.get("object"),
            values.get("group"),
            values.get("score"),
            frame,
        )


@dataclass(frozen=True, eq=False)
class Findings:
    """The findings of every check that has run. It never changes, so any thread may read it."""

    listings: Mapping[str, Listing] = field(default_factory=dict)
    """By the name of each check that has run."""

    def counts(self) -> dict[str, int]:
        """Count the findings of each check that found something."""
        return {name: len(listing) for name, listing in self.listings.items() if listing}

    def records(self, check: str | None = None) -> Ints:
        """The records with a finding, of that check or of any, in order."""
        if check is None:
            return self._records
        return self.listings[check].records if check in self.listings else NO_INTS

    def of_check(self, check: str) -> Sequence[Finding]:
        return self.listings.get(check, ())

    def of_record(self, number: int) -> list[Finding]:
        """List one record's findings, errors first."""
        found = [finding for listing in self.listings.values() for finding in listing.of_record(number)]
        return sorted(found, key=lambda finding: finding.severity)

    def groups(self, check: str) -> list[Ints]:
        """List a check's groups of records, each with its best member first."""
        return self.listings[check].groups if check in self.listings else []

    def without(self, dismissed: Mapping[str, Ints]) -> Findings:
        """Leave out the findings of these records, by check. `WHOLE_DATASET` stands for no record."""
        return Findings(
            {name: listing.without(dismissed.get(name, NO_INTS)) for name, listing in self.listings.items()}
        )

    def total(self, severity: Severity) -> int:
        return sum(len(listing) for listing in self.listings.values() if listing.severity == severity)

    @cached_property
    def _records(self) -> Ints:
        return distinct(*(listing.records for listing in self.listings.values()))
