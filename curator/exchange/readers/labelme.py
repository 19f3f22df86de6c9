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
from curator.geometry import Box, Instance, Keypoints

_KEYS = re.compile(r'"(shapes"\s*:\s*\[|image(Path|Data)"\s*:\s*")')


class _Drawing(NamedTuple):
    kind: str
    label: str
    points: list[tuple[float, float]]
    group: str


@dataclass
class _Object:
    """An object whose points are still being collected."""

    place: int
    """The position among the file's shapes of its box, or of its first point if it has no box."""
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
    drawn = []
    for path in survey.progress.over(files):
        data = read_json(path, survey)
        with parsing_as(path, "labelme"):
            stated = str(data.get("imagePath") or "")
            embedded = data.get("imageData")
            image = finder.find_paired(path, stated, required=not embedded) or base64.b64decode(
                embedded or ""
            )
            if image:
                name = image.name if isinstance(image, Path) else stated or path.stem
                entry = ImageEntry(image, name, upright=True, file=path)
                drawn.append((path, entry, [*map(_drawing, data["shapes"])]))
    every = [each for _, _, drawings in drawn for each in drawings]
    boxed = "rectangle" if any(each.kind == "rectangle" for each in every) else "polygon"
    if boxed == "polygon" and any(each.kind == boxed for each in every):
        survey.note("The set has no rectangles, so polygons became the boxes around them")
    point_names = list(dict.fromkeys(each.label for each in every if each.kind == "point"))
    if all(name.isdecimal() and len(name) < 10 for name in point_names):
        point_names.sort(key=int)
    for path, entry, drawings in drawn:
        for each in _read_objects(drawings, boxed, path, survey):
            entry.add(each.to_instance(point_names), each.place)
    names = survey.class_names(files[0].parent, first=1)
    return AnnotationSet([entry for _, entry, _ in drawn], names, point_names)


def _drawing(shape: Any) -> _Drawing:
    points = [(parse_number(x), parse_number(y)) for x, y in shape["points"]]
    kind = str(shape.get("shape_type") or "polygon").strip().lower() if points else "empty"
    return _Drawing(kind, class_name(shape["label"]) or "", points, str(shape.get("group_id")))


def _read_objects(drawings: list[_Drawing], boxed: str, path: Path, survey: Survey) -> list[_Object]:
    """Make an object of each drawing of the kind `boxed`, and give each point to its object."""
    objects = [
        _Object(place, each.group, Box.around(each.points), each.label)
        for place, each in enumerate(drawings)
        if each.kind == boxed
    ]
    for place, drawing in enumerate(drawings):
        if drawing.kind == "point":
            if not _place_point(drawing, place, objects):
                survey.note(
                    "Points that belong to no one box, or repeat a name in it, were left out", path.name
                )
        elif drawing.kind != boxed:
            survey.note(f"Shapes of the type “{drawing.kind}” were left out", path.name)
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
