"""An edit before it is made: a few of its records before and after, as pictures and as values."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QVBoxLayout, QWidget

from curator.document import Edit, Snapshot
from curator.document.before_after import Difference, list_differences
from curator.errors import CuratorError
from curator.gui.dialogs.thumbnail_label import ThumbnailLabel
from curator.gui.render.before_after import thumbnail_after
from curator.gui.render.thumbnails import Thumbnail, make_thumbnail
from curator.gui.state.remedies import explain
from curator.gui.widgets import plain_text
from curator.gui.widgets.before_after_table import BeforeAfterTable
from curator.gui.workers.tasks import LatestTask

RECORDS_SHOWN = 4
_SIDE = 156


class _Sample(NamedTuple):
    """One record's pictures around the edit."""

    number: int
    before: Thumbnail
    after: Thumbnail | None
    """None if the record is dropped."""


class _Column(NamedTuple):
    """The widgets for one sample."""

    number: QLabel
    before: ThumbnailLabel
    after: ThumbnailLabel


class EditPreview(QWidget):
    """Shows up to `RECORDS_SHOWN` records around an edit. They are read and painted on another thread."""

    def __init__(self) -> None:
        super().__init__()
        self._task = LatestTask(self, "edit preview")
        self._columns = [
            _Column(plain_text.label(muted=True), ThumbnailLabel(_SIDE), ThumbnailLabel(_SIDE))
            for _ in range(RECORDS_SHOWN)
        ]
        self.differences = BeforeAfterTable("Values before and after")
        self.differences.setFixedHeight(110)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._make_grid())
        column.addWidget(self.differences)

    @property
    def is_idle(self) -> bool:
        return not len(self._task)

    def show_edit(self, edit: Edit, before: Snapshot, after: Snapshot, numbers: Sequence[int]) -> None:
        """Compare the snapshots around an edit: the pictures of some records, and the values of its first."""
        ratio = self.devicePixelRatioF()
        self._task.start(
            lambda _: _compare(edit, before, after, numbers, ratio), self._show_samples, self._show_problem
        )

    def clear(self) -> None:
        self._task.forget()
        self._show_samples(([], []))

    def stop(self) -> None:
        """End the work on other threads. Call it before the widget goes."""
        self._task.stop()

    def _make_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.addWidget(plain_text.label("Before"), 1, 0)
        grid.addWidget(plain_text.label("After"), 2, 0)
        for place, column in enumerate(self._columns, 1):
            for row, label in enumerate(column):
                grid.addWidget(label, row, place, Qt.AlignmentFlag.AlignCenter)
        return grid

    def _show_problem(self, error: CuratorError) -> None:
        self._show_samples(([], [Difference("", "(cannot be shown)", explain(error), "")]))

    def _show_samples(self, compared: tuple[list[_Sample], list[Difference]]) -> None:
        samples, differences = compared
        for column in self._columns:
            for label in column:
                label.clear()
        for column, sample in zip(self._columns, samples, strict=False):
            column.number.setText(f"#{sample.number}")
            column.before.show_thumbnail(sample.before)
            if sample.after:
                column.after.show_thumbnail(sample.after)
            else:
                column.after.setText("Dropped")
        self.differences.show_differences(differences)


def _compare(
    edit: Edit, before: Snapshot, after: Snapshot, numbers: Sequence[int], ratio: float
) -> tuple[list[_Sample], list[Difference]]:
    """Paint some records before and after, and list the values that differ."""
    samples = []
    for number in numbers:
        changed = None if after.is_dropped(number) else thumbnail_after(before, after, number, _SIDE, ratio)
        samples.append(_Sample(number, make_thumbnail(before, number, _SIDE, ratio), changed))
    return samples, list_differences(edit, before, after, RECORDS_SHOWN)
