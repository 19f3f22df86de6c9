"""Writing that appears whole or not at all.

Files are written in a hidden folder, then renamed into place. A note in the user's data folder says
which folders those are and, once everything is written, which renames are due. While several renames
are under way, the hidden folder holds the note too, and each folder that they change holds a marker.
So the save can be found from the data alone: see `curator.save.interrupted`.
"""

from __future__ import annotations

import itertools
import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from curator.errors import CuratorError, explaining
from curator.save.notes import NOTE_NAME, SaveNote
from curator.save.ownership import FolderLock, HomeNote
from curator.save.places import require_writable, staging_name, staging_parent
from curator.save.renames import Overtaken, RenameRefused, Renames, plan_moves
from curator.syncing import sync_file, sync_folders

__all__ = ["RenameRefused", "Staging"]


class Staging:
    """Hands out paths to write to. `commit` puts them all in place, and `close` throws them away."""

    def __init__(self, save_id: str | None = None) -> None:
        self._id = save_id or uuid.uuid4().hex[:12]
        self._note = SaveNote()
        self._home_note = HomeNote(self._id)
        self._folder_lock = FolderLock()
        self._may_have_moved = False
        self._targets: dict[Path, Path] = {}
        """What each staged path will become."""
        self._lock_files: set[Path] = set()
        self._removals: dict[Path, Path] = {}
        """Where each file that is to go will be moved."""
        self._relocations: dict[Path, Path] = {}
        """Where each file that is only to move will go."""
        self._relocation_targets: set[Path] = set()
        self._slots = itertools.count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def path_for(self, target: Path) -> Path:
        """Say where to write the file or folder that will become `target`."""
        target = target.resolve()  # Renaming onto a symlink would cut it.
        path = self.scratch(target) / target.name
        self._targets[path] = target
        return path

    def paths_for(self, targets: Sequence[Path]) -> list[Path]:
        """Say where to write the files of one source: in one folder, under their own names."""
        folder = self.scratch(targets[0])
        for target in targets:
            require_writable(target.resolve())
            self._targets[folder / target.name] = target.resolve()
        return [folder / target.name for target in targets]

    def scratch(self, target: Path) -> Path:
        """Make an empty folder on `target`'s file system, which goes when the staging does."""
        target = target.resolve()
        require_writable(target)
        with explaining(f"write to {target.parent}"):
            folder = staging_parent(target) / staging_name(self._id)
            if folder not in self._note.folders:
                self._note.folders.append(folder)
                self._home_note.write(self._note)
            slot = folder / str(next(self._slots))
            slot.mkdir(parents=True)
        return slot

    def remove(self, file: Path) -> None:
        """Have a file removed on committing. It is renamed away, so it goes only if the new files come."""
        self._removals[file.absolute()] = self.scratch(file) / file.name

    def move(self, file: Path, target: Path) -> None:
        """Have a file renamed on committing, to a name that is free. Of a link, only the link moves."""
        if os.path.lexists(target) or target in self._relocation_targets:
            raise CuratorError(f"Cannot move {file} to {target}: that name is taken.")
        require_writable(target)
        require_writable(file.with_name(staging_name(self._id)))  # Only its folder is written to.
        if not self._note.folders:
            self.scratch(target)  # The note needs a home.
        self._relocations[file.absolute()] = target.absolute()
        self._relocation_targets.add(target)

    def write(self, target: Path, data: bytes) -> Path:
        """Stage a small file, and return where it lies until the commit."""
        path = self.path_for(target)
        try:
            with explaining(f"write {target}"), path.open("wb") as file:
                file.write(data)
                file.flush()
                sync_file(file.fileno())
        except CuratorError:
            del self._targets[path]
            raise
        return path

    def reset_lock(self, target: Path) -> None:
        """Replace an LMDB's lock file, if it has one: it would send new readers to pages of the old data."""
        if target.exists():
            self.write(target, b"")
            self._lock_files.add(target.resolve())

    # Putting the files in place

    @property
    def is_begun(self) -> bool:
        """Whether any file is in place already, so that there is no way back."""
        return self._renames.is_begun

    def commit(self) -> None:
        """Rename everything into place. After `RenameRefused` it may be called again."""
        if self._note.moves is None:
            with explaining("record the save"):
                self._record_moves()
        self._renames.perform()
        with explaining("finish the save"):
            self._withdraw_moves()
        self.close()

    def close(self) -> None:
        """Remove what was staged, unless its renames have begun."""
        if self._note.moves is not None and not self.is_begun:
            with suppress(OSError):
                self._withdraw_moves()
        if self._note.moves is None:
            self._folder_lock.release()
            for folder in self._note.folders:
                shutil.rmtree(folder, ignore_errors=True)
            self._note = SaveNote()
            self._targets = {}
            self._home_note.remove()
        self.release()

    @property
    def _renames(self) -> Renames:
        return Renames(self._id, self._note, self._may_have_moved)

    def _record_moves(self) -> None:
        """Write down every rename that is due. From then on, the next open would finish the save."""
        arrivals = [move for staged, target in self._targets.items() for move in plan_moves(staged, target)]
        sync_folders(move.source.parent for move in arrivals)
        leaving = self._removals | self._relocations
        removals = [move for file, away in leaving.items() for move in plan_moves(file, away)]
        changed = {move.target.parent for move in arrivals} | {move.source.parent for move in removals}
        changed |= {target.parent for target in self._relocations.values()}
        # Readers write to a lock file, so a change there means nothing.
        moves = [replace(move, guarded=move.target not in self._lock_files) for move in arrivals + removals]
        marked = sorted(changed) if len(moves) > 1 else []  # One rename is whole by itself.
        note = SaveNote(self._note.folders, moves, marked)
        if marked:
            self._folder_lock.acquire(note.folders[0])
            for folder in note.folders:
                note.write(folder / NOTE_NAME)
            for folder in marked:
                folder.mkdir(parents=True, exist_ok=True)
        self._home_note.write(note)
        self._note = note

    def _withdraw_moves(self) -> None:
        """Remove the markers and the list of moves: a half-removed folder would pass for a half-done save."""
        self._renames.unmark_folders()
        note = SaveNote(self._note.folders)
        if not self.is_begun:
            self._home_note.write(note)
        self._note = note

    # Taking over from a dead process

    def claim(self, note: SaveNote) -> bool:
        """Take the save's locks. False if a living process has them."""
        if not self._home_note.claim():
            return False
        return not note.marked or self._folder_lock.acquire(note.folders[0])

    def resume(self, note: SaveNote, may_have_moved: bool = False) -> None:
        """Finish or discard a save that was claimed. Files that may have moved may have new inodes."""
        self._note = note
        self._may_have_moved = may_have_moved
        with self:
            try:
                if note.moves is not None:
                    self._renames.require_all_parts()
                    self.commit()
            except CuratorError as error:
                if not self.is_begun:
                    return  # The old data is whole, and the journal has the edits.
                if isinstance(error, Overtaken):
                    self._home_note.remove()
                raise

    def release(self) -> None:
        """Let go of the locks, and leave all files as they are."""
        self._folder_lock.release()
        self._home_note.release()
