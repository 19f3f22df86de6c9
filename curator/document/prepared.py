"""Doing the slow part of a large edit in the job that makes it, so that applying it takes no time."""

from contextlib import suppress
from dataclasses import dataclass

from curator.document.edits import Edit
from curator.document.overlay import Overlay
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.remote import NotFetched

_STEPS_TRIED = 8


@dataclass(frozen=True, eq=False)
class PreparedEdit:
    """An edit with its text for the journal, and its place in one snapshot's overlay."""

    edit: Edit
    text: str
    overlay_before: Overlay
    overlay_after: Overlay

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        """Return the snapshot after the edit. If other edits came meanwhile, it is indexed anew."""
        is_current = snapshot.overlay is self.overlay_before
        return snapshot.plus(self.edit, self.overlay_after if is_current else None)


def prepare_edit(snapshot: Snapshot, edit: Edit) -> PreparedEdit:
    """Encode and index an edit, on any thread. `Document.apply` takes the result."""
    overlay = snapshot.overlay if edit.is_empty else snapshot.overlay.plus([edit])
    return PreparedEdit(edit, edit.encode(), snapshot.overlay, overlay)


def try_edit(after: Snapshot, edit: Edit) -> None:
    """Read a few of the edited records. Raises `CuratorError` if they cannot take the edit."""
    for step in edit.steps[:_STEPS_TRIED]:
        if step.operation.rewrites and len(step.records):
            with suppress(NotFetched):  # The trial is not worth a wait for the network.
                after.payload(int(step.records[0]))
                if len(edit.records) == 1:
                    _require_sample(after, int(step.records[0]))


def _require_sample(snapshot: Snapshot, number: int) -> None:
    """Refuse a record that only keeps the books. An edit would pass over it, and seem to do nothing."""
    name = snapshot.dataset.message.bookkeeping_feature
    if name is not None and name in snapshot.record(number):
        raise CuratorError(
            f"Record {number} is not a sample. A save writes it from the images, so edit those."
        )
