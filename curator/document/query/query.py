"""Questions about all the records of a document."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Array, Floats, Ints, Mask, distinct, offsets_of
from curator.dataset.columns import Columns, arrow, features
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.shapes import BOXES
from curator.dataset.confirming import confirmed_columns
from curator.dataset.figures import ShapeFigures, has_shapes
from curator.document.confirmation import with_layout
from curator.document.query import engine, statistics, terms
from curator.document.query.conditions import (
    FEATURE,
    FINDING,
    RECORD,
    SPLIT_COLUMN,
    STATES,
    TAG,
    Condition,
    Term,
    Vocabulary,
    parse,
)
from curator.document.query.edited import edited_columns
from curator.document.query.figure_scopes import SHAPE, FigureScope
from curator.document.query.figures import MeasuredShapes
from curator.document.query.rereading import whole_features
from curator.document.query.scopes import SideTable, Values, shape_scopes
from curator.document.query.splits import RecordSplits, splits_of
from curator.document.query.statistics import FeatureSchema
from curator.document.query.terms import align, sort_keys
from curator.document.snapshot import Snapshot
from curator.document.tags import REVIEWED, notes_of
from curator.errors import CuratorError, Remedy, ShapesNotMeasured
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor

MAX_REREAD_BYTES = 256 << 20
"""Of one feature, for a sort or a chart. A filter reads a few records at a time, and has no limit."""


class Query:
    """Filters, sorts and counts the records of one snapshot.

    Making one costs nothing: the edits are applied by the first question. Any thread may ask.

    `columns` describes what is on disk, `marks` are the tags, and `sets` what `finding('name')` selects.
    The tags may also be the snapshot's.
    Without them, a condition that asks for them is refused.
    `side_tables` hold derived columns, by what precedes their dot.
    A column is named as in a condition, or by a feature's bare name. Bad input raises `CuratorError`.
    """

    def __init__(
        self,
        columns: Columns,
        snapshot: Snapshot,
        marks: Mapping[str, Ints] | None = None,
        sets: Mapping[str, Ints] | None = None,
        side_tables: Mapping[str, SideTable] | None = None,
    ) -> None:
        marks = snapshot.marks if marks is None else marks
        self.on_disk = columns
        self.snapshot = snapshot
        self.marks = marks or {}
        self.sets = sets or {}
        self.side_tables = side_tables or {}
        self.scopes = {**shape_scopes(snapshot.layout), **snapshot.attached_scopes(), **self.side_tables}
        self._knows_marks = marks is not None
        self._knows_sets = sets is not None
        self._current: Columns | None = None
        self._count = len(columns) + snapshot.added_count
        self._may_measure = True

    def current(self, progress: Progress = SILENT) -> Columns:
        """Return the columns with the pending edits in effect. Dropped records keep their rows."""
        if self._current is None:
            self._current = edited_columns(self.on_disk, self.snapshot, progress)
        return self._current

    def shape_figures(self, progress: Progress = SILENT, executor: Executor | None = None) -> ShapeFigures:
        """Return the figures of polygons, masks and rotated boxes. The first call measures every record."""
        latest: MeasuredShapes | None = self.on_disk.memo.get(MeasuredShapes)
        if latest is not None and latest.can_follow(self.snapshot):
            latest = latest.following(self.snapshot, progress)
        elif self._may_measure:
            latest = MeasuredShapes.of(self.snapshot, progress, executor)
        else:
            raise ShapesNotMeasured("The shapes have not been measured.")
        self.on_disk.memo[MeasuredShapes] = latest
        return latest.figures

    def without_measuring(self) -> Query:
        """Return a query that raises `ShapesNotMeasured` where this one would measure every record."""
        if not has_shapes(self.snapshot.layout):
            return self
        quick = copy.copy(self)
        quick._may_measure = False
        return quick

    def select(
        self,
        where: str = "",
        order_by: str | None = None,
        descending: bool = False,
        progress: Progress = SILENT,
    ) -> Ints:
        """Find the matching records, dropped ones included. A list sorts by its foremost value."""
        self.current(progress)
        chosen = self._matching(where, progress)
        if not order_by or order_by == "record":
            return np.flatnonzero(chosen)[:: -1 if descending else 1]
        keys = sort_keys(self._values(self._term(order_by), progress), descending)
        return np.flatnonzero(chosen)[engine.ordering(keys.filter(chosen), descending, progress)]

    def select_boxes(self, where: str = "", progress: Progress = SILENT) -> tuple[Ints, Ints]:
        """Find the records and objects of the matching boxes, by class. Only first frames count.

        Where the layout has no boxes, polygons, masks and rotated boxes stand for them.
        """
        boxes = self.current(progress).boxes
        scope = BOXES.name
        if self.snapshot.layout.boxes is None and SHAPE in self.scopes:
            boxes = self.shape_figures(progress).objects
            scope = SHAPE
        in_first_frame = arrow.numbers(boxes["frame"]) == 0
        objects = self.column_values(Term(scope, "object"), progress)
        kept = self._matching_items(where, objects, progress) & in_first_frame
        boxes = boxes.select(["record", "object", "label", "name"]).filter(kept)
        names = arrow.unchunk(boxes["name"]).dictionary_encode()
        ranks = pc.rank(names.dictionary).take(names.indices)
        last = (1 << 63) - 1
        order = np.lexsort((arrow.numbers(ranks, len(boxes) + 1), arrow.numbers(boxes["label"], last)))
        return arrow.numbers(boxes["record"])[order], arrow.numbers(boxes["object"])[order].astype(np.int64)

    def values(self, column: str, where: str = "", progress: Progress = SILENT) -> Array:
        """Return the values where the filter holds, but for nulls, NaN and dropped records."""
        return arrow.numbers(self._chosen_values(column, where, progress).drop_null())

    def values_of(self, column: str, progress: Progress = SILENT) -> Values:
        """Return a column's values in every record, dropped ones included."""
        self.current(progress)
        return self._values(self._term(column), progress)

    def counts(self, column: str, where: str = "", progress: Progress = SILENT) -> dict[Any, int]:
        """Count how often each of `values` occurs, in the order of the values."""
        return statistics.counts_of(self._chosen_values(column, where, progress))

    def evaluate(self, expression: str, records: Ints, progress: Progress = SILENT) -> list[Any]:
        """Work out an expression for these records, which are in order.

        One that names shapes or lists gives each record a list, with a value for each position in them.
        """
        self.current(progress)
        parsed = parse(expression, self._vocabulary)
        if not parsed.tree:
            raise CuratorError("Enter an expression, such as width / height.")
        if not len(records):
            return []
        values = {
            alias: terms.of_records(self._values(term, progress), records)
            for alias, term in parsed.terms.items()
        }
        items = align(values, len(records))
        results: list[Any] = engine.evaluate(parsed, items.table, progress).to_pylist()
        if all(each.lengths is None for each in values.values()):
            return results
        edges = offsets_of(np.bincount(items.records[: items.positioned], minlength=len(records))).tolist()
        return [results[start:stop] for start, stop in pairwise(edges)]

    def class_pixels(self, where: str = "", progress: Progress = SILENT) -> dict[int, int]:
        """Count the pixels of each value in the class masks of the matching records, but for dropped ones."""
        table = self.shape_figures(progress).class_pixels
        chosen = self._matching(where, progress) & self._kept
        table = table.filter(chosen[arrow.numbers(table["record"])])
        sums = table.group_by("value").aggregate([("pixels", "sum")]).sort_by("value")
        return dict(zip(sums["value"].to_pylist(), sums["pixels_sum"].to_pylist(), strict=True))

    def landmark_cloud(self, where: str = "", progress: Progress = SILENT) -> tuple[Floats, Ints, Ints]:
        """Return labelled points as fractions of their box or image, their indices and records."""
        return statistics.landmark_cloud(self.current(progress), self._matching(where, progress) & self._kept)

    @cached_property
    def splits(self) -> RecordSplits:
        """The split of every record, with the edits in effect."""
        return splits_of(self.current(), self.snapshot)

    def schema(self) -> list[FeatureSchema]:
        """Describe the features of the sound records that are not dropped."""
        return statistics.schema_of(self._of_records(self._kept))

    def names(self) -> list[str]:
        """List every column and feature, as a condition spells it."""
        return self._vocabulary.names()

    def statistics(self, where: str = "", progress: Progress = SILENT) -> dict[str, Any]:
        """Summarise the sound records that match and are not dropped."""
        columns = self.current(progress)
        chosen = self._matching(where, progress) & self._kept
        records = self._of_records(chosen)
        boxes = columns.boxes.select(["label", "name"])
        boxes = boxes.filter((chosen & self._sound)[arrow.numbers(columns.boxes["record"])])
        return {
            "records": len(records),
            "unsound": int(np.count_nonzero(chosen)) - len(records),
            "labels": statistics.counts_of(records.records["label"]),
            "boxes": len(boxes),
            "classes": statistics.counts_of(pc.coalesce(boxes["name"], boxes["label"].cast(pa.string()))),
            "features": statistics.summaries_of(records, self.snapshot, progress),
        }

    @property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.current().feature_counts, self.scopes)

    @cached_property
    def _kept(self) -> Mask:
        return ~self._mask(self.snapshot.dropped)

    @cached_property
    def _sound(self) -> Mask:
        return arrow.numbers(self.current().records["sound"])

    def _of_records(self, chosen: Mask) -> Columns:
        """Select the sound ones among these records, without their shapes."""
        columns = self.current()
        chosen = chosen & self._sound
        if chosen.all():
            return columns
        rare = columns.rare.filter(chosen[arrow.numbers(columns.rare["record"])])
        no_shapes = {name: table[:0] for name, table in columns.shapes.items()}
        return Columns(columns.records.filter(chosen), no_shapes, rare)

    def _mask(self, records: Ints) -> Mask:
        mask = np.zeros(self._count, bool)
        mask[records[records < len(mask)]] = True
        return mask

    def _term(self, column: str) -> Term:
        return self._vocabulary.resolve(column)

    def _values(self, term: Term, progress: Progress) -> Values:
        """All of a term's values, including those that have to be read from the records."""
        if term.scope != FEATURE:
            return self.column_values(term, progress)
        table = self.current().wide_feature(term.name)
        seen_as = terms.feature_type(table, term.name)
        if terms.needs_values(term, seen_as):
            table = self._with_omitted_values(table, term, progress)
        return terms.feature_values(table, term, seen_as)

    def _with_omitted_values(self, table: Table, term: Term, progress: Progress) -> Table:
        numbers = features.incomplete(table, term.name)
        parts = []
        size = 0
        for part in whole_features(self.snapshot, numbers, [term.name], progress):
            parts.append(part)
            size += part.nbytes
            if size > MAX_REREAD_BYTES:
                raise CuratorError(
                    f"{term} holds more than {MAX_REREAD_BYTES >> 20} MB, which is too much to sort or chart."
                )
        return arrow.replace_records(table, numbers, arrow.concatenate(parts)) if parts else table

    def column_values(self, term: Term, progress: Progress = SILENT) -> Values:
        """Return the values of anything that is no feature."""
        if (term.scope, term.name) == (RECORD, SPLIT_COLUMN):
            return terms.derived_values(Values(self.splits.column()), term)
        if term.scope == FINDING:
            if not self._knows_sets:
                raise CuratorError("finding() works only in the window, after the checks have run.")
            records = self.sets.get(term.name, NO_INTS)
        elif term.scope == TAG:
            records = self._known_marks("has_tag()").get(term.name, NO_INTS)
        elif term.scope != RECORD or term.name not in STATES:
            return terms.derived_values(self._table_values(term, progress), term)
        elif term.name == "has_note":
            records = np.fromiter(notes_of(self._known_marks("“has_note”")), np.int64)
        elif term.name == "reviewed":
            records = self._known_marks("“reviewed”").get(REVIEWED, NO_INTS)
        else:
            records = self.snapshot.changed if term.name == "edited" else self.snapshot.dropped
        return Values(pa.array(self._mask(records)))

    def _table_values(self, term: Term, progress: Progress) -> Values:
        """Return a column of the records, or of a scope such as the boxes."""
        if term.scope == RECORD:
            return Values(self.current().records[term.name])
        scope = self.scopes[term.scope]
        if isinstance(scope, FigureScope):
            return Values(*scope.values(self.shape_figures(progress), self._count, term.name))
        return scope.values(self.current(), term.name)

    def _known_marks(self, spelling: str) -> Mapping[str, Ints]:
        if not self._knows_marks:
            raise CuratorError(
                f"{spelling} works only in the window, where records are tagged, or with a review. "
                "Export a review file from there, and bring it along.",
                remedy=Remedy.REVIEW,
            )
        return self.marks

    def _matching(self, where: str, progress: Progress) -> Mask:
        """Say which records match. One does if any of its shapes, or any position in its lists, does."""
        condition = parse(where, self._vocabulary)
        if not condition.tree:
            return np.ones(self._count, bool)
        values: dict[str, Values] = {}
        partial: dict[str, terms.FeatureType] = {}
        unknown = NO_INTS
        for alias, term in condition.terms.items():
            if term.scope != FEATURE:
                values[alias] = self.column_values(term, progress)
                continue
            table = self.current().wide_feature(term.name)
            seen_as = terms.feature_type(table, term.name)
            values[alias] = terms.feature_values(table, term, seen_as)
            numbers = features.incomplete(table, term.name) if terms.needs_values(term, seen_as) else NO_INTS
            if len(numbers):
                partial[alias] = seen_as
                unknown = distinct(unknown, numbers)
        holds = _holds(condition, values, self._count, progress)
        # Where the columns leave values out, the records are read and judged again.
        names = {condition.terms[alias].name for alias in partial}
        for table in whole_features(self.snapshot, unknown, names, progress):
            numbers = arrow.numbers(table["record"])
            own = {alias: terms.of_records(each, numbers) for alias, each in values.items()}
            for alias, seen_as in partial.items():
                own[alias] = terms.feature_values(table, condition.terms[alias], seen_as)
            holds[numbers] = _holds(condition, own, len(numbers), progress)
        return holds

    def _matching_items(self, where: str, own: Values, progress: Progress) -> Mask:
        """For each of the values, whether the condition holds at its position. Not in dropped records."""
        condition = parse(where, self._vocabulary)
        if own.lengths is None:
            return self._matching(where, progress) & self._kept
        kept = np.repeat(self._kept, own.lengths)
        if not condition.tree:
            return kept
        values = {alias: self._values(each, progress) for alias, each in condition.terms.items()}
        if not any(_run_parallel(own, other) for other in values.values()):
            return kept & np.repeat(self._matching(where, progress), own.lengths)
        items = align({**values, "own": own}, self._count)
        verdicts = engine.matches(condition, items.table.drop_columns(["own"]), progress)[: items.positioned]
        if len(verdicts) > len(kept):
            owners = items.records[: items.positioned]
            firsts = offsets_of(np.bincount(owners, minlength=self._count))
            verdicts = verdicts[np.arange(len(owners)) - firsts[owners] < own.lengths[owners]]
        return kept & verdicts

    def _chosen_values(self, column: str, where: str, progress: Progress) -> Column:
        self.current(progress)
        own = self._values(self._term(column), progress)
        values = own.column.filter(self._matching_items(where, own, progress))
        return values.cast(pa.string()) if pa.types.is_dictionary(values.type) else values


def _holds(condition: Condition, values: Mapping[str, Values], count: int, progress: Progress) -> Mask:
    """For each of `count` records, whether the condition holds at any position."""
    items = align(values, count)
    verdicts = engine.matches(condition, items.table, progress)
    if not items.positioned:
        return verdicts
    holds = np.zeros(count, bool)
    holds[items.records[verdicts]] = True
    return holds


def _run_parallel(one: Values, other: Values) -> bool:
    """Whether two lists speak of the same objects: in most records that have both, they are equally long."""
    if one.lengths is None or other.lengths is None:
        return False
    both = (one.lengths > 0) & (other.lengths > 0)
    return bool(2 * np.count_nonzero(both & (one.lengths == other.lengths)) > np.count_nonzero(both))


def query_for(snapshot: Snapshot, progress: Progress = SILENT, executor: Executor | None = None) -> Query:
    """Scan the snapshot's dataset, or take its columns from the cache. The query's layout is confirmed."""
    columns = confirmed_columns(snapshot.dataset, snapshot.layout, progress, executor)
    return Query(columns, with_layout(snapshot, columns.layout))
