"""One image of a record, with its objects. Most records have one; a sequence has one for each step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.layouts.annotation import Annotation, read_annotation
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import Layout
from curator.layouts.shapes import attributes
from curator.layouts.shapes.codec import S
from curator.layouts.shapes.masks import class_mask
from curator.messages import Changes, Feature, Kind, Record

FRAME_TIMES = "image/timestamp"


class Frame:
    """One image of a record.

    `record` shows the frame as if it were a plain record, and `merged` maps changes to that back.
    """

    def __init__(
        self, layout: Layout, whole: Record, number: int = 0, table: _FrameTable | None = None
    ) -> None:
        self.layout = layout
        self.whole = whole
        self._table = table or _FrameTable(layout, whole)
        places = self._table.places
        self.count = max(len(places), 1)
        self.number = min(number, self.count - 1)
        self._feature, self._step = places[self.number] if places else (layout.image.feature, 0)

    def at(self, number: int) -> Frame:
        """Return another frame of the record, without dividing its features again."""
        if number == self.number:
            return self
        return Frame(self.layout, self.whole, number, self._table)

    def every(self) -> Iterator[Frame]:
        """Yield all the record's frames."""
        return map(self.at, range(self.count))

    @property
    def title(self) -> str:
        return self._feature if self.layout.image.others else f"Frame {self.number + 1}"

    @property
    def is_divided(self) -> bool:
        """Whether some of the record's features are divided among its frames."""
        return bool(self._pieces)

    def owns(self, name: str) -> bool:
        """Whether a feature speaks of this frame alone, and not of the other steps too."""
        return name in self._pieces or self._steps <= 1

    @cached_property
    def record(self) -> Record:
        if not self.is_divided:
            return self.whole
        view = dict(self.whole)
        for name, (pieces, at) in self._pieces.items():
            view[name] = Feature.of(self.whole[name].kind, []) if at is None else pieces[at]
        return view

    @cached_property
    def image(self) -> StoredImage:
        spec = self.layout.image
        if self._feature in spec.others:
            spec = replace(spec, feature=self._feature)
        return StoredImage(spec, self.record)

    @cached_property
    def annotation(self) -> Annotation:
        """The objects in pixels. With no image and no stated size, fractions stay fractions."""
        return read_annotation(self.layout, self.record, self.image.size or (1, 1))

    def shapes(self, kind: type[S]) -> Sequence[S]:
        """Read the objects' shapes of one kind, masks included."""
        codec = self.layout.codec_of(kind)
        return codec.read(self.record, self.annotation.context) if codec else ()

    def class_mask(self) -> Array | None:
        """Decode the class of each pixel, with the ignore value as it is stored. None without such a mask."""
        return class_mask(self.layout.masks, self.record, self.annotation.size)

    def merged(self, changes: Changes) -> Changes:
        """Turn changes to `record` into changes to the whole record."""
        merged = dict(changes)
        for name, feature in changes.items():
            if feature is None or name not in self._pieces:
                continue
            pieces, at = self._pieces[name]
            if at is None:
                raise CuratorError(
                    "The sequence has no region step at this frame's time, so it cannot hold objects."
                )
            joined = Feature.of_steps([*pieces[:at], feature, *pieces[at + 1 :]])
            merged[name] = joined if self.whole[name].steps is not None else replace(joined, steps=None)
        return merged

    @property
    def _steps(self) -> int:
        return self._table.step_counts.get(self._feature, 0)

    @cached_property
    def _pieces(self) -> dict[str, tuple[list[Feature], int | None]]:
        """The features that are divided among the frames: their pieces, and which is this frame's."""
        prefix = self.layout.objects.prefix
        pieces: dict[str, tuple[list[Feature], int | None]] = {}
        for name, parts in self._table.pieces(self._feature).items():
            at: int | None = self._step
            if prefix and name.startswith(prefix) and self.whole[name].steps is not None:
                at = self._table.object_step(self._step)
            has_step = at is not None and at < len(parts)
            pieces[name] = parts, at if has_step else None
        return pieces


class _FrameTable:
    """What the frames of one record have in common, worked out once for all of them."""

    def __init__(self, layout: Layout, whole: Record) -> None:
        self._layout = layout
        self._whole = whole
        self._pieces: dict[str, dict[str, list[Feature]]] = {}
        self.places: list[tuple[str, int]] = []
        """The feature and the position in it of each frame."""
        self.step_counts = dict[str, int]()
        for name in leading_features(layout):
            if (feature := whole.get(name)) is None:
                continue
            if feature.steps is not None:
                count = len(feature.steps)
            else:
                count = len(feature) if feature.kind is Kind.BYTES else 1
            self.places += [(name, step) for step in range(count)]
            self.step_counts[name] = count

    def pieces(self, image_feature: str) -> dict[str, list[Feature]]:
        """Return the features that are divided among the frames of this image feature, in pieces."""
        if image_feature not in self._pieces:
            self._pieces[image_feature] = self._divide(image_feature)
        return self._pieces[image_feature]

    def object_step(self, step: int) -> int | None:
        """Find the step of the objects of a frame. MediaPipe gives frames and regions their own times."""
        frames = self._whole.get(FRAME_TIMES)
        if not frames or not self._region_steps or step >= len(frames):
            return step
        return self._region_steps.get(frames.values.item(step))

    @cached_property
    def _region_steps(self) -> dict[object, int]:
        """The first region step at each time."""
        regions = self._whole.get(region_times(self._layout))
        times = regions.values.tolist() if regions else []
        return {time: step for step, time in reversed(list(enumerate(times)))}

    def _divide(self, image_feature: str) -> dict[str, list[Feature]]:
        steps = self.step_counts.get(image_feature, 0)
        shared = {image_feature, *shared_features(self._layout)}
        if self._layout.objects.per_image:
            shared |= set(attributes.list_names(self._layout, self._whole))
        pieces = {}
        for name, feature in self._whole.items():
            if feature.steps is not None:
                pieces[name] = feature.split_steps()
            elif steps > 1 and name in shared and len(feature) % steps == 0:
                pieces[name] = [Feature(feature.kind, part) for part in np.split(feature.values, steps)]
        return pieces


def leading_features(layout: Layout) -> list[str]:
    """Name the features whose steps or values are the frames: the images or, without any, the boxes."""
    if not layout.has_image and layout.boxes:
        return [layout.boxes.features[0]]
    return [layout.image.feature, *layout.image.others]


def region_times(layout: Layout) -> str:
    """Name the feature that gives the time of each step of objects."""
    return f"{layout.objects.prefix}timestamp"


def shared_features(layout: Layout) -> set[str]:
    """Name the features that describe one image. If they have values for every frame, each gets its share."""
    image = layout.image
    settings = (
        layout.label.feature,
        layout.label.text,
        image.height,
        image.width,
        image.format,
        image.digest,
    )
    return {name for name in settings if isinstance(name, str)}
