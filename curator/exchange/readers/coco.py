"""COCO's JSON: boxes, keypoints, areas and crowd flags."""

import re
from pathlib import Path
from typing import Any

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, Entry, Shape, around, class_name, corners, flagged_points
from curator.exchange.finder import Finder
from curator.exchange.lines import number, whole
from curator.exchange.readers.reader import Head, Reader, read_json, structured
from curator.exchange.survey import Survey

_LISTS = re.compile(r'"(images|annotations|categories)"\s*:\s*\[\s*\{')
_READ = {"id", "image_id", "category_id", "bbox", "area", "iscrowd", "keypoints", "num_keypoints"}


def _recognises(head: Head) -> bool:
    return head.is_json_object and _LISTS.search(head.text) is not None


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    found = AnnotationSet([])
    finder = Finder(survey)
    seen = []
    for path in sorted(files, key=lambda each: "caption" in each.name):
        data = read_json(path, survey)
        with structured(path, "COCO"):
            entries = _entries(data, path, finder, survey)
            images = {entry.image for entry in entries.values() if entry}
            if images and images in seen:
                survey.note("Files that annotate the same images again were left out", path.name)
                continue
            seen.append(images)
            names = {}
            for each in data.get("categories") or ():
                if name := class_name(each.get("name")):
                    names[whole(each["id"])] = name
                found.point_names = max(found.point_names, [*map(str, each.get("keypoints") or ())], key=len)
            annotations = list(data.get("annotations") or ())
        for position, annotation in enumerate(survey.progress.over(annotations), 1):
            with structured(f"{path}, annotation {position}", "COCO"):
                if (image_id := str(annotation["image_id"])) not in entries:
                    survey.note("Annotations of image ids that are not listed were left out", image_id)
                elif (entry := entries[image_id]) and (shape := _shape(annotation, names, survey)):
                    entry.shapes.append(shape)
        found.entries += filter(None, entries.values())
        found.names = names | found.names
    return found


def _entries(data: Any, path: Path, finder: Finder, survey: Survey) -> dict[str, Entry | None]:
    """By id, with None for an image that is missing."""
    entries: dict[str, Entry | None] = {}
    split = path.parent.name if path.stem.startswith("_") else path.stem.rpartition("_")[2]
    for image in data["images"]:
        id_ = str(image["id"])
        name = str(image.get("file_name", image.get("coco_url", "")))
        if id_ in entries:
            survey.note("Images that repeat an earlier one's id were left out", name)
        elif file := finder.listed(name, path):
            size = image.get("width"), image.get("height")
            stated = (number(size[0]), number(size[1])) if all(size) else None
            entries[id_] = Entry(file, name, stated_size=stated, source_id=id_, split=split)
        else:
            entries[id_] = None
    return entries


def _shape(annotation: Any, names: dict[int, str], survey: Survey) -> Shape | None:
    for key in sorted(annotation.keys() - _READ):
        if annotation[key]:
            survey.note("Parts of annotations that records cannot hold were left out", key)
    values = [float(value) for value in annotation.get("keypoints") or ()]
    if len(values) % 3:
        raise CuratorError(
            f"“keypoints” has {len(values)} values, which are not threes of x, y and visibility."
        )
    box = annotation.get("bbox")
    outlines = annotation.get("segmentation")
    if box and len(box) != 4:
        raise CuratorError(f"“bbox” has {len(box)} values, not x, y, width and height.")
    if box:
        box = corners(*(float(value) if type(value) in (int, float) else number(value) for value in box))
    elif outlines and isinstance(outlines, list):
        box = around(
            [(float(x), float(y)) for each in outlines for x, y in zip(each[::2], each[1::2], strict=True)]
        )
    elif not values:
        survey.note("Annotations with neither a box nor keypoints were left out", annotation.get("id", "?"))
        return None
    id_ = whole(annotation["category_id"])
    if id_ not in names:
        survey.note("Objects of category ids that are not listed were kept without a name", id_)
    attributes: dict[str, int | float | str] = {"is_crowd": int(bool(int(annotation.get("iscrowd") or 0)))}
    if annotation.get("area") is not None:
        attributes["area"] = float(annotation["area"])
    return Shape(box or None, names.get(id_), id_, flagged_points(values), attributes)


READER = Reader("COCO", _recognises, _read)
