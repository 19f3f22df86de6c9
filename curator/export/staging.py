"""Writing that appears whole or not at all.

Files are written in a hidden folder, then renamed into place. A note in the user's data folder says
which folders those are and, once everything is written, which renames are due. Whoever next opens a
dataset finishes a dead process's renames, or removes what it left half written.
"""

from __future__ import annotations

import itertools
import json
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from curator import folders
from curator.containers import stamp
from curator.errors import CuratorError, explaining
from curator.syncing import sync_file, sync_folders

VERSION = 1


class RenameRefused(CuratorError):
    """The staged files are kept, and committing again goes on from here."""


class Overtaken(CuratorError):
    """Going on would overwrite what another program wrote."""


class Staging:
    def __init__(self, name: str | None = None) -> None:
        self._id = name or uuid.uuid4().hex[:12]
        self._note = folders.data("saves", f"{self._id}.json")
        self._lock = FileLock(self._note.with_suffix(".lock"), timeout=0, thread_local=False)
        self._folders: list[Path] = []
        self._targets: dict[Path, Path] = {}
        self._moves: list[dict[str, Any]] | None = None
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
            folder = _staging_parent(target) / f".curator-{self._id}"
            if folder not in self._folders:
                self._folders.append(folder)
                self._write_note()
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
        return len(self._due()) < len(self._moves or [])

    def commit(self) -> None:
        if self._moves is None:
            with explaining("record the save"):
                moves = [move for staged, target in self._targets.items() for move in _moves(staged, target)]
                sync_folders(Path(move["from"]).parent for move in moves)
                moves += [move for file, away in self._removals.items() for move in _moves(file, away)]
                for move in moves:  # Readers write to a lock file, so a change there means nothing.
                    move["guarded"] = Path(move["to"]) not in self._locks
                self._write_note(moves)
            self._moves = moves
        if overtaken := self._overtaken():
            message = f"Another program has changed {overtaken} since the save began."
            if self.is_begun:
                message += f" The files that were not put in place are in {self._folders[0]}."
            raise Overtaken(message)
        for move in self._due():
            target = Path(move["to"])
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                Path(move["from"]).replace(target)
            except OSError as error:
                raise RenameRefused(
                    f"Cannot replace {target}: {error.strerror}. "
                    "Close the program that is using it, and try again."
                ) from error
        sync_folders(Path(move["to"]).parent for move in self._moves)
        self._moves = None
        self.close()

    def close(self) -> None:
        """Remove what was staged, unless its renames have begun."""
        if self._moves is not None and not self.is_begun:
            # The list goes first: a half-removed folder would pass for a half-done save.
            with suppress(OSError):
                self._write_note()
                self._moves = None
        if self._moves is None:
            for folder in self._folders:
                shutil.rmtree(folder, ignore_errors=True)
            self._folders, self._targets = [], {}
            self._forget()
        self._lock.release()

    def _due(self) -> list[dict[str, Any]]:
        return [move for move in self._moves or [] if Path(move["from"]).exists()]

    def _overtaken(self) -> str | None:
        """A file that is due to be replaced, and is no longer the one that was meant."""
        guarded = (move for move in self._due() if move["guarded"])
        return next((move["to"] for move in guarded if _stamp_or_none(Path(move["to"])) != move["was"]), None)

    def _forget(self) -> None:
        if self._lock.is_locked:
            for suffix in (".tmp", ".json"):
                self._note.with_suffix(suffix).unlink(missing_ok=True)
            self._lock.release()
            self._note.with_suffix(".lock").unlink(missing_ok=True)

    def _write_note(self, moves: list[dict[str, Any]] | None = None) -> None:
        self._note.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire()
        with self._note.with_suffix(".tmp").open("w") as file:
            json.dump({"version": VERSION, "folders": list(map(str, self._folders)), "moves": moves}, file)
            file.flush()
            sync_file(file.fileno())
        self._note.with_suffix(".tmp").replace(self._note)
        sync_folders([self._note.parent])

    def _resume(self) -> None:
        """Finish or discard what a dead process began."""
        try:
            self._lock.acquire()
            note = json.loads(self._note.read_text())
        except (Timeout, OSError, ValueError):
            self._lock.release()
            return
        reachable = (Path(folder).parent.exists() for folder in note.get("folders", ()))
        if note.get("version") != VERSION or not all(reachable):
            self._lock.release()  # A newer Curator's, or on a drive that is not mounted.
            return
        self._folders, self._moves = list(map(Path, note["folders"])), note["moves"]
        with self:
            try:
                if self._moves is not None:
                    self.commit()
            except CuratorError as error:
                if not self.is_begun:
                    return  # The old data is whole, and the journal has the edits.
                if isinstance(error, Overtaken):
                    self._forget()
                raise


def finish_interrupted(opening: Iterable[Path] = ()) -> None:
    """Finish committed saves and discard the others. A failure matters only to the dataset that it is in."""
    places = [path.resolve() for path in opening]
    for note in folders.data("saves").glob("*.json"):
        staging = Staging(note.stem)
        try:
            targets = [Path(move["to"]) for move in json.loads(note.read_text())["moves"] or []]
        except (OSError, ValueError, KeyError, TypeError):
            continue
        try:
            staging._resume()
        except CuratorError:
            if any(target.is_relative_to(place.parent) for target in targets for place in places):
                raise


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


def _moves(staged: Path, target: Path) -> list[dict[str, Any]]:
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
    return [{"from": str(staged), "to": str(target), "was": _stamp_or_none(target)}]


def _stamp_or_none(path: Path) -> list[int] | None:
    return list(stamp(path)) if path.exists() else None
