"""Which features are polygons and rotated boxes. Each is an x and a y list in a folder of its own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curator.layouts.detection.boxes import units_of
from curator.layouts.detection.sample import Sample
from curator.layouts.feature_names import vocabulary, words
from curator.layouts.frames import Frame
from curator.layouts.layout import Layout, PolygonSpec, RotatedSpec, Units
from curator.layouts.shapes.coordinates import unpack
from curator.layouts.shapes.polygons import PolygonCodec

_POLYGON_WORDS = vocabulary("polygon polygons outline outlines contour contours coordinates")
_ROTATED_WORDS = vocabulary("rotated")
_LENGTH_LEAVES = ("length", "lengths", "num", "count")
_CORNERS = 4
_NEARLY_ALL = 0.9


def with_outlines(sample: Sample, layout: Layout) -> Layout:
    """Add the polygons and rotated boxes that belong to the layout's objects, or that are its objects."""
    if layout.objects.per_image:
        return layout
    layout = replace(layout, polygons=_find_polygons(sample, layout))
    return replace(layout, rotated=_find_rotated(sample, layout))


def _find_polygons(sample: Sample, layout: Layout) -> PolygonSpec | None:
    for folder, features in _xy_lists(sample, layout, _POLYGON_WORDS):
        lengths = next((folder + leaf for leaf in _LENGTH_LEAVES if folder + leaf in sample.kinds), None)
        index = None if lengths else sample.if_present(f"{folder}index")
        if not (lengths or index):
            continue
        units = units_of_lists(sample, features) or "fractions"
        spec = PolygonSpec(features, units, lengths, index, parts=sample.if_present(f"{folder}part"))
        frames = _frames_with(sample, layout, features)
        if _mostly([_polygons_fit(spec, frame) for frame in frames]):
            sample.note(f"Polygons, by name: “{features[0]}” in {units}, divided by “{lengths or index}”.")
            return spec
    return None


def _polygons_fit(spec: PolygonSpec, frame: Frame) -> bool:
    """Whether the vertices divide into polygons, and there is one for each object that is already known."""
    count = len(frame.annotation)
    offsets = PolygonCodec(spec).offsets(frame.record, count)
    return offsets is not None and (len(offsets) - 1 == count or not frame.layout.vector_codecs)


def _find_rotated(sample: Sample, layout: Layout) -> RotatedSpec | None:
    for _, features in _xy_lists(sample, layout, _ROTATED_WORDS):
        if _mostly([_corners_fit(features, frame) for frame in _frames_with(sample, layout, features)]):
            units = units_of_lists(sample, features) or "fractions"
            sample.note(f"Rotated boxes, by name: “{features[0]}”, four corners in {units}.")
            return RotatedSpec(features, units)
    return None


def _corners_fit(features: tuple[str, str], frame: Frame) -> bool:
    x_count, y_count = (len(frame.record.get(name) or ()) for name in features)
    if x_count != y_count or x_count % _CORNERS:
        return False
    return x_count == _CORNERS * len(frame.annotation) or not frame.layout.vector_codecs


def _xy_lists(
    sample: Sample, layout: Layout, folder_words: frozenset[str]
) -> Iterator[tuple[str, tuple[str, str]]]:
    """Find the unused lists `x` and `y` in each folder that is named by one of these words."""
    for name in sample.kinds:
        parent, _, leaf = name.rpartition("/")
        if leaf != "x" or folder_words.isdisjoint(words(parent.rpartition("/")[2])):
            continue
        features = (name, f"{parent}/y")
        if features[1] not in sample.kinds or not layout.used_features.isdisjoint(features):
            continue
        if all(each.is_numeric and each.steps is None for each in sample.features(name)):
            yield f"{parent}/", features


def _frames_with(sample: Sample, layout: Layout, features: tuple[str, str]) -> list[Frame]:
    return [frame for frame in sample.frames(layout) if frame.record.get(features[0])]


def _mostly(answers: list[bool]) -> bool:
    """Whether nearly all agree, or all but one. One wrong record is a finding, and not another layout."""
    return not answers or sum(answers) >= max(min(_NEARLY_ALL * len(answers), len(answers) - 1), 1)


def units_of_lists(sample: Sample, features: tuple[str, ...]) -> Units | None:
    """Judge whether lists of coordinates are pixels or fractions. None if they hold only zeros."""
    lists = [np.nan_to_num(unpack(record.get(name))) for name in features for record in sample.records]
    extents = [np.abs(values).max() for values in lists if values.any()]
    return units_of(np.reshape(extents, (-1, 1)), "fractions") if extents else None
