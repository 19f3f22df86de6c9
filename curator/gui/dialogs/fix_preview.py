"""A fix before it is made: some of its records before and after, and which records it should cover."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHeaderView, QWidget

from curator.arrays import Ints
from curator.document import Edit, Snapshot
from curator.errors import CuratorError
from curator.gui.dialogs.thumbnail_label import Picture
from curator.gui.render.thumbnails import Thumbnail, make_thumbnail
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.gui.workers.tasks import LatestTask
from curator.jobs import Progress
from curator.messages import differences
from curator.messages.values import summary
from curator.text import counted

_COLUMNS = 4
_SIDE = 156
MakeEdit = Callable[[Ints | None, Progress], Edit]


@dataclass(frozen=True)
class _Outcome:
    edit: Edit
    drops: int
    pairs: list[tuple[int, Thumbnail, Thumbnail | None]]
    """A record before and after; None if it is dropped."""
    values: list[list[Cell]]
    """These records' changed features, before and after."""


class FixDialog(FormDialog):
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
        self.summary = plain_text.label(wrap=True)
        self._numbers = [plain_text.label(muted=True) for _ in range(_COLUMNS)]
        self._pictures = [[Picture(_SIDE) for _ in range(_COLUMNS)] for _ in range(2)]
        grid = QGridLayout()
        for row, (name, pictures) in enumerate(zip(("Before", "After"), self._pictures, strict=True), 1):
            grid.addWidget(plain_text.label(name), row, 0)
            for column, picture in enumerate(pictures, 1):
                grid.addWidget(picture, row, column)
        for column, number in enumerate(self._numbers, 1):
            grid.addWidget(number, 0, column, Qt.AlignmentFlag.AlignCenter)
        for box in (self.fix, self.scope):
            self.form.addRow(
                box.accessibleName(), box if box.count() > 1 else plain_text.label(box.currentText())
            )
            box.currentIndexChanged.connect(self._prepare)
        self.form.addRow(grid)
        self._values = RowsModel("Record", "Feature", "Before", "After")
        values = ListTable(self._values, "Values before and after", "", stretched=2)
        values.horizontalHeader().setSectionResizeMode(3, QHeaderView.ResizeMode.Stretch)
        values.setColumnWidth(0, 70)
        values.setColumnWidth(1, 190)
        values.setFixedHeight(110)
        self.form.addRow(values)
        self.form.addRow(self.summary)
        self.finished.connect(self._task.stop)
        self._prepare()

    @property
    def is_idle(self) -> bool:
        return not len(self._task)

    def _prepare(self) -> None:
        make = self._fixes[self.fix.currentData()]
        records = self._scopes[self.scope.currentData()]
        snapshot = self._snapshot
        ratio = self.devicePixelRatioF()
        self._show(None)
        self.summary.setText("Working it out…")
        self._task.start(
            lambda progress: _outcome(snapshot, make(records, progress), ratio), self._show, self._on_refusal
        )

    def _on_refusal(self, error: CuratorError) -> None:
        self.summary.setText(str(error))

    def _show(self, outcome: _Outcome | None) -> None:
        self.edit = outcome.edit if outcome else None
        self.ok.setEnabled(outcome is not None)
        for label in (*self._numbers, *self._pictures[0], *self._pictures[1]):
            label.clear()
        self._values.show_rows([])
        if outcome is None:
            return
        for column, (number, before, after) in enumerate(outcome.pairs):
            self._numbers[column].setText(f"#{number}")
            self._pictures[0][column].show_thumbnail(before)
            if after:
                self._pictures[1][column].show_thumbnail(after)
            else:
                self._pictures[1][column].setText("Dropped")
        self._values.show_rows(outcome.values)
        counts = {"changes": len(outcome.edit.records) - outcome.drops, "drops": outcome.drops}
        effects = [f"{verb} {counted(count, 'record')}" for verb, count in counts.items() if count]
        self.summary.setText(f"This {' and '.join(effects) or 'changes nothing'}, as one undo step.")
        self.ok.setFocus()


def _outcome(before: Snapshot, edit: Edit, ratio: float) -> _Outcome:
    after = before.plus(edit)
    pairs = []
    values = []
    for number in edit.records[:_COLUMNS].tolist():
        kept = not after.is_dropped(number)
        fixed = make_thumbnail(after, number, _SIDE, ratio) if kept else None
        pairs.append((number, make_thumbnail(before, number, _SIDE, ratio), fixed))
        old, new = (before.record(number), after.record(number)) if kept else ({}, {})
        values += [
            [Cell(text) for text in (f"#{number}", name, summary(old.get(name)), summary(new.get(name)))]
            for name in differences(old, new)
        ]
    return _Outcome(edit, len(after.dropped) - len(before.dropped), pairs, values)
