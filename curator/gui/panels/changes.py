"""The unsaved edits, each with what it changed. Any one of them can be reverted."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QPushButton, QSplitter

from curator.document import Drop, Edit, Snapshot
from curator.document.pending import around, pending_edits, revert
from curator.errors import CuratorError
from curator.gui.state.session import Session
from curator.gui.widgets import controls
from curator.gui.widgets.tables import Cell, ListTable, Panel, RowsModel
from curator.gui.workers.tasks import Tasks
from curator.messages import differences
from curator.messages.values import summary
from curator.text import counted

_MOST_RECORDS = 50


def _comparison(snapshot: Snapshot, edit: Edit) -> list[list[Cell]]:
    before, after = around(snapshot, edit)
    only_drops = all(isinstance(step.operation, Drop) for step in edit.steps)
    rows = []
    for number in edit.records[:_MOST_RECORDS].tolist():
        if before.is_dropped(number) != after.is_dropped(number):
            rows.append(
                [
                    str(number),
                    "",
                    *("dropped" if each.is_dropped(number) else "kept" for each in (before, after)),
                ]
            )
        try:
            old, new = ({}, {}) if only_drops else (before.record(number), after.record(number))
        except CuratorError:
            continue
        rows += [
            [str(number), name, summary(old.get(name)), summary(new.get(name))]
            for name in differences(old, new)
        ]
    if len(edit.records) > _MOST_RECORDS:
        rows.append(["…", f"and {counted(len(edit.records) - _MOST_RECORDS, 'more record')}", "", ""])
    return [[Cell(text) for text in row] for row in rows]


class ChangesPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session.edited, session.replaced)
        self._session = session
        self._edits: list[Edit] = []
        self.tasks = Tasks(self, "changes")
        self._listed = RowsModel("Edit", "Record")
        self._compared = RowsModel("Record", "Feature", "Before", "After")
        self.list = ListTable(self._listed, "Unsaved edits", "No unsaved edits.")
        self.comparison = ListTable(
            self._compared, "Before and after", "Select an edit to see what it changed.", 2
        )
        self.comparison.horizontalHeader().setSectionResizeMode(3, QHeaderView.ResizeMode.Stretch)
        self.comparison.setColumnWidth(0, 70)
        self.comparison.setColumnWidth(1, 190)
        self.revert = QPushButton("Revert")
        self.revert.setToolTip("Take back the selected edit, and keep the others")
        self.revert.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        splitter.addWidget(self.list)
        splitter.addWidget(self.comparison)
        splitter.setSizes([300, 600])
        self._buttons = QHBoxLayout()
        self._buttons.setContentsMargins(8, 4, 8, 4)
        self._buttons.setSpacing(6)
        self._buttons.addWidget(self.revert)
        self._buttons.addStretch()
        self.column.addWidget(splitter, 1)
        self.column.addLayout(self._buttons)
        self.list.selectionModel().selectionChanged.connect(self._compare)
        self.list.clicked.connect(self._visit)
        self.list.activated.connect(self._visit)
        self.revert.clicked.connect(self._revert)

    def add_button(self, action: QAction) -> None:
        self._buttons.addWidget(controls.action_button(action))

    def refresh(self) -> None:
        session = self._session
        edits = self._edits = pending_edits(session.snapshot)[::-1] if session.is_open else []
        undone = session.is_open and session.document.history.is_modified
        self.list.set_empty_text(
            "The only changes are undone or reverted edits." if undone else "No unsaved edits."
        )

        def row(at: int) -> list[Cell]:
            records = edits[at].records
            return [
                Cell(edits[at].title),
                Cell(str(records[0]) if len(records) == 1 else counted(len(records), "record")),
            ]

        self._listed.show(len(edits), row)
        if not self.list.selectionModel().hasSelection():
            self.list.selectRow(0)
        self._compare()

    @property
    def _chosen(self) -> Edit | None:
        rows = self.list.selectionModel().selectedRows()
        edit = self._edits[rows[0].row()] if rows else None
        return edit if self._session.is_open and edit in self._session.document.history.done else None

    def _compare(self) -> None:
        self.tasks.forget()
        self._compared.show_rows([])
        self.revert.setEnabled(self._chosen is not None and self._session.can_edit)
        if edit := self._chosen:
            self.tasks.submit(partial(_comparison, self._session.snapshot, edit), self._compared.show_rows)

    def _visit(self) -> None:
        if (edit := self._chosen) and len(edit.records):
            self._session.record_selection.go_to_record(int(edit.records[0]))

    def _revert(self) -> None:
        if edit := self._chosen:
            self._session.apply_when_ready(
                "Reverting", lambda snapshot, progress: revert(snapshot, edit, progress)
            )
