"""labelme's JSON: rectangles, and the points that belong to them."""

import base64
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from curator.exchange.entries import AnnotationSet, ImageEntry, class_name, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import parse_number
from curator.exchange.readers.reader import FileHead, SetReader, parsing_as, read_json
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import IGNORED_CLASS
from curator.geometry import Box, Instance, Keypoints

_KEYS = re.compile(r'"(shapes"\s*:\s*\[|image(Path|Data)"\s*:\s*")')
_NO_GROUP = str(None)


class _Drawing(NamedTuple):
    kind: str
    label: str
    points: list[tuple[float, float]]
    group: str


class _Sheet(NamedTuple):
    """One file: an image, what is drawn on it, and the flags that are set for it."""

    path: Path
    entry: ImageEntry
    drawings: list[_Drawing]
    flags: list[str]


@dataclass
class _Object:
    """An object whose points are still being collected."""

    place: int
    """The position among the file's shapes of its box or first part, or else of its first point."""
    group: str
    box: Box | None = None
    name: str | None = None
    points: dict[str, tuple[float, float]] = field(default_factory=dict)

    def holds(self, x: float, y: float) -> bool:
        box = self.box
        return box is not None and box.left <= x <= box.right and box.top <= y <= box.bottom

    def to_instance(self, point_names: list[str]) -> Instance:
        if not self.points:
            return make_instance(self.box, self.name)
        places = [self.points.get(name, (math.nan, math.nan)) for name in point_names]
        return make_instance(self.box, self.name, keypoints=Keypoints.of(places))


def _recognises(head: FileHead) -> bool:
    return head.is_json_object and _KEYS.search(head.text) is not None


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    sheets = list(filter(None, (_read_sheet(path, finder, survey) for path in survey.progress.over(files))))
    drawings = [drawing for sheet in sheets for drawing in sheet.drawings]
    kinds = {drawing.kind for drawing in drawings}
    boxed = "rectangle" if "rectangle" in kinds else "polygon"
    if boxed == "polygon" and boxed in kinds:
        survey.note("The set has no rectangles, so polygons became the boxes around them")
    point_names = _list_point_names(drawings)
    for sheet in sheets:
        for each in _read_objects(sheet.drawings, boxed, sheet.path, survey):
            sheet.entry.add(each.to_instance(point_names), each.place)
    are_flags_labels = not drawings and all(len(sheet.flags) <= 1 for sheet in sheets)
    for sheet in sheets:
        for flag in sheet.flags:
            if are_flags_labels:
                sheet.entry.label_name = flag
            else:
                survey.note("Flags of whole images were left out", flag)
    names = survey.class_names(files[0].parent, first=0 if are_flags_labels else 1)
    return AnnotationSet([sheet.entry for sheet in sheets], names, point_names)


def _read_sheet(path: Path, finder: ImageFinder, survey: Survey) -> _Sheet | None:
    """Read one file. None stands for one whose image is missing."""
    data = read_json(path, survey)
    with parsing_as(path, "labelme"):
        stated = str(data.get("imagePath") or "")
        embedded = data.get("imageData") or ""
        if file := finder.find_paired(path, stated, required=not embedded):
            entry = ImageEntry(file, file.name, upright=True, file=path)
        elif embedded:
            entry = ImageEntry(base64.b64decode(embedded), stated or path.stem, upright=True, file=path)
        else:
            return None
        for shape in data["shapes"]:
            for flag in _set_flags(shape):
                survey.note("Flags of shapes were left out", flag)
        return _Sheet(path, entry, [_read_drawing(shape) for shape in data["shapes"]], _set_flags(data))


def _set_flags(owner: Any) -> list[str]:
    flags = owner.get("flags") or {}
    return [class_name(name) or "" for name, is_set in flags.items() if is_set]


def _read_drawing(shape: Any) -> _Drawing:
    points = [(parse_number(x), parse_number(y)) for x, y in shape["points"]]
    kind = str(shape.get("shape_type") or "polygon").strip().lower() if points else "empty"
    return _Drawing(kind, class_name(shape["label"]) or "", points, str(shape.get("group_id")))


def _list_point_names(drawings: list[_Drawing]) -> list[str]:
    """List the points' names as they first occur, or by value if all are numbers."""
    names = list(dict.fromkeys(each.label for each in drawings if each.kind == "point"))
    if all(name.isdecimal() and len(name) < 10 for name in names):
        names.sort(key=int)
    return names


def _read_objects(drawings: list[_Drawing], boxed: str, path: Path, survey: Survey) -> list[_Object]:
    """Make objects of the drawings of the kind `boxed`, and give each point to its object."""
    objects = _join_parts(drawings, boxed)
    for place, drawing in enumerate(drawings):
        if drawing.label == IGNORED_CLASS:
            survey.note(f"Regions marked “{IGNORED_CLASS}” were left out", path.name)
        elif drawing.kind not in (boxed, "point"):
            survey.note(f"Shapes of the type “{drawing.kind}” were left out", path.name)
        elif drawing.kind == "point" and not _place_point(drawing, place, objects):
            survey.note("Points that belong to no one box, or repeat a name in it, were left out", path.name)
    return objects


def _join_parts(drawings: list[_Drawing], boxed: str) -> list[_Object]:
    """Make an object of each rectangle, or of the polygons that share a label and a group."""
    places: dict[object, list[int]] = {}
    for place, drawing in enumerate(drawings):
        if drawing.kind == boxed and drawing.label != IGNORED_CLASS:
            is_part = boxed == "polygon" and drawing.group != _NO_GROUP
            places.setdefault((drawing.label, drawing.group) if is_part else place, []).append(place)
    objects = []
    for parts in places.values():
        first = drawings[parts[0]]
        box = Box.around([point for place in parts for point in drawings[place].points])
        objects.append(_Object(parts[0], first.group, box, first.label))
    return objects


def _place_point(point: _Drawing, place: int, objects: list[_Object]) -> bool:
    """Give a point to the only object of its group, or else to the only one whose box holds it."""
    if all(each.box is None and each.group != point.group for each in objects):
        objects.append(_Object(place, point.group))
    owners = [each for each in objects if each.group == point.group]
    if len(owners) != 1:
        owners = [each for each in owners if each.holds(*point.points[0])]
    if len(owners) != 1 or point.label in owners[0].points:
        return False
    owners[0].points[point.label] = point.points[0]
    return True


READER = SetReader("labelme", _recognises, _read)
