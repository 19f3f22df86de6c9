"""Reading a set's files only while they are the ones that were opened."""

import os
from pathlib import Path

from curator.containers import Revision, SourceChanged
from curator.containers.revisions import revision_in
from curator.jobs.cluster import Unseen, on_cluster


def read_as_opened(path: Path, revision: Revision | None, byte_count: int) -> bytes:
    """Read a file. Raises `SourceChanged` if it is no longer that of the revision."""
    try:
        with path.open("rb") as file:
            data = file.read(byte_count)
            is_same = _continues_as(revision, revision_in(os.fstat(file.fileno()), file.fileno()))
    except OSError:
        is_same = False
    if not is_same:
        kind = Unseen if on_cluster.get() else SourceChanged
        raise kind(f"{path} was changed or removed by another program. Open the set again.")
    return data


def is_as_opened(path: Path, revision: Revision | None) -> bool:
    return _continues_as(revision, revision_at(path))


def _continues_as(revision: Revision | None, later: Revision | None) -> bool:
    if revision is None or later is None:
        return False
    if on_cluster.get() and revision.has_copy(later, _read_nothing):
        return True
    return revision.continues_as(later, _read_nothing)


def revision_at(path: Path) -> Revision | None:
    """Return a file's present revision, or None if there is no such file."""
    try:
        return revision_in(path.stat(), path)
    except (OSError, ValueError):
        return None


def _read_nothing(offset: int, size: int) -> bytes:
    """Stand in for the reader of a revision that has no checksum to compare."""
    return b""
