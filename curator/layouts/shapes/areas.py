"""The objects' stored areas, which follow their shapes and their image."""

from collections.abc import Sequence

import numpy as np

from curator.arrays import Array
from curator.geometry import Shape, Size, box_areas
from curator.layouts.annotation import Annotation
from curator.layouts.layout import Layout
from curator.layouts.shapes import attributes
from curator.messages import Changes, Feature, Kind, Record

_LEAVES = ("area", "areas", "bbox_area", "box_area")
_SSD_AREA = "object/size"


def area_names(layout: Layout, record: Record, count: int) -> list[str]:
    """List the features that hold an area for each of `count` boxes."""
    named = [name for name in record if name.rpartition("/")[2] in _LEAVES or name == _SSD_AREA]
    if layout.objects.prefix:
        named = attributes.list_names(layout, named)
    return [name for name in named if record[name].is_numeric and len(record[name]) == count > 0]


def measure_boxes(layout: Layout, record: Record, annotation: Annotation, indices: Sequence[int]) -> Changes:
    """Give these objects the areas of their boxes."""
    names = area_names(layout, record, len(annotation.boxes))
    return _store(record, names, annotation.size, indices, box_areas(annotation.boxes[list(indices)]))


def measure_region(
    layout: Layout, record: Record, annotation: Annotation, index: int, region: Shape
) -> Changes:
    """Give an object the area of its polygon, mask or rotated box, except where a box's area is meant."""
    names = [name for name in area_names(layout, record, len(annotation)) if not is_of_box(name)]
    return _store(record, names, annotation.size, [index], np.array([region.area()]))


def is_of_box(name: str) -> bool:
    """Whether a list of areas says by its name that they are those of the boxes."""
    return "box" in name or name == _SSD_AREA


def _store(record: Record, names: list[str], size: Size, indices: Sequence[int], areas: Array) -> Changes:
    changes = {}
    for name in names:
        unit = np.prod(size) if _are_fractions(name, record[name]) else 1
        values = record[name].values.copy()
        values[list(indices)] = _storable(record[name], areas / unit)
        changes[name] = record[name].with_values(values)
    return changes


def scale(layout: Layout, record: Record, count: int, growth: float, image_growth: float) -> Changes:
    """Multiply each object's area by `growth`, in an image whose own has grown by `image_growth`."""
    changes = {}
    for name in area_names(layout, record, count):
        feature = record[name]
        factor = growth / image_growth if _are_fractions(name, feature) else growth
        if not np.isclose(factor, 1, rtol=1e-9):
            changes[name] = feature.with_values(_storable(feature, feature.values * np.float64(factor)))
    return changes


def _are_fractions(name: str, feature: Feature) -> bool:
    """Whether the areas are shares of the image's, and not square pixels."""
    return name == _SSD_AREA or (feature.kind is Kind.FLOAT and 0 < feature.values.max() <= 1)


def _storable(feature: Feature, values: Array) -> Array:
    return values if feature.kind is Kind.FLOAT else np.rint(np.nan_to_num(values).clip(0, 2.0**62))
