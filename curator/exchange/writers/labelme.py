"""labelme: a JSON file beside each image."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from curator.exchange.labelme_shapes import VERSION, Drawn, drawings_of
from curator.exchange.losses import Losses
from curator.exchange.orientation import UPRIGHT, orientation_of
from curator.exchange.regions import REGIONS, box_fits_region
from curator.exchange.vocabulary import LABEL_MAP
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.objects import boxed_instances, object_names, own_keypoints, skeleton_to_write
from curator.exchange.writers.pictures import Picture, PictureFormat, extract_pictures, write_file
from curator.exchange.writers.set_format import Splits
from curator.geometry import HIDDEN, UNLABELLED, Affine, Instance
from curator.layouts import Layout
from curator.layouts.label_maps import label_map_text

_DECIMALS = 3
_BOX_TOLERANCE = 0.01


class Labelme(PictureFormat):
    title = "labelme"
    regions = REGIONS

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        classes = ClassIds(object_names(layout), losses)
        for split, items in splits.items():
            folder = out / (split or "")
            for picture in extract_pictures(items, FileNames(), losses):
                picture.save(folder)
                text = json.dumps(_document(picture, classes, losses), indent=2) + "\n"
                write_file(folder / f"{picture.stem}.json", text.encode())
        if classes.names:
            write_file(out / LABEL_MAP, label_map_text(classes.names).encode())


def _document(picture: Picture, classes: ClassIds, losses: Losses) -> dict[str, Any]:
    """Describe an image as labelme shows it, which is after its EXIF rotation."""
    frame = picture.frame
    orientation = orientation_of(picture.data)
    to_upright = Affine.exif(orientation, frame.annotation.size)
    width, height = to_upright.size_after(frame.annotation.size)
    groups = itertools.count(1)
    shapes = []
    for _, stored in boxed_instances(frame, classes, losses, regions=REGIONS):
        instance = stored if orientation == UPRIGHT else stored.transformed(to_upright)
        parts = _parts(instance, losses)
        points = list(_points(instance, frame.layout, losses))
        group = next(groups) if len(parts) > 1 or points else None
        shapes += [_item(instance.name or "", part, group) for part in parts]
        shapes += [_item(name, point, group) for name, point in points]
    return {
        "version": VERSION,
        "flags": {},
        "shapes": shapes,
        "imagePath": picture.name,
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }


def _parts(instance: Instance, losses: Losses) -> list[Drawn]:
    """Spell an object's region or, if it has none, its box."""
    if sum(type(shape) in REGIONS for shape in instance.shapes) > 1:
        losses.add("Of an object's polygon, mask and rotated box, only the first was written")
    if instance.region and not box_fits_region(instance, _BOX_TOLERANCE):
        losses.add("Boxes that differ from the extent of their polygon, mask or rotated box were left out")
    shape = instance.region or instance.box
    assert shape is not None
    return drawings_of(shape)


def _points(instance: Instance, layout: Layout, losses: Losses) -> Iterator[tuple[str, Drawn]]:
    keypoints = own_keypoints(instance, layout)
    if keypoints is None:
        return
    names = skeleton_to_write(layout, instance.class_id, len(keypoints)).points
    for name, point, state in zip(names, keypoints.points.tolist(), keypoints.visibility, strict=True):
        if state == HIDDEN:
            losses.add("Hidden landmarks became visible ones")
        if state != UNLABELLED:
            yield name, Drawn("point", [point])


def _item(label: str, drawn: Drawn, group: int | None) -> dict[str, Any]:
    return {
        "label": label,
        "points": np.round(drawn.points, _DECIMALS).tolist(),
        "group_id": group,
        "description": "",
        "shape_type": drawn.kind,
        "flags": {},
        "mask": drawn.mask,
    }
