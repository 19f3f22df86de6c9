"""Class names from side files: pbtxt, Caffe's prototxt, JSON, and one name to a line."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from curator.errors import CuratorError, naming
from curator.layouts.layout import Layout
from curator.messages.generated import label_map_pb2
from curator.schema import parse_json
from curator.text import Decoded, decode_text, read_bytes, report_if_guessed

MAX_BYTES = 16 << 20
_ITEM = re.compile(r"^[^#\n]*\bitem\s*:?\s*[{<\[]", re.MULTILINE)
_ID = r"-?[0-9]{1,18}"
_ID_CELL = rf'"?(?P<id>{_ID})(\.0)?"?'
_GAP = r"(?P<gap>[ \t:,;=]{1,40})"
_NUMBERED = (
    re.compile(rf"{_ID_CELL}{_GAP}(?P<name>\S.*)"),
    re.compile(rf"(?P<name>.*?[^ \t:,;=]){_GAP}{_ID_CELL}[,;]?"),
)
_HEADING = r'"?(id|index|label|class|category|name)([ _]?(id|name))?"?'
_HEADER = re.compile(rf"{_HEADING}{_GAP}{_HEADING}[,;]*", re.IGNORECASE)
_ID_HEADING = re.compile(r"((label|class|category)[ _]?)?(id|index)", re.IGNORECASE)
_ID_COLUMN = re.compile(rf'(^|[,;\t]) *"?{_ID_HEADING.pattern}"? *([,;\t]|$)', re.IGNORECASE)
_TITLE_ROWS = 10
_NAME_HEADING = re.compile(r"(label|class|category)([ _]?name)?|name", re.IGNORECASE)
_SPREADSHEET_FILLER = re.compile(r"[,;\s]+|sep=.")
_COMMENT = re.compile(r"#\s")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_JSON = re.compile(r'\s*[\[{]\s*["{\[\]}]')
_MACHINE_ID = re.compile(r"/[mg]/\w+|n\d{8}|\d+")
_FILE_NAME = re.compile(
    r".*\.(pbtxt|names)|.*(label.?map|labels|classes|class.?names|synset.?words).*\.(txt|prototxt|json)"
)
_Matches = Mapping[int, re.Match[str] | None]
"""By line number."""


@dataclass(frozen=True)
class LabelMap:
    """The class names that one file gives."""

    path: Path
    names: Mapping[int, str]
    display_names: Mapping[int, str] = field(default_factory=dict)
    is_list: bool = False
    """The file gives no ids, only an order."""

    def for_texts(self, texts: Collection[str]) -> dict[int, str]:
        """Name each id by the one of its two names that the records use, or else the readable one."""
        chosen = dict(self.names)
        for id_, display in self.display_names.items():
            if chosen[id_] not in texts and (display in texts or _MACHINE_ID.fullmatch(chosen[id_])):
                chosen[id_] = display
        return chosen


def read_label_map(path: Path) -> LabelMap:
    """Read a label map, telling its dialect from its content."""
    return parse_label_map(path, decode_text(read_bytes(path, MAX_BYTES)))


def parse_label_map(path: Path, decoded: Decoded) -> LabelMap:
    """Read what the label map at `path` holds, or would hold."""
    text = decoded.text
    with naming(path):
        if _BINARY.search(text):
            return _from_message(path, _parse_binary(decoded.data))
        report_if_guessed(path, decoded)
        if _JSON.match(text) or (path.suffix.lower() == ".json" and "{" in text):
            return _from_json(path, text)
        if _ITEM.search(text):
            return _from_message(path, _parse_text(text))
        if path.suffix.lower() in (".pbtxt", ".prototxt"):
            raise CuratorError("this is not a label map: it has no `item { … }`.")
        return _from_wide_table(path, text) or _from_lines(path, text)


def could_be_label_map(path: Path) -> bool:
    """Whether a file is named like a label map."""
    return _FILE_NAME.fullmatch(path.name.lower()) is not None


def with_class_names(layout: Layout, names: Mapping[int, str]) -> Layout:
    """The layout with these names for its boxes' classes, or for its labels if boxes have none."""
    if layout.has_object_classes:
        layout = replace(layout, objects=replace(layout.objects, names=names))
    if not layout.has_object_classes or layout.objects.same_classes:
        layout = replace(layout, label=replace(layout.label, names=names))
    return layout


