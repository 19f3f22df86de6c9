"""Staging the changes to an annotation set's files, and reading the set as they will leave it."""

import itertools
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from curator.arrays import Ints
from curator.dataset import Dataset, Imported
from curator.document import Receipt, Snapshot
from curator.document.undo_splices import UndoSplicesBuilder
from curator.errors import CannotHold, CuratorError, explaining
from curator.exchange import open_set
from curator.exchange.changes import FileChanges
from curator.exchange.patching import plan_save
from curator.exchange.read_back import require_as_meant
from curator.exchange.readers import photos
from curator.exchange.source import SetSource
from curator.jobs import SILENT, Progress
from curator.save.places import staging_parent
from curator.save.staged_save import SaveAsOnly, StagedSave, require_saveable, require_unchanged
from curator.save.staging import Staging
from curator.text import counted

Pending = dict[Path, Path | None]
"""Where the bytes now lie of each file that a save will change. None for a file that will be gone."""


@dataclass
class StagedSetSave(StagedSave):
    """A staged save of an annotation set, which is opened afresh once its files are in place."""

    vacated: Collection[Path] = ()
    """The folders that photos have left. A loader of class folders refuses an empty one."""

    def commit(self) -> Dataset:
        dataset = self.snapshot.dataset
        assert dataset.imported is not None
        if not self.staging.is_begun:
            require_unchanged(dataset)
        self.staging.commit()
        _remove_if_empty(self.vacated)
        saved = _read_again(dataset.imported)
        dataset.close()
        return saved


def stage_set_save(snapshot: Snapshot, start_format: str | None, progress: Progress = SILENT) -> StagedSave:
    """Write a set's edited files to a staging folder, and prove that they read as they were meant."""
    dataset = snapshot.dataset
    require_saveable(dataset)
    dataset.index(progress.part(0, 0.1))
    source = dataset.sources[0]
    assert isinstance(source, SetSource)
    try:
        change, files = plan_save(snapshot, source, start_format, progress.part(0.1, 0.4))
        verify = partial(require_as_meant, change, files, source)
        return stage_set_files(snapshot, files, verify, progress.part(0.4, 1))
    except CannotHold as error:
        raise SaveAsOnly(f"{error} Your edits are kept. Undo that one, or export a copy.") from error


def stage_set_files(
    snapshot: Snapshot, files: FileChanges, verify: Callable[[SetSource], Ints], progress: Progress = SILENT
) -> StagedSave:
    """Stage the changes to a set's files, and read the set as they will leave it.

    `verify` judges that set, and returns the new number of each record that is kept.
    """
    imported = snapshot.dataset.imported
    assert imported is not None
    staging = Staging()
    try:
        pending = _stage_files(files, imported.paths[0], staging, progress.part(0, 0.5))
        with _read_again(imported, pending, progress.part(0.5, 1)) as future:
            source = future.sources[0]
            assert isinstance(source, SetSource)
            order = verify(source)
        progress.check()
    except BaseException:
        staging.close()
        raise
    no_way_back = UndoSplicesBuilder().build()
    receipt = Receipt(snapshot.history.cursor, snapshot.dropped, no_way_back, future.fingerprint, order)
    vacated = (
        {path.parent for path in (*files.moves, *files.set_aside)}
        if imported.title == photos.READER.title
        else ()
    )
    return StagedSetSave(snapshot, staging, receipt, warnings=files.warnings, vacated=vacated)


def _remove_if_empty(folders: Collection[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _stage_files(files: FileChanges, root: Path, staging: Staging, progress: Progress) -> Pending:
    """Stage the changes to the set that lies at `root`. What is set aside is added to the warnings."""
    pending: Pending = {}
    for path in progress.over(list(files.writes)):
        pending[path] = staging.write(path, files.writes[path])
    for path in files.removals:
        staging.remove(path)
        pending[path] = None
    for path, target in files.moves.items():
        staging.move(path, target)
        pending[path] = None
        pending[target] = path
    if files.set_aside:
        folder = _set_aside(files.set_aside, root, staging)
        pending |= dict.fromkeys(files.set_aside)
        files.warnings.append(f"Set aside {counted(len(files.set_aside), 'file')} in {folder}.")
    return pending


def _set_aside(files: Sequence[Path], root: Path, staging: Staging) -> Path:
    """Have files moved to a hidden folder beside the set, under their own paths. Return that folder."""
    top = Path(os.path.commonpath([root if root.is_dir() else root.parent, *(file.parent for file in files)]))
    with explaining(f"write beside {top}"):
        parent = staging_parent(top / "any")
        if any(file.lstat().st_dev != parent.stat().st_dev for file in files):
            raise CuratorError(f"Photos on another drive than {top} cannot be set aside. Nothing was saved.")
    names = [file.relative_to(top) for file in files]
    suffixes = itertools.chain([""], (f"-{count}" for count in itertools.count(2)))
    folders = (parent / f".{top.name}-dropped{suffix}" for suffix in suffixes)
    folder = next(each for each in folders if not any(os.path.lexists(each / name) for name in names))
    for file, name in zip(files, names, strict=True):
        staging.move(file, folder / name)
    return folder


def _read_again(imported: Imported, pending: Pending | None = None, progress: Progress = SILENT) -> Dataset:
    """Open and index a set as it is on disk, or as it will be once the `pending` files are in place."""
    dataset = open_set(imported.paths, imported.label_map, progress, pending, imported.yolo_lines)
    if dataset is None:
        raise CuratorError(f"With these edits, {imported.name} is no annotation set.")
    dataset.index()
    return dataset
