"""Putting a model's boxes beside the dataset's, and finding those that overlap."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curator.arrays import Floats, Ints, Mask, holds, offsets_of, spread
from curator.dataset.columns import Columns, arrow
from curator.document import Snapshot
from curator.geometry import box_areas, iou, sort_corners
from curator.layouts import Frame, Layout
from curator.object_class import ObjectClass
from curator.predictions.boxes import ClassList, Detections, Truth, without_noise
from curator.predictions.features import feature_values, image_facts

_PAIRS_AT_ONCE = 1 << 19
_LEAST_OVERLAP = 0.1


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """A detector's boxes, and the images that it was shown."""

    detections: Detections
    classes: tuple[ObjectClass, ...]
    covered: Ints
    """The records that the model has seen, in order. It may have found nothing in some."""
    images: Ints
    """For each of those, its `image_facts` then. If they change, the boxes no longer apply."""


class Overlaps(NamedTuple):
    """Pairs of a prediction and a label in one image. For each prediction the closest come first."""

    predictions: Ints
    labels: Ints
    ious: Floats
    """With a crowd, as in COCO, the share of the prediction that lies inside it."""
    is_same_class: Mask
    is_crowd: Mask


@dataclass(frozen=True, eq=False)
class Pairing:
    """The predictions and the labels of some records, with one list of classes."""

    records: Ints
    predicted: Detections
    truth: Truth
    classes: ClassList

    @cached_property
    def overlaps(self) -> Overlaps:
        """Every pair that overlaps by a tenth or more. Crowds come last, and of equals the later label."""
        starts = self.truth.records.searchsorted(self.predicted.records)
        counts = self.truth.records.searchsorted(self.predicted.records, "right") - starts
        cuts = counts.cumsum().searchsorted(np.arange(_PAIRS_AT_ONCE, counts.sum(), _PAIRS_AT_ONCE))
        parts = [self._overlaps_of(rows, starts, counts) for rows in np.split(np.arange(len(counts)), cuts)]
        predictions, labels, ious = map(np.concatenate, zip(*parts, strict=True))
        is_crowd = self.truth.is_crowd[labels]
        is_same_class = self.predicted.classes[predictions] == self.truth.classes[labels]
        order = np.lexsort((-labels, -ious, is_crowd, predictions))
        return Overlaps(*(each[order] for each in (predictions, labels, ious, is_same_class, is_crowd)))

    def with_confidence(self, least: float) -> Pairing:
        """Leave out the predictions below a confidence."""
        return replace(self, predicted=self.predicted.take(self.predicted.scores >= least))

    def _overlaps_of(self, rows: Ints, starts: Ints, counts: Ints) -> tuple[Ints, Ints, Floats]:
        owners, positions = spread(counts[rows])
        predictions = rows[owners]
        labels = starts[predictions] + positions
        ours = self.predicted.corners[predictions]
        theirs = self.truth.corners[labels]
        ious = iou(ours, theirs)
        is_crowd = self.truth.is_crowd[labels]
        ious[is_crowd] = _share_inside(ours[is_crowd], theirs[is_crowd])
        kept = ious >= _LEAST_OVERLAP
        return predictions[kept], labels[kept], ious[kept]


def _share_inside(boxes: Floats, regions: Floats) -> Floats:
    sides = np.minimum(boxes[:, 2:], regions[:, 2:]) - np.maximum(boxes[:, :2], regions[:, :2])
    return np.asarray(sides.clip(0).prod(axis=1) / box_areas(boxes).clip(1e-12))


