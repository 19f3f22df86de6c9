"""What every reader of annotation sets offers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from curator.errors import CuratorError, naming
from curator.exchange.entries import AnnotationSet
from curator.exchange.lines import Line, split_lines
from curator.exchange.survey import Survey
from curator.schema import parse_json
from curator.text import decode_text

_HEAD_BYTES = 1 << 16
_HEAD_LINES = 40


class FileHead:
    """The beginning of a file, which is all that recognising it may cost."""

    def __init__(self, path: Path, stored: Path | None = None) -> None:
        self.path = path
        self.stored = stored or path
        """Where its bytes lie, which is elsewhere while a save is staged."""
        with self.stored.open("rb") as file:
            self.data = file.read(_HEAD_BYTES)

    @cached_property
    def text(self) -> str:
        """The head as text, or nothing for a binary file."""
        is_cut = len(self.data) == _HEAD_BYTES
        text = decode_text(_whole_characters(self.data) if is_cut else self.data).text
        return "" if "\0" in text else text

    @cached_property
    def lines(self) -> list[Line]:
        """The first whole lines."""
        text = self.text.rpartition("\n")[0] if len(self.data) == _HEAD_BYTES else self.text
        leading_blanks = text.count("\n") - text.lstrip().count("\n")
        return split_lines("\n".join(text.split("\n")[: leading_blanks + _HEAD_LINES]))

    @property
    def is_blank(self) -> bool:
        return len(self.data) < _HEAD_BYTES and not decode_text(self.data).text.strip()

    @property
    def is_json_object(self) -> bool:
        """Whether it begins like a JSON object, or with a comment that reading will refuse by line."""
        starts = ("{", "//", "/*") if self.path.suffix.lower() == ".json" else ("{",)
        return self.text.lstrip().startswith(starts)

    def mostly(self, fits: Callable[[Line], object]) -> bool:
        """Whether at least half the lines fit. Reading the file will name those that do not."""
        return bool(self.lines) and 2 * sum(bool(fits(line)) for line in self.lines) >= len(self.lines)


def _whole_characters(data: bytes) -> bytes:
    """Cut back to four aligned bytes below 128. In every encoding that we read, they end a character."""
    for end in range(len(data), 0, -4):
        if data[end - 4 : end].isascii():
            return data[:end]
    return data


@dataclass(frozen=True)
class SetReader:
    """How to recognise and read one annotation format."""

    title: str
    recognises: Callable[[FileHead], bool]
    read: Callable[[list[Path], Survey], AnnotationSet | bytes]
    """Bytes are one message, which is no set of images."""
    rounds_boxes: bool = False
    """Whether the format usually holds boxes in whole pixels."""


def read_json(path: Path, survey: Survey, on_object: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """Parse a JSON file, or refuse it by name."""
    text = survey.text(path)
    with naming(path):
        return parse_json(text, on_object)


@contextmanager
def parsing_as(subject: object, title: str) -> Iterator[None]:
    """Turn a surprise in parsed JSON or YAML into a refusal."""
    with naming(subject):
        try:
            yield
        except KeyError as error:
            raise CuratorError(f"“{error.args[0]}” is missing, which {title} requires.") from error
        except (TypeError, AttributeError, ValueError, IndexError, OverflowError) as error:
            raise CuratorError(f"a value does not have the form that {title} requires ({error}).") from error
