"""Pascal VOC's SegmentationClass and SegmentationObject, with or without XML files."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from curator.arrays import Array
from curator.containers import SourceChanged
from curator.errors import naming
from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.mask_files import IGNORE, VOC_CLASSES, VOC_OBJECTS, MaskFile, NumberedMask, numbers_in
from curator.exchange.survey import Survey
from curator.geometry import Instance, Mask
from curator.layouts import Undecodable
from curator.text import first_few

_CHALLENGE_CLASSES = (
    *("background", "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *("diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa", "train"),
    "tvmonitor",
)


def add_masks(found: AnnotationSet, survey: Survey) -> None:
    """Give the entries of XML files their masks, without reading any. An object's number is its position."""
    folders_near = cache(lambda folder: _mask_folders(folder, survey))
    for entry in found.entries:
        assert entry.file is not None
        classes, objects = folders_near(entry.file.parent)
        entry.class_mask = MaskFile.named(classes, entry.file.stem, survey) if classes else None
        entry.object_mask = MaskFile.named(objects, entry.file.stem, survey) if objects else None
        if entry.object_mask and entry.object_mask.exists:
            survey.note(f"The numbers in {VOC_OBJECTS} were taken to count each XML file's objects")
            entry.instances = [
                replace(instance, shapes=(*instance.shapes, NumberedMask(entry.object_mask, place + 1)))
                for place, instance in zip(entry.object_places, entry.instances, strict=True)
            ]
    if not found.names and any(entry.class_mask for entry in found.entries):
        found.names = _assumed_names(found, survey)


def note_unowned_numbers(entry: ImageEntry, survey: Survey) -> None:
    """Read the mask of an XML file's objects, and remark on the numbers in it that belong to none."""
    file = entry.object_mask
    if file is None or not file.exists or entry.file is None or root_of(entry) is None:
        return
    try:
        plane = numbers_in(file)
    except (Undecodable, SourceChanged):
        return  # Reading the record says so.
    owned = {place + 1 for place in entry.object_places}
    present = np.unique(plane[plane != 0]).tolist()
    if unowned := [str(number) for number in present if number != IGNORE and number not in owned]:
        survey.note(
            f"Masks in {VOC_OBJECTS} whose number is no object of the XML file were left out",
            f"{file.path.name} ({first_few(unowned)})",
        )


def _mask_folders(annotations: Path, survey: Survey) -> list[Path | None]:
    """Find the two folders beside one of XML files. An empty one, as many sets of boxes have, is none."""
    folders = (survey.child(annotations.parent, name) for name in (VOC_CLASSES, VOC_OBJECTS))
    return [folder if folder and survey.listing(folder).images else None for folder in folders]


def _assumed_names(found: AnnotationSet, survey: Survey) -> dict[int, str]:
    used = {instance.name for entry in found.entries for instance in entry.instances}
    if used and used.issubset(_CHALLENGE_CLASSES):
        survey.note("There is no label map, so the classes were numbered as in the VOC challenge")
        return dict(enumerate(_CHALLENGE_CLASSES))
    survey.note("There is no label map, so the class masks' values may belong to other names")
    return {}


def add_objects(entry: ImageEntry, names: dict[int, str], survey: Survey) -> None:
    """Make an object of each number in the mask of an image that has no XML file. No pixels are kept."""
    file = entry.object_mask
    if file is None or not file.exists:
        return
    with naming(file.path):
        plane = numbers_in(file)
    classes = None
    if entry.class_mask and entry.class_mask.exists:
        with naming(entry.class_mask.path):
            classes = numbers_in(entry.class_mask)
        if classes.shape != plane.shape:
            survey.note("Objects have no class where an image's two masks differ in size", entry.name)
            classes = None
    for number in np.unique(plane).tolist():
        if number not in (0, IGNORE):
            inside = Mask(plane == number)
            box = inside.bounds()
            assert box is not None
            class_id = None if classes is None else class_under(inside, classes)
            name = None if class_id is None else names.get(class_id)
            entry.add(Instance((box, NumberedMask(file, number)), class_id, name), number)


def class_under(mask: Mask, plane: Array) -> int | None:
    """Find the class that most of an object's pixels have in a class mask."""
    values = plane[mask.in_image((plane.shape[1], plane.shape[0]))]
    values = values[(values > 0) & (values != IGNORE)]
    return int(np.bincount(values).argmax()) if len(values) else None


def root_of(entry: ImageEntry) -> Path | None:
    """Return the folder that holds an entry's SegmentationClass or SegmentationObject, if it has either."""
    names = (VOC_CLASSES.lower(), VOC_OBJECTS.lower())
    folders = (file.path.parent for file in (entry.class_mask, entry.object_mask) if file)
    return next((folder.parent for folder in folders if folder.name.lower() in names), None)
