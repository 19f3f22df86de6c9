"""The tables that a scan gives, and what is done to them as a whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Mask
from curator.containers import Damage
from curator.dataset.columns import arrow, class_names, features, rare
from curator.dataset.columns.arrow import Table
from curator.dataset.columns.shapes import BOXES, LANDMARKS, SHAPE_KINDS
from curator.layouts import Layout

_STORED_TYPES = {
    "record": pa.int64(),
    "intact": pa.bool_(),  # It matches its checksum.
    "sound": pa.bool_(),  # It is intact, and is the dataset's message.
    "vectorised": pa.bool_(),  # Its other columns can be worked out from those of its features.
    "from_header": pa.bool_(),  # Its size is that of an encoded file.
    "label_number": pa.int64(),
    "label_text": pa.string(),
    "stored_name": pa.string(),
    "width": pa.int64(),
    "height": pa.int64(),
    "channels": pa.int32(),
    "image_format": pa.string(),
    "image_bytes": pa.int64(),
}


def stored_schema() -> Any:
    """Return what a scan finds out about a record, beside its features and before class names are applied."""
    return pa.schema(_STORED_TYPES | {kind.count_column: pa.int32() for kind in SHAPE_KINDS.values()})


def record_columns() -> tuple[str, ...]:
    """Name the columns of the records that a filter may use."""
    of_record = ("record", "source", "sound", "label", "label_name")
    of_image = ("width", "height", "channels", "image_format", "image_bytes")
    return (*of_record, *of_image, *(kind.count_column for kind in SHAPE_KINDS.values()))


@dataclass(frozen=True, eq=False)
class Columns:
    """Some records as Arrow tables. Each table is ordered by its column `record`, and never changes."""

    records: Table
    """`record_columns`, `stored_schema`, and the wide features as `columns.features` describes them."""
    shapes: Mapping[str, Table]
    """A table for every kind in `SHAPE_KINDS`, by its name."""
    rare: Table = field(default_factory=lambda: rare.NO_ROWS)
    """The other features, as `columns.rare` describes them."""
    damage: tuple[Damage, ...] = ()
    layout: Layout | None = None
    """The layout whose class names have been applied."""
    memo: dict[type, Any] = field(default_factory=dict, init=False, repr=False)
    """What higher layers have worked out from these very columns, by its type. A copy starts with none."""

    def __len__(self) -> int:
        return len(self.records)

    @property
    def boxes(self) -> Table:
        return self.shapes[BOXES.name]

    @property
    def landmarks(self) -> Table:
        return self.shapes[LANDMARKS.name]

    @property
    def tables(self) -> list[Table]:
        """Every table, in the order that `from_tables` takes."""
        return [self.records, *(self.shapes[name] for name in SHAPE_KINDS), self.rare]

    @classmethod
    def from_tables(cls, tables: Sequence[Table]) -> Columns:
        """Put together what `tables` gave."""
        records, *shapes, rare_rows = tables
        return cls(records, dict(zip(SHAPE_KINDS, shapes, strict=True)), rare_rows)

    @classmethod
    def concatenate(cls, parts: Sequence[Columns]) -> Columns:
        """Put parts end to end, and choose again which features are wide."""
        record_counts = Counter[str]()
        for part in parts:
            record_counts.update(part.feature_counts)
        wide = rare.wide_names(record_counts, sum(map(len, parts)))
        tables = [part.with_only_wide(wide).tables for part in parts]
        return cls.from_tables([arrow.concatenate(alike) for alike in zip(*tables, strict=True)])

    def map_tables(self, change: Callable[[Table], Table]) -> Columns:
        """Apply a function to every table. The result has no damage and no layout."""
        return Columns.from_tables([change(table) for table in self.tables])

    def shift_numbers(self, by: int) -> Columns:
        """Return the same rows, with this much added to each record's number."""
        if not by:
            return self
        return self.map_tables(lambda table: table.set_column(0, "record", pc.add(table["record"], by)))

    @cached_property
    def feature_counts(self) -> dict[str, int]:
        """For every feature, wide or rare, the number of records that have it."""
        names = features.feature_names(self.records)
        counts = {name: len(self) - self.records[features.length_column(name)].null_count for name in names}
        if len(self.rare):
            counted = pc.value_counts(self.rare["name"])
            counts.update(zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True))
        return {name: count for name, count in counts.items() if count}

    def feature(self, name: str) -> Table:
        """Return `record` and a feature's columns. Records that lack the feature may have no row."""
        rows = self._rare_by_name.get(features.shown_name(name))
        if rows is None:
            return features.of_feature(self.records, name)
        return pa.table({"record": rows["record"], **rare.as_columns(rows, name)})

    def has_feature(self, name: str) -> Mask:
        """Tell which records have a feature."""
        lengths = features.column_or_none(self.wide_feature(name), features.length_column(name))
        return np.zeros(len(self), bool) if lengths is None else arrow.is_valid(lengths)

    def wide_feature(self, name: str) -> Table:
        """Return `record` and a feature's columns, with a row for every record."""
        rows = self._rare_by_name.get(features.shown_name(name))
        if rows is None:
            return features.of_feature(self.records, name)
        numbers = self.records["record"]
        return pa.table({"record": numbers, **rare.to_wide(rows, name, arrow.numbers(numbers))})

    def with_only_wide(self, wide: Collection[str]) -> Columns:
        """Return the same values, with just these features wide."""
        demoted = [name for name in features.feature_names(self.records) if name not in wide]
        promoted = [name for name in self.feature_counts if name in wide] if len(self.rare) else []
        is_promoted = arrow.numbers(pc.is_in(self.rare["name"], pa.array(promoted, pa.string())))
        if not demoted and not is_promoted.any():
            return self
        dropped = {column for name in demoted for column in features.columns_of(name)}
        columns = {name: self.records[name] for name in self.records.column_names if name not in dropped}
        for name, rows in rare.by_name(self.rare.filter(is_promoted)).items():
            columns |= rare.to_wide(rows, name, arrow.numbers(self.records["record"]))
        new_rows = [rare.from_wide(self.records, name) for name in demoted]
        rare_rows = rare.merge([self.rare.filter(~is_promoted), *new_rows])
        return replace(self, records=pa.table(columns), rare=rare_rows)

    def with_wide(self, names: Collection[str]) -> Columns:
        """Return the same values, with these features wide too."""
        return self.with_only_wide({*features.feature_names(self.records), *map(features.shown_name, names)})

    def with_class_names(self, layout: Layout) -> Columns:
        """Return the same rows, with labels and classes called what this layout calls them."""
        records = class_names.name_labels(self.records, layout.label.names)
        shapes = {
            name: class_names.name_shapes(table, layout.objects.names) for name, table in self.shapes.items()
        }
        return replace(self, records=records, shapes=shapes, layout=layout)

    def with_rows(self, rows: Columns) -> Columns:
        """Return these columns with new rows for some records. Class names are applied to the new rows."""
        wide = set(features.feature_names(self.records))
        if not len(self.rare):
            new_names = [name for name in features.feature_names(rows.records) if name not in wide]
            wide.update(new_names[: max(rare.ALWAYS_WIDE - len(wide), 0)])
        rows = rows.with_only_wide(wide)
        numbers = arrow.numbers(rows.records["record"])
        if self.layout:
            rows = rows.with_class_names(self.layout)
            records = _replace_named_records(self.records, rows.records)
        else:
            records = arrow.replace_records(self.records, numbers, rows.records)
        shapes = {
            name: arrow.replace_records(table, numbers, rows.shapes[name])
            for name, table in self.shapes.items()
        }
        rare_rows = self.rare
        if len(self.rare) or len(rows.rare):
            rare_rows = arrow.replace_records(self.rare, numbers, rows.rare)
        return replace(self, records=records, shapes=shapes, rare=rare_rows)

    @cached_property
    def _rare_by_name(self) -> dict[str, Table]:
        return rare.by_name(self.rare)


def _replace_named_records(old: Table, new: Table) -> Table:
    """Replace rows of the records. `source` stays, and `label` is made again, since its type may change."""
    kept = {"source": old["source"]} if "source" in old.column_names else {}
    set_aside = ["label", *kept]
    old = old.drop_columns(set_aside)
    new = new.drop_columns([name for name in set_aside if name in new.column_names])
    records = arrow.replace_records(old, arrow.numbers(new["record"]), new)
    return arrow.with_columns(records, {"label": class_names.label_column(records), **kept})
