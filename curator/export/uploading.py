"""Staging for a bucket: everything is written on this computer, then uploaded."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from curator import folders
from curator.errors import Cancelled, CuratorError, explaining
from curator.export.destination import files_under
from curator.jobs import Progress
from curator.remote import RemotePath, is_remote, look_up
from curator.save.staging import Staging
from curator.text import counted


def working_path(out: Path) -> Path:
    """A local path on the file system where the export is first written. A cluster's workers must see it."""
    if not is_remote(out):
        return out
    return Path(os.environ.get("CURATOR_STAGING") or folders.cache("uploads"), "staged", "export")


class UploadStaging(Staging):
    """Stages files locally, and uploads them on commit.

    A bucket has no rename, but an object appears only when it is whole.
    """

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress
        self._stale: list[Path] = []
        self._has_bucket = False

    def scratch(self, target: Path) -> Path:
        if is_remote(target) and not self._has_bucket:
            target.require_bucket()
            self._has_bucket = True
        place = working_path(target)
        with explaining(f"write to {place.parent}"):
            place.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        return super().scratch(place)

    def remove(self, file: Path) -> None:
        self._stale.append(file)

    def commit(self) -> None:
        uploads = {
            target / file.relative_to(staged): file
            for staged, target in self._targets.items()
            if is_remote(target)
            for file in files_under(staged)
        }
        look_up(uploads)
        taken = set(filter(RemotePath.exists, uploads))
        done: list[RemotePath] = []
        for target, part in self._progress.parts(list(uploads)):
            try:
                with explaining(f"write {target}"):
                    target.upload(uploads[target], part)
            except (CuratorError, Cancelled) as error:
                if left := _withdraw(done, target, taken):
                    raise CuratorError(
                        f"{str(error) or 'Cancelled.'} The export is not complete, but "
                        f"{counted(len(left), 'whole new file')} will stay, such as {left[0]}."
                    ) from error
                raise
            done.append(target)
        for file in self._stale:
            with explaining(f"remove {file}"):
                file.unlink()
        self.close()


def _withdraw(done: list[RemotePath], last: RemotePath, taken: set[RemotePath]) -> list[RemotePath]:
    """Remove what was uploaded, unless it replaced something. Returns what stays."""
    left = set(done)
    with suppress(CuratorError, OSError):
        for path in (*done, last):  # The last may have arrived although its answer did not.
            if path not in taken:
                path.unlink()
                left.discard(path)
    return sorted(left)
