"""Telling whether two names mean one file."""

import os
from pathlib import Path

Identity = tuple[int, int] | str


def file_identity(path: Path | str) -> Identity:
    """Return what all the names of one file or folder share, through links and in any letter case.

    A URL, a missing file and a file on a system without inode numbers are known by their full name.
    """
    name = str(path)
    if "://" in name:
        return name
    try:
        status = os.stat(name)  # noqa: PTH116 - an imported set may have a million files.
    except (OSError, ValueError):
        status = None
    if status is None or not status.st_ino:
        return os.path.normcase(os.path.realpath(name))
    return status.st_dev, status.st_ino
