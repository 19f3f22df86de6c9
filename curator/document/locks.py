"""One window at a time may edit a source. The locks live in the user's data folder, not beside the data."""

import json
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from curator import folders
from curator.containers.identity import file_identity
from curator.errors import CuratorError, explaining

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Locked(CuratorError):
    """Another window is editing one of the sources."""


class SourceLock:
    """Locks any number of shards by one file lock, beside a list of their names. A crash releases it."""

    def __init__(self) -> None:
        self._folder = folders.data("locks")
        self._list = self._folder / f"{uuid.uuid4().hex}.json"
        self._held = _file_lock(self._list.with_suffix(".lock"))

    def cover(self, paths: Iterable[Path]) -> None:
        """Lock these sources in the place of any locked before."""
        wanted = {str(path.resolve()) for path in paths}
        with explaining(f"write to {self._folder}"):
            self._folder.mkdir(parents=True, exist_ok=True)
            with _file_lock(self._folder / "guard"):
                for other in self._folder.glob("*.json"):
                    if other != self._list:
                        _refuse_shared(wanted, _held_by(other))
                if not self._held.is_locked:
                    self._held.acquire()
                self._list.write_text(json.dumps(sorted(wanted)))

    def release(self) -> None:
        if self._held.is_locked:
            self._list.unlink(missing_ok=True)
            self._held.release()
            self._list.with_suffix(".lock").unlink(missing_ok=True)


def _file_lock(path: Path) -> "BaseFileLock":
    """Make a lock that any thread may release. Commands that only read never load the library."""
    from filelock import FileLock

    return FileLock(path, thread_local=False)


def _refuse_shared(wanted: set[str], held: set[str]) -> None:
    """Refuse sources that are held. Inodes are read now, because a save gives a source a new one."""
    taken = {file_identity(name) for name in held}
    for name in sorted(wanted):
        if name in held or file_identity(name) in taken:
            raise Locked(f"{Path(name).name} is being edited in another window.")


def _held_by(listing: Path) -> set[str]:
    """Read the sources in another window's list. One that a crash left behind is removed."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(listing.with_suffix(".lock"), timeout=0):
            listing.unlink(missing_ok=True)
        listing.with_suffix(".lock").unlink(missing_ok=True)
    except Timeout:
        with suppress(FileNotFoundError):  # Its window is letting go at this moment.
            return set(json.loads(listing.read_text()))
    return set()
