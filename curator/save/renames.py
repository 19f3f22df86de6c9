"""The renames that put staged files in place, and the markers that show them to be under way."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from curator.dataset.save_markers import SaveMarker
from curator.errors import CuratorError, explaining
from curator.save.notes import Move, SaveNote, stamp_or_none
from curator.syncing import sync_folders


class RenameRefused(CuratorError):
    """The staged files are kept, and committing again goes on from here."""


class Overtaken(CuratorError):
    """Going on would overwrite what another program wrote."""


@dataclass(frozen=True)
class Renames:
    """The moves in a save's note. How far they have come is read from the disk, so any process can go on."""

    save_id: str
    note: SaveNote
    may_have_moved: bool = False
    """The folders may have been moved since, which can give files new inodes."""

    @property
    def is_begun(self) -> bool:
        """Whether any file is in place already, so that there is no way back."""
        return len(self._due()) < len(self._moves)

    def perform(self) -> None:
        """Make the moves that are still due. The folders stay marked."""
        self._require_not_overtaken()
        self._mark_folders()
        for move in self._due():
            try:
                move.target.parent.mkdir(parents=True, exist_ok=True)
                move.source.replace(move.target)
            except OSError as error:
                if not self.is_begun:
                    with suppress(OSError):
                        self.unmark_folders()
                raise RenameRefused(
                    f"Cannot replace {move.target}: {error.strerror}. "
                    "Close the program that is using it, and try again."
                ) from error
        sync_folders(move.target.parent for move in self._moves)

    def require_all_parts(self) -> None:
        """Refuse a half-done save unless each folder has its marker, and each file is staged or in place."""
        markers = self._markers()
        unmarked = [marker.folder for marker in markers if not marker.path.exists()]
        if len(unmarked) == len(markers):
            return
        if unmarked and self._due():
            raise Overtaken(f"The save also changes {unmarked[0]}, which is not where it was.")
        for move in self._moves:
            if not move.guarded or move.source.exists() or self._has_stamp(move.target, move.becomes):
                continue
            if not move.target.exists() or self._has_stamp(move.target, move.was):
                raise Overtaken(f"The new {move.target.name} is missing from {move.source.parent}.")

    def unmark_folders(self) -> None:
        for marker in self._markers():
            marker.path.unlink(missing_ok=True)
        sync_folders(self.note.marked)

    @property
    def _moves(self) -> list[Move]:
        return self.note.moves or []

    def _due(self) -> list[Move]:
        return [move for move in self._moves if move.source.exists()]

    def _require_not_overtaken(self) -> None:
        """Refuse to replace a file that is no longer the one that was meant."""
        for move in self._due():
            if move.guarded and not self._has_stamp(move.target, move.was):
                message = f"Another program has changed {move.target} since the save began."
                if self.is_begun:
                    message += f" The files that were not put in place are in {self.note.folders[0]}."
                raise Overtaken(message)

    def _has_stamp(self, path: Path, wanted: list[int] | None) -> bool:
        found = stamp_or_none(path)
        if self.may_have_moved and found and wanted:
            return found[:2] == wanted[:2]  # The size and the time.
        return found == wanted

    def _markers(self) -> list[SaveMarker]:
        return [
            SaveMarker(folder, self.save_id, position) for position, folder in enumerate(self.note.marked)
        ]

    def _mark_folders(self) -> None:
        if not self._due():
            return
        for marker in self._markers():
            with explaining(f"write to {marker.folder}"):
                marker.path.touch()
        sync_folders(self.note.marked)


def plan_moves(staged: Path, target: Path) -> list[Move]:
    """List the renames that turn `staged` into `target`, and give it the old one's permissions.

    A new folder is renamed whole. One that exists gets the staged files one by one.
    """
    if staged.is_dir() and target.is_dir():
        return [move for child in sorted(staged.iterdir()) for move in plan_moves(child, target / child.name)]
    if target.exists():
        if staged.is_dir() or target.is_dir():
            other_kind = "file" if staged.is_dir() else "folder"
            raise CuratorError(f"Cannot write {target}: a {other_kind} has that name.")
        shutil.copymode(target, staged)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(staged, target.stat().st_uid, target.stat().st_gid)
    return [Move(staged, target, stamp_or_none(target), becomes=stamp_or_none(staged))]
