"""The locks which show that a save's process is alive, and its note in the user's data folder."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from curator import folders
from curator.save.notes import SaveNote


class HomeNote:
    """A save's note in the user's data folder, locked for as long as the save runs."""

    def __init__(self, save_id: str) -> None:
        self._path = folders.data("saves", f"{save_id}.json")
        self._lock = _lock_at(self._path.with_suffix(".lock"))

    def claim(self) -> bool:
        """Lock a note that another process wrote. False if that process is alive."""
        try:
            if self._path.exists():
                self._acquire()
        except Timeout:
            return False
        except OSError:
            pass  # The lock beside the data is enough.
        return True

    def write(self, note: SaveNote) -> None:
        """Store the note. A failure is ignored, unless it leaves an earlier note that is now untrue."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._acquire()
            note.write(self._path)
        except OSError:
            if os.path.exists(self._path):  # noqa: PTH110 - `Path.exists` raises in an unreadable folder.
                self._path.unlink()

    def remove(self) -> None:
        """Delete the note and its lock, if this process holds that."""
        if not self._lock.is_locked:
            return
        with suppress(OSError):
            self._path.with_suffix(".tmp").unlink(missing_ok=True)
            self._path.unlink(missing_ok=True)
            self._lock.release()
            self._path.with_suffix(".lock").unlink(missing_ok=True)

    def release(self) -> None:
        self._lock.release()

    def _acquire(self) -> None:
        if not self._lock.is_locked:
            self._lock.acquire()


class FolderLock:
    """A lock in the staging folder, which tells other users and machines that the save is alive."""

    def __init__(self) -> None:
        self._lock: BaseFileLock | None = None

    def acquire(self, folder: Path) -> bool:
        """Take the lock. False if another process has it."""
        if self._lock is not None or not folder.is_dir():
            return True
        lock = _lock_at(folder / "lock")
        try:
            lock.acquire()
        except Timeout:
            return False
        except (OSError, NotImplementedError):
            return True  # The file system has no locks, or is read-only and will refuse the renames.
        self._lock = lock
        return True

    def release(self) -> None:
        if self._lock:
            self._lock.release()
        self._lock = None


def _lock_at(path: Path) -> BaseFileLock:
    return FileLock(path, timeout=0, thread_local=False)
