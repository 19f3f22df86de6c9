"""A document at one moment. It never changes, so any thread may read it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import Ints, distinct, holds
from curator.containers import Source
from curator.containers.appended import AppendedSource
from curator.dataset import Dataset
from curator.document.attachments import Attachment, Attachments, NewNumbers, renumber_attachments
from curator.document.edits import Edit
from curator.document.guesses import Guesses
from curator.document.history import History, Receipt
from curator.document.overlay import Overlay
from curator.document.renumbering import Renumber
from curator.document.tags import Marks
from curator.layouts import Frame, Layout
from curator.layouts.label_maps import with_class_names
from curator.messages import Record
from curator.remote import is_remote

if TYPE_CHECKING:
    from curator.document.query.scopes import Scope


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A dataset as its edits make it, with the layout by which it is read."""

    dataset: Dataset
    layout: Layout
    history: History = field(default_factory=History)
    overlay: Overlay = field(default_factory=Overlay)
    also_read: tuple[str, ...] = ()
    """The layout, schema, edits and other files that the user brought to the dataset."""
    base_layout: Layout | None = None
    """The layout that comes back when every edit of the layout is undone."""
    marks: Marks | None = None
    """The tags that filters may ask for. None where they are not known, and such a filter is refused."""
    attachments: Attachments = field(default_factory=dict)
    """What models say of the records."""
    guesses: Guesses = field(default_factory=dict)
    """Where the objects are that were taken from a model."""

    def __len__(self) -> int:
        """Count the records. Dropped ones keep their numbers, and so count, until a save."""
        return len(self.dataset) + self.added_count

    @property
    def added_count(self) -> int:
        """How many records follow those on disk. They have no place until all of those are counted."""
        additions = self.history.unsaved_additions
        if not additions or not self.dataset.indexed:
            return 0
        return sum(len(edit.added_records) for edit in additions)

    @cached_property
    def added(self) -> Source:
        """The records that were added and are not saved yet, without their later edits."""
        additions = [each for edit in self.history.unsaved_additions for each in edit.additions]
        payloads = [payload for each in additions for payload in each.payloads]
        names = [name for each in additions for name in each.names]
        return AppendedSource.after(self.dataset.sources[-1], payloads, names)

    def is_added(self, number: int) -> bool:
        """Tell whether a record was added, and is not on disk yet."""
        return self.added_count > 0 and len(self.dataset) <= number < len(self)

    def locate(self, number: int) -> tuple[Source, int]:
        """Return a record's source, and its number there. Raises if there is no such record."""
        if self.is_added(number):
            return self.added, number - len(self.dataset)
        return self.dataset.locate(number)

    def stored(self, number: int) -> bytes:
        """Read a record's payload as it is on disk or, if it is not there yet, as it was added."""
        source, local = self.locate(number)
        return source.read(local)

    def key(self, number: int) -> bytes | None:
        """Return a record's key, or None if its container has no keys."""
        source, local = self.locate(number)
        return source.key(local)

    @property
    def other_inputs(self) -> list[str]:
        """The files that this was made from, apart from the sources of its records."""
        names = list(self.also_read)
        if self.layout.label_map:
            names.append(self.layout.label_map)
        if self.dataset.imported:
            names += map(str, self.dataset.imported.paths)
            names += self.dataset.imported.files
        return names

    def with_inputs(self, *paths: Path | str | None) -> Snapshot:
        """Return the snapshot with more files that no export may write over. Other names are ignored."""
        names = [os.path.abspath(path) for path in paths if path and not is_remote(path)]  # noqa: PTH100
        return replace(self, also_read=(*self.also_read, *filter(os.path.isfile, names)))

    def with_attached(self, changes: Mapping[str, Attachment | None]) -> Snapshot:
        """Return the snapshot with data attached by its kind, or with None detached."""
        merged = {**self.attachments, **changes}
        return replace(self, attachments={kind: each for kind, each in merged.items() if each is not None})

    def attached_scopes(self) -> dict[str, Scope]:
        """Gather the columns of all that is attached."""
        scopes: dict[str, Scope] = {}
        for attachment in self.attachments.values():
            scopes |= attachment.scopes(self)
        return scopes

    def with_attachments_moved(self, new_numbers: NewNumbers) -> Snapshot:
        if not self.attachments:
            return self
        return replace(self, attachments=renumber_attachments(self.attachments, new_numbers))

    def payload(self, number: int) -> bytes:
        """Read a record's payload, with its edits."""
        origin = self.origin(number, self.stored(number))
        return self.edited(number, origin)

    def record(self, number: int) -> Record:
        return self.dataset.decode(self.payload(number))

    def frame(self, number: int, frame: int = 0) -> Frame:
        return Frame(self.layout, self.record(number), frame)

    def origin(self, number: int, on_disk: bytes) -> bytes:
        """Return the payload that the history began with, given the one that is on disk."""
        for origins in reversed(self.history.origins):
            restored = origins.restore(number, on_disk)
            if restored is not None:
                return restored
        return on_disk

    def edited(self, number: int, origin: bytes) -> bytes:
        """Return a record's payload with its edits, given the one that the history began with."""
        return self.overlay.replay(self.dataset.message, number, origin)

    @cached_property
    def dropped(self) -> Ints:
        """The records that the next save leaves out."""
        dropped = self.overlay.dropped.numbers
        withdrawn = self.history.withdrawn
        return distinct(dropped, withdrawn) if len(withdrawn) else dropped

    def is_dropped(self, number: int) -> bool:
        return holds(self.dropped, number)

    @cached_property
    def changed(self) -> Ints:
        """The records that are kept, and have unsaved edits."""
        return np.setdiff1d(self.history.touched, self.dropped, assume_unique=True)

    # Other moments

    def plus(self, edit: Edit, overlay: Overlay | None = None) -> Snapshot:
        """Return the snapshot after one more edit. `overlay` is its overlay, if that is known already."""
        return self._move_to(self.history.plus(edit), overlay or self.overlay.plus([edit]))

    def at(self, cursor: int) -> Snapshot:
        """Return the snapshot with only the first `cursor` edits in effect."""
        history = replace(self.history, cursor=cursor)
        steps_back = self.history.cursor - cursor
        if steps_back > cursor:  # Starting afresh is the shorter way.
            return self.with_history(history)
        if steps_back > 0:
            return self._move_to(history, self.overlay.without_last(steps_back))
        return self._move_to(history, self.overlay.plus(history.edits[self.history.cursor : cursor]))

    def with_history(self, history: History) -> Snapshot:
        return self._move_to(history, Overlay.of(history.done))

    def with_sources(self, dataset: Dataset, renumber: Renumber) -> Snapshot:
        """Return the same edits on a dataset that has gained or lost sources."""
        return replace(self, dataset=dataset).with_history(self.history.with_numbers(renumber))

    def without_edits(self) -> Snapshot:
        """Return the records as they are on disk, with no history. A chosen layout stays."""
        emptied = replace(self, history=History(), overlay=Overlay())
        kept = self.history.kept_layout
        if kept is self.history.layout:
            return emptied
        return replace(emptied, layout=kept or self.base_layout or self.layout)

    def after_save(self, receipt: Receipt, dataset: Dataset, history: History) -> Snapshot:
        """Return the snapshot of the saved dataset, given the history as the save leaves it."""
        saved = replace(self, dataset=dataset, history=history)
        if not receipt.ends_undo:
            return saved
        saved = saved.with_attachments_moved(receipt.new_numbers)
        base_layout = self.history.layout_at(receipt.cursor) or self.base_layout
        if class_names := dataset.sources[0].class_names:  # A set numbers its classes anew.
            saved = replace(saved, layout=with_class_names(saved.layout, class_names))
            base_layout = base_layout and with_class_names(base_layout, class_names)
        return replace(saved, overlay=Overlay.of(history.done), base_layout=base_layout)

    def _move_to(self, history: History, overlay: Overlay) -> Snapshot:
        """Take another history, and the layout that goes with it."""
        old = self.history.layout
        new = history.layout
        if new is old:
            return replace(self, history=history, overlay=overlay)
        base = self.layout if old is None else self.base_layout
        assert base is not None
        return replace(self, history=history, overlay=overlay, layout=new or base, base_layout=base)
