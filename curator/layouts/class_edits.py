"""Changes to a record's label, and to its objects' classes and attributes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from curator.errors import CuratorError, Remedy
from curator.layouts.annotation import Annotation
from curator.layouts.layout import Layout
from curator.messages import Changes, Feature, Kind, Record
from curator.object_class import Label


def label_changes(layout: Layout, record: Record, label: Label) -> Changes:
    """Set a record's label, and its text where the layout has both. `record` only shows the kinds."""
    spec = layout.label
    if spec.feature is None:
        raise CuratorError("This layout has no label.")
    old = record.get(spec.feature)
    kind = old.kind if old is not None and old.kind is not Kind.NONE else Kind.INT
    if kind is Kind.BYTES:
        return {spec.feature: Feature.of_bytes([str(label)])}
    id_ = _id_of(label, spec.names)
    if id_ is None:
        raise CuratorError(f"“{spec.feature}” holds numbers, and no label is named “{label}”.")
    if abs(id_) >= 1 << 63 or Feature.of(kind, [id_]).values.tolist() != [id_]:
        raise CuratorError(f"“{spec.feature}” cannot hold {id_}.")
    changes = {spec.feature: Feature.of(kind, [id_])}
    if spec.text and spec.text in record:
        changes[spec.text] = Feature.of_bytes([spec.names.get(id_, str(id_))])
    return changes


def class_changes(
    layout: Layout,
    record: Record,
    annotation: Annotation,
    indices: Sequence[int],
    class_: Label,
    name: str | None,
) -> Changes:
    """Set these objects' class, in the lists that the record has. If it has neither, start the layout's."""
    seen = zip(annotation.classes, annotation.names, strict=True)
    known = {id_: text for id_, text in seen if text} | dict(layout.objects.names)
    text = name or (known.get(class_, "") if isinstance(class_, int) else class_)
    values = (_id_of(class_, known), text.encode())
    wanted = {feature: value for feature, value in zip(layout.class_features, values, strict=True) if feature}
    stored = {feature: value for feature, value in wanted.items() if record.get(feature)}
    changes = {}
    for feature, value in (stored or wanted).items():
        if value is None:
            raise CuratorError(f"The class “{class_}” has no id. Add it to the label map, or give its id.")
        old = record.get(feature) or _blank_list(value, len(annotation.classes))
        changes[feature] = with_value(feature, old, list(indices), value)
    return changes


def with_value(name: str, feature: Feature, index: int | list[int], value: Any) -> Feature:
    """Return the list `name` with this value at one position, or at several."""
    if np.max(index) >= len(feature) or isinstance(value, bytes) == feature.is_numeric:
        raise CuratorError(
            f"“{name}” has no such value for this object. Correct that list first.",
            remedy=Remedy.EDIT_FEATURE,
        )
    values = feature.values.copy()
    try:
        for position in np.atleast_1d(index):
            values[position] = value
    except (OverflowError, ValueError) as error:
        raise CuratorError(f"“{name}” cannot hold {value}.") from error
    return feature.with_values(values)


def _blank_list(like: int | bytes, count: int) -> Feature:
    return Feature.of_bytes([b""] * count) if isinstance(like, bytes) else Feature.of_ints([0] * count)


def _id_of(class_: Label, names: Mapping[Any, str]) -> int | None:
    if isinstance(class_, int):
        return class_
    return next((id_ for id_, name in names.items() if name == class_), None)
