"""COCO panoptic: a JSON file of segments, and for each image a PNG whose colours are their ids."""

from pathlib import Path
from typing import Any

from curator.errors import CuratorError
from curator.exchange.entries import MATCHED_BY_NAME, AnnotationSet, ImageEntry
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import parse_integer, parse_number
from curator.exchange.mask_files import MaskFile, NumberedMask
from curator.exchange.readers.reader import FileHead, SetReader, parsing_as, read_json
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import class_name
from curator.geometry import Box, Instance, Shape

_TITLE = "COCO panoptic"
_KEY = '"segments_info"'
_TAIL_BYTES = 1 << 17


def recognises(head: FileHead) -> bool:
    """Look at the file's end too, since the images come first and may fill its beginning."""
    if not head.is_json_object:
        return False
    if _KEY in head.text:
        return True
    with head.stored.open("rb") as file:
        file.seek(max(head.stored.stat().st_size - _TAIL_BYTES, 0))
        return _KEY.encode() in file.read()


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    found = AnnotationSet([])
    finder = ImageFinder(survey)
    for path in files:
        data = read_json(path, survey)
        with parsing_as(path, _TITLE):
            categories = data.get("categories") or ()
            names = {parse_integer(each["id"]): class_name(each.get("name")) or "" for each in categories}
            entries = _read_entries(data, names, path, finder, survey)
        if any("isthing" in each for each in categories):
            survey.note("Things and stuff are all objects with masks, and “isthing” was left out")
        if found.join(entries, names):
            survey.note(MATCHED_BY_NAME, path.name)
    return found


def _read_entries(
    data: Any, names: dict[int, str], path: Path, finder: ImageFinder, survey: Survey
) -> list[ImageEntry]:
    annotations = {str(each["image_id"]): each for each in data["annotations"]}
    if len(annotations) < len(data["annotations"]):
        raise CuratorError("an image has two annotations, but each must have one.")
    folder = survey.child(path.parent, path.stem) or survey.child(path.parent.parent, path.stem)
    if folder is None:
        raise CuratorError(f"its PNG files must be beside it, in a folder called “{path.stem}”.")
    split = path.stem.partition("_")[2].rpartition("_")[2]
    source = path.with_name(split or "_")  # Its own name would lead to the masks, which are named alike.
    entries = []
    for image in survey.progress.over(data["images"]):
        name = str(image["file_name"])
        annotation = annotations.pop(str(image["id"]), None)
        file = finder.find_listed(name, source)
        if file is None or file.parent == folder:
            survey.note("Annotations whose image was not found were left out", name)
            continue
        entry = ImageEntry(file, name, source_id=str(image["id"]), split=split or None, file=path)
        if annotation:
            _add_segments(entry, annotation, names, folder, survey)
        entries.append(entry)
    for id_ in annotations:
        survey.note("Annotations of image ids that are not listed were left out", id_)
    return entries


def _add_segments(
    entry: ImageEntry, annotation: Any, names: dict[int, str], folder: Path, survey: Survey
) -> None:
    path = survey.child(folder, *str(annotation["file_name"]).split("/"))
    if path:
        entry.object_mask = MaskFile.at(path, survey)
    else:
        survey.note("Segments whose PNG was not found have only their boxes", annotation["file_name"])
    for segment in annotation["segments_info"]:
        shapes: tuple[Shape, ...] = (Box.from_xywh(*map(parse_number, segment["bbox"])),)
        if entry.object_mask:
            shapes += (NumberedMask(entry.object_mask, parse_integer(segment["id"]), is_panoptic=True),)
        class_id = parse_integer(segment["category_id"])
        attributes: dict[str, int | float | str] = {"is_crowd": 1 if int(segment.get("iscrowd") or 0) else 0}
        if segment.get("area") is not None:
            attributes["area"] = parse_number(segment["area"])
        entry.instances.append(Instance(shapes, class_id, names.get(class_id) or None, attributes))


READER = SetReader(_TITLE, recognises, _read)
