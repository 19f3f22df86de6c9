"""A CSV file with a row for each box."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from curator.errors import CuratorError, naming
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import has_decimal_commas, is_number, parse_integer, parse_number
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import IMAGE_SUFFIX
from curator.geometry import Box, Instance

_HEADINGS = {
    "file": "filename file imagepath filepath path imagename imagefile image img frame imageid",
    "name": "classname labelname categoryname class label category name",
    "id": "classid labelid categoryid",
    "left": "xmin x1 left bboxx x",
    "top": "ymin y1 top bboxy y",
    "right": "xmax x2 right",
    "bottom": "ymax y2 bottom",
    "centre x": "xcenter xcentre centerx cx",
    "centre y": "ycenter ycentre centery cy",
    "width": "bboxwidth boxwidth bboxw w width",
    "height": "bboxheight boxheight bboxh h height",
}
_BOXES = (
    ("left", "top", "right", "bottom"),
    ("left", "top", "width", "height"),
    ("centre x", "centre y", "width", "height"),
)
_WITHOUT_HEADINGS = {"file": 0, "left": 1, "top": 2, "right": 3, "bottom": 4, "name": 5}
_TITLE_ROWS = 10


@dataclass(frozen=True)
class _Columns:
    delimiter: str
    columns: dict[str, int]
    headings: list[str]
    first_line: int

    @property
    def box(self) -> tuple[str, ...]:
        return next((roles for roles in _BOXES if set(roles) <= self.columns.keys()), ())


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for row in rows:
        cells = [cell.strip().strip("\ufeff\u200b") for cell in row]
        if any(cells) and not cells[0].startswith("# "):
            yield rows.line_num, cells


def find_columns(text: str) -> _Columns | None:
    start = "\n".join(text[:8192].split("\n")[: 2 * _TITLE_ROWS])
    for delimiter in filter(start.__contains__, ",;\t|"):
        for position, (line, row) in enumerate(split_rows(start, delimiter)):
            words = [re.sub(r"\(.*\)|[\W_]", "", cell.lower()) for cell in row]
            columns = {
                role: words.index(word)
                for role, known in _HEADINGS.items()
                for word in reversed(known.split())
                if word in words
            }
            table = _Columns(delimiter, columns, row, line + 1)
            if "file" in columns and table.box:
                return table
            if position < _TITLE_ROWS and _is_row_without_headings(row):
                return _Columns(delimiter, _WITHOUT_HEADINGS, [], 1)
    return None


def _is_row_without_headings(row: list[str]) -> bool:
    """Whether it is `path,x1,y1,x2,y2,class`, perhaps with a spreadsheet's empty cells after it."""
    if len(row) < len(_WITHOUT_HEADINGS) or any(row[len(_WITHOUT_HEADINGS) :]):
        return False
    path, *box, name = row[: len(_WITHOUT_HEADINGS)]
    is_class = not is_number(name) or "".join([*box, name]).isdigit()
    return bool(IMAGE_SUFFIX.search(path)) and all(map(is_number, box)) and is_class


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in files:
        text = survey.text(path)
        table = find_columns(text)
        assert table is not None
        try:
            images = _read_instances(path, text, table, survey)
        except csv.Error as error:
            raise CuratorError(f"{path} is not valid CSV: {error}.") from error
        in_fractions = _are_fractions([each for rows in images.values() for each in rows.values()])
        if in_fractions:
            survey.note("Coordinates between 0 and 1 were taken as fractions of the image", path.name)
        for name, rows in images.items():
            if image := finder.find_listed(name, path):
                entry = ImageEntry(image, name, in_fractions=in_fractions, split=path.stem, file=path)
                for line, instance in rows.items():
                    entry.add(instance, line)
                entries.append(entry)
        for at, heading in enumerate(table.headings):
            if heading and at not in table.columns.values():
                survey.note("Columns that records cannot hold were left out", heading)
    return AnnotationSet(entries, survey.class_names(files[0].parent, first=1, levels=1))


def _are_fractions(instances: list[Instance]) -> bool:
    """Whether nine in ten of the coordinates are at most 1."""
    values = sorted(value for instance in instances for value in instance.box or ())
    return bool(values) and values[len(values) * 9 // 10] <= 1.01


def _read_instances(path: Path, text: str, table: _Columns, survey: Survey) -> dict[str, dict[int, Instance]]:
    """Read the objects of each image, by the lines on which their rows end."""
    images: dict[str, dict[int, Instance]] = {}
    rows = [(line, row) for line, row in split_rows(text, table.delimiter) if line >= table.first_line]
    commas = has_decimal_commas(cell for _, row in rows for cell in row)
    for line, row in survey.progress.over(rows):
        if row == table.headings:
            continue
        cells = {role: row[at] if at < len(row) else "" for role, at in table.columns.items()}
        with naming(f"{path}, line {line}"):
            if any(row[len(table.headings or _WITHOUT_HEADINGS) :]):
                raise CuratorError(
                    "the row has more cells than there are columns. Quote cells that hold commas."
                )
            if not cells["file"]:
                raise CuratorError("the row names no image.")
            instances = images.setdefault(cells["file"], {})
            if any(cells[role] for role in table.box):
                instances[line] = _read_instance(cells, table.box, commas)
    return images


def _read_instance(cells: dict[str, str], roles: tuple[str, ...], commas: bool) -> Instance:
    values = []
    for role in roles:
        with naming(f"the box's {role}"):
            values.append(parse_number(cells[role], commas))
    x, y, third, fourth = values
    if "centre x" in roles:
        x = x - third / 2
        y = y - fourth / 2
    name = cells.get("name", "")
    id_ = cells.get("id", "")
    if not id_ and re.fullmatch(r"-?[0-9]{1,9}", name):
        id_ = name
        name = ""
    box = Box(x, y, third, fourth) if "right" in roles else Box.from_xywh(x, y, third, fourth)
    return make_instance(box, name or None, parse_integer(id_) if id_ else None)


def _recognises(head: FileHead) -> bool:
    return find_columns(head.text) is not None


READER = SetReader("CSV of boxes", _recognises, _read)
