"""Where a record's split is stored, and what the names of files and folders suggest when it is not."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from curator.containers import Source
from curator.dataset.made_up import MadeUpSource
from curator.messages import Record, first

SPLIT = "image/split"
_NAME = r"(?:trainval|training|train|validation|valid|val|dev|eval|testing|test)[0-9]{0,4}"
_WHOLE = re.compile(_NAME, re.IGNORECASE)
_WORD = re.compile(rf"(?<![a-z]){_NAME}(?![a-z0-9])", re.IGNORECASE)


class Split(NamedTuple):
    """The split of a record or a source, if it has one."""

    name: str | None
    is_guessed: bool = False


class SplitCount(NamedTuple):
    """A split, with the number of its records."""

    name: str
    size: int
    is_guessed: bool


def split_in_name(name: str) -> str | None:
    """Find the last word of a file's name that usually names a split, such as `val` or `train2017`."""
    found: list[str] = _WORD.findall(name)
    return found[-1] if found else None


def split_in_folders(folders: Iterable[str]) -> str | None:
    """Find the first folder whose whole name is that of a split."""
    return next(filter(_WHOLE.fullmatch, folders), None)


def split_of_source(source: Source) -> Split:
    """Return the split of the records that state none. The source's name or its folder's gives a guess."""
    if isinstance(source, MadeUpSource) and source.only_split:
        return Split(source.only_split)
    guess = split_in_name(source.path.name) or split_in_folders([source.path.parent.name])
    return Split(guess, is_guessed=guess is not None)


def split_of_record(record: Record, source: Source) -> Split:
    """Return the split that a record states, or else its source's."""
    stated = first(record, SPLIT)
    if stated is None:
        return split_of_source(source)
    return Split((stated.decode(errors="replace") if isinstance(stated, bytes) else str(stated)) or None)
