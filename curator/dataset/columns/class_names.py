"""Applying a layout's class names to scanned tables. A scan stores only what the records say themselves."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column, Table


def name_labels(records: Table, names: Mapping[int, str]) -> Table:
    """Add `label` and `label_name` to the table of records. A stored name wins over the layout's."""
    label_name = _coalesce(records["stored_name"], _look_up(records["label_number"], names))
    label_name = _coalesce(label_name, records["label_text"])
    return arrow.with_columns(records, {"label": label_column(records), "label_name": label_name})


def name_shapes(shapes: Table, names: Mapping[int, str]) -> Table:
    """Add `label` and `name` to a table of shapes, if they have classes. Either one gives the other."""
    if "stored_label" not in shapes.column_names:
        return shapes
    name = _coalesce(shapes["stored_name"], _look_up(shapes["stored_label"], names))
    label = shapes["stored_label"]
    if label.null_count:
        ids = {text: id_ for id_, text in names.items()}
        label = _coalesce(label, _look_up(name, ids))
    return arrow.with_columns(shapes, {"label": label, "name": name})


def label_column(records: Table) -> Column:
    """Return the labels: as integers, unless some label is text."""
    numbers = records["label_number"]
    texts = records["label_text"]
    if texts.null_count == len(texts):
        return numbers
    return _coalesce(texts, numbers.cast(pa.string()))


def _coalesce(column: Column, fallback: Column | None) -> Column:
    """Fill a column's nulls from another. Nothing is copied if one of the two is enough."""
    if fallback is None or not column.null_count or fallback.null_count == len(fallback):
        return column
    if column.null_count == len(column):
        return fallback
    return pc.coalesce(column, fallback)


def _look_up(keys: Column, mapping: Mapping[int, str] | Mapping[str, int]) -> Column | None:
    """Return each key's value or null, or None if the mapping holds nothing that Arrow can."""
    pairs = [pair for pair in mapping.items() if all(map(_fits_arrow, pair))]
    if not pairs:
        return None
    known_keys, values = zip(*pairs, strict=True)
    return pa.array(values).take(pc.index_in(keys, pa.array(known_keys, keys.type)))


def _fits_arrow(value: object) -> bool:
    return not isinstance(value, int) or arrow.int64_or_none(value) is not None
