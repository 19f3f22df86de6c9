"""COCO's JSON: boxes, polygons, masks, keypoints, areas and crowd flags."""

import re
from pathlib import Path
from typing import Any

from curator.errors import CuratorError
from curator.exchange.entries import MATCHED_BY_NAME, AnnotationSet, ImageEntry, flagged_keypoints
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import parse_integer, parse_number
from curator.exchange.readers.keypoint_meaning import of_coco_category
from curator.exchange.readers.reader import FileHead, SetReader, parsing_as, read_json
from curator.exchange.segmentations import Outline, RunLengths
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import class_name
from curator.geometry import Box, Instance, Keypoints, Shape
from curator.geometry.skeleton import Skeleton
from curator.layouts.stated_skeletons import for_classes

_LISTS = re.compile(r'"(images|annotations|categories)"\s*:\s*\[\s*\{')
_READ = {"id", "image_id", "category_id", "area", "iscrowd"}
_READ |= {"bbox", "segmentation", "keypoints", "num_keypoints"}


def _recognises(head: FileHead) -> bool:
    return head.is_json_object and _LISTS.search(head.text) is not None


def _pack_outline(annotation: dict[str, Any]) -> dict[str, Any]:
    """Keep an annotation's polygon as text, since outlines are most of a file.

    Python code here also lets the window run while a large file is parsed.
    """
    parts = annotation.get("segmentation")
    if parts and type(parts) is list:
        annotation["segmentation"] = Outline.of(parts) or parts
    return annotation


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    found = AnnotationSet([])
    finder = ImageFinder(survey)
    seen = []
    skeletons: dict[int, Skeleton] = {}
    for path in sorted(files, key=lambda each: "caption" in each.name):
        data = read_json(path, survey, _pack_outline)
        with parsing_as(path, "COCO"):
            entries = _entries(data, path, finder, survey)
            images = {entry.image for entry in entries.values() if entry}
            if images and images in seen:
                survey.note("Files that annotate the same images again were left out", path.name)
                continue
            seen.append(images)
            names = {}
            own_skeletons = {}
            for each in data.get("categories") or ():
                if name := class_name(each.get("name")):
                    names[parse_integer(each["id"])] = name
                if skeleton := of_coco_category(each, survey):
                    own_skeletons[parse_integer(each["id"])] = skeleton
            annotations = list(data.get("annotations") or ())
            parent = _unused_parent(data.get("categories") or (), annotations)
        if parent:
            survey.note("Category 0 has no objects and only groups the others, so it is no class", parent)
            del names[0]
        _add_objects(annotations, entries, names, path, survey)
        new_ids = found.join(list(filter(None, entries.values())), names)
        if new_ids:
            survey.note(MATCHED_BY_NAME, path.name)
        skeletons = {new_ids.get(id_, id_): each for id_, each in own_skeletons.items()} | skeletons
    found.skeletons = for_classes(skeletons, len(found.names))
    return found


def _unused_parent(categories: Any, annotations: list[Any]) -> str | None:
    """Name the category of id 0 if, as in Roboflow's exports, it is only the others' supercategory."""
    name = next((class_name(each.get("name")) for each in categories if each.get("id") == 0), None)
    parents = {class_name(each.get("supercategory")) for each in categories if each.get("id") != 0}
    if name is None or name not in parents:
        return None
    return None if any(each.get("category_id") in (0, "0") for each in annotations) else name


