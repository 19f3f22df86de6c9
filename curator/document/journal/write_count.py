"""A count of a journal's writes, kept in another folder, by which a lost journal is noticed."""

import os
from contextlib import suppress
from pathlib import Path

from curator import folders


class WriteCount:
    """The count of one journal. It is only a safeguard, so a failure to read or write it is ignored."""

    def __init__(self, journal: Path) -> None:
        self._path = folders.config("journals", f"{journal.stem}.count")

    def read(self) -> int:
        """Return how many writes the journal should hold. Zero if it held nothing worth keeping."""
        try:
            version, count = map(int, self._path.read_bytes().split())
        except (OSError, ValueError):
            return 0
        return count if version == 1 else 0

    def write(self, count: int) -> None:
        """Store the count in place: truncating the file would make some file systems wait for the disk."""
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
                file.write(b"1 %020d" % count)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
