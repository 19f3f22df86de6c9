"""The lists that run parallel to a record's objects, known to the layout or not."""

import re
from collections.abc import Iterable

import numpy as np

from curator.arrays import Array, Ints
from curator.errors import CuratorError, Remedy
from curator.geometry import Box, Size
from curator.layouts.image import pixels
from curator.layouts.layout import Coordinates, LandmarkSpec, Layout, ListSpec, Packing
from curator.layouts.shapes.coordinates import repack, unpack
from curator.layouts.shapes.masks import MaskCodec
from curator.layouts.shapes.polygons import PolygonCodec
from curator.layouts.skeletons import skeleton_of
from curator.messages import Changes, Feature, Kind, Record
from curator.text import counted

_RUN_LENGTHS = re.compile(r"(^|_)(num|counts?|len|lengths?)(_0)?$|^num_")
_HOLDS_POINTS = re.compile(r"(xy|points|vertices|coords|polygons?)$")
_PER_FRAME = ("timestamp", "is_annotated", "parts")
"""MediaPipe keeps these under the objects' prefix, although they belong to the frame."""
_DEFAULTS = {"weight": 1.0, "weights": 1.0, "confidence": 1.0, "score": 1.0, "view": b"Unspecified"}


def known_lists(layout: Layout) -> dict[str, ListSpec]:
    """Name the lists that a new object needs even in a record that has none yet."""
    of_shapes = [spec for codec in layout.vector_codecs for spec in codec.lists()]
    lists = [*_box_and_class_lists(layout), *of_shapes, *layout.objects.lists]
    return {spec.feature: spec for spec in lists}


def _box_and_class_lists(layout: Layout) -> list[ListSpec]:
    """List the features whose stride is beyond doubt."""
    boxes = layout.codec_of(Box)
    is_single = boxes.single if boxes else layout.holds_one_object
    if is_single:
        return []
    lists = boxes.lists() if boxes else []
    ids, texts = layout.class_features
    if ids:
        lists.append(ListSpec(ids, Kind.INT))
    if texts:
        lists.append(ListSpec(texts, Kind.BYTES))
    return lists


def list_names(layout: Layout, names: Iterable[str]) -> list[str]:
    """Pick those of a record's feature names that belong to its objects."""
    per_image = layout.objects.per_image
    named = set(known_lists(layout))
    named.update(name for codec in layout.codecs if codec.is_raster for name in codec.features)
    if layout.polygons:
        named.update(PolygonCodec(layout.polygons).features)
    for spec in (layout.boxes, layout.landmarks):
        if spec and (not spec.single or per_image):
            named.update(spec.features)
    if per_image:
        named.update(filter(None, layout.class_features))
    prefix = layout.objects.prefix
    per_frame = {layout.objects.count, *(f"{prefix}{leaf}" for leaf in _PER_FRAME)}

    def is_under_prefix(name: str) -> bool:
        return bool(prefix and name.startswith(prefix)) and name not in per_frame

    return [name for name in names if name in named or is_under_prefix(name)]


def attribute_names(layout: Layout, record: Record, count: int) -> list[str]:
    """Name the lists that hold one plain value for each object, such as `difficult`."""
    taken = {*layout.class_features, *(name for codec in layout.codecs for name in codec.features)}
    others = [name for name in list_names(layout, record) if name not in taken]
    return [name for name in others if len(record[name]) == count > 0]


