"""The edit that adds photos or records to a dataset, with what it loses and guesses."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from curator.adding.classes import ClassMatcher
from curator.adding.conventions import Conventions
from curator.adding.converter import RecordConverter
from curator.adding.incoming import Incoming, read_records
from curator.adding.remarks import Remarks, with_counts
from curator.dataset.appending import obstacle_to_adding
from curator.dataset.columns import Columns
from curator.dataset.columns.classes import box_class_table
from curator.document import Edit, Snapshot
from curator.document.confirmation import confirmed
from curator.document.operations import Add
from curator.document.query import query_for
from curator.errors import CuratorError, Remedy, naming
from curator.jobs import SILENT, Progress
from curator.layouts import Layout, Undecodable
from curator.layouts.class_table import ClassTable
from curator.layouts.image import losses
from curator.object_class import ObjectClass
from curator.save.side_files.dragon import note_count
from curator.text import counted, first_few, size_text

MAX_ADDED_BYTES = 256 << 20
"""Of one addition. Until it is saved, it is held in memory and in the journal."""


@dataclass(frozen=True)
class Addition:
    """An edit that has not been made yet, and what to tell the user first."""

    edit: Edit
    losses: tuple[str, ...]
    guesses: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        """Each loss and each guess, as a sentence."""
        return [*(f"Lost: {each}." for each in self.losses), *(f"Guessed: {each}." for each in self.guesses)]

    def require_lossless(self) -> None:
        """Refuse an addition that loses anything."""
        if self.losses:
            raise CuratorError(
                f"Adding these would lose: {losses.listed(self.losses)}. To add them anyway, allow the loss.",
                remedy=Remedy.ALLOW_LOSS,
            )


def add_records(
    snapshot: Snapshot, other: Snapshot, numbers: ArrayLike, progress: Progress = SILENT
) -> Addition:
    """Prepare to add these records of another dataset, with their edits."""
    other = confirmed(other, progress.part(0, 0.2))
    return add_incoming(snapshot, lambda part: read_records(other, numbers, part), progress.part(0.2, 1))


def add_incoming(
    snapshot: Snapshot, read: Callable[[Progress], Iterable[Incoming]], progress: Progress = SILENT
) -> Addition:
    """Convert what `read` yields. Those whose image cannot be decoded are left out, which is a loss."""
    if obstacle := obstacle_to_adding(snapshot.dataset):
        raise CuratorError(obstacle)
    query = query_for(snapshot, progress.part(0, 0.2))
    snapshot = query.snapshot
    layout = snapshot.layout
    if note_count(snapshot.dataset.sources[-1]):
        raise CuratorError(
            f"{snapshot.dataset.name} ends with the entries “size” and “zfill”, so nothing can follow. "
            "Export it shuffled or in shards, which leaves them out, and add to that."
        )
    columns = query.current(progress.part(0.2, 0.3))
    labels = ClassMatcher(layout.label.names, _named_labels(columns), first_id=0)
    classes = ClassMatcher(layout.objects.names, box_class_table(columns), first_id=1)
    converter = RecordConverter(Conventions(snapshot, columns), labels, classes)
    operation, remarks, unread = _convert_all(converter, read(progress.part(0.3, 1)))
    numbers = np.arange(len(operation.payloads)) + len(snapshot)
    edit = Edit.on(operation.describe(), numbers, operation, _with_new_names(layout, labels, classes))
    left_out = [f"{counted(len(unread), 'image')} that cannot be read: {first_few(unread)}"] if unread else []
    return Addition(edit, (*left_out, *with_counts(remarks.losses)), with_counts(remarks.guesses))


def _named_labels(columns: Columns) -> ClassTable:
    """List the labels that the records hold, with the names that they give them."""
    table = ClassTable()
    names = ["label", "label_name"]
    for pair in columns.records.select(names).group_by(names).aggregate([]).to_pylist():
        table.add(ObjectClass.of_label(pair["label"], pair["label_name"]))
    return table


def _convert_all(converter: RecordConverter, arrivals: Iterable[Incoming]) -> tuple[Add, Remarks, list[str]]:
    """Return the operation, its remarks, and the titles of those that were left out."""
    payloads = []
    names = []
    remarks = Remarks()
    unread: list[str] = []
    first_problem = "There is nothing to add."
    size = 0
    for incoming in arrivals:
        own = Remarks()
        with naming(incoming.title):
            try:
                payloads.append(converter.convert(incoming, own))
            except Undecodable as error:
                if not unread:
                    first_problem = f"{incoming.title} cannot be added. {error}"
                unread.append(incoming.title)
                continue
        names.append(incoming.name)
        remarks.include(own)
        size += len(payloads[-1])
        if size > MAX_ADDED_BYTES:
            raise CuratorError(
                f"One step can add up to {size_text(MAX_ADDED_BYTES)}. Add fewer at a time, "
                "or export them in this dataset's layout and add that file as a source."
            )
    if not payloads:
        raise CuratorError(first_problem)
    return Add(tuple(payloads), tuple(names)), remarks, unread


def _with_new_names(layout: Layout, labels: ClassMatcher, classes: ClassMatcher) -> Layout | None:
    """Return the layout with the classes that came with the records, or None if none did."""
    if not labels.new_names and not classes.new_names:
        return None
    label = replace(layout.label, names={**layout.label.names, **labels.new_names})
    objects = replace(layout.objects, names={**layout.objects.names, **classes.new_names})
    return replace(layout, label=label, objects=objects)
