"""The features that seem to hold geometry, although the layout does not say how to move them.

They are recognised by their names and shapes, so this is a guess. It errs towards naming a feature.
"""

import re
from enum import Flag, auto

import numpy as np

from curator.geometry import Size
from curator.layouts.annotation import read_annotation
from curator.layouts.feature_names import stems, vocabulary
from curator.layouts.image import pixels
from curator.layouts.layout import BoxSpec, Layout
from curator.layouts.shapes import areas, attributes
from curator.layouts.shapes.coordinates import CoordinateStore, box_index, point_index
from curator.messages import Feature, Kind, Record, tensors


class Motion(Flag):
    """What a transform does to the image."""

    NONE = 0
    TURN = auto()
    """Mirroring or rotating."""
    CROP = auto()
    SCALE = auto()
    STRETCH = auto()
    """Scaling that changes the aspect ratio. It comes with SCALE."""
    ANY = TURN | CROP | SCALE | STRETCH


OUTLINES = vocabulary(
    "polygon poly polyline outline contour boundary segmentation segment segm seg rle vertex vertice "
    "hull wkt stroke scribble"
)
_SHAPES = OUTLINES | vocabulary(
    "box boxe bbox bboxe bndbox rbox obb rect rectangle roi quad quadrilateral corner cuboid ellipse circle "
    "keypoint kp kpt landmark joint point pt coord coordinate anchor centroid xy xyxy xywh yxyx mask heatmap "
    "homography intrinsic"
)
"""Names of geometry in any form, even as text."""
_EDGES = vocabulary("xmin xmax ymin ymax minx maxx miny maxy cx cy xc yc xcenter ycenter")
_PLACES = vocabulary("center centre position pos location loc origin offset line left right top bottom")
_EXTENTS = vocabulary("width height w h size radius diameter perimeter")
_ANGLES = vocabulary("angle theta yaw roll heading azimuth tilt slope")
_ANGLES_IF_FLOAT = vocabulary("rotation rot orientation pose direction gaze quaternion alpha")
"""As integers, these are classes, such as Pascal VOC's poses."""
_VECTOR_FIELDS = vocabulary("flow disparity normal")
_DESCRIPTIONS = vocabulary(
    "label class classe category id text name filename file path url format type mode source num count "
    "score confidence weight prob probability probabilitie logit visibility visible valid occluded "
    "embedding feature descriptor color colour rgb attribute histogram z"
)
"""A name that ends so describes a thing, and does not place it."""
_COUNTS_AND_FLAGS = vocabulary("num n number has is")
_OTHER_AXIS = {"x": "y", "y": "x", "X": "Y", "Y": "X"}
_SPOILS_FRACTIONS = Motion.TURN | Motion.CROP
_SMALLEST_AREA = 64
"""Below this, a list may have a value for each pixel by chance."""


def is_description(name: str) -> bool:
    """Whether a name is that of a class, a score, a count or the like."""
    words = stems(name.rpartition("/")[2])
    return bool(words) and (words[-1] in _DESCRIPTIONS or words[0] in _COUNTS_AND_FLAGS)


def find_stale(layout: Layout, record: Record, size: Size, motion: Motion) -> list[str]:
    """Name the features that would no longer be true once the image, which has this size, has moved."""
    annotation = read_annotation(layout, record, size)
    found = _partly_read(layout, record, len(annotation.boxes), motion)
    for name in layout.image.others:
        is_field = not _VECTOR_FIELDS.isdisjoint(stems(name))
        if is_field and record.get(name) and motion & (Motion.TURN | Motion.SCALE):
            found.append(name)
    modelled = _modelled_features(layout) | set(areas.area_names(layout, record, len(annotation.boxes)))
    modelled |= set(mask_names(layout, record, size))
    of_objects = set(attributes.list_names(layout, record))
    for name, feature in record.items():
        if name in modelled or not feature:
            continue
        count = len(annotation) if name in of_objects else None
        if _is_picture(feature, size) or motion & _invalidating_motions(layout, record, name, count):
            found.append(name)
    return found


def mask_names(layout: Layout, record: Record, size: Size) -> list[str]:
    """Name the features that move as masks do: the layout's, and others with image files of this size."""
    names = [name for name in (layout.masks.classes, layout.masks.instances) if name and record.get(name)]
    modelled = _modelled_features(layout)
    for name, feature in record.items():
        if name in modelled or not feature or feature.is_numeric:
            continue
        if all(_is_file_of(size, data) for data in feature.values) and _VECTOR_FIELDS.isdisjoint(stems(name)):
            names.append(name)
    return names


def _is_file_of(size: Size, data: bytes) -> bool:
    if not pixels.is_file(data):
        return False
    with pixels.opened(data) as image:
        return image.size == size


def with_companions(layout: Layout, record: Record, names: list[str]) -> list[str]:
    """Add to these features the lists of lengths that mean nothing without them."""
    counts = [count for name in names for count in attributes.length_lists(layout, record, name)]
    return [*names, *counts]