def _entries(data: Any, path: Path, finder: ImageFinder, survey: Survey) -> dict[str, ImageEntry | None]:
    """The file's images by id, with None for one that is missing."""
    entries: dict[str, ImageEntry | None] = {}
    names: dict[str, str] = {}
    split = path.parent.name if path.stem.startswith("_") else path.stem.rpartition("_")[2]
    for place, image in enumerate(data["images"]):
        id_ = str(image["id"])
        name = str(image.get("file_name", image.get("coco_url", "")))
        if names.setdefault(id_, name) != name:
            raise CuratorError(
                f"“{names[id_]}” and “{name}” both have the id {id_}, so their annotations cannot be told "
                "apart. Give each image its own id."
            )
        if id_ in entries:
            survey.note("Images that are listed twice were kept once", name)
        elif file := finder.find_listed(name, path):
            size = image.get("width"), image.get("height")
            stated = (parse_number(size[0]), parse_number(size[1])) if all(size) else None
            entries[id_] = ImageEntry(
                file, name, stated_size=stated, source_id=id_, split=split, file=path, place=place
            )
        else:
            entries[id_] = None
    return entries


def _add_objects(
    annotations: list[Any],
    entries: dict[str, ImageEntry | None],
    names: dict[int, str],
    path: Path,
    survey: Survey,
) -> None:
    """Give each annotation to its image."""
    for place, annotation in enumerate(survey.progress.over(annotations)):
        try:
            image_id = str(annotation["image_id"])
            entry = entries.get(image_id)
            instance = _read_instance(annotation, entry, names, survey) if entry else None
        except Exception:
            # Entering this for every annotation would take as long as reading it.
            with parsing_as(f"{path}, annotation {place + 1}", "COCO"):
                raise
        if entry and instance:
            entry.add(instance, place)
        elif image_id not in entries:
            survey.note("Annotations of image ids that are not listed were left out", image_id)
        annotations[place] = None  # Its memory serves the next objects.


def _read_instance(
    annotation: Any, entry: ImageEntry, names: dict[int, str], survey: Survey
) -> Instance | None:
    for key, value in annotation.items():
        if key not in _READ and value:
            survey.note("Parts of annotations that Curator does not read were left out", key)
    keypoints = _read_keypoints(annotation.get("keypoints"))
    region = _read_region(annotation.get("segmentation"), entry, survey)
    box = _read_box(annotation.get("bbox")) or (region and region.bounds())
    if box is None and keypoints is None:
        survey.note("Annotations with neither a box nor keypoints were left out", annotation.get("id", "?"))
        return None
    id_ = parse_integer(annotation["category_id"])
    if id_ not in names:
        survey.note("Objects of category ids that are not listed were kept without a name", id_)
    attributes: dict[str, int | float | str] = {"is_crowd": 1 if int(annotation.get("iscrowd") or 0) else 0}
    area = annotation.get("area")
    if area is not None:
        attributes["area"] = float(area)
    shapes: tuple[Shape, ...] = (box,) if box else ()
    if keypoints:
        shapes += (keypoints,)
    if region:
        shapes += (region,)
    return Instance(shapes, id_, names.get(id_), attributes)


def _read_keypoints(listed: Any) -> Keypoints | None:
    if not listed:
        return None
    values = [float(value) for value in listed]
    if len(values) % 3:
        raise CuratorError(
            f"“keypoints” has {len(values)} values, which are not threes of x, y and visibility."
        )
    return flagged_keypoints(values)


def _read_box(values: Any) -> Box | None:
    if not values:
        return None
    if len(values) != 4:
        raise CuratorError(f"“bbox” has {len(values)} values, not x, y, width and height.")
    x, y, width, height = [value if type(value) is float else parse_number(value) for value in values]
    return Box(x, y, x + width, y + height)


def _read_region(segmentation: Any, entry: ImageEntry, survey: Survey) -> Shape | None:
    """Take an annotation's polygon or mask, if it has one that can be read."""
    if type(segmentation) is Outline:
        return segmentation if segmentation.count else None
    if not segmentation:
        return None
    mask = RunLengths.of(segmentation) if isinstance(segmentation, dict) else None
    if mask is None:
        survey.note(
            "Segmentations that are neither lists of x, y pairs nor run lengths were left out", entry.name
        )
    elif entry.stated_size not in (None, mask.size):
        survey.note("Segmentations whose size is not their image's were left out", entry.name)
        return None
    return mask


READER = SetReader("COCO", _recognises, _read)
