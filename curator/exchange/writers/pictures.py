"""The formats that are folders of image files: each record's file, and what no such format keeps."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.exchange.losses import Losses
from curator.exchange.vocabulary import FILE_NAME, IMAGE_SUFFIX, SOURCE_ID
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.set_format import OutputRecord, SetFormat, Splits
from curator.geometry import Mask, Polygon, RotatedBox
from curator.layouts import Frame, Layout
from curator.layouts.image import pixels
from curator.layouts.image.stored import StoredImage
from curator.layouts.markers import (
    MARKERS,
)
from curator.layouts.specs import CLASS_MASK_FORMAT
from curator.messages import first

_SUFFIXES = {"jpeg": (".jpg", ".jpeg"), "tiff": (".tif", ".tiff"), "ppm": (".ppm", ".pgm")}
_NUMBERED_KEY = re.compile(rb"\d{5,10}(?:_(.+))?")
_NAME_FEATURES = (FILE_NAME, "filename", "file_name")
_REGION_NOUNS = {Polygon: "polygons", Mask: "masks", RotatedBox: "rotated boxes"}


@dataclass(frozen=True)
class Picture:
    """A record's image as a file, with the name that it is saved under."""

    frame: Frame
    stem: str
    suffix: str
    data: bytes

    @property
    def name(self) -> str:
        return self.stem + self.suffix

    def save(self, folder: Path) -> None:
        write_file(folder / self.name, self.data)


class PictureFormat(SetFormat):
    """A format that is a folder of image files. Give it only records whose images can be read."""

    is_folder = True
    holds_objects = True
    """It keeps boxes and landmarks, or else the label, unless one of the next two denies it."""
    holds_label = True
    holds_landmarks = True
    holds_class_masks = False
    attributes: tuple[str, ...] = ()
    """The objects' lists that it keeps, by their last word."""
    regions: tuple[type, ...] = ()
    """Which of polygons, masks and rotated boxes it keeps."""

    def write(self, out: Path, splits: Splits, layout: Layout) -> list[str]:
        out.mkdir()
        folders = FileNames()
        named = {split and folders.claim(split): items for split, items in splits.items()}
        return super().write(out, named, layout)

    def leaves_out(self, layout: Layout, feature_names: Iterable[str]) -> list[str]:
        names = dict.fromkeys(feature_names)
        boxes = layout.boxes
        points = layout.landmarks
        of_label = {layout.label.feature, layout.label.text}
        of_boxes = {*boxes.features, *layout.class_features} if boxes else {*layout.class_features}
        of_points = {*points.features, points.visibility, points.labelled} if points else set()
        if self.holds_objects:
            parts = {"labels of whole images": set() if label_is_class(layout) else of_label}
        else:
            parts = {"boxes": of_boxes, "landmarks": of_points}
        if not self.holds_label:
            parts["labels of whole images"] = of_label
        if not self.holds_landmarks:
            parts["landmarks"] = of_points
        if not self.holds_class_masks:
            parts["class masks"] = {layout.masks.classes}
        of_regions = {
            codec.kind: set(codec.features) for codec in layout.codecs if codec.kind in _REGION_NOUNS
        }
        parts |= {
            _REGION_NOUNS[kind]: {*each} for kind, each in of_regions.items() if kind not in self.regions
        }
        lost = [noun for noun, features in parts.items() if features & names.keys()]
        kept = {attribute_feature(layout, word) for word in self.attributes}
        known = of_label | of_boxes | of_points | kept | _in_the_file(layout)
        known.update(*of_regions.values(), [layout.masks.classes, CLASS_MASK_FORMAT])
        lost += [f"the feature “{name}”" for name in names if name not in known]
        return [f"{self.title} cannot hold {what}." for what in lost]


def attribute_feature(layout: Layout, word: str) -> str:
    """The name of the feature that holds one of the objects' attributes."""
    return f"{layout.objects.prefix or ''}{word}"


def label_is_class(layout: Layout) -> bool:
    """Whether each record is one object, whose class is the record's label."""
    spec = layout.boxes or layout.landmarks
    return spec is not None and spec.single and not spec.when_label and not layout.has_box_classes


def write_file(path: Path, data: bytes) -> None:
    """Write a new file, making its folders. It is an error if the file exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(data)


def extract_pictures(
    items: Iterable[OutputRecord], names: FileNames, losses: Losses, unreadable: Collection[str] = ()
) -> Iterator[Picture]:
    """Turn each record's image into a named file.

    Stems are unique, not only names, because annotation files are found by the stem.
    A file in one of the `unreadable` formats becomes a PNG.
    """
    for item in items:
        frame = item.frame
        stated = _stated_name(item)
        losses.next_record()
        data = _as_file(frame.image, losses)
        if pixels.format_of(data) in unreadable:
            losses.add("Images in a format that the trainer does not read became PNGs")
            data = pixels.encode(frame.image.pixels())
        kind = pixels.format_of(data) or "img"
        suffixes = _SUFFIXES.get(kind, (f".{kind}",))
        base = re.split(r"[/\\]", stated)[-1]
        stem = IMAGE_SUFFIX.sub("", base)
        suffix = base[len(stem) :] if base[len(stem) :].lower() in suffixes else suffixes[0]
        picture = Picture(frame, names.claim(stem or f"{item.number:08d}"), suffix, data)
        if stated and stated not in (picture.name, picture.stem):
            if picture.name == base:
                losses.add("The folders in file names were left out")
            else:
                losses.add("File names were changed to be safe, distinct and true to the image's format")
        if frame.count > 1:
            losses.add("Of several images in a record, only one was written")
        if item.key and not _NUMBERED_KEY.fullmatch(item.key) and item.key != stated.encode():
            losses.add("Database keys were left out")
        repeats_name = first(frame.record, SOURCE_ID) == stated.encode()
        for name, feature in frame.record.items():
            if len(feature) and not (name == SOURCE_ID and repeats_name):
                losses.features[name] = None
        yield picture


def _stated_name(item: OutputRecord) -> str:
    spec = item.frame.layout.image
    features = (*_NAME_FEATURES, spec.feature if spec.encoding == "path" else None)
    numbered = _NUMBERED_KEY.fullmatch(item.key or b"")
    found = [*(first(item.frame.record, name) for name in features), numbered[1] if numbered else item.key]
    return next((name.decode(errors="replace") for name in found if name and isinstance(name, bytes)), "")


def _as_file(image: StoredImage, losses: Losses) -> bytes:
    """The stored image file, or a PNG of raw pixels."""
    channels = image.shape[2]
    if isinstance(image.content, bytes):
        return image.content
    array = np.ascontiguousarray(image.array())
    if (array.dtype == np.uint8 and channels <= 4) or (array.dtype == np.uint16 and channels == 1):
        return pixels.encode(array)
    shown = image.pixels()
    if not np.array_equal(shown, array):
        losses.add("Pixels that a PNG cannot hold were written as they are displayed")
    return pixels.encode(shown)


def _in_the_file(layout: Layout) -> set[str | int | None]:
    """The features that an image file and its name stand for, and those that only describe the layout."""
    image = layout.image
    features = {image.feature, image.height, image.width, image.channels, image.shape, image.format}
    if image.axis_order == "chw":  # Caffe's flag, beside the pixels.
        features.add(image.feature[: image.feature.rfind("/") + 1] + "encoded")
    if layout.landmarks and layout.landmarks.skeleton:  # The skeleton has the points' names.
        features.add(f"{layout.landmarks.features[0].rpartition('/')[0]}/text")
    return {*features, image.digest, *_NAME_FEATURES, *MARKERS}
