"""The mark that a folder bears while several of its files are being replaced.

It is an empty file, which TensorFlow reads as a shard without records if a glob should match it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from curator import folders
from curator.remote import is_remote

_PREFIX = ".curator-saving-"
_NAME = re.compile(re.escape(_PREFIX) + r"([0-9a-f]+)-([0-9]+)")


@dataclass(frozen=True)
class SaveMarker:
    folder: Path
    save_id: str
    position: int
    """Which of the save's folders this is, whatever it is called now."""

    @property
    def path(self) -> Path:
        return self.folder / f"{_PREFIX}{self.save_id}-{self.position}"


def is_marker_name(name: str) -> bool:
    return name.startswith(_PREFIX)


def markers_at(paths: Iterable[Path]) -> list[SaveMarker]:
    """Find the markers in these folders and beside these files. Links are followed."""
    places = [Path(os.path.realpath(path)) for path in paths if not is_remote(path)]
    searched = {place if os.path.isdir(place) else place.parent for place in places}  # noqa: PTH112
    markers = []
    for folder in sorted(searched):
        with suppress(OSError):
            for name in os.listdir(folder):  # noqa: PTH208 - A `Path` for each of a million images is slow.
                if match := _NAME.fullmatch(name):
                    markers.append(SaveMarker(folder, match[1], int(match[2])))
    return markers


def listed_saves() -> list[Path]:
    """List the notes, in the user's data folder, of the saves that are running or were interrupted."""
    try:
        return list(folders.data("saves").glob("*.json"))
    except OSError:
        return []
