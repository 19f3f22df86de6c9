"""Why two sources cannot be read with one layout.

One faulty record is a finding. So a source conflicts with another only if nearly all its records do.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import TypeVar

import numpy as np

from curator.arrays import Array
from curator.layouts.detection import boxes
from curator.layouts.detection.choice import detect_layout, resolve_layout
from curator.layouts.detection.outlines import units_of_lists
from curator.layouts.detection.sample import Sample
from curator.layouts.detection.widening import if_held
from curator.layouts.frames import Frame
from curator.layouts.image.pixels import Undecodable
from curator.layouts.layout import Convention, Layout, PolygonSpec, RotatedSpec
from curator.layouts.shapes.box_conventions import CONVENTIONS
from curator.layouts.shapes.coordinates import CoordinateStore, box_index, point_index

T = TypeVar("T")
_NEARLY_ALL = 0.9
_FEW_BOXES = 2
_MANY_BOXES = 12


class SourceTraits:
    """How some records of one source are stored. A trait is None where they do not show it, or disagree."""

    def __init__(self, name: str, sample: Sample, layout: Layout) -> None:
        self.name = name
        self.sample = sample
        self.layout = layout

    @property
    def storage_key(self) -> tuple[object, ...]:
        """A quick summary that is equal for sources that are stored alike."""
        fit = self.fit(self.layout.boxes.convention) if self.layout.boxes else None
        names = frozenset(name for record in self.sample.records for name in record if record[name])
        points = self._point_units(), self._point_count()
        specs: list[PolygonSpec | RotatedSpec | None] = [self.layout.polygons, self.layout.rotated]
        outlines = tuple(units_of_lists(self.sample, spec.features) for spec in specs if spec)
        fits_well = fit is None or fit >= _NEARLY_ALL
        if self.box_count and fit is None:  # MTCNN's offsets lie near zero, unlike a box's far corner.
            fits_well = bool(np.median(self._boxes[0][:, 2:]) < 0.5)
        return self.sample.folder, names, self._box_units(), fits_well, points, self._raw_size(), outlines

    @cached_property
    def facts(self) -> dict[str, str | None]:
        """By subject, a phrase that must be the same for every source that has one."""
        own = self._own_layout
        box_spec = if_held(own.boxes, self.sample)
        landmarks = if_held(own.landmarks, self.sample)
        stated = box_spec if own.traits.described_by_tfds else None
        return {
            "image": f"images in “{own.image.feature}”" if self._has_own_image else None,
            "pixels": self._raw_size(),
            "label": f"labels in “{own.label.feature}”" if own.label.feature and not box_spec else None,
            "boxes": f"boxes in “{box_spec.features[0]}”" if box_spec else None,
            "box units": self._box_units(),
            "roi": self._roi_meaning(),
            "convention": f"boxes as {CONVENTIONS[stated.convention].title}" if stated else None,
            "landmarks": f"landmarks in “{landmarks.features[0]}”" if landmarks else None,
            "landmark units": self._point_units(),
            "landmark count": self._point_count(),
            "landmark order": self._point_order(),
            "polygons": self._outlines("polygons", own.polygons),
            "rotated boxes": self._outlines("rotated boxes", own.rotated),
        }

    @cached_property
    def class_pairs(self) -> list[tuple[int, str]]:
        """The id and the name of each class that the records both number and name."""
        pairs: list[tuple[object, str | None]] = []
        for frame in self._frames:
            if self.layout.has_box_classes:
                pairs += zip(frame.annotation.classes, frame.annotation.names, strict=True)
            else:
                pairs.append((frame.annotation.label, frame.annotation.label_name))
        return [(id_, name) for id_, name in pairs if isinstance(id_, int) and name]

    @cached_property
    def class_names(self) -> dict[int, str]:
        """The ids that have one name throughout."""
        names = defaultdict(list)
        for id_, name in self.class_pairs:
            names[id_].append(name)
        usual = {id_: _consensus(seen) for id_, seen in names.items()}
        return {id_: name for id_, name in usual.items() if name}

    @cached_property
    def names_beside(self) -> Mapping[int, str]:
        """The class names that a label map or a description in the source's own folder gives."""
        own = resolve_layout(self.sample)
        is_listed = own.label_map or own.traits.described_by_tfds or self.sample.class_names
        return own.class_names if is_listed else {}

    @property
    def box_count(self) -> int:
        return len(self._boxes[0])

    def _outlines(self, noun: str, spec: PolygonSpec | RotatedSpec | None) -> str | None:
        units = spec and units_of_lists(self.sample, spec.features)
        return f"{noun} in “{spec.features[0]}”, in {units}" if spec and units else None

    def fit(self, convention: Convention) -> float | None:
        """How well the boxes lie in their images when they are read in this convention."""
        if not self.layout.boxes or not self.box_count or convention == "offsets":
            return None
        return boxes.convention_fits(self.layout.boxes, *self._boxes, (convention,))[convention]

    @cached_property
    def _frames(self) -> list[Frame]:
        label = replace(self.layout.label, names={})
        objects = replace(self.layout.objects, names={})
        return self.sample.frames(replace(self.layout, label=label, objects=objects))

    @cached_property
    def _own_layout(self) -> Layout:
        """The common layout's parts that these records have, and for the others what they suggest."""
        layout = self.layout
        sample = self.sample
        own = detect_layout(sample)
        return replace(
            own,
            image=layout.image if sample.features(layout.image.feature) else own.image,
            label=layout.label if sample.features(layout.label.feature or "") else own.label,
            boxes=own.boxes if own.traits.described_by_tfds else if_held(layout.boxes, sample) or own.boxes,
            landmarks=if_held(layout.landmarks, sample) or own.landmarks,
        )

    @property
    def _has_own_image(self) -> bool:
        return bool(self.sample.features(self._own_layout.image.feature))

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        if not self.layout.boxes:
            return np.empty((0, 4)), np.empty((0, 2))
        return boxes.stored_boxes(self.sample, self.layout, self.layout.boxes)

    @cached_property
    def _points(self) -> list[Array]:
        """For each record that has any, the stored points: shape (objects, points, 2)."""
        spec = self.layout.landmarks
        box_spec = self.layout.boxes
        if spec is None:
            return []
        found = []
        for frame in self._frames:
            count = len(box_index(box_spec, CoordinateStore(frame.record, box_spec))) if box_spec else 0
            store = CoordinateStore(frame.record, spec)
            index = point_index(replace(spec, count=0), store, count)
            points = np.nan_to_num(store.values[index][..., :2])
            if (points != spec.placeholder).any():
                found.append(points)
        return found

    def _box_units(self) -> str | None:
        units = _units(np.abs(self._boxes[0]).max(axis=1))
        return units and f"boxes in {units}"

    def _point_units(self) -> str | None:
        units = _units(np.abs(points).max() for points in self._points)
        return units and f"landmarks in {units}"

    def _point_count(self) -> str | None:
        spec = self.layout.landmarks
        count = _consensus([points.shape[1] for points in self._points])
        if spec is None or count is None:
            return None
        may_hold_several = not spec.single and not self.box_count
        if may_hold_several and (not spec.count or count % spec.count == 0):
            return f"{spec.count} landmarks to an object" if spec.count else None
        return f"{count} landmarks to an object"

    def _point_order(self) -> str | None:
        """The order of the coordinates, which only five points of a face can show."""
        spec = self.layout.landmarks
        if spec is None or spec.count != 5 or len(spec.features) > 1 or len(self._points) < _MANY_BOXES:
            return None
        own = detect_layout(self.sample).landmarks
        return f"landmarks in the order “{own.order}”" if own else None

    def _raw_size(self) -> str | None:
        """The size of raw images whose records state none, which a parser must take as fixed."""
        spec = self.layout.image
        if not self.layout.has_image or spec.shape or (spec.height and spec.width):
            return None
        shapes = []
        for frame in self._frames:
            with suppress(Undecodable):
                if spec.encoding in ("raw", "auto") and not isinstance(frame.image.content, bytes):
                    shapes.append(frame.image.shape)
        shape = _consensus(shapes)
        return shape and f"raw images of {shape[1]}×{shape[0]}×{shape[2]}"

    def _roi_meaning(self) -> str | None:
        """Which layout `image/roi` follows. MTCNN's offsets go with BGR, and corners with RGB."""
        if not self.layout.traits.shared_roi:
            return None
        if stated := boxes.stated_layout(self.sample):
            return f"the layout “{stated.name}”"
        if self.box_count < _MANY_BOXES:
            return None
        return f"the layout “{boxes.roi_layout_name(self.sample, self.layout)}”"


