"""A fix before it is made: some of its records before and after, and which records it should cover."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from curator.arrays import Ints
from curator.document import Edit, Snapshot
from curator.document.before_after import Difference, list_differences
from curator.gui.dialogs.thumbnail_label import ThumbnailLabel
from curator.gui.render.thumbnails import Thumbnail, make_thumbnail
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.before_after_table import BeforeAfterTable
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask
from curator.jobs import Progress
from curator.text import counted

_COLUMNS = 4
_SIDE = 156
MakeEdit = Callable[[Ints | None, Progress], Edit]
"""Works out a fix for some records, or for all that it applies to."""


class _Sample(NamedTuple):
    """One record's pictures around the fix."""

    number: int
    before: Thumbnail
    after: Thumbnail | None
    """None if the record is dropped."""


@dataclass(frozen=True)
class _Outcome:
    edit: Edit
    drops: int
    samples: list[_Sample]
    differences: list[Difference]


class _Column(NamedTuple):
    """The widgets for one sample."""

    number: QLabel
    before: ThumbnailLabel
    after: ThumbnailLabel


class FixDialog(FormDialog):
    """Gathers the `edit` that one of some fixes makes for one of some scopes. Both are given by title."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        snapshot: Snapshot,
        fixes: Mapping[str, MakeEdit],
        scopes: Mapping[str, Ints | None],
    ) -> None:
        super().__init__(parent, title, "Apply")
        self.edit: Edit | None = None
        self._snapshot = snapshot
        self._fixes = fixes
        self._scopes = scopes
        self._task = LatestTask(self, "fix")

        self.fix = controls.choice("Fix", {name: name for name in fixes})
        self.scope = controls.choice("For", {name: name for name in scopes})
        for choice in (self.fix, self.scope):
            field = choice if choice.count() > 1 else plain_text.label(choice.currentText())
            self.form.addRow(choice.accessibleName(), field)
            choice.currentIndexChanged.connect(self._start_preview)
        self._columns = [
            _Column(plain_text.label(muted=True), ThumbnailLabel(_SIDE), ThumbnailLabel(_SIDE))
            for _ in range(_COLUMNS)
        ]
        self.form.addRow(self._make_grid())
        self._differences = BeforeAfterTable("Values before and after")
        self._differences.setFixedHeight(110)
        self.form.addRow(self._differences)
        self.summary = plain_text.label(wrap=True)
        self.form.addRow(self.summary)

        self.finished.connect(self._task.stop)
        self._start_preview()

    @property
    def is_idle(self) -> bool:
        """Whether the preview is complete."""
        return not len(self._task)

    def _make_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.addWidget(plain_text.label("Before"), 1, 0)
        grid.addWidget(plain_text.label("After"), 2, 0)
        for place, column in enumerate(self._columns, 1):
            for row, label in enumerate(column):
                grid.addWidget(label, row, place, Qt.AlignmentFlag.AlignCenter)
        return grid

    def _start_preview(self) -> None:
        make_edit = self._fixes[self.fix.currentData()]
        records = self._scopes[self.scope.currentData()]
        snapshot = self._snapshot
        ratio = self.devicePixelRatioF()
        self._clear()
        self.summary.setText("Working it out…")
        self._task.start(
            lambda progress: _try_edit(snapshot, make_edit(records, progress), ratio),
            self._show_outcome,
            lambda error: self.summary.setText(explain(error)),
        )

    def _clear(self) -> None:
        self.edit = None
        self.ok.setEnabled(False)
        for column in self._columns:
            for label in column:
                label.clear()
        self._differences.show_differences([])

    def _show_outcome(self, outcome: _Outcome) -> None:
        self.edit = outcome.edit
        for column, sample in zip(self._columns, outcome.samples, strict=False):
            column.number.setText(f"#{sample.number}")
            column.before.show_thumbnail(sample.before)
            if sample.after:
                column.after.show_thumbnail(sample.after)
            else:
                column.after.setText("Dropped")
        self._differences.show_differences(outcome.differences)
        counts = {"changes": len(outcome.edit.records) - outcome.drops, "drops": outcome.drops}
        effects = [f"{verb} {counted(count, 'record')}" for verb, count in counts.items() if count]
        self.summary.setText(f"This {' and '.join(effects) or 'changes nothing'}, as one undo step.")
        self.ok.setEnabled(True)
        self.ok.setFocus()


def _try_edit(before: Snapshot, edit: Edit, ratio: float) -> _Outcome:
    """Apply an edit to a copy of the snapshot, and compare its first records."""
    after = before.plus(edit)
    samples = []
    for number in edit.records[:_COLUMNS].tolist():
        fixed = None if after.is_dropped(number) else make_thumbnail(after, number, _SIDE, ratio)
        samples.append(_Sample(number, make_thumbnail(before, number, _SIDE, ratio), fixed))
    drops = len(after.dropped) - len(before.dropped)
    return _Outcome(edit, drops, samples, list_differences(edit, before, after, _COLUMNS))
