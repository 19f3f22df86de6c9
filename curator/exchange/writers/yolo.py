"""YOLO as Ultralytics reads it: detection, or pose when there are landmarks."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from curator.exchange.losses import Losses
from curator.exchange.orientation import orientation_of
from curator.exchange.vocabulary import UNUSED_CLASS
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.objects import boxed_instances, numeric_attribute, object_names
from curator.exchange.writers.pictures import Picture, PictureFormat, extract_pictures, write_file
from curator.exchange.writers.set_format import Splits
from curator.geometry import UNLABELLED, Affine, Box, Instance, Size
from curator.layouts import Layout
from curator.layouts.skeletons import class_skeleton, skeleton_of
from curator.layouts.stated_skeletons import are_names

_IDS = range(100_000)
"""An id is a position in the list of names, so the list is as long as the largest."""
_UNREADABLE = ("gif", "ppm")
_SMALLEST_SIDE = 10
_POINT_MARGIN = 0.01
"""Ultralytics discards an image that is smaller, or has a point further outside."""
_VALIDATION = ("val", "valid", "validation", "dev", "test")


class Yolo(PictureFormat):
    title = "YOLO"
    task: str | None = None
    """Ultralytics' name for what the lines are, where their numbers alone might not tell."""

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        classes = ClassIds(object_names(layout), losses, _IDS)
        count = layout.landmarks.count if layout.landmarks and self.holds_landmarks else 0
        folders = {}
        for split, items in splits.items():
            folder = split or "train"
            folders[folder] = f"images/{folder}"
            (out / folders[folder]).mkdir(parents=True)
            for picture in extract_pictures(items, FileNames(), losses, _UNREADABLE):
                picture.save(out / folders[folder])
                objects = _trainable_objects(picture, classes, self.regions, losses)
                if self.holds_landmarks and not count:
                    count = max((len(instance.keypoints or ()) for instance in objects), default=0)
                size = picture.frame.annotation.size
                to_yolo = _to_upright_fractions(picture)
                lines = "".join(self._line(instance, size, count, to_yolo, losses) for instance in objects)
                write_file(out / "labels" / folder / f"{picture.stem}.txt", lines.encode())
        task = f"task: {self.task}\n" if self.task else ""
        write_file(out / "data.yaml", _description(folders, classes, layout, count, losses) + task.encode())

    def _line(self, instance: Instance, size: Size, count: int, to_yolo: Affine, losses: Losses) -> str:
        assert instance.box is not None
        return _label_line(instance.box, instance, count, to_yolo, losses)


def _trainable_objects(
    picture: Picture, classes: ClassIds, regions: Sequence[type], losses: Losses
) -> list[Instance]:
    """List a picture's objects but for crowd regions, which YOLO would learn as single objects."""
    if min(picture.frame.annotation.size) < _SMALLEST_SIDE:
        losses.add(f"Images under {_SMALLEST_SIDE} pixels were kept, and Ultralytics passes over them")
    objects = []
    for _, instance in boxed_instances(picture.frame, classes, losses, ["is_crowd"], regions):
        if numeric_attribute(instance, "is_crowd"):
            losses.add("Crowd regions were left out")
        else:
            objects.append(instance)
    return objects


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
            is_outside = min(x, y) < -_POINT_MARGIN or max(x, y) > 1 + _POINT_MARGIN
            if is_outside and state != UNLABELLED:
                losses.add("Landmarks outside the image became unlabelled, or Ultralytics would discard it")
            words.append("0 0 0" if state == UNLABELLED or is_outside else f"{x:.6f} {y:.6f} {state}")
    else:
        words += ["0 0 0"] * count
        if keypoints:
            losses.add(f"Sets of landmarks that do not have {count} points were left out")
    return f"{instance.class_id} {' '.join(words)}\n"


def _folder_of(folders: dict[str, str], wanted: Sequence[str]) -> str | None:
    """Find the folder of the first wanted split, or of one whose name begins so, as `val2017` does."""
    exact = [folders[word] for word in wanted if word in folders]
    similar = [path for word in wanted for name, path in folders.items() if name.lower().startswith(word)]
    return next(iter(exact + similar), None)


def _description(
    folders: dict[str, str], classes: ClassIds, layout: Layout, count: int, losses: Losses
) -> bytes:
    """Make data.yaml. Ultralytics insists on `train` and `val`, and on names for all ids from 0."""
    import yaml

    train = _folder_of(folders, ["train"]) or next(iter(folders.values()), "images")
    val = _folder_of(folders, _VALIDATION) or train
    ids = range(max(classes.names, default=0) + 1)
    description: dict[str, Any] = {"train": train, "val": val}
    description |= {
        name: path for name, path in folders.items() if name == "test" or path not in (train, val)
    }
    description["names"] = {id_: classes.names.get(id_, UNUSED_CLASS.format(id_)) for id_ in ids}
    if count:
        description["kpt_shape"] = [count, 3]
        description |= _keypoint_meaning(layout, classes.names, count, losses)
    return yaml.safe_dump(description, sort_keys=False, allow_unicode=True).encode()


def _keypoint_meaning(layout: Layout, ids: Iterable[int], count: int, losses: Losses) -> dict[str, Any]:
    """State each class's names and edges. Ultralytics has one `flip_idx`, so all classes must agree on it."""
    owned = {id_: class_skeleton(layout.landmarks, id_) for id_ in sorted(ids)}
    by_class = {id_: skeleton for id_, skeleton in owned.items() if skeleton}
    meaning: dict[str, Any] = {}
    orders = [skeleton_of(layout.landmarks, count, id_).mirror_order for id_ in by_class]
    paired = {id_: list(each.mirror_order) for id_, each in by_class.items() if each.knows_pairs}
    if paired and len(paired) == len(by_class) and all(order == orders[0] for order in orders):
        meaning["flip_idx"] = list(orders[0])
    elif paired:
        losses.add("The classes pair their points in different ways, so Ultralytics will not flip images")
        meaning["kpt_flip_idx"] = paired
    if any(are_names(each.points) or each.segments for each in by_class.values()):
        meaning["kpt_names"] = {id_: list(each.points) for id_, each in by_class.items()}
    if edges := {id_: [*map(list, each.segments)] for id_, each in by_class.items() if each.segments}:
        meaning["kpt_edges"] = edges
    return meaning
