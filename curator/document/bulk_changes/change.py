"""What every bulk change can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

from curator.arrays import Ints, distinct
from curator.document.bulk_edits import edit_record
from curator.document.edits import Edit, Step
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, naming
from curator.jobs import SILENT, Progress
from curator.layouts import Editor, Frame

_PREVIEW_RECORDS = 32
_MOST_PREVIEW_RECORDS = 2048


class BulkChange(ABC):
    """One change, with its settings. If a kept record refuses it, nothing changes."""

    title: ClassVar[str]

    def edit(self, snapshot: Snapshot, records: Ints, progress: Progress = SILENT) -> Edit:
        """Make the edit for these records. Those that it would not change are left out."""
        return self._edit(snapshot, self.covered(snapshot, distinct(records)), progress)

    def sample(self, snapshot: Snapshot, records: Ints, progress: Progress = SILENT) -> tuple[Edit, int]:
        """Make the edit for the first records alone, looking further while none changes.

        Also returns how many were tried.
        """
        covered = self.covered(snapshot, distinct(records))
        count = _PREVIEW_RECORDS
        while True:
            edit = self._edit(snapshot, covered[:count], progress)
            if len(edit.records) or count >= min(len(covered), _MOST_PREVIEW_RECORDS):
                return edit, min(count, len(covered))
            count *= 8

    def covered(self, snapshot: Snapshot, records: Ints) -> Ints:
        """Return the records to change when these are chosen, or refuse if the change does not suit them."""
        return records

    @abstractmethod
    def _edit(self, snapshot: Snapshot, records: Ints, progress: Progress) -> Edit:
        """Make the edit for some or all of the covered records, which are in order."""


class EditorChange(BulkChange):
    """A change that an editor makes to each frame."""

    def _edit(self, snapshot: Snapshot, records: Ints, progress: Progress) -> Edit:
        def steps_of(number: int) -> list[Step]:
            return edit_record(snapshot, number, None, lambda editor, _: self._change(editor))

        return Edit(self.title, tuple(collect_steps(snapshot, records, steps_of, progress)))

    @abstractmethod
    def _change(self, editor: Editor) -> None: ...


def collect_steps(
    snapshot: Snapshot, records: Ints, steps_of: Callable[[int], list[Step]], progress: Progress
) -> Iterator[Step]:
    """Yield the steps of each record. A refusal names its record; a dropped one's is passed over."""
    for number in progress.over(records.tolist()):
        try:
            with naming(f"Record {number}"):
                yield from steps_of(number)
        except CuratorError:
            if not snapshot.is_dropped(number):
                raise


def is_main_image(frame: Frame) -> bool:
    """Whether a frame is the record's image or a step of it, and not a further one such as a depth map."""
    return frame.image.spec.feature == frame.at(0).image.spec.feature
