"""Summaries of columns: counts, the schema, and the cloud of landmarks."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Floats, Ints, Mask, spread
from curator.dataset.columns import Columns, arrow, features
from curator.dataset.columns.arrow import Column, Table
from curator.document.query.rereading import omitted_rows
from curator.document.query.terms import FeatureType, feature_lists, feature_type
from curator.document.quoting import quote_name
from curator.document.snapshot import Snapshot
from curator.jobs import Progress
from curator.layouts.shapes.attributes import holds_vertices
from curator.messages import Kind

_COMMONEST = 5


class FeatureSchema(NamedTuple):
    """What the records hold under one name."""

    name: str
    kind: str
    """For example "float", or "int64, bytes" if records disagree."""
    shortest: int
    longest: int
    missing: int
    sql: str


def counts_of(column: Column) -> dict[Any, int]:
    """Count each value of a column, in the order of the values. Nulls are not counted."""
    counted = pc.value_counts(column.drop_null())
    return dict(sorted(zip(*(counted.field(part).to_pylist() for part in ("values", "counts")), strict=True)))


def schema_of(columns: Columns) -> list[FeatureSchema]:
    """Describe the kind and the lengths of every feature."""
    found = []
    for name, record_count in columns.feature_counts.items():
        table = columns.feature(name)
        kind = ", ".join(features.lists_by_kind(table, name)) or Kind.NONE.value
        low, high = pc.min_max(table[features.length_column(name)]).as_py().values()
        found.append(FeatureSchema(name, kind, low, high, len(columns) - record_count, quote_name(name)))
    return found


def summaries_of(columns: Columns, snapshot: Snapshot, progress: Progress) -> dict[str, dict[str, Any]]:
    """Describe every feature. Lists that the columns leave out are read from the records.

    The vertices of an annotation set are counted as skipped, since converting them all is slow.
    """
    images = set(map(features.shown_name, features.embedded_image_features(snapshot.layout)))
    summaries_so_far: dict[str, _FeatureSummary] = {}
    cut_short: dict[str, Ints] = {}
    for name in columns.feature_counts:
        progress.check()
        table = columns.feature(name)
        seen_as = feature_type(table, name)
        summaries_so_far[name] = _FeatureSummary(
            name, seen_as, pc.sum(table[features.length_column(name)]).as_py()
        )
        summaries_so_far[name].add(table)
        numbers = features.cut_short(table, name, seen_as.kinds)
        is_pixels = seen_as.is_text and name in images
        is_unconverted = snapshot.dataset.imported and holds_vertices(snapshot.layout, name)
        if len(numbers) and not is_pixels and not is_unconverted:
            cut_short[name] = numbers
    for name, rows in omitted_rows(snapshot, cut_short, progress):
        summaries_so_far[name].add(rows)
    summaries = {}
    for feature in schema_of(columns):
        schema = {key: getattr(feature, key) for key in ("kind", "shortest", "longest", "missing")}
        summary = summaries_so_far[feature.name].summary()
        if feature.name in images:
            summary.pop("skipped", None)  # Nobody expects a summary of the pixels.
        summaries[feature.name] = schema | summary
    return summaries


class _FeatureSummary:
    """The range of a feature's numbers or the commonest of its texts, gathered a part at a time."""

    def __init__(self, name: str, seen_as: FeatureType, total: int) -> None:
        self._name = name
        self._seen_as = seen_as
        self._total = total
        self._covered = 0
        self._texts: list[Table] = []
        self._extremes: list[Any] = []
        self._finite = 0
        self._sum = 0.0

    def add(self, table: Table) -> None:
        values = pc.list_flatten(feature_lists(table, self._name, self._seen_as)).drop_null()
        if self._seen_as.is_text:
            values = values.filter(pc.less_equal(pc.binary_length(values), features.MAX_TEXT_BYTES))
        if not len(values):
            return
        self._covered += len(values)
        if self._seen_as.is_text:
            self._texts.append(pa.Table.from_struct_array(pc.value_counts(values)))
            return
        numbers = arrow.numbers(values)
        is_finite = np.isfinite(numbers)
        finite = numbers if is_finite.all() else numbers[is_finite]
        if len(finite):
            self._extremes += [finite.min(), finite.max()]
            self._finite += len(finite)
            self._sum += float(finite.sum(dtype=np.float64))

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {}
        if self._covered:
            summary = self._of_texts() if self._seen_as.is_text else self._of_numbers()
        if self._covered < self._total:
            summary["skipped"] = self._total - self._covered
        return summary

    def _of_texts(self) -> dict[str, Any]:
        counted = self._texts[0]
        if len(self._texts) > 1:
            groups = arrow.concatenate(self._texts).group_by("values", use_threads=False)
            counted = groups.aggregate([("counts", "sum")]).rename_columns({"counts_sum": "counts"})
        top = counted.take(np.argsort(-arrow.numbers(counted["counts"]), kind="stable")[:_COMMONEST])
        commonest = {each["values"]: each["counts"] for each in top.to_pylist()}
        return {"distinct": len(counted), "commonest": commonest}

    def _of_numbers(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"not_finite": self._covered - self._finite}
        if self._finite:
            summary["min"] = _as_python_number(min(self._extremes))
            summary["max"] = _as_python_number(max(self._extremes))
            summary["mean"] = self._sum / self._finite
        return summary


def _as_python_number(number: Any) -> int | float:
    """Convert a numpy number. A float gets the fewest digits that identify it."""
    return int(number) if number.dtype.kind == "i" else float(str(number))


def landmark_cloud(columns: Columns, chosen: Mask) -> tuple[Floats, Ints, Ints]:
    """Return these records' points as fractions of their box or image, with their indices and records."""
    sets = columns.landmarks.filter(chosen[arrow.numbers(columns.landmarks["record"])])
    records = arrow.numbers(sets["record"])
    origins = np.zeros((len(sets), 2))
    sides = [arrow.numbers(columns.records[side], 1)[records] for side in ("width", "height")]
    sizes = np.stack(sides, axis=1, dtype=float)
    places = ["record", "frame", "object"]
    numbered = sets.select(places).append_column("set", pa.array(np.arange(len(sets))))
    boxes = columns.boxes.select([*places, "xmin", "ymin", "width", "height"])
    boxed = boxes.join(numbered, places, join_type="inner")
    for into, names in ((origins, ("xmin", "ymin")), (sizes, ("width", "height"))):
        into[arrow.numbers(boxed["set"])] = np.stack([arrow.numbers(boxed[name]) for name in names], axis=1)
    owners, points = spread(arrow.list_lengths(sets["visibility"]))
    with np.errstate(all="ignore"):
        xy = (arrow.numbers(pc.list_flatten(sets["xy"])).reshape(-1, 2) - origins[owners]) / sizes[owners]
    kept = np.isfinite(xy).all(axis=1)
    return xy[kept], points[kept], records[owners[kept]]