def _modelled_features(layout: Layout) -> frozenset[str]:
    """Name the features that the layout knows how to move. An image for each object is not among them."""
    return layout.used_features.difference(attributes.list_names(layout, layout.image.others))


def _partly_read(layout: Layout, record: Record, boxes: int, motion: Motion) -> list[str]:
    """Name the box and landmark lists that have values beyond their last whole object."""
    found: list[str] = []
    for spec in (layout.boxes, layout.landmarks):
        if spec and motion & (_SPOILS_FRACTIONS if spec.units == "fractions" else Motion.ANY):
            store = CoordinateStore(record, spec)
            read = box_index(spec, store) if isinstance(spec, BoxSpec) else point_index(spec, store, boxes)
            if read.size < len(store.values):
                found += [name for name in spec.features if name in record]
    return found


def _is_picture(feature: Feature, size: Size) -> bool:
    """Whether it holds an image file, or values for each pixel."""
    area = size[0] * size[1]
    length = len(feature)
    if not feature.is_numeric:
        data = feature.values[0]
        if pixels.is_file(data):
            return True
        tensor = tensors.decode(data) if len(data) > area else None
        length = len(data) if tensor is None else tensor.size
        if length % area == 0 and data.isascii() and data.decode().isprintable():
            return False
    return area >= _SMALLEST_AREA and length >= area and length % area == 0


def _invalidating_motions(layout: Layout, record: Record, name: str, count: int | None) -> Motion:
    """Guess which motions make a feature untrue. `count` is the number of objects, if it is their list."""
    feature = record[name]
    own_name = _without_modelled_folder(layout, name)
    words = set(stems(own_name))
    is_float = feature.kind is Kind.FLOAT
    if is_description(name):
        return Motion.NONE
    if "densepose" in words:  # Its points are fractions of their box.
        return Motion.TURN
    if not feature.is_numeric:
        return Motion.ANY if words & _SHAPES and any(feature.values) else Motion.NONE
    if words & _ANGLES or (is_float and words & _ANGLES_IF_FLOAT and len(feature) <= 4 * (count or 1)):
        return Motion.TURN | Motion.STRETCH
    if _seems_to_hold_positions(layout, record, name, count):
        motions = Motion.ANY
    elif count is not None and words & _EXTENTS:
        motions = Motion.ANY & ~Motion.TURN
    else:
        return Motion.NONE
    if is_float and _seem_to_be_fractions(feature):
        return motions & _SPOILS_FRACTIONS
    return motions


def _seems_to_hold_positions(layout: Layout, record: Record, name: str, count: int | None) -> bool:
    """Guess whether a list of numbers holds positions in the image."""
    feature = record[name]
    own_name = _without_modelled_folder(layout, name)
    words = set(stems(own_name))
    is_float = feature.kind is Kind.FLOAT
    is_of_objects = count is not None
    is_vector = len(feature) > (count or 1)
    if words & _EDGES:
        return True
    if words & {"x", "y"} and (is_of_objects or _has_other_axis(layout, record, name)):
        return True
    if words & (_SHAPES | _ANGLES_IF_FLOAT) and (is_float or is_vector):
        return True
    if words & _PLACES and (is_of_objects or is_vector or own_name.lower() in _PLACES):
        return True
    if own_name != name and _is_one_for_each_point(layout, feature, count):
        return False  # It describes the landmarks, as their depth or score would.
    return is_float and is_of_objects and is_vector and not _is_described(name)


def _seem_to_be_fractions(feature: Feature) -> bool:
    """Whether no value lies more than half an image outside 0 to 1."""
    return not (np.abs(feature.values - 0.5) > 1).any()


def _is_described(name: str) -> bool:
    """Whether the feature's folder is named as a description, as in `region/embedding/float`."""
    return is_description(name.rpartition("/")[0])


def _is_one_for_each_point(layout: Layout, feature: Feature, count: int | None) -> bool:
    return layout.landmarks is not None and len(feature) == layout.landmarks.count * (count or 1)


def _without_modelled_folder(layout: Layout, name: str) -> str:
    """Strip the folder of a known shape from a name: `bbox/difficult` is no box."""
    placed = [spec.features[0] for spec in (layout.boxes, layout.landmarks) if spec]
    placed += filter(None, (layout.masks.classes, layout.masks.instances))
    starts = [start for each in placed for start in (f"{each}/", f"{each}_", each.rpartition("/")[0] + "/")]
    return min((name.removeprefix(start) for start in starts), key=len, default=name)


def _has_other_axis(layout: Layout, record: Record, name: str) -> bool:
    """Whether an `x` has its `y`, or the reverse. A lone `y` is a training target."""
    exchanged = re.sub(r"(?<![a-z])[xy](?=s?(?![a-z]))|[XY]", lambda axis: _OTHER_AXIS[axis[0]], name)
    return exchanged in record and exchanged not in (name, layout.image.feature)