def find_conflict(sources: Sequence[SourceTraits]) -> str | None:
    """What is wrong with reading these as one dataset, if anything."""
    return next(_conflicts([each for each in sources if each.sample.records]), None)


def class_conflict(
    one: str, names: Mapping[int, str], other: str, other_names: Mapping[int, str]
) -> str | None:
    """How the two number their classes differently, if they do."""
    for id_, name in names.items():
        if other_names.get(id_, name).casefold() != name.casefold():
            return f"class {id_} is “{name}” in {one}, but “{other_names[id_]}” in {other}"
    other_ids = {name: id_ for id_, name in other_names.items()}
    shared = [(name, id_) for id_, name in names.items() if name in other_ids]
    if shared and all(other_names.get(id_) != name for name, id_ in shared):
        name, id_ = shared[0]
        if len(shared) > 1 or abs(id_ - other_ids[name]) == 1:  # ImageNet has two classes named "crane".
            return f"“{name}” is class {id_} in {one}, but class {other_ids[name]} in {other}"
    return None


def _conflicts(sources: Sequence[SourceTraits]) -> Iterator[str]:
    for one, other in combinations(sources, 2):
        for subject, fact in one.facts.items():
            other_fact = other.facts[subject]
            if fact and other_fact and fact != other_fact:
                yield f"{one.name} has {fact}, but {other.name} has {other_fact}"
        names: list[Callable[[SourceTraits], Mapping[int, str]]] = [lambda each: each.class_names]
        if one.sample.folder != other.sample.folder:
            names.append(lambda each: each.names_beside)
        for names_of in names:
            if conflict := class_conflict(one.name, names_of(one), other.name, names_of(other)):
                yield conflict
        yield from _convention_conflicts(one, other)
        yield from _convention_conflicts(other, one)


