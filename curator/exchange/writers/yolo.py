"""YOLO as Ultralytics reads it: detection, or pose when there are landmarks."""

from pathlib import Path
from typing import Any

from curator.exchange.losses import Losses
from curator.exchange.orientation import orientation_of
from curator.exchange.vocabulary import UNUSED_CLASS
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.objects import boxed_instances, object_names
from curator.exchange.writers.pictures import Picture, PictureFormat, extract_pictures, write_file
from curator.exchange.writers.set_format import Splits
from curator.geometry import UNLABELLED, Affine, Box, Instance
from curator.layouts import Layout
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
            for picture in extract_pictures(items, FileNames(), losses):
                picture.save(out / folders[folder])
                objects = list(boxed_instances(picture.frame, classes, losses))
                count = count or max((len(instance.keypoints or ()) for _, instance in objects), default=0)
                to_yolo = _to_upright_fractions(picture)
                lines = "".join(
                    _label_line(box, instance, count, to_yolo, losses) for box, instance in objects
                )
                write_file(out / "labels" / folder / f"{picture.stem}.txt", lines.encode())
        write_file(out / "data.yaml", _description(folders, classes, layout, count))


def _to_upright_fractions(picture: Picture) -> Affine:
    """The map from stored pixels to fractions of the picture after its EXIF rotation, which YOLO sees."""
    width, height = picture.frame.annotation.size
    return Affine.scaling(1 / width, 1 / height).then(Affine.exif(orientation_of(picture.data), (1, 1)))


def _label_line(box: Box, instance: Instance, count: int, to_yolo: Affine, losses: Losses) -> str:
    """An object's class, centre and size, followed by `count` landmarks."""
    box = box.transformed(to_yolo)
    if min(box) < -1e-6 or max(box) > 1 + 1e-6 or box.width < 0 or box.height < 0:
        losses.add("Boxes that are reversed or leave the image were kept so, and YOLO may pass over them")
    centre_x = (box.left + box.right) / 2
    centre_y = (box.top + box.bottom) / 2
    words = [f"{value:.6f}" for value in (centre_x, centre_y, box.width, box.height)]
    keypoints = instance.keypoints
    if keypoints and len(keypoints) == count:
        for (x, y), state in zip(to_yolo.apply(keypoints.points), keypoints.visibility, strict=True):
            words.append("0 0 0" if state == UNLABELLED else f"{x:.6f} {y:.6f} {state}")
    else:
        words += ["0 0 0"] * count
        if keypoints:
            losses.add(f"Sets of landmarks that do not have {count} points were left out")
    return f"{instance.class_id} {' '.join(words)}\n"


def _description(folders: dict[str, str], classes: ClassIds, layout: Layout, count: int) -> bytes:
    """Make data.yaml. Ultralytics insists on `train` and `val`, and on names for all ids from 0."""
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
        skeleton = skeleton_of(layout.landmarks, count)
        if skeleton.name:
            description["flip_idx"] = skeleton.mirror_order
    return yaml.safe_dump(description, sort_keys=False, allow_unicode=True).encode()
