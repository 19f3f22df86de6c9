"""What a save writes down, so that another process can finish it or tidy it away."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curator.containers import stamp
from curator.dataset.save_markers import SaveMarker
from curator.syncing import sync_file, sync_folders

VERSION = 2
NOTE_NAME = "note.json"
"""The note's name in a staging folder."""


@dataclass(frozen=True)
class Move:
    """One rename."""

    source: Path
    target: Path
    was: list[int] | None
    """The stamp of the file that is to be replaced, if there is one."""
    guarded: bool = True
    """Whether a change to that file stops the save."""
    becomes: list[int] | None = None
    """The stamp of the new file."""


@dataclass
class SaveNote:
    """Where a save stages its files, and which renames it has committed to."""

    folders: list[Path] = field(default_factory=list)
    """The staging folders."""
    moves: list[Move] | None = None
    """The renames, once everything is written."""
    marked: list[Path] = field(default_factory=list)
    """The user's folders that bear a marker while the renames last."""
    here: Path | None = None
    """Where this copy of the note was written."""

    @classmethod
    def read(cls, path: Path) -> SaveNote | None:
        """Read a note. None if it is missing, damaged or a newer Curator's. Version 1 has no markers."""
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] not in (1, VERSION):
                return None
            return cls(
                folders=list(map(Path, stored["folders"])),
                moves=None if stored["moves"] is None else list(map(_decode_move, stored["moves"])),
                marked=list(map(Path, stored.get("marked", []))),
                here=Path(stored.get("here", path.parent)),
            )
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, path: Path) -> None:
        """Write the note whole or not at all, so that it survives a power cut."""
        stored = {
            "version": VERSION,
            "folders": list(map(str, self.folders)),
            "moves": None if self.moves is None else list(map(_encode_move, self.moves)),
            "marked": list(map(str, self.marked)),
            "here": str(path.parent),
        }
        with path.with_suffix(".tmp").open("w") as file:
            json.dump(stored, file)
            file.flush()
            sync_file(file.fileno())
        path.with_suffix(".tmp").replace(path)
        sync_folders([path.parent])

    def relocate(self, staging_folder: Path, marker: SaveMarker) -> SaveNote:
        """Return the note with today's paths, given where it and one of its markers were found."""
        assert self.here is not None
        renames = [
            (self.here, staging_folder),
            (self.marked[marker.position], marker.folder),
            (self.here.parent, staging_folder.parent),
        ]

        def present_path(path: Path) -> Path:
            for old, new in renames:
                if path.is_relative_to(old):
                    return new / path.relative_to(old)
            return path

        moves = [
            Move(present_path(move.source), present_path(move.target), move.was, move.guarded, move.becomes)
            for move in self.moves or []
        ]
        folders = list(map(present_path, self.folders))
        marked = list(map(present_path, self.marked))
        return SaveNote(folders, moves, marked, staging_folder)


def stamp_or_none(path: Path) -> list[int] | None:
    return list(stamp(path)) if path.exists() else None


def _encode_move(move: Move) -> dict[str, Any]:
    return {
        "from": str(move.source),
        "to": str(move.target),
        "was": move.was,
        "guarded": move.guarded,
        "becomes": move.becomes,
    }


def _decode_move(stored: dict[str, Any]) -> Move:
    return Move(
        Path(stored["from"]), Path(stored["to"]), stored["was"], stored["guarded"], stored.get("becomes")
    )
