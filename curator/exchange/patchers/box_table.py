"""Saving into a CSV file with a row for each box."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, SetChange
from curator.exchange.entries import AnnotationSet
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher, class_text
from curator.exchange.patchers.split_places import SplitPlaces
from curator.exchange.readers.box_cells import WORD
from curator.exchange.readers.box_table import ONE_CELL, find_columns, split_rows
from curator.exchange.source import SetSource
from curator.geometry import Box, Instance
from curator.text_patches.numbers import FRACTION_DECIMALS, PIXEL_DECIMALS, NumberStyle
from curator.text_patches.text_patch import TextPatch

_STYLE_ROWS = 200
_PADDED = re.compile(r"(\s*)(.*?)(\s*)", re.DOTALL)


@dataclass
class _Row:
    """A row as it is written, and as it is read."""

    start: int
    end: int
    lines: range
    written: list[str]
    cells: list[str]


class _CsvFile:
    """One table that is being changed."""

    def __init__(self, patch: TextPatch, found: AnnotationSet, like: "_CsvFile | None" = None) -> None:
        """A file that has no rows yet takes its columns from `like`."""
        table = find_columns((like._patch if like else patch).plain_text)
        assert table is not None
        self.table = table
        self.form: tuple[str, ...] = like.form if like else found.box_forms[patch.path]
        self._found = found
        self._patch: TextPatch = patch
        self._cell = re.compile(rf' *(?:"(?:[^"]|"")*")?[^{re.escape(table.delimiter)}\r\n]*')
        self._cells = {
            line: cells
            for line, cells in split_rows(patch.plain_text, table.delimiter)
            if line >= table.first_line and cells != table.headings
        }
        self._lines_by_image = defaultdict(list)
        for line in self._cells:
            self._lines_by_image[self._value(line, "file")].append(line)
        self._image_columns: dict[int, bool] = {}
        first_lines = list(self._cells)[:_STYLE_ROWS]
        self._numbers = [self._value(line, role) for line in first_lines for role in table.box]
        if table.box == ONE_CELL:
            self._usual_cell = next(filter(WORD.search, self._numbers), "[0, 0, 0, 0]")
            self._numbers = WORD.findall(" ".join(self._numbers))
        has_names = any(
            each.name for entry in found.entries if entry.file == patch.path for each in entry.instances
        )
        self._has_ids_as_names = not has_names and all(
            self._value(line, "name").isdecimal() for line in first_lines
        )

    def start_another(self, path: Path, files: PatchedFiles) -> "_CsvFile":
        """Start a table with the same headings."""
        first_row = self._row(next(iter(self._cells)))
        patch = files.create(path, self._patch.text[: first_row.start])
        patch.line_end = self._patch.line_end
        return _CsvFile(patch, self._found, self)

    def save(self, change: EntryChange, target: "_CsvFile") -> None:
        """Change an image's rows. They go to the end of `target`, if that is another file."""
        rows = {line: self._row(line) for line in self._lines_by_image[change.entry.name]}
        new = {} if change.is_dropped else self._edited_rows(change, rows)
        added = [] if change.is_dropped else [self._new_row(change, each, rows) for each in change.added]
        if not (new or added or change.is_dropped):  # A row without a box keeps the image in the set.
            line = next(iter(rows))
            new[line] = self._blank_row(rows[line])
        for line, row in rows.items():
            if line in new and target is self:
                self._patch.replace(row.start, row.end, self._join(new[line]))
            else:
                self._patch.delete_lines(row.lines)
        if target is not self:
            for cells in [*new.values(), *added]:
                target._patch.add_line(self._join(cells))
        elif added:
            self._insert_after(list(rows.values())[-1], [self._join(cells) for cells in added])

    def _edited_rows(self, change: EntryChange, rows: dict[int, _Row]) -> dict[int, list[str]]:
        """Return the cells of the rows that stay. The row that said “no boxes” goes once there are some."""
        edits = {each.place: each for each in change.edited}
        kept = {}
        for line, row in rows.items():
            if line in change.deleted or (change.added and not change.entry.instances):
                continue
            kept[line] = row.written
            if edit := edits.get(line):
                kept[line] = self._with(row.written, self._texts(change, edit.new, edit.old, row))
        return kept

    def _new_row(self, change: EntryChange, instance: Instance, rows: dict[int, _Row]) -> list[str]:
        like = list(rows.values())[-1]
        return self._with(self._blank_row(like), self._texts(change, instance, None))

    def _blank_row(self, like: _Row) -> list[str]:
        """Make a row with only those cells that describe the image, and not one box."""
        own = {self.table.columns.get(role) for role in ("name", "id", *self.table.box)}
        blanked = {at: "" for at in range(len(like.cells)) if at in own or not self._describes_image(at)}
        return self._with(like.written, blanked)

    def _describes_image(self, column: int) -> bool:
        """Tell whether all the rows of each image agree in a column."""
        if column not in self._image_columns:
            values = (
                {tuple(self._cells[line][column : column + 1]) for line in lines}
                for lines in self._lines_by_image.values()
            )
            self._image_columns[column] = all(len(each) == 1 for each in values)
        return self._image_columns[column]

    def _texts(
        self, change: EntryChange, new: Instance, old: Instance | None, row: _Row | None = None
    ) -> dict[int, str]:
        """Spell the values that an object does not have yet, by their columns."""
        columns = self.table.columns
        in_fractions = change.entry.in_fractions
        decimals = FRACTION_DECIMALS if in_fractions else PIXEL_DECIMALS
        keeps_whole = not in_fractions and "centre x" not in self.form
        style = NumberStyle.like(self._numbers, decimals, keeps_whole)
        before = _box_values(old.box, style) if old and old.box else {}
        assert new.box is not None
        after = _box_values(new.box, style)
        words = {
            role: style.spell(after[role])
            for role in self.form
            if not before or style.differs(before[role], after[role])
        }
        texts = self._box_texts(words, row)
        if old and (old.class_id, old.name) == (new.class_id, new.name):
            return texts
        if "id" in columns:
            texts[columns["id"]] = str(new.class_id)
        if "name" in columns:
            is_id = self._has_ids_as_names and "id" not in columns
            texts[columns["name"]] = str(new.class_id) if is_id else class_text(new)
        return texts

    def _box_texts(self, words: dict[str, str], row: _Row | None) -> dict[int, str]:
        """Give the cells of a box that takes some new numbers, by their columns."""
        columns = self.table.columns
        if self.table.box != ONE_CELL or not words:
            return {columns[role]: word for role, word in words.items()}
        cell = row.cells[columns["box"]] if row else self._usual_cell
        roles = iter(self.form)
        return {columns["box"]: WORD.sub(lambda old: words.get(next(roles), old[0]), cell)}

    # Rows as text

    def _value(self, line: int, role: str) -> str:
        cells = self._cells[line]
        column = self.table.columns.get(role, len(cells))
        return cells[column] if column < len(cells) else ""

    def _row(self, line: int) -> _Row:
        """Find the text of the row that ends on a line. A cell in quotes may span several."""
        cells = self._cells[line]
        first = line - sum(cell.count("\n") for cell in cells)
        start = self._patch.line_spans[first - 1][0]
        text = self._patch.text
        written = []
        position = start
        while match := self._cell.match(text, position):
            written.append(match[0])
            position = match.end() + 1
            if not text.startswith(self.table.delimiter, match.end()):
                break
        if len(written) != len(cells):
            raise CannotHold(f"{self._patch.path}, line {line}: the row's cells cannot be told apart.")
        return _Row(start, position - 1, range(first, line + 1), written, cells)

    def _with(self, written: list[str], texts: dict[int, str]) -> list[str]:
        """Put texts into cells, which keep their padding and their quotes."""
        cells = written + [""] * (max(texts, default=0) + 1 - len(written))
        for column, text in texts.items():
            padded = _PADDED.fullmatch(cells[column])
            assert padded is not None
            needs_quotes = any(mark in text for mark in (self.table.delimiter, '"', "\n", "\r"))
            quoted = '"' + text.replace('"', '""') + '"'
            cells[column] = (
                padded[1] + (quoted if needs_quotes or padded[2].startswith('"') else text) + padded[3]
            )
        return cells

    def _join(self, cells: list[str]) -> str:
        return self.table.delimiter.join(cells)

    def _insert_after(self, row: _Row, lines: list[str]) -> None:
        end = self._patch.line_spans[row.lines[-1] - 1][1]
        if end == row.end:  # It is the last, and has no line end.
            for line in lines:
                self._patch.add_line(line)
        else:
            self._patch.insert(end, "".join(line + self._patch.line_end for line in lines))


def _box_values(box: Box, style: NumberStyle) -> dict[str, float]:
    """Give a box's value for each column that a table may have. Whole sizes go between whole sides."""
    left, top, right, bottom = box if style.most else map(round, box)
    sides = {"left": left, "top": top, "right": right, "bottom": bottom}
    centre = {"centre x": (left + right) / 2, "centre y": (top + bottom) / 2}
    return {**sides, **centre, "width": right - left, "height": bottom - top}


def _patch(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    opened: dict[Path | None, _CsvFile] = {}
    places = SplitPlaces(source)

    def open_file(path: Path | None) -> _CsvFile:
        if path not in opened:
            opened[path] = _CsvFile(files.open(path), source.found)
        return opened[path]

    for each in change.entries:
        file = open_file(each.entry.file)
        target = file
        if each.split is not None:
            path = places.file_of_split(each)
            if path not in opened and not path.exists():
                opened[path] = file.start_another(path, files)
            target = open_file(path)
            if (target.table, target.form) != (file.table, file.form):
                raise CannotHold(f"{each.entry.name} cannot move to {path}, which has other columns.")
            places.move_photo(each, files.changes)
        file.save(each, target)


PATCHER = Patcher("A CSV of boxes", _patch, (Box,))
