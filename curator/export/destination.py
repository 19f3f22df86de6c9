"""What lies where an export is going: what it may replace, and what an earlier export left there.

A ledger in the user's data folder lists the files of each export. Only those are ever removed, and only
while they are as they were written.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from curator import folders
from curator.containers import CONTAINERS, stamp
from curator.containers.identity import file_identity
from curator.document import Snapshot
from curator.errors import CuratorError, Remedy, explaining
from curator.export.inputs import Inputs
from curator.export.ordering.sharding import path_for_side
from curator.export.plan import MTCNN_SIDES
from curator.remote import is_remote

VERSION = 1
_SHARD = re.compile(r"(.+)-\d+-of-\d+", re.DOTALL)


class Destination:
    """The place that an export goes to, with the ledger of the last export to it."""

    def __init__(self, snapshot: Snapshot, out: Path, is_folder: bool) -> None:
        """`is_folder` is for a format whose files go inside `out`."""
        if not out.name or out.name == "..":
            raise CuratorError(f"“{out}” is no name for an export.")
        if is_remote(out) and not out.is_writable:
            raise CuratorError(f"Cannot write {out}: an export goes to this computer, s3:// or gs://.")
        if is_remote(out) and out.ends_in_slash and not is_folder:
            raise CuratorError(f"{out}/ names a folder. Add a name for the export, as in {out}/train.")
        self.out = out
        self._is_folder = is_folder
        self.inputs = Inputs(snapshot)
        digest = hashlib.sha256(bytes(out.parent.resolve() / out.name)).hexdigest()
        self._ledger = folders.data("exports", f"{digest[:32]}.json")

    def overwrites(self, targets: Collection[Path]) -> list[Path]:
        """What writing these would replace or remove. Raises if no permission could make that right."""
        if is_remote(self.out):
            self.out.require_bucket()
        with explaining(f"write {self.out}"):
            earlier = {self._top_level(path) for path in self._earlier_files()}
            of_crops = {path_for_side(self.out, side) for side in MTCNN_SIDES}
            stale = sorted(
                path for path in earlier - set(targets) if _SHARD.fullmatch(path.name) or path in of_crops
            )
            self._refuse_foreign_shards(targets, stale)
            return [*filter(self._is_taken, targets), *stale]

    def require_free(self, targets: Collection[Path], overwrite: bool) -> None:
        """Refuse if writing these would replace or remove anything, unless that is allowed."""
        taken = self.overwrites(targets)
        if taken and not overwrite:
            raise CuratorError(
                f"{taken[0]} exists already. Choose another name, or overwrite it.", remedy=Remedy.OVERWRITE
            )

    def leftovers(self, files: Collection[Path]) -> list[Path]:
        """The earlier export's files that would pass for part of one that consists of `files`."""
        replaced = {file_identity(path) for path in files}  # A new name may differ only by case.
        left = [
            path
            for path in self._earlier_files()
            if file_identity(path) not in replaced and (self._top_level(path) != self.out or self._is_folder)
        ]
        locks = [
            container.lock_file(path.parent)
            for path in left
            for container in CONTAINERS
            if path.name == container.data_file
        ]
        return [*left, *(lock for lock in locks if lock and lock.exists() and lock not in self.inputs)]

    def record(self, files: Iterable[Path], removed: Iterable[Path]) -> None:
        """Write the ledger of a finished export, and remove the folders that it emptied.

        The export is whole without a ledger, so a failure here is ignored.
        """
        for path in removed:
            for folder in path.relative_to(self.out.parent).parents[:-1]:
                with suppress(OSError):
                    (self.out.parent / folder).rmdir()
        with suppress(OSError, CuratorError):
            stamps = {
                str(path.relative_to(self.out.parent)): stamp(path)
                for path in (*self._earlier_files(), *files)
            }
            self._ledger.parent.mkdir(parents=True, exist_ok=True)
            self._ledger.write_text(json.dumps({"version": VERSION, "files": stamps}))

    def _earlier_files(self) -> Iterator[Path]:
        """The files in the ledger that are still as they were written, and are not inputs."""
        try:
            ledger = json.loads(self._ledger.read_text())
            stamps = dict(ledger["files"]) if ledger["version"] == VERSION else {}
        except (OSError, ValueError, KeyError, TypeError):
            return
        for name, recorded in stamps.items():
            path = self.out.parent / name
            if path.is_file() and list(stamp(path)) == recorded and path not in self.inputs:
                yield path

    def _top_level(self, file: Path) -> Path:
        """The file or folder beside `out` that is, or holds, this file."""
        return self.out.parent / file.relative_to(self.out.parent).parts[0]

    def _is_taken(self, target: Path) -> bool:
        self.inputs.require_other(target)
        if not target.is_dir():
            return target.exists()
        if self._is_folder:
            self.inputs.require_apart(target)
        is_filled = any(target.iterdir())
        if is_filled and self._is_folder == _is_database(target):
            raise CuratorError(f"{target} is a folder that holds other things. Choose another name.")
        return is_filled

    def _refuse_foreign_shards(self, targets: Collection[Path], stale: Collection[Path]) -> None:
        stems = {_shard_stem(path) for path in targets if path != self.out} - {None}
        if not stems or not self.out.parent.is_dir():
            return
        known = {*targets, *stale}
        for path in sorted(self.out.parent.iterdir()):
            if _shard_stem(path) in stems and path not in known:
                raise CuratorError(
                    f"{path} would pass for one of the new shards. It is not as an export left it, "
                    "so Curator will not remove it. Move it away, or choose another name."
                )


def _shard_stem(path: Path) -> str | None:
    """A shard's name without its numbers, or None for another name."""
    match = _SHARD.fullmatch(path.name)
    return match[1] if match else None


def files_under(path: Path) -> list[Path]:
    """The files in a folder at any depth, or the path itself if it is a file."""
    return sorted(each for each in path.rglob("*") if each.is_file()) if path.is_dir() else [path]


def _is_database(folder: Path) -> bool:
    """Tell whether a folder is a source of a kind that an export writes."""
    names = [container.data_file for container in CONTAINERS if container.data_file]
    return any((folder / name).exists() for name in names)
