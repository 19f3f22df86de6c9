"""Records side by side, large, with one zoom for all and the facts that tell them apart."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from curator.dataset.identities import identify
from curator.dataset.splits import split_of_record
from curator.document import Snapshot
from curator.gui.canvas.picture_view import PictureView
from curator.gui.render.thumbnails import caption_of
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.workers.tasks import LatestTask
from curator.text import counted, size_text

_ZOOM_STEP = 1.5


class Member(NamedTuple):
    """A record to show, and what it is to the others."""

    snapshot: Snapshot
    number: int
    role: str


class _Facts(NamedTuple):
    """The lines under a picture."""

    title: str
    source: str
    image: str
    objects: str


class Pane(QWidget):
    """One record's picture, over its facts."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.picture = controls.named(PictureView(), name)
        self.lines = [plain_text.ElidedLabel(muted=field != "title") for field in _Facts._fields]
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(3)
        self.column.addWidget(self.picture, 1)
        for line in self.lines:
            self.column.addWidget(line)

    def show_record(self, shown: LoadedRecord | None, facts: _Facts) -> None:
        """Replace the picture and the facts."""
        self.picture.show_record(shown)
        for line, text in zip(self.lines, facts, strict=True):
            line.setText(text)


class SideBySide(QWidget):
    """A row of panes. `zoom_buttons` is for its owner to place."""

    failed = Signal(str)

    def __init__(self, count: int) -> None:
        super().__init__()
        self._task = LatestTask(self, "side by side")
        self.panes = [Pane(f"Picture {place + 1}") for place in range(count)]
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for pane in self.panes:
            row.addWidget(pane, 1)
            pane.picture.moved.connect(partial(self._follow, pane.picture))
        buttons = []
        for text, keys, act in (
            ("Zoom In", ("+", "="), partial(self._zoom, _ZOOM_STEP)),
            ("Zoom Out", ("-",), partial(self._zoom, 1 / _ZOOM_STEP)),
            ("Fit", ("F", "0"), self._fit),
        ):
            button = controls.push_button(text, act)
            button.setToolTip(f"{text} ({keys[0]}). The wheel zooms too, and a drag pans.")
            buttons.append(button)
            for key in keys:
                QShortcut(QKeySequence(key), self).activated.connect(button.click)
        self.zoom_buttons = controls.row(*buttons)

    @property
    def is_idle(self) -> bool:
        """Whether the pictures are all there."""
        return not len(self._task)

    def show_members(self, members: Sequence[Member]) -> None:
        """Load a record into each of the first panes, and hide the others."""
        for place, pane in enumerate(self.panes):
            pane.show_record(None, _Facts("Loading…", "", "", ""))
            pane.setVisible(place < len(members))
        self._task.start(
            lambda progress: [_load(member) for member in progress.over(members)],
            self._show_loaded,
            lambda error: self.failed.emit(explain(error)),
        )

    def stop(self) -> None:
        """Wait for any loading to end, so that the datasets can be closed."""
        self._task.stop()

    def _show_loaded(self, loaded: list[tuple[LoadedRecord, _Facts]]) -> None:
        for pane, (shown, facts) in zip(self.panes, loaded, strict=False):
            pane.show_record(shown, facts)

    def _zoom(self, factor: float) -> None:
        leader = self.panes[0].picture
        leader.zoom(factor)
        self._follow(leader)

    def _fit(self) -> None:
        for pane in self.panes:
            pane.picture.fit_image()

    def _follow(self, leader: PictureView) -> None:
        for pane in self.panes:
            if pane.picture is not leader:
                pane.picture.follow(leader)


def _load(member: Member) -> tuple[LoadedRecord, _Facts]:
    snapshot, number, role = member
    shown = LoadedRecord.load(snapshot, number)
    frame = shown.frame
    title = f"{role}: record {number}"
    if snapshot.is_dropped(number):
        title += " (dropped)"
    if name := identify(frame.whole, snapshot.layout).name:
        title += f", {name}"
    image = shown.problem or f"{frame.image.description()}, {size_text(len(shown.origin or b''))}"
    count = counted(len(frame.annotation), "object") if len(frame.annotation) else ""
    objects = ": ".join(filter(None, [count, caption_of(frame.annotation)]))
    return shown, _Facts(title, _describe_source(shown), image, objects)


def _describe_source(shown: LoadedRecord) -> str:
    """Say which split a record is in, and which file."""
    dataset = shown.snapshot.dataset
    source = shown.snapshot.locate(shown.number)[0]
    name = dataset.name if dataset.imported else source.path.name
    split = split_of_record(shown.frame.whole, source)
    if split.is_guessed:
        return f"Split “{split.name}”, going by the path of {name}"
    return f"Split “{split.name}”, in {name}" if split.name else f"In {name}"
