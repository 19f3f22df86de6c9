"""Pascal VOC: an XML file for each image. Landmarks are `keypoint` elements, which others pass over."""

import re
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from curator.exchange.losses import Losses
from curator.exchange.mask_files import VOC_CLASSES, VOC_OBJECTS, voc_png
from curator.exchange.vocabulary import LABEL_MAP, VOC_FLAGS
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.masks import class_mask_file, object_mask_file
from curator.exchange.writers.objects import (
    boxed_instances,
    numeric_attribute,
    object_names,
    own_keypoints,
    skeleton_to_write,
)
from curator.exchange.writers.pictures import Picture, PictureFormat, extract_pictures, write_file
from curator.exchange.writers.set_format import Splits
from curator.geometry import UNLABELLED, VISIBLE, Box, Instance, Keypoints, Mask
from curator.layouts import Layout
from curator.layouts.image import pixels
from curator.layouts.label_maps import label_map_text
from curator.layouts.skeletons import Skeleton

_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_LISTS_WITHOUT_SPLIT = ("default", "trainval")
"""The first is CVAT's name, and the Object Detection API knows only the second."""


class Voc(PictureFormat):
    title = "Pascal VOC"
    attributes = (*VOC_FLAGS, "view")
    regions = (Mask,)
    holds_class_masks = True

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        classes = ClassIds(layout.class_names if layout.masks.classes else object_names(layout), losses)
        names = FileNames()
        for split, items in splits.items():
            stems = []
            segmented = []
            for picture in extract_pictures(items, names, losses):
                if re.search(r"\s", picture.stem):  # The lists in ImageSets are split at spaces.
                    picture = replace(picture, stem=names.claim(re.sub(r"\s", "_", picture.stem)))
                    losses.add("Spaces in file names became underscores")
                picture.save(out / "JPEGImages")
                objects = list(boxed_instances(picture.frame, classes, losses, self.attributes, self.regions))
                has_masks = _write_masks(out, picture, [instance for _, instance in objects], losses)
                document = _document(picture, out.name, objects, has_masks, losses)
                write_file(out / "Annotations" / f"{picture.stem}.xml", document)
                if has_masks:
                    segmented.append(f"{picture.stem}\n")
                stems.append(f"{picture.stem}\n")
            for list_name in [split] if split else _LISTS_WITHOUT_SPLIT:
                write_file(out / "ImageSets" / "Main" / f"{list_name}.txt", "".join(stems).encode())
                if segmented:
                    listed = "".join(segmented).encode()
                    write_file(out / "ImageSets" / "Segmentation" / f"{list_name}.txt", listed)
        if classes.names:
            cleaned = {id_: _clean(name) for id_, name in classes.names.items()}
            write_file(out / LABEL_MAP, label_map_text(cleaned).encode())


def _write_masks(out: Path, picture: Picture, instances: list[Instance], losses: Losses) -> bool:
    """Write the masks that a record has. Returns whether it has any."""
    files = {
        VOC_CLASSES: class_mask_file(picture.frame, voc_png, losses),
        VOC_OBJECTS: object_mask_file(instances, picture.frame.annotation.size, losses),
    }
    for folder, data in files.items():
        if data:
            write_file(out / folder / f"{picture.stem}.png", data)
    return any(files.values())


def _document(
    picture: Picture, folder: str, objects: list[tuple[Box, Instance]], has_masks: bool, losses: Losses
) -> bytes:
    root = Element("annotation")
    (height, width, depth) = picture.frame.image.shape
    _add(root, folder=folder, filename=picture.name)  # Readers open folder/JPEGImages/filename.
    if pixels.format_of(picture.data) != "jpeg":
        losses.add("Images that are no JPEGs stayed so, and the Object Detection API needs them re-encoded")
    _add(SubElement(root, "size"), width=width, height=height, depth=depth)
    _add(root, segmented=int(has_masks))
    for box, instance in objects:
        element = SubElement(root, "object")
        _describe_object(element, box, instance, losses)
        if keypoints := own_keypoints(instance, picture.frame.layout):
            _add_keypoints(
                element, keypoints, skeleton_to_write(picture.frame.layout, instance.class_id, len(keypoints))
            )
    indent(root)
    return tostring(root, encoding="unicode").encode() + b"\n"


def _describe_object(element: Element, box: Box, instance: Instance, losses: Losses) -> None:
    name = instance.name or ""
    if _clean(name) != name:
        losses.add("Control characters and outer spaces in class names were left out")
    view = instance.attributes.get("view")
    _add(element, name=name, pose=view.decode(errors="replace") if isinstance(view, bytes) else "Unspecified")
    _add(element, **{flag: int(numeric_attribute(instance, flag)) for flag in VOC_FLAGS})
    if any(abs(side - round(side)) > 0.01 for side in box):
        losses.add("Boxes were rounded to whole pixels")
    xmin, ymin, xmax, ymax = map(round, box)
    _add(SubElement(element, "bndbox"), xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)


def _add_keypoints(element: Element, keypoints: Keypoints, skeleton: Skeleton) -> None:
    parent = SubElement(element, "keypoints")
    if skeleton.segments:
        parent.set("edges", " ".join(f"{start}-{end}" for start, end in skeleton.segments))
    if skeleton.knows_pairs:
        parent.set("flip_idx", " ".join(map(str, skeleton.mirror_order)))
    for name, (x, y), state in zip(skeleton.points, keypoints.points, keypoints.visibility, strict=True):
        point = SubElement(parent, "keypoint", name=_clean(name))
        if state != UNLABELLED:
            point.attrib |= {"x": f"{x:.3f}", "y": f"{y:.3f}", "visible": str(int(state == VISIBLE))}


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = _clean(str(value))


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("", text).strip()
