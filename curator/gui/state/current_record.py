"""The record in the editor: read and decoded off the GUI thread, with its neighbours fetched ahead."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from curator.arrays import Array, Pixels
from curator.containers import SourceChanged
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.gui.state.remedies import explain
from curator.gui.workers.tasks import Tasks
from curator.layouts import Editor, Frame
from curator.layouts.mask_overlay import class_plane
from curator.remote import RemoteError


@dataclass(frozen=True, eq=False)
class LoadedRecord:
    """One frame of a record, decoded and ready to show; or why it cannot be shown."""

    snapshot: Snapshot
    number: int
    frame: Frame
    origin: bytes | None = None
    """None if the record cannot be read at all."""
    on_disk: bytes = b""
    pixels: Pixels | None = None
    problem: str = ""
    class_plane: Array | None = None
    """The class of each pixel, if it has a class mask."""
    is_unfetched: bool = False
    is_source_changed: bool = False
    """Whether another program has rewritten its file since that was opened."""

    @classmethod
    def load(
        cls, snapshot: Snapshot, number: int, frame_number: int = 0, at_most: int | None = None
    ) -> LoadedRecord:
        """Read and decode a record. `at_most` lets its image be reduced to about that many pixels."""
        shown = cls(snapshot, number, Frame(snapshot.layout, {}))
        try:
            payload = snapshot.stored(number)
            shown = replace(shown, origin=snapshot.origin(number, payload), on_disk=payload)
            shown = shown._reread(snapshot, frame_number)
            annotation = shown.frame.annotation
            if at_most is None and annotation.masks:
                for index in range(len(annotation)):
                    annotation.masks.readable(index)  # Cached now, on this thread.
            return replace(shown, pixels=shown.frame.image.pixels(at_most))
        except CuratorError as error:
            return replace(
                shown,
                problem=explain(error),
                is_unfetched=isinstance(error, RemoteError),
                is_source_changed=isinstance(error, SourceChanged),
            )

    @property
    def underlay(self) -> Array | None:
        """The class mask, unless instance masks are shown in its place."""
        return None if self.frame.annotation.masks else self.class_plane

    def updated(self, snapshot: Snapshot) -> LoadedRecord:
        """Return it as edits have left it, with no reading. For the pixels, see `has_pixels_of`."""
        if snapshot is self.snapshot or self.origin is None:
            return self
        return self._reread(snapshot, self.frame.number)

    def editor_in(self, snapshot: Snapshot) -> Editor:
        """Return an editor for this frame as it is later on. Refuses if its objects may be others by then."""
        if snapshot.dataset is not self.snapshot.dataset and len(snapshot) != len(self.snapshot):
            raise CuratorError("The records were renumbered meanwhile.")
        editor = Editor(self.updated(snapshot).frame)
        if len(editor.annotation) != len(self.frame.annotation):
            raise CuratorError("The record's objects changed meanwhile.")
        return editor

    def has_pixels_of(self, other: LoadedRecord) -> bool:
        """Whether the other record's pixels would do for this one."""
        mine = self.frame.image
        theirs = other.frame.image
        same_content = mine.record.get(mine.spec.feature) == theirs.record.get(mine.spec.feature)
        return mine.spec == theirs.spec and same_content and mine.stated_shape == theirs.stated_shape

    def _reread(self, snapshot: Snapshot, frame_number: int) -> LoadedRecord:
        assert self.origin is not None
        record = snapshot.dataset.decode(snapshot.edited(self.number, self.origin))
        frame = Frame(snapshot.layout, record, frame_number)
        frame.annotation.masks.reuse(self.frame.annotation.masks)
        plane = self.class_plane if _has_same_class_mask(frame, self.frame) else class_plane(frame)
        return replace(self, snapshot=snapshot, frame=frame, class_plane=plane)


def _has_same_class_mask(new: Frame, old: Frame) -> bool:
    masks = [frame.record.get(frame.layout.masks.classes or "") for frame in (new, old)]
    return masks[0] == masks[1] and new.annotation.size == old.annotation.size


class RecordLoader(QObject):
    """Loads the record that is wanted, and then its neighbours."""

    loaded = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted = Tasks(self, "record")
        self._ahead = Tasks(self, "prefetch")
        self._ready: dict[int, LoadedRecord] = {}

    @property
    def is_idle(self) -> bool:
        return not len(self._wanted) and not len(self._ahead)

    def request(self, snapshot: Snapshot, number: int, frame: int, neighbours: Sequence[int] = ()) -> None:
        """Load a record, in place of any that was asked for before. `loaded` delivers it."""
        self._wanted.forget()
        self._ahead.forget()
        ready = self._ready.get(number)
        self._ready = {each: self._ready[each] for each in neighbours if each in self._ready}
        fresh = ready.updated(snapshot) if ready and ready.frame.number == frame else None
        if ready and fresh and fresh.has_pixels_of(ready):
            self._deliver(snapshot, neighbours, fresh)
        else:
            self._wanted.submit(
                partial(LoadedRecord.load, snapshot, number, frame),
                partial(self._deliver, snapshot, neighbours),
            )

    def clear(self) -> None:
        self._wanted.forget()
        self._ahead.forget()
        self._ready = {}

    def stop(self) -> None:
        self._wanted.stop()
        self._ahead.stop()

    def _deliver(self, snapshot: Snapshot, neighbours: Sequence[int], shown: LoadedRecord) -> None:
        self._keep(shown)
        for number in neighbours:
            if number not in self._ready:
                self._ahead.submit(partial(LoadedRecord.load, snapshot, number), self._keep)
        self.loaded.emit(shown)

    def _keep(self, shown: LoadedRecord) -> None:
        if shown.origin is not None:
            self._ready[shown.number] = shown
