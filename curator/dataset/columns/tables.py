"""The tables that a scan gives, and what is done to them as a whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Array, Floats, Ints
from curator.containers import Damage
from curator.dataset.columns import arrow, features, rare
from curator.dataset.columns.arrow import Column, Table
from curator.layouts import Layout

RECORD_COLUMNS = (
    *("record", "source", "sound", "label", "label_name", "width", "height", "channels"),
    *("image_format", "image_bytes", "boxes", "landmarks"),
)
BOX_COLUMNS = (
    *("object", "frame", "xmin", "ymin", "xmax", "ymax", "width", "height", "area", "aspect"),
    *("cx", "cy", "rel_x", "rel_y", "label", "name"),
)
STORED = pa.schema(
    {
        "record": pa.int64(),
        "intact": pa.bool_(),  # It matches its checksum.
        "sound": pa.bool_(),
        "plain": pa.bool_(),  # Its other columns can be worked out from those of its features.
        "from_header": pa.bool_(),  # Its size is that of an encoded file.
        "label_number": pa.int64(),
        "label_text": pa.string(),
        "stored_name": pa.string(),
        "width": pa.int64(),
        "height": pa.int64(),
        "channels": pa.int32(),
        "image_format": pa.string(),
        "image_bytes": pa.int64(),
        "boxes": pa.int32(),
        "landmarks": pa.int32(),
    }
)
"""What a scan finds out about a record, beside its features and before class names are applied."""


@dataclass(frozen=True, eq=False)
class Columns:
    """Each table is ordered by its column `record`."""

    records: Table
    """`RECORD_COLUMNS`, `STORED`, and the wide features as `columns.features` describes them."""
    boxes: Table
    """`record` and `BOX_COLUMNS`, in pixels. `stored_label` and `stored_name` owe nothing to a label map."""
    landmarks: Table
    """A row for each object that has any: `record`, `frame`, `object`, `xy` (x, y, x, …) and `visibility`."""
    rare: Table = field(default_factory=lambda: rare.NO_ROWS)
    """The other features, as `columns.rare` describes them."""
    damage: tuple[Damage, ...] = ()
    layout: Layout | None = None
    """The layout whose class names have been applied."""

    def __len__(self) -> int:
        return len(self.records)

    @property
    def tables(self) -> tuple[Table, Table, Table, Table]:
        return self.records, self.boxes, self.landmarks, self.rare

    @classmethod
    def joined(cls, parts: Sequence[Columns]) -> Columns:
        """Put parts end to end, and choose again which features are wide."""
        holders = Counter[str]()
        for part in parts:
            holders.update(part.holders)
        wide = rare.wide_names(holders, sum(map(len, parts)))
        tables = [part.arranged(wide).tables for part in parts]
        return cls(*map(arrow.joined, zip(*tables, strict=True)))

    @cached_property
    def holders(self) -> dict[str, int]:
        """For every feature, wide or rare, the number of records that have it."""
        names = features.feature_names(self.records)
        counts = {name: len(self) - self.records[features.length_column(name)].null_count for name in names}
        if len(self.rare):
            counted = pc.value_counts(self.rare["name"])
            counts.update(zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True))
        return {name: count for name, count in counts.items() if count}

    def feature(self, name: str) -> Table:
        """Return `record` and a feature's columns. Records that lack the feature may have no row."""
        rows = self._rare_rows.get(features.shown_name(name))
        if rows is None:
            return features.of_feature(self.records, name)
        return pa.table({"record": rows["record"], **rare.as_columns(rows, name)})

    def wide_feature(self, name: str) -> Table:
        """Return `record` and a feature's columns, with a row for every record."""
        rows = self._rare_rows.get(features.shown_name(name))
        if rows is None:
            return features.of_feature(self.records, name)
        numbers = self.records["record"]
        return pa.table({"record": numbers, **rare.to_wide(rows, name, arrow.numbers(numbers))})

    def arranged(self, wide: Collection[str]) -> Columns:
        """Return the same values, with just these features wide."""
        demoted = [name for name in features.feature_names(self.records) if name not in wide]
        promoted = [name for name in self.holders if name in wide] if len(self.rare) else []
        is_promoted = arrow.numbers(pc.is_in(self.rare["name"], pa.array(promoted, pa.string())))
        if not demoted and not is_promoted.any():
            return self
        dropped = {column for name in demoted for column in features.columns_of(name)}
        columns = {name: self.records[name] for name in self.records.column_names if name not in dropped}
        for name, rows in rare.by_name(self.rare.filter(is_promoted)).items():
            columns |= rare.to_wide(rows, name, arrow.numbers(self.records["record"]))
        new_rows = [rare.from_wide(self.records, name) for name in demoted]
        rare_rows = rare.joined([self.rare.filter(~is_promoted), *new_rows])
        return replace(self, records=pa.table(columns), rare=rare_rows)

    def widened(self, names: Collection[str]) -> Columns:
        """Return the same values, with these features wide too."""
        return self.arranged({*features.feature_names(self.records), *map(features.shown_name, names)})

    @cached_property
    def _rare_rows(self) -> dict[str, Table]:
        return rare.by_name(self.rare)

    def suits(self, layout: Layout) -> bool:
        """Whether this layout needs no new scan: it differs in class names at most."""
        return self.layout is not None and without_names(self.layout) == without_names(layout)

    def shifted(self, by: int) -> Columns:
        if not by:
            return self
        return Columns(*(table.set_column(0, "record", pc.add(table["record"], by)) for table in self.tables))

    def named(self, layout: Layout) -> Columns:
        """With `label`, `label_name` and the boxes' `label` and `name` as this layout's names make them."""
        records = self.records
        boxes = self.boxes
        known = layout.objects.names
        label_name = _or(records["stored_name"], _looked_up(records["label_number"], layout.label.names))
        label_name = _or(label_name, records["label_text"])
        name = _or(boxes["stored_name"], _looked_up(boxes["stored_label"], known))
        label = boxes["stored_label"]
        if label.null_count:
            label = _or(label, _looked_up(name, {name: number for number, name in known.items()}))
        return replace(
            self,
            records=arrow.with_columns(records, {"label": _labels(records), "label_name": label_name}),
            boxes=arrow.with_columns(boxes, {"label": label, "name": name}),
            layout=layout,
        )

    def replaced(self, rows: Columns) -> Columns:
        """With these rows, whose names are not yet applied, instead of those of the same records."""
        wide = set(features.feature_names(self.records))
        if not len(self.rare):
            new_names = [name for name in features.feature_names(rows.records) if name not in wide]
            wide.update(new_names[: max(rare.ALWAYS_WIDE - len(wide), 0)])
        rows = rows.arranged(wide)
        numbers = arrow.numbers(rows.records["record"])
        old = self.records
        if self.layout:
            rows = rows.named(self.layout)
            kept = {"source": old["source"]} if "source" in old.column_names else {}
            old = old.drop_columns(["label", *kept])
            derived = [name for name in ("label", *kept) if name in rows.records.column_names]
            new = rows.records.drop_columns(derived)
            records = arrow.replaced(old, numbers, new)
            records = arrow.with_columns(records, {"label": _labels(records), **kept})
        else:
            records = arrow.replaced(old, numbers, rows.records)
        has_rare = len(self.rare) or len(rows.rare)
        return replace(
            self,
            records=records,
            boxes=arrow.replaced(self.boxes, numbers, rows.boxes),
            landmarks=arrow.replaced(self.landmarks, numbers, rows.landmarks),
            rare=arrow.replaced(self.rare, numbers, rows.rare) if has_rare else self.rare,
        )


