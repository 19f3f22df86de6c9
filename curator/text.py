"""Text as people save it, and as we word it."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from curator.errors import CuratorError, explaining

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_TEXT_BYTES = 2 << 30
_UNICODE = ("utf_8", "utf_16", "utf_32")
_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("koi8_r", "cp932", "gb18030", "cp949", "big5"),
)
_BYTE_ORDERS = ("utf_8", "utf_32_le", "utf_32_be", "utf_16_le", "utf_16_be")
_END_OF_FILE = "\x1a"

guess_listeners: list[Callable[[str], None]] = []
"""They are told of each file whose encoding was guessed. With none, that is a Python warning."""
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class GuessedEncodingWarning(UserWarning):
    """A text file was not Unicode, so its letters may have been misread."""


@dataclass(frozen=True)
class Decoded:
    """A text file's bytes, and what they were read as."""

    data: bytes
    exact_text: str
    """With the file's own line ends, and without its byte order mark."""
    encoding: str

    @property
    def text(self) -> str:
        """With every line ending in a line feed."""
        return self.exact_text.replace("\r\n", "\n").replace("\r", "\n").rstrip(_END_OF_FILE)

    @property
    def is_guess(self) -> bool:
        return self.encoding not in _UNICODE

    @property
    def codec(self) -> str:
        """What encodes a part of the text as the file has it, with no byte order mark."""
        marked = (name for name in _BYTE_ORDERS if self.data.startswith("\ufeff".encode(name)))
        return self.encoding if self.is_guess else next(marked, self.encoding)

    def with_lines(self, lines: str) -> bytes:
        """The file's own bytes, with lines put after its last in the same encoding and line ends."""
        line_end = next((end for end in ("\r\n", "\n", "\r") if end in self.exact_text), "\n")
        body = self.exact_text.rstrip("\r\n" + _END_OF_FILE)
        tail = self.exact_text[len(body) :]
        added = ("\n" + lines.rstrip("\n")).replace("\n", line_end)
        codec = self.codec
        end = len(self.data) - len(tail.encode(codec))
        try:
            data = self.data[:end] + added.encode(codec) + self.data[end:]
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            raise CuratorError(
                f"It seems to be {codec}, which has no “{letters}”. Save it as UTF-8."
            ) from error
        if decode_text(data).exact_text != body + added + tail:
            raise CuratorError("With the addition, it would be taken for another encoding. Save it as UTF-8.")
        return data


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Read a text file whatever its byte order mark, encoding and line endings. A guess is reported."""
    decoded = decode_text(read_bytes(path, limit))
    report_if_guessed(path, decoded)
    return decoded.text


def read_bytes(path: Path, limit: int) -> bytes:
    with explaining(f"read {path}"):
        if path.stat().st_size > limit:
            raise CuratorError(f"{path} is larger than the limit of {size_text(limit)} for such a file.")
        return path.read_bytes()


def decode_text(data: bytes) -> Decoded:
    """Turn any bytes into text: there is no threshold, and KOI8-R gives every byte a meaning."""
    if data.isascii() and b"\0" not in data:  # A set may have a million such files.
        return Decoded(data, data.decode(), "utf_8")
    import charset_normalizer

    readings = charset_normalizer.from_bytes(
        data, cp_isolation=[*_UNICODE, *_CODE_PAGES], threshold=math.inf, preemptive_behaviour=False
    )
    chosen = min(readings, key=_rank)
    usual_names = (name for name in ("utf_8", "cp1252") if name in chosen.could_be_from_charset)
    return Decoded(data, str(chosen).lstrip("\ufeff"), next(usual_names, chosen.encoding))


def _rank(reading: "CharsetMatch") -> tuple[bool, float, bool]:
    """Order the library's readings: UTF-8 however odd its text, and Windows-1252 among equally good ones."""
    names = reading.could_be_from_charset
    return "utf_8" not in names, reading.chaos, "cp1252" not in names


def report_if_guessed(path: Path, decoded: Decoded) -> None:
    if decoded.is_guess:
        report_guess(
            f"{path} is not Unicode. It was read as {decoded.encoding}, which is a guess. "
            "If its letters look wrong, save it as UTF-8."
        )


def report_guess(message: str) -> None:
    collected = _collected.get()
    if collected is not None:
        if message not in collected:
            collected.append(message)
    elif guess_listeners:
        for listener in list(guess_listeners):
            listener(message)
    else:
        warnings.warn(message, GuessedEncodingWarning, stacklevel=2)


@contextmanager
def collecting_guesses() -> Iterator[list[str]]:
    """Hold back this thread's reports of guessed encodings, for the caller to pass on."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def counted(count: int, noun: str) -> str:
    """For example "1 record", "1,200 records" or "2 boxes"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural(noun)}"


def plural(noun: str) -> str:
    """Return the plural of a regular noun, such as "records" or "boxes"."""
    return noun + ("es" if noun.endswith(("x", "s")) else "s")


def size_text(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{size:,.0f} {unit}" if unit == "bytes" or size % 1 == 0 else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} TiB"


def first_few(items: list[str], most: int = 5) -> str:
    """The first items with commas between them, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