def label_map_text(names: Mapping[int, str], id_field: str = "id") -> str:
    """Write names as pbtxt. For Caffe's prototxt, `id_field` is `label`."""
    items = [label_map_pb2.Item(name=name, **{id_field: id_}) for id_, name in sorted(names.items())]  # type: ignore[arg-type]
    return text_format.MessageToString(label_map_pb2.LabelMap(item=items), as_utf8=True)


def _parse_text(text: str) -> label_map_pb2.LabelMap:
    try:
        return text_format.Merge(text, label_map_pb2.LabelMap(), allow_unknown_field=True)
    except text_format.ParseError as error:
        line = error.GetLine() or 1
        reason = str(error).rpartition(": ")[2].rstrip(".")
        raise CuratorError(f"line {line} of the label map cannot be read: {reason}.") from error
    except (RecursionError, ValueError) as error:
        raise CuratorError("the label map is corrupt.") from error


def _parse_binary(data: bytes) -> label_map_pb2.LabelMap:
    try:
        return label_map_pb2.LabelMap.FromString(data)
    except DecodeError as error:
        raise CuratorError("this is not a label map: it holds control characters.") from error


def _from_message(path: Path, message: label_map_pb2.LabelMap) -> LabelMap:
    names: dict[int, str] = {}
    display_names: dict[int, str] = {}
    for position, item in enumerate(message.item, 1):
        if not (item.HasField("id") or item.HasField("label")):
            raise CuratorError(f"item {position} (“{item.name!s}”) of the label map has no id.")
        id_ = item.id if item.HasField("id") else item.label
        if id_ not in names:  # Of two items with one id, the Object Detection API keeps the first.
            names[id_] = str(item.name or item.display_name or id_)
            if item.display_name:
                display_names[id_] = str(item.display_name)
    if not names:
        raise CuratorError("the label map has no items.")
    return LabelMap(path, names, display_names)


def _from_json(path: Path, text: str) -> LabelMap:
    """Read a list of names, or a table between ids and names either way round."""
    parsed = parse_json(text)
    if parsed and isinstance(parsed, list) and all(isinstance(name, str) for name in parsed):
        return LabelMap(path, dict(enumerate(parsed)), is_list=True)
    if parsed and isinstance(parsed, dict):
        if all(type(id_) is int for id_ in parsed.values()):
            return LabelMap(path, {id_: name for name, id_ in parsed.items()})
        if all(re.fullmatch(_ID, id_) and isinstance(name, str) for id_, name in parsed.items()):
            return LabelMap(path, {int(id_): name for id_, name in parsed.items()})
    raise CuratorError("a JSON label map is a list of names, or a table of ids and names.")


def _from_wide_table(path: Path, text: str) -> LabelMap | None:
    """Read a table whose headings name an id, a name and further columns. None if it is no such table."""
    lines = text.splitlines(keepends=True)
    first = next((at for at, line in enumerate(lines[:_TITLE_ROWS]) if _ID_COLUMN.search(line)), None)
    if first is None:
        return None
    delimiter = max(",;\t", key=lines[first].count)
    try:
        headings, *rows = [
            [cell.strip() for cell in row] for row in csv.reader(lines[first:], delimiter=delimiter)
        ]
    except csv.Error as error:
        raise CuratorError(f"this is not valid CSV: {error}.") from error
    id_heading = next(filter(_ID_HEADING.fullmatch, headings), None)
    candidates = sorted(
        filter(_NAME_HEADING.fullmatch, headings), key=lambda each: "name" not in each.lower()
    )
    if not (id_heading and candidates) or sum(map(bool, headings)) < 3:
        return None
    name_heading = candidates[0]
    names = {}
    for row in filter(any, rows):
        cells = dict(zip(headings, row, strict=False))
        id_ = re.fullmatch(_ID_CELL, cells.get(id_heading, ""))
        if not (id_ and cells.get(name_heading)) or int(id_["id"]) in names:
            raise CuratorError(f"the row “{delimiter.join(row):.60}” has no id and name of its own.")
        names[int(id_["id"])] = cells[name_heading]
    return LabelMap(path, names) if names else None


