"""Words and numbers in text files, however they were typed or saved."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from curator.errors import CuratorError, naming
from curator.exchange.vocabulary import IMAGE_SUFFIX

_NUMBER = re.compile(r"[+\-−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_ONE_GROUP = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPS = re.compile(r"[+-]?[0-9]{1,3}(?P<mark>[ ,.'])[0-9]{3}((?P=mark)[0-9]{3})*((?!(?P=mark))[.,][0-9]+)?")
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\.[0-9]{3}")
_COMMENT = re.compile(r"#(?!(DIV/0|VALUE|REF|NUM|NULL)!|N/A|NAME\?)")
"""A spreadsheet's errors begin with the same mark."""
_OTHER_SEPARATORS = re.compile(r'[,;"]')
_EXACT_INTEGERS = 2**53
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))


@dataclass(frozen=True, slots=True)
class Line:
    """The words on one line of a text file."""

    number: int
    words: Sequence[str]
    decimal_commas: bool = False
    """Other numbers in the file show that a comma is the decimal mark, or that a point may not be."""

    def naming(self, path: Path) -> AbstractContextManager[None]:
        """Put the file and the line's number in front of any refusal."""
        return naming(f"{path}, line {self.number}")

    def numbers(self, start: int = 0, stop: int | None = None) -> list[float]:
        """Parse the words from `start` up to `stop`."""
        return [parse_number(word, self.decimal_commas) for word in self.words[start:stop]]

    @property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.words))

    @property
    def path_length(self) -> int:
        """How many words a leading path takes: it may hold spaces, and may lack its suffix."""
        return next((at + 1 for at, word in enumerate(self.words) if IMAGE_SUFFIX.search(word)), 1)

    @property
    def path(self) -> str:
        return " ".join(self.words[: self.path_length])

    @property
    def names_image(self) -> bool:
        return IMAGE_SUFFIX.search(self.path) is not None

    @property
    def count_after_path(self) -> int | None:
        """How many numbers follow the path, if only numbers do."""
        rest = self.words[self.path_length :]
        return len(rest) if all(map(is_number, rest)) else None


def split_lines(text: str) -> list[Line]:
    """Split text into lines of words.

    Without blank lines and comments. Spaces, tabs, semicolons or commas may part the words.
    """
    has_only_spaces = text.isascii() and not _OTHER_SEPARATORS.search(text)
    split = str.split if has_only_spaces else _split_words
    rows = []
    for position, line in enumerate(text.translate(_INVISIBLE).split("\n"), 1):
        words = split(line)
        if words and not _COMMENT.match(words[0]) and not line.lower().startswith("sep="):
            rows.append((position, words))
    commas = "," in text and has_decimal_commas(word for _, words in rows for word in words)
    commas = commas or may_group_with_points(word for _, words in rows for word in words)
    return [Line(position, words, commas) for position, words in rows]


def _split_words(line: str) -> list[str]:
    words = re.split(r"[\s;]+|,\s+", line.strip())
    if len(words) == 1 or '","' in line or re.search(r",[^,\s]*,|[A-Za-z],", words[-1]):
        words = re.split(r"[\s;,]+", line)
    stripped = (word.strip('",') for word in words)
    return [word for word in stripped if word]


def has_decimal_commas(words: Iterable[str]) -> bool:
    """Whether any of the words is a number whose comma can only be a decimal mark."""
    return any("," in word and is_number(word) and not _ONE_GROUP.fullmatch(word) for word in words)


def may_group_with_points(words: Iterable[str]) -> bool:
    """Whether the numbers are whole pixels but for some like 1.240, whose point may mark thousands."""
    has_dotted = False
    has_pixels = False
    for word in words:
        if "." not in word:
            has_pixels = has_pixels or (len(word) > 1 and word.isdecimal())
        elif _DOTTED_THOUSANDS.fullmatch(word):
            has_dotted = True
        elif is_number(word):
            return False
    return has_dotted and has_pixels


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def parse_number(value: object, decimal_commas: bool = False) -> float:
    """Parse a word or a JSON value as a finite number, or refuse it."""
    if type(value) is int and abs(value) < _EXACT_INTEGERS:
        return float(value)
    if type(value) is str and not decimal_commas and _PLAIN_NUMBER.fullmatch(value):
        return float(value)
    word = str(value).strip()
    if not is_number(word):
        word = _strip_thousands_marks(unicodedata.normalize("NFKC", word))
        if not is_number(word):
            raise CuratorError(f"“{str(value)[:40]}” is not a number." if word else "a number is missing.")
    mark = "." if decimal_commas else ","  # The one that might group thousands.
    if mark in word and _ONE_GROUP.fullmatch(word):
        raise CuratorError(
            f"“{word}” could be {word.replace(mark, '')} or {word.replace(',', '.')} in this file. "
            "Use one decimal mark, and none for thousands."
        )
    result = float(word.replace(",", ".").replace("−", "-"))
    if not math.isfinite(result):
        raise CuratorError(f"“{word[:40]}” is too large.")
    return result


def _strip_thousands_marks(word: str) -> str:
    """Take out a mark for thousands that is beyond doubt, as in 1,240.5, 1.240,5 and 1 240."""
    found = _GROUPS.fullmatch(word)
    return word.replace(found["mark"], "") if found else word


def parse_integer(value: object) -> int:
    """Parse an id or a count, or refuse it."""
    if type(value) is int and abs(value) < 2**31:
        return value
    result = parse_number(value)
    if not result.is_integer() or abs(result) >= 2**31:
        raise CuratorError(f"“{value}” is not a whole number of at most 31 bits.")
    return int(result)
