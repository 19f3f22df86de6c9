"""The features in which a set's records hold its objects' polygons, rotated boxes and masks."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from curator.dataset.made_up import FeatureRun
from curator.exchange.photos import Photo
from curator.exchange.regions import region_of, resolved, vertex_count
from curator.geometry import Affine, Instance, Mask, Polygon, RotatedBox, Size
from curator.layouts import Undecodable
from curator.layouts.image import pixels
from curator.layouts.layout import Layout, MaskSpec
from curator.layouts.shapes.codec import BLANKS, Context, S
from curator.layouts.shapes.polygons import PolygonCodec
from curator.layouts.shapes.rotated_boxes import RotatedCodec
from curator.layouts.specs import standard_masks, standard_polygons, standard_rotated
from curator.layouts.store import built_in
from curator.messages import Feature, Kind

MASKS = standard_masks()
_POLYGONS = PolygonCodec(standard_polygons())
_ROTATED = RotatedCodec(standard_rotated())
_UNIT = (1, 1)


@cache
def layout_with_regions() -> Layout:
    """Return the layout in which a set's records are made, with a place for every kind of region."""
    layout = built_in()["object-detection"]
    return replace(layout, polygons=_POLYGONS.spec, rotated=_ROTATED.spec, masks=MaskSpec(instances=MASKS))


def region_features(photo: Photo, kinds: Collection[type]) -> dict[str, Feature]:
    """Make one record's features for these kinds."""
    instances = [resolved(instance) for instance in photo.entry.instances] if kinds else []
    features: dict[str, Feature] = {}
    if Polygon in kinds:
        features |= _POLYGONS.encode(_in_fractions(instances, Polygon, photo), Context(_UNIT))
    if RotatedBox in kinds:
        features |= _ROTATED.encode(_in_fractions(instances, RotatedBox, photo), Context(_UNIT))
    if Mask in kinds:
        has_any = any(region_of(instance, Mask) for instance in photo.entry.instances)
        masks = [instance.shape(Mask) for instance in instances] if has_any else []
        features[MASKS] = Feature.of_bytes([_as_png(mask, photo) for mask in masks])
    return features


def region_runs(photos: Sequence[Photo], kinds: Collection[type]) -> dict[str, FeatureRun]:
    """Say what is known of many records' features without converting a polygon or a mask."""
    counts = np.array([len(photo.entry.instances) for photo in photos], np.int64)
    runs = {}
    if Polygon in kinds:
        instances = (instance for photo in photos for instance in photo.entry.instances)
        lengths = np.array([vertex_count(region_of(each, Polygon)) for each in instances], np.int64)
        owners = np.arange(len(photos)).repeat(counts)
        totals = np.bincount(owners, lengths, len(photos)).astype(np.int64)
        for name, empty in _POLYGONS.encode([], Context(_UNIT)).items():
            if name in _POLYGONS.vertex_features:
                runs[name] = FeatureRun(empty, totals, has_values=False)
            else:
                runs[name] = FeatureRun(Feature.of_ints(lengths), counts)
    if RotatedBox in kinds:
        boxes = [box for photo in photos for box in _rotated_boxes(photo)]
        features = _ROTATED.encode(boxes, Context(_UNIT))
        runs |= {name: FeatureRun(feature, 4 * counts) for name, feature in features.items()}
    if Mask in kinds:
        has_any = [any(region_of(each, Mask) for each in photo.entry.instances) for photo in photos]
        lengths = counts * np.array(has_any, bool)
        runs[MASKS] = FeatureRun(Feature(Kind.BYTES, np.full(lengths.sum(), None, object)), lengths)
    return runs


def _rotated_boxes(photo: Photo) -> list[RotatedBox]:
    return _in_fractions(photo.entry.instances, RotatedBox, photo)


def _in_fractions(instances: Sequence[Instance], kind: type[S], photo: Photo) -> list[S]:
    """List each object's shape of one kind, or a blank one, in fractions of the stored image."""
    width, height = _UNIT if photo.entry.in_fractions else photo.annotated_size
    to_stored = Affine.scaling(1 / width, 1 / height).then(Affine.exif(photo.orientation, _UNIT).inverse())
    shapes = [region_of(instance, kind) or BLANKS[kind] for instance in instances]
    return [shape.transformed(to_stored) for shape in shapes]  # type: ignore[misc]


def _as_png(mask: Mask | None, photo: Photo) -> bytes:
    if photo.size[0] * photo.size[1] > pixels.MAX_PIXELS:
        raise Undecodable(pixels.TOO_LARGE)
    if mask is None:
        return _blank_png(photo.size)
    if photo.is_turned:
        mask = mask.transformed(Affine.exif(photo.orientation, photo.size).inverse())
    return pixels.encode(mask.in_image(photo.size).view(np.uint8))


@lru_cache(maxsize=64)
def _blank_png(size: Size) -> bytes:
    return pixels.encode(np.zeros(size[::-1], np.uint8))
