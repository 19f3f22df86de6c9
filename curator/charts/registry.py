"""Which charts a dataset has, by title."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from curator.charts.bars import class_balance, histogram
from curator.charts.chart import Measure
from curator.charts.cloud import landmark_cloud
from curator.charts.density import density
from curator.charts.pixel_share import pixel_share
from curator.geometry import REGION_KINDS
from curator.layouts import Layout

if TYPE_CHECKING:
    from curator.document.query import FeatureSchema, Query

_MODEL_SCORES = {
    "doubt.score": "record",
    "object_doubt.score": "box",
    "embedding.outlier": "record",
    "object_embedding.outlier": "box",
    "eval.doubt": "record",
    "eval.true_positives": "record",
    "eval.false_positives": "record",
    "eval.misses": "record",
    "prediction.score": "prediction",
    "prediction.iou": "prediction",
}
"""The columns of numbers that a model can give, each with what it has one value for."""
_MODEL_TEXTS = {"prediction.name": "prediction", "prediction.outcome": "prediction"}


def layout_charts(layout: Layout) -> dict[str, Measure]:
    """Return the charts of the images and annotations that a layout has."""
    charts: dict[str, Measure] = {}
    if layout.has_box_classes:
        charts["Class balance"] = partial(class_balance, class_column(layout), layout.objects.names, "box")
    if layout.label.feature:
        charts["Label balance"] = partial(class_balance, "label", layout.label.names, "record")
    if layout.boxes:
        charts["Objects per image"] = partial(histogram, "boxes", "record")
    if layout.has_image:
        charts["Image sizes"] = partial(density, "width", "height")
    if layout.boxes:
        charts["Box sizes"] = partial(density, "box.width", "box.height")
        charts["Box aspect"] = partial(histogram, "box.aspect", "box")
        charts["Box centres"] = partial(density, "box.rel_x", "box.rel_y", is_in_image=True)
    if layout.landmarks:
        charts["Landmarks"] = landmark_cloud
    if any(map(layout.codec_of, REGION_KINDS.values())):
        charts["Shape kinds"] = partial(class_balance, "shape.kind", {}, "object")
        charts["Shape areas"] = partial(histogram, "shape.area", "shape")
    if layout.polygons:
        charts["Shape vertices"] = partial(histogram, "shape.vertices", "shape")
    if layout.masks.classes:
        charts["Pixel share"] = pixel_share
    return charts


def feature_charts(features: Iterable[FeatureSchema]) -> dict[str, Measure]:
    """Return a histogram for each feature that holds numbers, under the feature's name."""
    return {
        feature.name: partial(histogram, feature.sql, "value")
        for feature in features
        if feature.kind in ("float", "int64")
    }


def derived_charts(query: Query) -> dict[str, Measure]:
    """Return the charts of a query's side tables and of a model's scores, under their columns' names."""
    charts = _model_charts(query)
    for prefix, table in query.side_tables.items():
        for name in table.charted:
            column = f"{prefix}.{name}"
            if table.holds_text(name):
                charts[column] = partial(class_balance, column, {}, "record")
            else:
                charts[column] = partial(histogram, column, "record")
    return charts


def _model_charts(query: Query) -> dict[str, Measure]:
    charts: dict[str, Measure] = {}
    charts |= {column: partial(histogram, column, unit) for column, unit in _MODEL_SCORES.items()}
    charts |= {column: partial(class_balance, column, {}, unit) for column, unit in _MODEL_TEXTS.items()}
    return {column: chart for column, chart in charts.items() if column.partition(".")[0] in query.scopes}


def class_column(layout: Layout) -> str:
    """Name the column of the boxes' classes. Where the records hold names, those win over ids."""
    return "box.name" if layout.class_features.text else "box.label"
