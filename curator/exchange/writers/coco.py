"""COCO: a JSON file for each split, with the keypoints and segmentations that there are."""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from curator.exchange.losses import Losses
from curator.exchange.regions import REGIONS
from curator.exchange.segmentations import run_length_fields
from curator.exchange.vocabulary import SOURCE_ID
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.objects import (
    boxed_instances,
    numeric_attribute,
    object_names,
    own_keypoints,
    skeleton_to_write,
)
from curator.exchange.writers.pictures import Picture, PictureFormat, extract_pictures
from curator.exchange.writers.set_format import Splits
from curator.geometry import Box, Instance, Mask, RotatedBox, Size
from curator.geometry.conversions import outline_of
from curator.layouts import Layout
from curator.layouts.skeletons import class_skeleton
from curator.layouts.stated_skeletons import needs_flip_idx
from curator.messages import first

_DECIMALS = 3


class Coco(PictureFormat):
    title = "COCO"
    attributes = ("area", "is_crowd")
    regions = REGIONS

    def leaves_out(self, layout: Layout, feature_names: Iterable[str]) -> list[str]:
        return super().leaves_out(layout, (name for name in feature_names if name != SOURCE_ID))

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        entries = _CocoLists(layout, losses)
        paths = []
        for split, items in splits.items():
            paths.append(out / (f"annotations/{split}.json" if split else "annotations.json"))
            paths[-1].parent.mkdir(exist_ok=True)
            images: list[dict[str, Any]] = []
            annotations = entries.annotations(
                extract_pictures(items, FileNames(), losses), out / "images" / (split or ""), images
            )
            _append_list(paths[-1], '{"info": {}, "licenses": [],\n"annotations": ', annotations, ",\n")
            _append_list(paths[-1], '"images": ', images, ",\n")
        for path in paths:  # Every split lists the classes of all.
            _append_list(path, '"categories": ', entries.categories(), "}\n")


class _CocoLists:
    """Makes the entries of COCO's lists, with ids that are distinct across the splits."""

    def __init__(self, layout: Layout, losses: Losses) -> None:
        self._layout = layout
        self._losses = losses
        self._regions = [kind for kind in REGIONS if layout.codec_of(kind)]
        self._classes = ClassIds(object_names(layout), losses)
        self._point_counts: dict[int | None, int] = {}
        self._image_ids: set[int] = set()
        self._spare_ids = itertools.count(1)
        self._annotation_ids = itertools.count(1)

    def annotations(
        self, found: Iterable[Picture], folder: Path, images: list[dict[str, Any]]
    ) -> Iterator[dict[str, Any]]:
        """Yield an entry for each object. On the way, each picture is saved and added to `images`."""
        for picture in found:
            picture.save(folder)
            id_ = self._image_id(picture)
            (width, height) = picture.frame.annotation.size
            images.append({"id": id_, "file_name": picture.name, "width": width, "height": height})
            objects = boxed_instances(
                picture.frame, self._classes, self._losses, Coco.attributes, self._regions
            )
            for box, instance in objects:
                entry = {"id": next(self._annotation_ids), "image_id": id_, **self._annotation(box, instance)}
                if instance.region or self._layout.polygons:
                    entry["segmentation"] = self._segmentation(instance, (width, height))
                yield entry

    def categories(self) -> Iterator[dict[str, Any]]:
        for id_, name in sorted(self._classes.names.items()):
            category: dict[str, Any] = {"id": id_, "name": name, "supercategory": ""}
            own = class_skeleton(self._layout.landmarks, id_)
            count = self._point_counts.get(id_, len(own.points) if own and own.classes else 0)
            if count:
                skeleton = skeleton_to_write(self._layout, id_, count)
                category["keypoints"] = skeleton.points
                category["skeleton"] = [[start + 1, end + 1] for start, end in skeleton.segments]
                if needs_flip_idx(skeleton):
                    category["flip_idx"] = skeleton.mirror_order
            yield category

    def _image_id(self, picture: Picture) -> int:
        stated = first(picture.frame.record, SOURCE_ID)
        is_number = isinstance(stated, bytes) and stated.isdigit() and len(stated) < 16
        id_ = int(stated) if is_number else stated
        if not isinstance(id_, int) or id_ in self._image_ids:
            if stated is not None and SOURCE_ID in self._losses.features:
                self._losses.add(f"Values of “{SOURCE_ID}” that are not distinct numbers were left out")
            id_ = next(spare for spare in self._spare_ids if spare not in self._image_ids)
        self._image_ids.add(id_)
        return id_

    def _annotation(self, box: Box, instance: Instance) -> dict[str, Any]:
        entry = {
            "category_id": instance.class_id,
            "bbox": np.round([box.left, box.top, box.width, box.height], _DECIMALS).tolist(),
            "area": round(numeric_attribute(instance, "area") or (instance.region or box).area(), _DECIMALS),
            "iscrowd": int(numeric_attribute(instance, "is_crowd")),
        }
        if keypoints := own_keypoints(instance, self._layout):
            most = self._point_counts.get(instance.class_id, 0)
            self._point_counts[instance.class_id] = max(most, len(keypoints))
            places = np.round(np.nan_to_num(keypoints.points), _DECIMALS).tolist()
            points = zip(places, keypoints.visibility.tolist(), strict=True)
            entry["keypoints"] = [value for place, state in points for value in (*place, state)]
            entry["num_keypoints"] = int(np.count_nonzero(keypoints.visibility))
        return entry

    def _segmentation(self, instance: Instance, size: Size) -> object:
        """Describe an object's region. A mask becomes run lengths, which keep its holes."""
        region = instance.region
        if region is None:
            return []
        if sum(type(shape) in REGIONS for shape in instance.shapes) > 1:
            self._losses.add("Of an object's polygon, mask and rotated box, only the first was written")
        if isinstance(region, Mask):
            return run_length_fields(region, size, not numeric_attribute(instance, "is_crowd"))
        if isinstance(region, RotatedBox):
            self._losses.add("Rotated boxes became polygons with the same corners")
        return [np.round(part, _DECIMALS).ravel().tolist() for part in outline_of(region).parts]


def _append_list(path: Path, before: str, entries: Iterable[dict[str, Any]], after: str) -> None:
    """Append a JSON list, an entry to a line. It is ASCII, since pycocotools uses the system's encoding."""
    with path.open("a", encoding="ascii", newline="\n") as file:
        file.write(f"{before}[")
        for position, entry in enumerate(entries):
            file.write(("," if position else "") + "\n" + json.dumps(entry))
        file.write(f"\n]{after}")