def pair_records(
    output: ModelOutput, columns: Columns, snapshot: Snapshot, within: Ints | None = None
) -> Pairing:
    """Pair all records or some. Left out are the dropped, the unreadable, and those with another image."""
    exists = output.covered < len(columns)
    covered = output.covered[exists]
    facts = image_facts(columns)
    is_chosen = np.zeros(len(columns), bool)
    is_chosen[covered] = _are_same_images(output.images[exists], facts[covered])
    is_chosen &= arrow.numbers(columns.records["sound"])
    is_chosen[snapshot.dropped] = False
    records = np.flatnonzero(is_chosen) if within is None else np.sort(within[is_chosen[within]])

    table = columns.boxes
    table = table.filter(
        np.isin(arrow.numbers(table["record"]), records) & (arrow.numbers(table["frame"]) == 0)
    )
    owners = arrow.numbers(table["record"]).astype(np.int64)
    objects = arrow.numbers(table["object"]).astype(np.int64)
    corners = _clean(np.stack([arrow.numbers(table[side]) for side in ("xmin", "ymin", "xmax", "ymax")], 1))
    classes = ClassList(snapshot.layout.objects.names)
    codes = classes.positions(map(ObjectClass, table["label"].to_pylist(), table["name"].to_pylist()))
    is_crowd = np.zeros(len(owners), bool)
    for name in _crowd_features(snapshot.layout):
        flags, lengths = feature_values(columns, snapshot, name)
        if not pa.types.is_string(flags.type):
            has_flag = objects < lengths[owners]
            is_crowd[has_flag] |= arrow.numbers(flags)[(offsets_of(lengths)[owners] + objects)[has_flag]] != 0
    truth = Truth(owners, corners, codes, objects, is_crowd, _sizes(corners, facts[owners, :2].prod(axis=1)))
    predicted = output.detections.take(np.isin(output.detections.records, records))
    return Pairing(records, _with_classes(predicted, output, classes), truth, classes)


def pair_frame(output: ModelOutput, number: int, frame: Frame) -> Pairing | None:
    """Pair one record as it is now. None if the model has not seen this image."""
    if frame.number or not holds(output.covered, number):
        return None
    annotation = frame.annotation
    then = output.images[output.covered.searchsorted([number])]
    if not _are_same_images(then, np.array([[*annotation.size, _image_bytes(frame)]]))[0]:
        return None
    count = len(annotation.boxes)
    classes = ClassList(frame.layout.objects.names)
    codes = classes.positions(map(ObjectClass, annotation.classes, annotation.names))[:count]
    is_crowd = np.zeros(count, bool)
    for name in _crowd_features(frame.layout):
        flags = frame.record.get(name)
        if flags and flags.is_numeric:
            is_crowd[: len(flags)] |= flags.values[:count] != 0
    corners = _clean(annotation.boxes)
    sizes = _sizes(corners, np.full(count, annotation.size[0] * annotation.size[1]))
    truth = Truth(np.full(count, number), corners, codes, np.arange(count), is_crowd, sizes)
    predicted = _with_classes(output.detections.of_record(number), output, classes)
    return Pairing(np.array([number]), predicted, truth, classes)


def _image_bytes(frame: Frame) -> int:
    """The length of a record's encoded image, or zero if it holds none."""
    image = frame.record.get(frame.layout.image.feature or "")
    if not image or image.is_numeric or frame.layout.image.encoding == "path":
        return 0
    return len(image.values[0])


def _are_same_images(then: Ints, now: Ints) -> Mask:
    return np.asarray(((then == now) | (then == 0) | (now == 0)).all(axis=1))


def _crowd_features(layout: Layout) -> list[str]:
    return [f"{layout.objects.prefix or ''}{word}" for word in ("is_crowd", "iscrowd")]


def _clean(corners: Floats) -> Floats:
    """A box that is not finite becomes an empty one, which matches nothing."""
    is_finite = np.isfinite(corners).all(axis=1, keepdims=True)
    return without_noise(sort_corners(np.where(is_finite, corners, 0.0)))


def _sizes(corners: Floats, image_areas: Ints) -> Floats:
    return np.asarray(np.sqrt(box_areas(corners) / image_areas.clip(1)))


def _with_classes(detections: Detections, output: ModelOutput, classes: ClassList) -> Detections:
    positions = classes.positions(map(classes.current, output.classes))
    return replace(detections, classes=positions[detections.classes])
