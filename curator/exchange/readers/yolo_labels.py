"""The objects in a YOLO set's label files."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from curator.errors import CuratorError
from curator.exchange.entries import ImageEntry, make_instance
from curator.exchange.lines import Line, parse_integer, split_lines
from curator.exchange.readers.yolo_lines import LineFormat, LineKind, PointShape, decide_format
from curator.exchange.survey import Survey
from curator.geometry import Instance, Polygon, RotatedBox, Shape

_BOX_AND_CONFIDENCE = 5


class _Row(NamedTuple):
    entry: ImageEntry
    line: Line
    class_id: int
    values: list[float]


def read_objects(
    entries: Sequence[ImageEntry],
    names: Mapping[int, str],
    stated_shape: PointShape | None,
    is_described: bool,
    survey: Survey,
    stated_kind: LineKind | None = None,
) -> LineKind | None:
    """Give each entry the objects of its label file. Returns what the lines are, if more than boxes."""
    rows = [row for entry in survey.progress.over(entries) for row in _read_rows(entry, survey)]
    chosen = survey.yolo_lines or stated_kind
    line_format = decide_format([row.values for row in rows], stated_shape, is_described, chosen)
    if line_format.kind is LineKind.ROTATED and not chosen:
        survey.note("The lines are the corners of rectangles, so they were read as rotated boxes")
    if line_format.kind is LineKind.FACE:
        survey.note("The lines were read as YOLO-face's: a box and five landmarks")
    elif line_format.kind is LineKind.POSE and not stated_shape:
        survey.note(
            f"No kpt_shape is given, so the lines were read as poses of {list(line_format.point_shape)}"
        )
    for row in survey.progress.over(rows):
        if names and row.class_id not in names:
            survey.note("Objects of class ids that are not listed were kept without a name", row.class_id)
        row.entry.add(_read_instance(row, line_format, names.get(row.class_id), survey), row.line.number)
    return line_format.kind if any(len(row.values) > _BOX_AND_CONFIDENCE for row in rows) else None


def _read_rows(entry: ImageEntry, survey: Survey) -> list[_Row]:
    if entry.file is None:
        survey.note("Images without a label file were kept without objects", entry.name)
        return []
    rows = []
    for line in split_lines(survey.text(entry.file)):
        with line.naming(entry.file):
            rows.append(_Row(entry, line, parse_integer(line.words[0]), line.numbers(1)))
    return rows


def _read_instance(row: _Row, line_format: LineFormat, name: str | None, survey: Survey) -> Instance:
    path = row.entry.file
    assert path is not None
    try:
        parts = line_format.parse(row.values)
    except CuratorError:
        # Entering this for every line would take as long as reading it.
        with row.line.naming(path):
            raise
    region: Shape | None = None
    if parts.outline:
        is_rotated = line_format.kind is LineKind.ROTATED
        region = RotatedBox.of(parts.outline) if is_rotated else Polygon.of(parts.outline)
    elif line_format.kind is LineKind.BOX and len(row.values) > _BOX_AND_CONFIDENCE:
        survey.note("Numbers after the box and its confidence were left out", path.name)
    attributes = {} if parts.confidence is None else {"score": parts.confidence}
    return make_instance(parts.box, name, row.class_id, parts.keypoints, attributes, region)