def _convention_conflicts(one: SourceTraits, other: SourceTraits) -> Iterator[str]:
    """Report if the first source fits the layout, and the second plainly needs another convention."""
    if one.layout.boxes is None:
        return
    usual = one.layout.boxes.convention
    fit = one.fit(usual)
    other_fit = other.fit(usual)
    if fit is None or other_fit is None or fit < _NEARLY_ALL:
        return
    are_reversed = other.box_count >= _FEW_BOXES and other_fit < 0.3
    many_lie_outside = other.box_count >= _MANY_BOXES and other_fit < 0.8
    if not are_reversed and not many_lie_outside:
        return
    for rival in ("xyxy", "yxyx", "xywh", "cxcywh"):
        if (other.fit(rival) or 0) > 0.97:
            titles = CONVENTIONS[usual].title, CONVENTIONS[rival].title
            yield f"the boxes of {one.name} fit {titles[0]}, but those of {other.name} fit {titles[1]}"


def _units(extents: Iterable[float]) -> str | None:
    return _consensus(["pixels" if extent > boxes.LARGEST_FRACTION else "fractions" for extent in extents])


def _consensus(values: Sequence[T]) -> T | None:
    """The value that nearly all have."""
    for value, count in Counter(values).most_common(1):
        if count >= _NEARLY_ALL * len(values):
            return value
    return None
