"""An annotation set as a reader hands it over, whatever its format."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from curator.exchange.mask_files import MaskFile
from curator.exchange.vocabulary import class_name
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE, Box, Instance, Keypoints, Shape
from curator.geometry.skeleton import Skeleton

MATCHED_BY_NAME = "Classes that a file numbers in its own way were matched by name"


@dataclass(slots=True)
class ImageEntry:
    """One image and its annotation."""

    image: Path | bytes
    name: str
    instances: list[Instance] = field(default_factory=list)
    """Its objects. One that has landmarks and no box is given the box around them.

    A polygon, mask or rotated box may be a `LateShape`. Masks are in pixels, even with `in_fractions`.
    """
    label: int | None = None
    label_name: str | None = None
    in_fractions: bool = False
    """The coordinates are fractions of the image's size, and not pixels."""
    upright: bool = False
    """The coordinates are those of the picture after its EXIF rotation."""
    stated_size: tuple[float, float] | None = None
    source_id: str | None = None
    split: str | None = None
    file: Path | None = None
    """The annotation file that describes it, if there is one."""
    place: int | None = None
    """Its position among that file's images, where the file lists them."""
    object_places: list[int] = field(default_factory=list)
    """Where each of `instances` is in `file`, as its reader counts. Empty if the reader does not say."""
    class_mask: MaskFile | None = None
    """The file of each pixel's class, if the set has a place for one."""
    object_mask: MaskFile | None = None
    """The file of each pixel's object, likewise."""

    @property
    def mask_files(self) -> list[MaskFile]:
        """Those of the two that exist."""
        return [file for file in (self.class_mask, self.object_mask) if file and file.exists]

    def add(self, instance: Instance, place: int) -> None:
        """Add an object, with its place in the file."""
        self.instances.append(instance)
        self.object_places.append(place)

    def keep_objects(self, positions: Sequence[int]) -> None:
        """Leave out all objects but these."""
        self.instances = [self.instances[position] for position in positions]
        if self.object_places:
            self.object_places = [self.object_places[position] for position in positions]


@dataclass
class AnnotationSet:
    """The images of a set, with the names of its classes and landmarks."""

    entries: list[ImageEntry]
    names: dict[int, str] = field(default_factory=dict)
    point_names: Sequence[str] = ()
    are_crops: bool = False
    """Each entry is one of MTCNN's training crops, and its label tells of which kind."""
    skeletons: tuple[Skeleton, ...] = ()
    """Of a format that says more than `point_names`: edges, pairs, or points for each class."""
    line_kind: str | None = None
    """What YOLO's lines were read as, if they hold more than boxes."""
    box_forms: dict[Path, tuple[str, ...]] = field(default_factory=dict)
    """What the four numbers of each table's boxes were read as."""
    has_only_class_masks: bool = False
    """The format has neither objects nor labels."""

    def join(self, entries: list[ImageEntry], names: Mapping[int, str]) -> dict[int, int]:
        """Add entries that come with their own class names, matching the classes by name.

        Returns the new id of each class whose id had to change.
        """
        known = {name: id_ for id_, name in reversed(self.names.items())}
        new_ids = {}
        for id_, name in names.items():
            if self.names.get(id_) == name:
                continue
            if name in known:
                new_ids[id_] = known[name]
            elif id_ in self.names:
                new_ids[id_] = max([*self.names, *names]) + 1
            self.names[new_ids.get(id_, id_)] = name
        for entry in entries if new_ids else ():
            entry.instances = [_with_new_id(instance, new_ids) for instance in entry.instances]
        self.entries += entries
        return new_ids


def _with_new_id(instance: Instance, new_ids: Mapping[int, int]) -> Instance:
    if instance.class_id is None or instance.class_id not in new_ids:
        return instance
    return Instance(instance.shapes, new_ids[instance.class_id], instance.name, instance.attributes)


def make_instance(
    box: Box | None,
    name: str | None = None,
    class_id: int | None = None,
    keypoints: Keypoints | None = None,
    attributes: Mapping[str, int | float | str] | None = None,
    region: Shape | None = None,
) -> Instance:
    """Make an object from the parts that a file gives, with its class name cleaned.

    With a `region`, which is a polygon, mask or rotated box, and no box, it gets the box around that.
    """
    if box is None and region is not None:
        box = region.bounds()
    shapes = tuple(shape for shape in (box, keypoints, region) if shape)
    return Instance(shapes, class_id, class_name(name), attributes or {})


def flagged_keypoints(values: Sequence[float]) -> Keypoints | None:
    """Read landmarks from x, y, visibility, x, y, visibility and so on. With no values, there are none."""
    if not values:
        return None
    points = []
    visibility = []
    # For the few points of one object, a loop is quicker than array operations.
    for x, y, flag in zip(values[::3], values[1::3], values[2::3], strict=True):
        if flag > 0 and not math.isnan(x + y):
            points.append((x, y))
            visibility.append(HIDDEN if flag == HIDDEN else VISIBLE)
        else:
            points.append((math.nan, math.nan))
            visibility.append(UNLABELLED)
    return Keypoints(np.array(points, np.float64), np.array(visibility, np.int8))
