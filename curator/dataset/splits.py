"""Where a record's split is stored, and what the names of files and folders suggest when it is not."""

import re
from collections.abc import Iterable
from pathlib import Path

SPLIT = "image/split"
_NAME = r"(?:trainval|training|train|validation|valid|val|dev|eval|testing|test)[0-9]{0,4}"
_WHOLE = re.compile(_NAME, re.IGNORECASE)
_WORD = re.compile(rf"(?<![a-z]){_NAME}(?![a-z0-9])", re.IGNORECASE)


def split_in_name(name: str) -> str | None:
    """Find the last word of a file's name that usually names a split, such as `val` or `train2017`."""
    found: list[str] = _WORD.findall(name)
    return found[-1] if found else None


def split_in_folders(folders: Iterable[str]) -> str | None:
    """Find the first folder whose whole name is that of a split."""
    return next(filter(_WHOLE.fullmatch, folders), None)


def guess_split(path: Path) -> str | None:
    """Guess the split of a source from its name, or else from that of its folder."""
    return split_in_name(path.name) or split_in_folders([path.parent.name])
