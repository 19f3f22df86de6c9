"""Replacing stretches of text files, with their encodings and all their other bytes left as they are."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from curator.errors import CannotHold
from curator.text import decode_text

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_END_OF_FILE = "\x1a"

Span = tuple[int, int]


class TextPatch:
    """A file's text, and replacements in it. Positions are always those of the original."""

    def __init__(self, path: Path, data: bytes, line_end: str = "\n") -> None:
        """`line_end` serves if the text has none of its own."""
        self.path = path
        self._decoded = decode_text(data)
        self.text = self._decoded.exact_text.rstrip(_END_OF_FILE)
        found = _LINE_END.search(self.text)
        self.line_end = found[0] if found else line_end
        self._splices: list[tuple[int, int, str]] = []
        self._deleted_lines: set[int] = set()
        self._added_lines: list[str] = []

    def replace(self, start: int, end: int, text: str) -> None:
        if self.text[start:end] != text:
            self._splices.append((start, end, text))

    def insert(self, position: int, text: str) -> None:
        self.replace(position, position, text)

    def margin_at(self, position: int) -> str:
        """Return the indentation of the line in which a position lies."""
        start = max(self.text.rfind(end, 0, position) for end in "\r\n") + 1
        before = self.text[start:position]
        return before[: len(before) - len(before.lstrip(" \t"))]

    # Lines, which count from 1

    @cached_property
    def line_spans(self) -> list[Span]:
        """Where each line is, with its line end."""
        return [match.span() for match in _LINE.finditer(self.text)]

    @cached_property
    def plain_text(self) -> str:
        """The text as readers get it."""
        return self._decoded.text

    def line(self, number: int) -> str:
        """Return a line without its line end."""
        start, end = self.line_spans[number - 1]
        return self.text[start:end].rstrip("\r\n")

    def delete_lines(self, numbers: Iterable[int]) -> None:
        for number in set(numbers) - self._deleted_lines:
            self._deleted_lines.add(number)
            self.replace(*self.line_spans[number - 1], "")

    def add_line(self, line: str) -> None:
        """Add a line after the last one that is not blank."""
        self._added_lines.append(line)

    # The result

    def result(self) -> bytes:
        """Return the file's new bytes."""
        pieces = []
        position = 0
        for start, end, text in sorted(self._splices, key=lambda splice: splice[:2]):
            assert start >= position, "Replacements overlap."
            pieces += [self.text[position:start], text]
            position = end
        if not pieces and not self._added_lines:
            return self._decoded.data
        text = self._with_added_lines("".join([*pieces, self.text[position:]]))
        return self._encode(text + self._decoded.exact_text[len(self.text) :])

    @property
    def is_changed(self) -> bool:
        return bool(self._splices or self._added_lines)

    def _with_added_lines(self, text: str) -> str:
        if not self._added_lines:
            return text
        added = self.line_end.join(self._added_lines)
        if not text.strip():
            return added + self.line_end
        body = text.rstrip("\r\n")
        return body + self.line_end + added + text[len(body) :]

    def _encode(self, text: str) -> bytes:
        data = self._decoded.data
        codec = self._decoded.codec
        try:
            old = self._decoded.exact_text.encode(codec)
            new = text.encode(codec)
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            raise CannotHold(f"{self.path} seems to be {codec}, which has no “{letters}”.") from error
        if not data.endswith(old):
            raise CannotHold(f"{self.path} seems to be {codec}, but would not keep its bytes as that.")
        byte_order_mark = data[: len(data) - len(old)]
        return byte_order_mark + new