def _from_lines(path: Path, text: str) -> LabelMap:
    """Read a table with an id and a name to a line, or else a list of names."""
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    lines = {number: line for number, line in numbered if line and not _COMMENT.match(line)}
    rows = {number: line for number, line in lines.items() if not _SPREADSHEET_FILLER.fullmatch(line)}
    has_header = bool(rows and _HEADER.fullmatch(rows[min(rows)]))
    if has_header:
        del rows[min(rows)]
    if not rows:
        raise CuratorError("the file holds no class names.")
    readings = [{number: pattern.fullmatch(row) for number, row in rows.items()} for pattern in _NUMBERED]
    for matches in readings:
        found = list(filter(None, matches.values()))
        names = {int(match["id"]): match["name"].strip("'\",; \t") for match in found}
        if len(names) == len(rows) and (all(map(_has_separator, found)) or _are_ids_and_names(names)):
            return LabelMap(path, names)
    # As a list, a table with one bad row would give every class a wrong name and a wrong id.
    closest = max(readings, key=_count_table_rows)
    if _count_table_rows(closest) >= max(len(rows) / 2, 2) or (has_header and re.search(r"[\t,;]", text)):
        _require_table(rows, closest)
    heading = next(iter(lines.values()))
    if _ID_COLUMN.search(heading) and re.search(r"[\t,;]", heading):
        raise CuratorError(f"the table under “{heading:.60}” has no rows with an id and a name.")
    return LabelMap(path, dict(enumerate(lines.values())), is_list=True)


def _has_separator(match: re.Match[str]) -> bool:
    return bool(match["gap"].strip(" "))


def _count_table_rows(matches: _Matches) -> int:
    """Count the lines that are surely an id and a name. "16:9" and "10 euro" could be one name."""
    found = filter(None, matches.values())
    return sum(_has_separator(match) and any(map(str.isalpha, match["name"])) for match in found)


def _require_table(rows: Mapping[int, str], matches: _Matches) -> None:
    """Refuse the first line that keeps these from being a table of ids and names."""
    ids = set()
    for number, match in matches.items():
        if match is None:
            raise CuratorError(f"line {number} is not an id and a name, as in “1,cat”: “{rows[number]:.60}”.")
        if (id_ := int(match["id"])) in ids:
            raise CuratorError(f"line {number} repeats the id {id_}.")
        ids.add(id_)


def _are_ids_and_names(names: Mapping[int, str]) -> bool:
    """Whether lines split at a space are ids and names. "10 euro" and "20 euro" are two names."""
    return min(names) <= 1 and len(set(names.values())) * 2 > len(names)


def extended_label_map(path: Path, names: Mapping[int, str], data: bytes | None = None) -> bytes | None:
    """The file's own bytes with the classes that it lacks added at the end, or None if it lacks none.

    `data` stands for the file's content, if that has been changed already.
    """
    decoded = decode_text(data or read_bytes(path, MAX_BYTES))
    old = parse_label_map(path, decoded)
    known = {*old.names.values(), *old.display_names.values()}
    new = {id_: name for id_, name in names.items() if name not in known}
    if not new:
        return None
    text = decoded.text
    if _ITEM.search(text):
        return decoded.with_lines(label_map_text(new, "id" if re.search(r"\bid\s*:", text) else "label"))
    if not old.is_list or _JSON.match(text) or max(names) - min(names) >= len(names):
        raise CuratorError(f"Curator cannot add them to {path.name} without changing what it means.")
    return decoded.with_lines("\n".join(name for _, name in sorted(new.items())))
