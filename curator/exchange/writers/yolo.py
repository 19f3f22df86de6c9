"""YOLO as Ultralytics reads it: detection, or pose when there are landmarks."""

from pathlib import Path
from typing import Any

import numpy as np

from curator.exchange.orientation import orientation_of, turned, turned_box
from curator.exchange.vocabulary import UNUSED_CLASS
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.objects import Object, object_names, objects_of
from curator.exchange.writers.pictures import PictureFormat, pictures, write_file
from curator.exchange.writers.set_format import Losses, Splits
from curator.layouts import UNLABELLED, Layout
from curator.layouts.skeletons import skeleton_of

_IDS = range(100_000)
"""An id is a position in the list of names, so the list is as long as the largest."""
_VALIDATION = ("val", "valid", "validation", "dev", "test")


class Yolo(PictureFormat):
    title = "YOLO"

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        classes = ClassIds(object_names(layout), losses, _IDS)
        count = layout.landmarks.count if layout.landmarks else 0
        folders = {}
        for split, items in splits.items():
            folder = split or "train"
            folders[folder] = f"images/{folder}"
            (out / folders[folder]).mkdir(parents=True)
            for picture in pictures(items, FileNames(), losses):
                picture.save(out / folders[folder])
                objects = list(objects_of(picture.frame, classes, losses))
                count = count or max((len(each.points) for each in objects), default=0)
                orientation = orientation_of(picture.data)
                lines = "".join(_line(each, count, orientation, losses) for each in objects)
                write_file(out / "labels" / folder / f"{picture.stem}.txt", lines.encode())
        write_file(out / "data.yaml", _description(folders, classes, layout, count))


def _line(each: Object, count: int, orientation: int, losses: Losses) -> str:
    size = np.array(each.frame.annotation.size)
    box = turned_box(each.box / np.tile(size, 2), orientation, upright=True)
    if box.min() < -1e-6 or box.max() > 1 + 1e-6 or (box[2:] < box[:2]).any():
        losses.add("Boxes that are reversed or leave the image were kept so, and YOLO may pass over them")
    words = [f"{value:.6f}" for value in (*(box[:2] + box[2:]) / 2, *(box[2:] - box[:2]))]
    if len(each.points) == count:
        points = turned(each.points / size, orientation, upright=True)
        for (x, y), state in zip(points, each.visibility, strict=True):
            words.append("0 0 0" if state == UNLABELLED else f"{x:.6f} {y:.6f} {state}")
    else:
        words += ["0 0 0"] * count
        if len(each.points):
            losses.add(f"Sets of landmarks that do not have {count} points were left out")
    return f"{each.class_id} {' '.join(words)}\n"


def _description(folders: dict[str, str], classes: ClassIds, layout: Layout, count: int) -> bytes:
    """Ultralytics insists on `train` and `val`, and on names for all ids from 0."""
    import yaml

    train = folders.get("train") or next(iter(folders.values()), "images")
    val = next((folders[name] for name in _VALIDATION if name in folders), train)
    ids = range(max(classes.names, default=0) + 1)
    description: dict[str, Any] = {"train": train, "val": val}
    description |= {
        name: path for name, path in folders.items() if name == "test" or path not in (train, val)
    }
    description["names"] = {id_: classes.names.get(id_, UNUSED_CLASS.format(id_)) for id_ in ids}
    if count:
        description["kpt_shape"] = [count, 3]
        if (skeleton := skeleton_of(layout.landmarks, count)).name:
            description["flip_idx"] = skeleton.mirror_order
    return yaml.safe_dump(description, sort_keys=False, allow_unicode=True).encode()
