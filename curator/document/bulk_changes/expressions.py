"""Setting a feature from an expression in the filter's language."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from curator.arrays import Ints
from curator.document.bulk_changes.change import BulkChange, collect_steps
from curator.document.edits import Edit, Step
from curator.document.operations import SetFeatures
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, naming
from curator.jobs import Progress
from curator.messages import Feature, Kind
from curator.messages.values import as_text, from_json

if TYPE_CHECKING:  # DuckDB is slow to load.
    from curator.document.query import Query

_MOST_SHARED_STEPS = 64
"""Reading a record looks at every step that many share, so only this many are made."""


@dataclass(frozen=True)
class SetFromExpression(BulkChange):
    """Give a feature each record's value of an expression. Where that is null, the record stays as it is."""

    title = "Set from an expression"
    feature: str
    expression: str
    known: Query | None = None
    """A query of the same dataset, whose columns, tags and findings the expression may use."""

    def __post_init__(self) -> None:
        if not self.feature:
            raise CuratorError("Name the feature to set.")

    def _edit(self, snapshot: Snapshot, records: Ints, progress: Progress) -> Edit:
        query = self._query(snapshot, progress.part(0, 0.2))
        results = self._evaluate(query, records, progress.part(0.2, 0.3))
        kinds = {each.name: Kind(each.kind.partition(",")[0]) for each in query.schema()}
        kind = kinds.get(self.feature, Kind.NONE)
        if kind is Kind.NONE:
            kind = _kind_of(results)
        lists = dict(zip(records.tolist(), results, strict=True))

        def steps_of(number: int) -> list[Step]:
            if lists[number] is None:
                return []
            payload = snapshot.payload(number)
            old = snapshot.dataset.decode(payload).get(self.feature)
            with naming(self.feature):
                new = _feature_from(lists[number], kind, old)
            if new == old:
                return []
            snapshot.dataset.message.patch(payload, {self.feature: new})  # A fixed field may refuse it.
            return [Step.on(number, SetFeatures({self.feature: new}))]

        steps = list(collect_steps(snapshot, records, steps_of, progress.part(0.3, 1)))
        return Edit(f"Set {self.feature}", self._share_steps(steps))

    def _query(self, snapshot: Snapshot, progress: Progress) -> Query:
        from curator.document.query import Query, query_for

        if self.known is None:
            return query_for(snapshot, progress)
        return Query(self.known.on_disk, snapshot, self.known.marks, self.known.sets)

    def _evaluate(self, query: Query, records: Ints, progress: Progress) -> list[list[Any] | None]:
        """Return each record's values as a list, or None where there is no result."""
        try:
            results = query.evaluate(self.expression, records, progress)
        except CuratorError as error:
            text = re.sub(r"^A filter\b", "An expression", str(error))
            raise CuratorError(re.sub(r"^The filter\b", "The expression", text)) from error
        return [None if result is None else _plain_values(result) for result in results]

    def _share_steps(self, steps: list[Step]) -> tuple[Step, ...]:
        """Make one step of those that set the same values, if there are few different ones."""
        alike: defaultdict[object, list[Step]] = defaultdict(list)
        for step in steps:
            new = step.operation.written[self.feature]
            assert new is not None
            alike[new.values.tobytes() if new.is_numeric else tuple(new.values), new.steps].append(step)
            if len(alike) > _MOST_SHARED_STEPS:
                return tuple(steps)
        return tuple(
            Step.on([step.records[0] for step in group], group[0].operation) for group in alike.values()
        )


def _plain_values(result: Any) -> list[Any]:
    """Make a list of numbers or texts of one result. True and false become 1 and 0."""
    values: list[Any] = []
    for value in result if isinstance(result, list) else [result]:
        if isinstance(value, bool):
            values.append(int(value))
        elif isinstance(value, Decimal):
            values.append(int(value) if value.as_tuple().exponent == 0 else float(value))
        else:
            values.append(value)
    return values


def _kind_of(results: list[list[Any] | None]) -> Kind:
    """Choose the kind of a new feature. An expression's values are all of one type."""
    value = next((value for values in results for value in values or () if value is not None), 0.0)
    if isinstance(value, str):
        return Kind.BYTES
    return Kind.INT if isinstance(value, int) else Kind.FLOAT


def _feature_from(values: Any, kind: Kind, old: Feature | None) -> Feature:
    if None in values and kind is not Kind.FLOAT:
        raise CuratorError("the expression is null for one of its objects. Give a default with coalesce.")
    if any(isinstance(value, str) and as_text(value.encode()) is None for value in values):
        raise CuratorError("an expression cannot carry bytes that are not text.")
    if old is None or old.kind is not kind:
        return from_json(values, kind)
    return old.with_values(from_json(values, kind, old.values.dtype).values)
