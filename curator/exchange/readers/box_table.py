"""A CSV file with a row for each box."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from curator.errors import CuratorError, naming
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import (
    has_decimal_commas,
    is_number,
    may_group_with_points,
    parse_integer,
    parse_number,
)
from curator.exchange.opened_files import revision_at
from curator.exchange.photos import read_photos
from curator.exchange.readers.box_cells import (
    CORNER_AND_SIZE,
    FORMS,
    BoxForm,
    guess_form,
    make_box,
    read_cell,
)
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import IMAGE_SUFFIX
from curator.geometry import Instance, Size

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
    "box": "bboxxyxy bboxxywh bboxcxcywh boxxyxy boxxywh boxcxcywh xyxy xywh cxcywh bbox boundingbox box",
}
ONE_CELL = ("box",)
_IMAGES_MEASURED = 200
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
        """The roles of the columns that hold the box."""
        choices = (*FORMS.values(), ONE_CELL)
        return next((roles for roles in choices if set(roles) <= self.columns.keys()), ())

    @property
    def stated_form(self) -> BoxForm | None:
        if self.box != ONE_CELL:
            return self.box
        heading = self.headings[self.columns["box"]].lower()
        return next((form for word, form in FORMS.items() if word in heading), None)


class _Row(NamedTuple):
    line: int
    """The one on which it ends."""
    values: list[float]
    name: str
    class_id: int | None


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
    found = AnnotationSet([], survey.class_names(files[0].parent, first=1, levels=1))
    finder = ImageFinder(survey)
    for path in files:
        _add_table(found, path, finder, survey)
    return found


def _add_table(found: AnnotationSet, path: Path, finder: ImageFinder, survey: Survey) -> None:
    text = survey.text(path)
    table = find_columns(text)
    assert table is not None
    try:
        rows_by_name = _read_rows(path, text, table, survey)
    except csv.Error as error:
        raise CuratorError(f"{path} is not valid CSV: {error}.") from error
    every_row = [row for rows in rows_by_name.values() for row in rows]
    in_fractions = _are_fractions(every_row)
    if in_fractions:
        survey.note("Coordinates between 0 and 1 were taken as fractions of the image", path.name)
    are_numbers_names = {row.name for row in every_row} <= set(found.names.values())
    listed = [
        (ImageEntry(image, name, in_fractions=in_fractions, split=path.stem, file=path), rows)
        for name, rows in rows_by_name.items()
        if (image := finder.find_listed(name, path))
    ]
    form = table.stated_form or _guess_form(listed, in_fractions, survey)
    found.box_forms[path] = form
    for entry, rows in listed:
        for row in rows:
            entry.add(_make_instance(row, form, are_numbers_names), row.line)
        found.entries.append(entry)
    for at, heading in enumerate(table.headings):
        if heading and at not in table.columns.values():
            survey.note("Columns that Curator does not read were left out", heading)


def _are_fractions(rows: list[_Row]) -> bool:
    """Whether nine in ten of the numbers are at most 1."""
    values = sorted(value for row in rows for value in row.values)
    return bool(values) and values[len(values) * 9 // 10] <= 1.01


def _guess_form(listed: list[tuple[ImageEntry, list[_Row]]], in_fractions: bool, survey: Survey) -> BoxForm:
    """Tell from the first images what the numbers in a box's one cell are, and say that it is a guess."""
    boxes = []
    for entry, rows in [each for each in listed if each[1]][:_IMAGES_MEASURED]:
        if size := (1, 1) if in_fractions else _measure(entry, survey):
            boxes += [(row.values, size) for row in rows]
    if not boxes:
        return CORNER_AND_SIZE
    form = guess_form(boxes, in_fractions)
    headings = " or ".join(f"“bbox_{word}”" for word, other in FORMS.items() if other != form)
    survey.note(f"The boxes were guessed to be {', '.join(form)}. If not, head their column {headings}")
    return form


def _measure(entry: ImageEntry, survey: Survey) -> Size | None:
    assert isinstance(entry.image, Path)
    (photo,) = read_photos([entry], [revision_at(survey.locate(entry.image))], survey)
    return photo.size if photo else None


def _read_rows(path: Path, text: str, table: _Columns, survey: Survey) -> dict[str, list[_Row]]:
    """Read the rows that hold a box, by the name of their image."""
    images: dict[str, list[_Row]] = {}
    rows = [(line, row) for line, row in split_rows(text, table.delimiter) if line >= table.first_line]
    every_cell = [cell for _, row in rows for cell in row]
    commas = has_decimal_commas(every_cell) or may_group_with_points(every_cell)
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
            boxes = images.setdefault(cells["file"], [])
            if values := _read_values(cells, table.box, commas):
                class_id = parse_integer(cells["id"]) if cells.get("id") else None
                boxes.append(_Row(line, values, cells.get("name", ""), class_id))
    return images


def _read_values(cells: dict[str, str], roles: tuple[str, ...], commas: bool) -> list[float]:
    if roles == ONE_CELL:
        return read_cell(cells["box"])
    values = []
    for role in roles if any(cells[role] for role in roles) else ():
        with naming(f"the box's {role}"):
            values.append(parse_number(cells[role], commas))
    return values


def _make_instance(row: _Row, form: BoxForm, are_numbers_names: bool) -> Instance:
    box = make_box(row.values, form)
    if row.class_id is None and not are_numbers_names and re.fullmatch(r"-?[0-9]{1,9}", row.name):
        return make_instance(box, class_id=int(row.name))
    return make_instance(box, row.name or None, row.class_id)


def _recognises(head: FileHead) -> bool:
    return find_columns(head.text) is not None


READER = SetReader("CSV of boxes", _recognises, _read)