def without_names(layout: Layout) -> Layout:
    """All of a layout that a scan depends on."""
    label = replace(layout.label, names={})
    objects = replace(layout.objects, names={})
    return Layout("", "", (), layout.image, label, layout.boxes, layout.landmarks, objects, layout.masks)


def box_table(places: Sequence[Array], corners: Floats, sizes: Array, labels: Column, names: Column) -> Table:
    """`places` is each box's record, frame and object, and `sizes` its image's width and height."""
    xmin, ymin, xmax, ymax = np.ascontiguousarray(corners.T)
    with np.errstate(all="ignore"):
        width = xmax - xmin
        height = ymax - ymin
        cx = (xmin + xmax) / 2
        cy = (ymin + ymax) / 2
        measures = xmin, ymin, xmax, ymax, width, height, width * height, width / height
        centres = cx, cy, cx / sizes[:, 0], cy / sizes[:, 1]
    geometry = dict(zip(BOX_COLUMNS[2:-2], (*measures, *centres), strict=True))
    return pa.table({**_places(places), **geometry, "stored_label": labels, "stored_name": names})


def landmark_table(places: Sequence[Array], counts: Ints, xy: Floats, visibility: Array) -> Table:
    """`counts` is the number of points in each set."""
    points = arrow.lists_of(pa.array(xy.ravel()), 2 * counts)
    states = arrow.lists_of(pa.array(visibility.ravel()), counts)
    return pa.table({**_places(places), "xy": points, "visibility": states})


def _places(places: Sequence[Array]) -> dict[str, Array]:
    records, frames, objects = places
    return {"record": records, "frame": frames.astype(np.int32), "object": objects.astype(np.int32)}


def _labels(records: Table) -> Column:
    """Integers, unless some label is text."""
    numbers = records["label_number"]
    texts = records["label_text"]
    return numbers if texts.null_count == len(texts) else _or(texts, numbers.cast(pa.string()))


def _or(column: Column, fallback: Column | None) -> Column:
    if fallback is None or not column.null_count or fallback.null_count == len(fallback):
        return column
    return fallback if column.null_count == len(column) else pc.coalesce(column, fallback)


def _looked_up(keys: Column, table: Mapping[int, str] | Mapping[str, int]) -> Column | None:
    pairs = [pair for pair in table.items() if all(isinstance(x, str) or abs(x) < 1 << 63 for x in pair)]
    if not pairs:
        return None
    known, values = zip(*pairs, strict=True)
    return pa.array(values).take(pc.index_in(keys, pa.array(known, keys.type)))
