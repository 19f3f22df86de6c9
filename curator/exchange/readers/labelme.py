"""labelme's JSON: rectangles, polygons, oriented rectangles and masks, and the points that belong to them."""

import base64
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.labelme_shapes import CroppedMask
from curator.exchange.lines import parse_number
from curator.exchange.readers.reader import FileHead, SetReader, parsing_as, read_json
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import IGNORED_CLASS, class_name
from curator.geometry import Box, Instance, Keypoints, Polygon, RotatedBox, Shape

_KEYS = re.compile(r'"(shapes"\s*:\s*\[|image(Path|Data)"\s*:\s*")')
_NO_GROUP = str(None)
_REGION_TYPES = ("polygon", "oriented_rectangle", "mask")
_CORNERS = 4


class _Drawing(NamedTuple):
    kind: str
    label: str
    points: list[tuple[float, float]]
    group: str
    mask: bytes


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
    region: Shape | None = None
    points: dict[str, tuple[float, float]] = field(default_factory=dict)

    def holds(self, x: float, y: float) -> bool:
        box = self.box
        return box is not None and box.left <= x <= box.right and box.top <= y <= box.bottom

    def to_instance(self, point_names: list[str]) -> Instance:
        places = [self.points.get(name, (math.nan, math.nan)) for name in point_names]
        keypoints = Keypoints.of(places) if self.points else None
        instance = make_instance(self.box, self.name, keypoints=keypoints, region=self.region)
        return replace(instance, attributes={"is_crowd": 1}) if self.name == IGNORED_CLASS else instance


def _recognises(head: FileHead) -> bool:
    return head.is_json_object and _KEYS.search(head.text) is not None


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    sheets = list(filter(None, (_read_sheet(path, finder, survey) for path in survey.progress.over(files))))
    drawings = [drawing for sheet in sheets for drawing in sheet.drawings]
    point_names = _list_point_names(drawings)
    for sheet in sheets:
        with parsing_as(sheet.path, "labelme"):
            objects = _read_objects(sheet.drawings, sheet.path, survey)
        for each in objects:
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
    mask = base64.b64decode(shape.get("mask") or "") if kind == "mask" else b""
    return _Drawing(kind, class_name(shape["label"]) or "", points, str(shape.get("group_id")), mask)


def _list_point_names(drawings: list[_Drawing]) -> list[str]:
    """List the points' names as they first occur, or by value if all are numbers."""
    names = list(dict.fromkeys(each.label for each in drawings if each.kind == "point"))
    if all(name.isdecimal() and len(name) < 10 for name in names):
        names.sort(key=int)
    return names


def _read_objects(drawings: list[_Drawing], path: Path, survey: Survey) -> list[_Object]:
    """Make objects of the drawings that cover something, and give each point to its object."""
    objects = []
    for places in _join_parts(drawings):
        first = drawings[places[0]]
        region = _read_region([drawings[place] for place in places])
        bounds = region.bounds() if region else None
        box = Box.around(first.points) if first.kind == "rectangle" else bounds
        if box is None:
            survey.note(
                f"Shapes of the type “{first.kind}” that are empty or incomplete were left out", path.name
            )
        else:
            objects.append(_Object(places[0], first.group, box, first.label, region))
            if first.label == IGNORED_CLASS:
                survey.note(f"Regions marked “{IGNORED_CLASS}” are crowds of a class of that name", path.name)
    for place, drawing in enumerate(drawings):
        if _is_object(drawing):
            continue
        if drawing.label == IGNORED_CLASS:
            survey.note(f"Regions marked “{IGNORED_CLASS}” were left out", path.name)
        elif drawing.kind != "point":
            survey.note(f"Shapes of the type “{drawing.kind}” were left out", path.name)
        elif not _place_point(drawing, place, objects):
            survey.note("Points that belong to no one box, or repeat a name in it, were left out", path.name)
    return objects


def _is_object(drawing: _Drawing) -> bool:
    return drawing.kind in _REGION_TYPES or (drawing.kind == "rectangle" and drawing.label != IGNORED_CLASS)


def _join_parts(drawings: list[_Drawing]) -> list[list[int]]:
    """List the places of each object's drawings. Polygons that share a label and a group are one object."""
    places: dict[object, list[int]] = {}
    for place, drawing in enumerate(drawings):
        if _is_object(drawing):
            is_part = drawing.kind == "polygon" and drawing.group != _NO_GROUP
            places.setdefault((drawing.label, drawing.group) if is_part else place, []).append(place)
    return list(places.values())


def _read_region(parts: list[_Drawing]) -> Shape | None:
    first = parts[0]
    if first.kind == "polygon":
        return Polygon.of(*(part.points for part in parts))
    if first.kind == "oriented_rectangle" and len(first.points) == _CORNERS:
        return RotatedBox.of(first.points)
    if first.mask:
        corner = Box.around(first.points)
        return CroppedMask(first.mask, int(corner.left), int(corner.top))
    return None


def _place_point(point: _Drawing, place: int, objects: list[_Object]) -> bool:
    """Give a point to the only object of its group, or else to the only one whose box holds it.

    Among several of those, rectangles come first.
    """
    if all(each.box is None and each.group != point.group for each in objects):
        objects.append(_Object(place, point.group))
    owners = [each for each in objects if each.group == point.group]
    if len(owners) != 1:
        owners = [each for each in owners if each.holds(*point.points[0])]
    if len(owners) > 1:
        owners = [each for each in owners if each.region is None]
    if len(owners) != 1 or point.label in owners[0].points:
        return False
    owners[0].points[point.label] = point.points[0]
    return True


READER = SetReader("labelme", _recognises, _read)
