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
import stat
import sys
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock, Timeout

from curator import folders
from curator.dataset.save_markers import SaveMarker
from curator.errors import CuratorError, explaining
from curator.save.notes import NOTE_NAME, Move, SaveNote, stamp_or_none
from curator.syncing import sync_file, sync_folders


class RenameRefused(CuratorError):
    """The staged files are kept, and committing again goes on from here."""


class Overtaken(CuratorError):
    """Going on would overwrite what another program wrote."""


class Staging:
    def __init__(self, name: str | None = None) -> None:
        self._id = name or uuid.uuid4().hex[:12]
        self._note = SaveNote()
        self._home_note = folders.data("saves", f"{self._id}.json")
        self._home_lock = _lock_at(self._home_note.with_suffix(".lock"))
        self._staging_lock: BaseFileLock | None = None
        self._may_have_moved = False
        self._targets: dict[Path, Path] = {}
        self._locks: set[Path] = set()
        self._removals: dict[Path, Path] = {}
        self._slots = itertools.count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def path_for(self, target: Path) -> Path:
        """Where to write the file or folder that will become `target`."""
        target = target.resolve()  # Renaming onto a symlink would cut it.
        path = self.scratch(target) / target.name
        self._targets[path] = target
        return path

    def scratch(self, target: Path) -> Path:
        """An empty folder on `target`'s file system, which goes when the staging does."""
        target = target.resolve()
        require_writable(target)
        with explaining(f"write to {target.parent}"):
            folder = _staging_parent(target) / staging_name(self._id)
            if folder not in self._note.folders:
                self._note.folders.append(folder)
                self._write_home_note(self._note)
            slot = folder / str(next(self._slots))
            slot.mkdir(parents=True)
        return slot

    def remove(self, file: Path) -> None:
        """Committing renames it into the staging folder, so it goes only if the new files come."""
        self._removals[file.absolute()] = self.scratch(file) / file.name

    def write(self, target: Path, data: bytes) -> Path:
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
            self._locks.add(target.resolve())

    @property
    def is_begun(self) -> bool:
        """Whether any file is in place already, so that there is no way back."""
        return len(self._due()) < len(self._note.moves or [])

    def commit(self) -> None:
        if self._note.moves is None:
            with explaining("record the save"):
                self._record_moves()
        self._require_not_overtaken()
        self._mark_folders()
        for move in self._due():
            try:
                move.target.parent.mkdir(parents=True, exist_ok=True)
                move.source.replace(move.target)
            except OSError as error:
                if not self.is_begun:
                    with suppress(OSError):
                        self._unmark_folders()
                raise RenameRefused(
                    f"Cannot replace {move.target}: {error.strerror}. "
                    "Close the program that is using it, and try again."
                ) from error
        sync_folders(move.target.parent for move in self._note.moves or [])
        with explaining("finish the save"):
            self._withdraw_moves()
        self.close()

    def close(self) -> None:
        """Remove what was staged, unless its renames have begun."""
        if self._note.moves is not None and not self.is_begun:
            with suppress(OSError):
                self._withdraw_moves()
        if self._note.moves is None:
            self._release_staging_lock()
            for folder in self._note.folders:
                shutil.rmtree(folder, ignore_errors=True)
            self._note = SaveNote()
            self._targets = {}
            self._forget()
        self.release()

    # Taking over from a dead process

    def claim(self, note: SaveNote) -> bool:
        """Take the save's locks. False if a living process has them."""
        try:
            if self._home_note.exists():
                _acquire(self._home_lock)
        except Timeout:
            return False
        except OSError:
            pass  # The lock beside the data is enough.
        return not note.marked or self._lock_staging(note.folders[0])

    def resume(self, note: SaveNote, may_have_moved: bool = False) -> None:
        """Finish or discard a save that was claimed. Files that may have moved may have new inodes."""
        self._note = note
        self._may_have_moved = may_have_moved
        with self:
            try:
                if note.moves is not None:
                    self._require_all_parts()
                    self.commit()
            except CuratorError as error:
                if not self.is_begun:
                    return  # The old data is whole, and the journal has the edits.
                if isinstance(error, Overtaken):
                    self._forget()
                raise

    def release(self) -> None:
        """Let go of the locks, and leave all files as they are."""
        self._release_staging_lock()
        self._home_lock.release()

    def _require_all_parts(self) -> None:
        """A file that is no longer staged must be in place, and each folder must bear its marker."""
        markers = self._markers()
        unmarked = [marker.folder for marker in markers if not marker.path.exists()]
        if len(unmarked) == len(markers):
            return
        if unmarked and self._due():
            raise Overtaken(f"The save also changes {unmarked[0]}, which is not where it was.")
        for move in self._note.moves or []:
            if not move.guarded or move.source.exists() or self._has_stamp(move.target, move.becomes):
                continue
            if not move.target.exists() or self._has_stamp(move.target, move.was):
                raise Overtaken(f"The new {move.target.name} is missing from {move.source.parent}.")

    # The renames

    def _record_moves(self) -> None:
        moves = [move for staged, target in self._targets.items() for move in _moves(staged, target)]
        sync_folders(move.source.parent for move in moves)
        removals = [move for file, away in self._removals.items() for move in _moves(file, away)]
        changed = {move.target.parent for move in moves} | {move.source.parent for move in removals}
        # Readers write to a lock file, so a change there means nothing.
        moves = [replace(move, guarded=move.target not in self._locks) for move in moves + removals]
        note = SaveNote(self._note.folders, moves, sorted(changed) if len(moves) > 1 else [])
        if note.marked:
            self._lock_staging(note.folders[0])
            for folder in note.folders:
                note.write(folder / NOTE_NAME)
            for folder in note.marked:
                folder.mkdir(parents=True, exist_ok=True)
        self._write_home_note(note)
        self._note = note

    def _withdraw_moves(self) -> None:
        """The markers and the list go first: a half-removed folder would pass for a half-done save."""
        self._unmark_folders()
        note = SaveNote(self._note.folders)
        if not self.is_begun:
            self._write_home_note(note)
        self._note = note

    def _due(self) -> list[Move]:
        return [move for move in self._note.moves or [] if move.source.exists()]

    def _require_not_overtaken(self) -> None:
        """Each file that is due to be replaced must still be the one that was meant."""
        for move in self._due():
            if move.guarded and not self._has_stamp(move.target, move.was):
                message = f"Another program has changed {move.target} since the save began."
                if self.is_begun:
                    message += f" The files that were not put in place are in {self._note.folders[0]}."
                raise Overtaken(message)

    def _has_stamp(self, path: Path, wanted: list[int] | None) -> bool:
        found = stamp_or_none(path)
        if self._may_have_moved and found and wanted:
            return found[:2] == wanted[:2]
        return found == wanted

    # Markers, notes and locks

    def _markers(self) -> list[SaveMarker]:
        return [SaveMarker(folder, self._id, position) for position, folder in enumerate(self._note.marked)]

    def _mark_folders(self) -> None:
        if self._due():
            for marker in self._markers():
                with explaining(f"write to {marker.folder}"):
                    marker.path.touch()
            sync_folders(self._note.marked)

    def _unmark_folders(self) -> None:
        for marker in self._markers():
            marker.path.unlink(missing_ok=True)
        sync_folders(self._note.marked)

    def _write_home_note(self, note: SaveNote) -> None:
        """A save goes on without it, unless an earlier note would be left to say something untrue."""
        try:
            self._home_note.parent.mkdir(parents=True, exist_ok=True)
            _acquire(self._home_lock)
            note.write(self._home_note)
        except OSError:
            if os.path.exists(self._home_note):  # noqa: PTH110 - `Path.exists` raises in an unreadable folder.
                self._home_note.unlink()

    def _forget(self) -> None:
        if self._home_lock.is_locked:
            with suppress(OSError):
                for suffix in (".tmp", ".json"):
                    self._home_note.with_suffix(suffix).unlink(missing_ok=True)
                self._home_lock.release()
                self._home_note.with_suffix(".lock").unlink(missing_ok=True)

    def _lock_staging(self, folder: Path) -> bool:
        """Tell other users and machines that this save is alive. False if one of them has it."""
        if self._staging_lock is None and folder.is_dir():
            lock = _lock_at(folder / "lock")
            try:
                lock.acquire()
            except Timeout:
                return False
            except (OSError, NotImplementedError):
                return True  # The file system has no locks, or is read-only and will refuse the renames.
            self._staging_lock = lock
        return True

    def _release_staging_lock(self) -> None:
        if self._staging_lock:
            self._staging_lock.release()
        self._staging_lock = None


