"""Writing a snapshot's edited sources beside the old ones, and then swapping them in."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from curator.containers import (
    Form,
    Source,
    Writer,
    container_of,
    create_replacement,
    open_source,
    take_checksums,
)
from curator.dataset import Dataset
from curator.dataset.dataset import reopen_source
from curator.document import Receipt, Snapshot
from curator.document.undo_splices import UndoSplicesBuilder
from curator.errors import CuratorError, explaining
from curator.jobs import SILENT, Progress
from curator.remote import is_remote
from curator.save import side_files
from curator.save.class_names import restated_forms
from curator.save.copying import RecordStream, copy_source
from curator.save.renumbering import find_new_numbers
from curator.save.staging import Staging
from curator.text import counted, first_few


class SaveAsOnly(CuratorError):
    """The sources cannot be written, but a copy can."""


@dataclass
class StagedSave:
    """Everything is written and verified, and nothing of the user's has been touched yet."""

    snapshot: Snapshot
    staging: Staging
    receipt: Receipt
    written: dict[int, Source] = field(default_factory=dict)
    """The new sources by position, indexed and closed."""
    warnings: list[str] = field(default_factory=list)

    def commit(self) -> Dataset:
        """Put the new files in place, and open them. After `RenameRefused` it may be called again."""
        dataset = self.snapshot.dataset
        if not self.staging.is_begun:
            require_saveable(dataset)
        for position in self.written:
            dataset.sources[position].close()
        try:
            self.staging.commit()
        except CuratorError:
            dataset.reopen(self.written)
            raise
        sources = list(dataset.sources)
        for position, new in self.written.items():
            sources[position] = reopen_source(sources[position].path, new)
        saved = Dataset(sources, dataset.message, asked_for=dataset.asked_for)
        saved.index()
        return saved

    def discard(self) -> None:
        """Give up. If some files are in place already, the next open puts the others there."""
        self.staging.close()


def can_save_in_place(dataset: Dataset) -> bool:
    """Tell whether the sources are of a kind, and in a place, that Curator writes. No file is read."""
    return _obstacle(dataset) is None


def require_saveable(dataset: Dataset) -> None:
    """Refuse sources that cannot be saved in place, or that another program has changed."""
    if obstacle := _obstacle(dataset):
        remedy = "Export it in another format." if dataset.imported else "Save it under a new name."
        raise SaveAsOnly(f"{obstacle} {remedy}")
    require_unchanged(dataset)


def require_unchanged(dataset: Dataset) -> None:
    """Refuse sources that another program has changed."""
    for source in dataset.sources:
        if not source.is_unchanged():
            source.require_unchanged()  # A copy can be offered only if the old bytes can still be read.
            raise SaveAsOnly(
                f"{source.path} was changed by another program after it was opened. "
                "Your edits are kept. Save them under a new name."
            )


def _obstacle(dataset: Dataset) -> str | None:
    if dataset.imported:
        from curator.exchange.patching import can_patch  # The readers are slow to load.

        is_patched = can_patch(dataset.imported)
        return (
            None if is_patched else f"{dataset.name} is {dataset.imported.title}, which Curator only reads."
        )
    for source in dataset.sources:
        if is_remote(source.path) or not container_of(source.form).is_writable:
            return f"{source.path.name} cannot be changed in place."
    return None


def stage_save(snapshot: Snapshot, progress: Progress = SILENT) -> StagedSave:
    """Write the sources that have edits, and their side files, to a staging folder."""
    dataset = snapshot.dataset
    require_saveable(dataset)
    dataset.index(progress.part(0, 0.05))
    touched = snapshot.history.touched
    # Recovered edits may be of sources that have since become shorter.
    is_present = touched < len(snapshot)
    positions = np.searchsorted(dataset.firsts, touched[is_present], side="right") - 1
    staging = Staging()
    origins = UndoSplicesBuilder()
    stream = RecordStream.of(snapshot)
    writers: dict[int, Writer] = {}
    written: dict[int, Source] = {}
    forms = restated_forms(snapshot)
    try:
        for position, part in progress.part(0.05, 1).parts(sorted({*np.unique(positions).tolist(), *forms})):
            form = forms.get(position)
            writers[position] = _stage_source(stream, position, form, staging, origins, part.part(0, 0.75))
            written[position] = _read_back(writers[position], dataset, position, part.part(0.75, 1))
        rewrites = [side_files.Rewrite(dataset.sources[position], new) for position, new in written.items()]
        with explaining("look for side files"):
            warnings = side_files.stage_updates(snapshot, rewrites, staging)
        progress.check()
    except BaseException:
        staging.close()
        raise
    if missing := int((~is_present).sum()):
        warnings.append(f"The edits of {counted(missing, 'record')} past the end were left out.")
    new_sources = [written.get(position, source) for position, source in enumerate(dataset.sources)]
    fingerprint = [stamp for source in new_sources for stamp in source.stamps]
    dropped, order = find_new_numbers(snapshot, writers)
    receipt = Receipt(
        snapshot.history.cursor, dropped, origins.build(), fingerprint, order, keeps_classes=True
    )
    if receipt.ends_undo and not len(snapshot.dropped):
        warnings.append(
            "The records that index the others have changed in number or in place, "
            "so earlier edits cannot be undone."
        )
    return StagedSave(snapshot, staging, receipt, written, warnings)


def _stage_source(
    stream: RecordStream,
    position: int,
    form: Form | None,
    staging: Staging,
    origins: UndoSplicesBuilder,
    progress: Progress,
) -> Writer:
    """Write one source anew, and return the finished writer."""
    source = stream.snapshot.dataset.sources[position]
    if source.unread and not container_of(source.form).saves_unread:
        raise CuratorError(
            f"Saving {source.path.name} would lose {first_few(source.unread)}, which Curator cannot copy. "
            "Your edits are kept. Export the records instead, and accept that loss."
        )
    # Undo does not cross a save that drops records, so such a save needs no way back.
    on_rewrite = None if len(stream.snapshot.dropped) else origins.add
    with explaining(f"write {source.path}"), create_replacement(source, staging.paths_for, form) as writer:
        copy_source(stream, position, writer, progress, on_rewrite=on_rewrite)
        if stream.has_added and source is stream.snapshot.dataset.sources[-1]:
            copy_source(stream, position + 1, writer, progress.part(1, 1), on_rewrite=on_rewrite)
    if lock_file := container_of(source.form).lock_file(source.path):
        staging.reset_lock(lock_file)
    return writer


def _read_back(writer: Writer, dataset: Dataset, position: int, progress: Progress) -> Source:
    """Verify what was written for the source at `position`, and return it closed."""
    original = dataset.sources[position]
    new = open_source(writer.path)
    try:
        take_checksums([new], original.size / max(dataset.size, 1))
        sound, damage = new.verify(progress)
    finally:
        new.close()
    if damage or sound != writer.count:
        raise CuratorError(
            f"The new {original.path.name} did not read back as it was written. Nothing was saved."
        )
    new.form = replace(new.form, folder=original.form.folder)
    return new
