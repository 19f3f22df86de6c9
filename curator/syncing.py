"""Making what was written survive a power cut."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def sync_file(descriptor: int) -> None:
    """Wait until the file is on the drive itself. On macOS, `os.fsync` leaves it in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Network file systems may lack it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_path(path: Path) -> None:
    """Wait until a file that a library has written and closed is on the drive."""
    with path.open("r+b") as file:
        sync_file(file.fileno())


def sync_folders(folders: Iterable[Path]) -> None:
    """Wait until the names in these folders are on the drive."""
    for folder in set(folders):
        with suppress(OSError):  # Windows and some network file systems cannot.
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                sync_file(descriptor)
            finally:
                os.close(descriptor)