def value_offsets(layout: Layout, record: Record, name: str, count: int) -> Ints | None:
    """Find where each object's values start in a list, and where the last end. None if that is unclear."""
    if layout.polygons and holds_vertices(layout, name):
        offsets = PolygonCodec(layout.polygons).offsets(record, count)
        return offsets if offsets is not None and len(offsets) == count + 1 else None
    runs = _runs(layout, record, name, count)
    if runs is not None:
        return np.concatenate([[0], runs.cumsum()])
    length = len(_values(layout, record, name))
    if not count or length % count or not _is_stride(layout, name, length // count, count):
        return None
    return np.arange(count + 1) * (length // count)


def holds_vertices(layout: Layout, name: str) -> bool:
    """Whether a list has a value for each vertex of the polygons."""
    return layout.polygons is not None and name in PolygonCodec(layout.polygons).vertex_features


def _is_stride(layout: Layout, name: str, stride: int, count: int) -> bool:
    """Whether each object is known to have this many values. That a list divides evenly proves nothing."""
    for spec in _box_and_class_lists(layout):
        if spec.feature == name:
            return stride == spec.stride
    if count == 1 or name == layout.masks.instances:
        return True
    if known := known_lists(layout).get(name):
        return stride == known.stride
    points = layout.landmarks
    if points and (name in (*points.features, points.visibility) or is_beside_points(points, name, stride)):
        return True
    return stride == 1 or layout.objects.per_image


def is_beside_points(points: LandmarkSpec, name: str, stride: int) -> bool:
    """Whether a list has a value for each landmark, as `keypoint/z` has."""
    folder = points.features[0].rpartition("/")[0]
    in_folder = "point" in folder and name.startswith(f"{folder}/")
    return (in_folder or name.startswith(f"{points.features[0]}_")) and points.count in (0, stride)


def uneven_lists(layout: Layout, record: Record, count: int) -> list[str]:
    """Name the lists, apart from the boxes and their classes, that cannot be divided among the objects."""
    of_boxes = {spec.feature for spec in _box_and_class_lists(layout)}
    names = [name for name in list_names(layout, record) if name not in of_boxes]
    filled = [name for name in names if len(_values(layout, record, name))]
    return [name for name in filled if value_offsets(layout, record, name, count) is None]


def select_objects(layout: Layout, record: Record, count: int, keep: list[int]) -> Changes:
    """Cut every list down to the values of the objects in `keep`, in that order."""
    changes: dict[str, Feature | None] = {}
    for name in list_names(layout, record):
        values = _values(layout, record, name)
        if len(values):
            edges = _required_offsets(layout, record, name, count)
            parts = [values[edges[index] : edges[index + 1]] for index in keep]
            kept = np.concatenate([values[:0], *parts])
            changes[name] = repack(record[name], _packing(layout, name), kept)
    if layout.polygons:
        changes |= PolygonCodec(layout.polygons).renumbered(record, count, keep)
    return changes | _recount(layout, record, len(keep))


def append_object(layout: Layout, record: Record, count: int, size: Size) -> Changes:
    """Give every list default values for one more object. A list that is empty beside objects stays so."""
    changes: dict[str, Feature | None] = {}
    if count == 0:
        for spec in known_lists(layout).values():
            if spec.feature in record and len(_values(layout, record, spec.feature)):
                raise _misaligned_error(record, spec.feature, 0)
            changes[spec.feature] = start_list(layout, record, spec, 1, size)
        return changes | _recount(layout, record, 1)
    for name in list_names(layout, record):
        values = _values(layout, record, name)
        if len(values):
            strides = np.diff(_required_offsets(layout, record, name, count))
            is_ragged = holds_vertices(layout, name) or _runs(layout, record, name, count) is not None
            stride = 0 if is_ragged else int(strides[0])
            kind = record[name].kind if _packing(layout, name) == "list" else Kind.FLOAT
            repeats = kind is Kind.BYTES and stride > 1  # The names of an object's points.
            new = values[:stride] if repeats else _defaults(layout, ListSpec(name, kind, stride), size)
            longer = np.concatenate([values, new.astype(values.dtype)])
            changes[name] = repack(record[name], _packing(layout, name), longer)
    return changes | _recount(layout, record, count + 1)


def start_list(layout: Layout, record: Record, spec: ListSpec, count: int, size: Size) -> Feature:
    """Make a list of default values for `count` objects."""
    old = record.get(spec.feature)
    if old is not None and _packing(layout, spec.feature) != "list":
        new = np.tile(_defaults(layout, ListSpec(spec.feature, Kind.FLOAT, spec.stride), size), count)
        return repack(old, _packing(layout, spec.feature), new)
    kind = spec.kind if old is None or old.kind is Kind.NONE else old.kind
    one_object = _defaults(layout, ListSpec(spec.feature, kind, spec.stride), size)
    return Feature.of(kind, np.tile(one_object, count))


def run_lengths(layout: Layout, record: Record, name: str, count: int) -> Ints | None:
    """Count each object's values in a list, if a list beside it says so, as `densepose/num` does."""
    for other in length_lists(layout, record, name):
        for width in (1, 2) if _HOLDS_POINTS.search(name) else (1,):
            lengths = record[other].values * width
            if len(lengths) == count and (lengths >= 0).all() and lengths.sum() == len(record[name]):
                return lengths
    return None


def length_lists(layout: Layout, record: Record, name: str) -> list[str]:
    """Find the lists beside this one that are named as if they counted its values."""
    if _counts_values(name):
        return []
    folder = name.rpartition("/")[0]
    shares_folder = bool(folder) and f"{folder}/" != layout.objects.prefix
    labelled = layout.landmarks.labelled if layout.landmarks else None  # A count, but not of slots.
    found = []
    for other, runs in record.items():
        is_beside = other.startswith(f"{name}_") or (shares_folder and other.rpartition("/")[0] == folder)
        if is_beside and other != labelled and _counts_values(other) and runs.kind is Kind.INT:
            found.append(other)
    return found


def _counts_values(name: str) -> bool:
    return _RUN_LENGTHS.search(name.rpartition("/")[2]) is not None


def _runs(layout: Layout, record: Record, name: str, count: int) -> Ints | None:
    """Find a list's run lengths. One with a known stride has none, even if a count adds up by chance."""
    return None if name in known_lists(layout) else run_lengths(layout, record, name, count)


def _required_offsets(layout: Layout, record: Record, name: str, count: int) -> Ints:
    edges = value_offsets(layout, record, name, count)
    if edges is None:
        raise _misaligned_error(record, name, count)
    return edges


def _misaligned_error(record: Record, name: str, count: int) -> CuratorError:
    return CuratorError(
        f"“{name}” holds {counted(len(record[name]), 'value')} for {counted(count, 'object')}, so which "
        "belong to which cannot be told. Correct that list first.",
        remedy=Remedy.EDIT_FEATURE,
    )


def _recount(layout: Layout, record: Record, count: int) -> dict[str, Feature | None]:
    name = layout.objects.count
    return {name: Feature.of_ints([count])} if name and name in record else {}


def _packing(layout: Layout, name: str) -> Packing:
    specs: list[Coordinates | None] = [layout.boxes, layout.landmarks]
    return next((spec.packing for spec in specs if spec and name in spec.features), "list")


def _values(layout: Layout, record: Record, name: str) -> Array:
    packing = _packing(layout, name)
    return record[name].values if packing == "list" else unpack(record[name], packing)


def _defaults(layout: Layout, spec: ListSpec, size: Size) -> Array:
    """Make one new object's values in a list."""
    if spec.feature == layout.masks.instances:
        return _blank_mask(layout, spec.kind, size)
    points = layout.landmarks
    default = _DEFAULTS.get(spec.feature.rpartition("/")[2])
    if spec.kind is Kind.BYTES:
        if points and spec.stride > 1:
            skeleton = skeleton_of(points, spec.stride)
            if skeleton.name:
                return Feature.of_bytes(skeleton.points).values
        return Feature.of_bytes([default if isinstance(default, bytes) else b""] * spec.stride).values
    if points and spec.feature in points.features and spec.kind is Kind.FLOAT:
        default = 0.0 if points.visibility or points.order == "xyv" else np.nan
    return np.full(spec.stride, default if isinstance(default, float) else 0.0)


def _blank_mask(layout: Layout, kind: Kind, size: Size) -> Array:
    width, height = size
    if width * height > pixels.MAX_PIXELS:
        raise CuratorError(pixels.TOO_LARGE)
    if kind is not Kind.BYTES:
        return np.zeros(width * height)
    return MaskCodec(layout.masks).encode_plane(np.zeros((height, width), np.uint8)).values
