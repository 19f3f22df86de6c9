"""Pascal VOC: an XML file for each image. Landmarks are `keypoint` elements, which others pass over."""

import re
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from curator.exchange.losses import Losses
from curator.exchange.vocabulary import LABEL_MAP, VOC_FLAGS
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.file_names import FileNames
from curator.exchange.writers.objects import boxed_instances, numeric_attribute, object_names
from curator.exchange.writers.pictures import Picture, PictureFormat, extract_pictures, write_file
from curator.exchange.writers.set_format import Splits
from curator.geometry import UNLABELLED, VISIBLE, Box, Instance, Keypoints
from curator.layouts import Layout
from curator.layouts.label_maps import label_map_text
from curator.layouts.skeletons import skeleton_of

_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class Voc(PictureFormat):
    title = "Pascal VOC"
    attributes = (*VOC_FLAGS, "view")

    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None:
        classes = ClassIds(object_names(layout), losses)
        names = FileNames()
        for split, items in splits.items():
            stems = []
            for picture in extract_pictures(items, names, losses):
                if re.search(r"\s", picture.stem):  # The lists in ImageSets are split at spaces.
                    picture = replace(picture, stem=names.claim(re.sub(r"\s", "_", picture.stem)))
                    losses.add("Spaces in file names became underscores")
                picture.save(out / "JPEGImages")
                write_file(out / "Annotations" / f"{picture.stem}.xml", _document(picture, classes, losses))
                stems.append(f"{picture.stem}\n")
            write_file(out / "ImageSets" / "Main" / f"{split or 'default'}.txt", "".join(stems).encode())
        if classes.names:
            cleaned = {id_: _clean(name) for id_, name in classes.names.items()}
            write_file(out / LABEL_MAP, label_map_text(cleaned).encode())


def _document(picture: Picture, classes: ClassIds, losses: Losses) -> bytes:
    root = Element("annotation")
    (height, width, depth) = picture.frame.image.shape
    _add(root, folder="JPEGImages", filename=picture.name)
    _add(SubElement(root, "size"), width=width, height=height, depth=depth)
    _add(root, segmented=0)
    for box, instance in boxed_instances(picture.frame, classes, losses, Voc.attributes):
        element = SubElement(root, "object")
        _describe_object(element, box, instance, losses)
        if keypoints := instance.keypoints:
            _add_keypoints(element, keypoints, picture.frame.layout)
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


def _add_keypoints(element: Element, keypoints: Keypoints, layout: Layout) -> None:
    names = skeleton_of(layout.landmarks, len(keypoints)).points
    parent = SubElement(element, "keypoints")
    for name, (x, y), state in zip(names, keypoints.points, keypoints.visibility, strict=True):
        point = SubElement(parent, "keypoint", name=_clean(name))
        if state != UNLABELLED:
            point.attrib |= {"x": f"{x:.3f}", "y": f"{y:.3f}", "visible": str(int(state == VISIBLE))}


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = _clean(str(value))


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("", text).strip()
