"""labelme's JSON: rectangles, and the points that belong to them."""

import base64
import re
from pathlib import Path
from typing import Any, NamedTuple

from curator.exchange.entries import NO_POINT, AnnotationSet, Entry, Shape, around, class_name
from curator.exchange.finder import Finder
from curator.exchange.lines import number
from curator.exchange.readers.reader import Head, Reader, read_json, structured
from curator.exchange.survey import Survey

_KEYS = re.compile(r'"(shapes"\s*:\s*\[|image(Path|Data)"\s*:\s*")')


class _Drawing(NamedTuple):
    kind: str
    label: str
    points: list[tuple[float, float]]
    group: str


def _recognises(head: Head) -> bool:
    return head.is_json_object and _KEYS.search(head.text) is not None


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = Finder(survey)
    drawn = []
    for path in survey.progress.over(files):
        data = read_json(path, survey)
        with structured(path, "labelme"):
            stated = str(data.get("imagePath") or "")
            embedded = data.get("imageData")
            image = finder.twin(path, stated, required=not embedded) or base64.b64decode(embedded or "")
            if image:
                name = image.name if isinstance(image, Path) else stated or path.stem
                drawn.append((path, Entry(image, name, upright=True), [*map(_drawing, data["shapes"])]))
    every = [each for _, _, drawings in drawn for each in drawings]
    boxed = "rectangle" if any(each.kind == "rectangle" for each in every) else "polygon"
    if boxed == "polygon" and any(each.kind == boxed for each in every):
        survey.note("The set has no rectangles, so polygons became the boxes around them")
    point_names = list(dict.fromkeys(each.label for each in every if each.kind == "point"))
    if all(name.isdecimal() and len(name) < 10 for name in point_names):
        point_names.sort(key=int)
    for path, entry, drawings in drawn:
        entry.shapes = _shapes(drawings, boxed, point_names, path, survey)
    names = survey.class_names(files[0].parent, first=1)
    return AnnotationSet([entry for _, entry, _ in drawn], names, point_names)


def _drawing(shape: Any) -> _Drawing:
    points = [(number(x), number(y)) for x, y in shape["points"]]
    kind = str(shape.get("shape_type") or "polygon").strip().lower() if points else "empty"
    return _Drawing(kind, class_name(shape["label"]) or "", points, str(shape.get("group_id")))


def _shapes(
    drawings: list[_Drawing], boxed: str, point_names: list[str], path: Path, survey: Survey
) -> list[Shape]:
    """A point belongs to the only box of its group, or else to the only one that holds it."""
    owners = [(each.group, Shape(around(each.points), each.label)) for each in drawings if each.kind == boxed]
    for each in drawings:
        if each.kind not in (boxed, "point"):
            survey.note(f"Shapes of the type “{each.kind}” were left out", path.name)
        if each.kind != "point":
            continue
        (x, y) = each.points[0]
        slot = point_names.index(each.label)
        if all(shape.box is None and group != each.group for group, shape in owners):
            owners.append((each.group, Shape(None)))
        fitting = [shape for group, shape in owners if group == each.group]
        if len(fitting) != 1:
            fitting = [shape for shape in fitting if _holds(shape, x, y)]
        points = list(fitting[0].points or [NO_POINT] * len(point_names)) if len(fitting) == 1 else []
        if points and points[slot] == NO_POINT:
            points[slot] = (x, y, 2)
            fitting[0].points = points
        else:
            survey.note("Points that belong to no one box, or repeat a name in it, were left out", path.name)
    return [shape for _, shape in owners]


def _holds(shape: Shape, x: float, y: float) -> bool:
    box = shape.box
    return box is not None and box[0] <= x <= box[2] and box[1] <= y <= box[3]


READER = Reader("labelme", _recognises, _read)