def staging_name(save_id: str) -> str:
    return f".curator-{save_id}"


def _lock_at(path: Path) -> BaseFileLock:
    return FileLock(path, timeout=0, thread_local=False)


def _acquire(lock: BaseFileLock) -> None:
    if not lock.is_locked:
        lock.acquire()


def require_writable(target: Path) -> None:
    """Renaming would go over a read-only file, so look at the permissions themselves."""
    with explaining(f"write {target}"):
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir():
            raise CuratorError(f"Cannot write {target}: {folder} is not a folder.")
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise CuratorError(f"Cannot write {target}: it is not an ordinary file.")
        for path in (target, folder):
            if path.exists() and not _is_writable(path):
                raise CuratorError(
                    f"Cannot write {target}: {'it' if path == target else 'its folder'} is read-only."
                )


def _is_writable(path: Path) -> bool:
    if sys.platform == "win32" and path.is_dir():
        return True  # Windows marks customised folders, such as Documents, read-only, and writes there still.
    return os.access(path, os.W_OK) and bool(
        path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    )


def _staging_parent(target: Path) -> Path:
    """Beside the dataset's folder where possible: TensorFlow's globs match hidden files inside it."""
    folder = next(parent for parent in target.parents if parent.exists())
    same_device = folder.parent.stat().st_dev == folder.stat().st_dev and not os.path.ismount(folder)
    return folder.parent if same_device and _is_writable(folder.parent) else folder


def _moves(staged: Path, target: Path) -> list[Move]:
    """A new folder is renamed whole. One that exists gets the staged files one by one."""
    if staged.is_dir() and target.is_dir():
        return [move for child in sorted(staged.iterdir()) for move in _moves(child, target / child.name)]
    if target.exists():
        if staged.is_dir() or target.is_dir():
            raise CuratorError(
                f"Cannot write {target}: a {'file' if staged.is_dir() else 'folder'} has that name."
            )
        shutil.copymode(target, staged)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(staged, target.stat().st_uid, target.stat().st_gid)
    return [Move(staged, target, stamp_or_none(target), becomes=stamp_or_none(staged))]
