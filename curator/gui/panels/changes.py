"""The unsaved edits, each with what it changed. Any one of them can be reverted."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSplitter

from curator.document import Edit, Snapshot
from curator.document.before_after import Difference, list_differences
from curator.document.pending import around, pending_edits, revert
from curator.gui.dialogs.thumbnail_label import ThumbnailLabel
from curator.gui.render.before_after import thumbnails_around
from curator.gui.render.thumbnails import Thumbnail
from curator.gui.state.long_edits import apply_when_ready
from curator.gui.state.session import Session
from curator.gui.widgets import controls
from curator.gui.widgets.before_after_table import BeforeAfterTable
from curator.gui.widgets.flow_layout import FlowLayout
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.gui.workers.tasks import Tasks
from curator.text import counted

_MOST_RECORDS = 50
_SIDE = 104
_Pictures = tuple[Thumbnail | None, Thumbnail | None]


class ChangesPanel(Panel):
    """The unsaved edits, the newest first, above what the selected one changed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.edited, session.replaced)
        self._session = session
        self._edits: Sequence[Edit] = ()
        self.tasks = Tasks(self, "changes")
        self._edit_rows = RowsModel("Edit", "Record")
        self.list = ListTable(self._edit_rows, "Unsaved edits", "No unsaved edits.")
        self.comparison = BeforeAfterTable("Before and after")
        self.pictures = [controls.named(ThumbnailLabel(_SIDE), name) for name in ("Before", "After")]
        self._picture_row = controls.row(*self.pictures, stretched=None)
        self.revert = QPushButton("Revert")
        self.revert.setToolTip("Take back the selected edit, and keep the others")
        self.revert.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._buttons = FlowLayout()
        self._arrange()
        self.list.selectionModel().selectionChanged.connect(self._compare)
        self.list.clicked.connect(self._go_to_first_record)
        self.list.activated.connect(self._go_to_first_record)
        self.revert.clicked.connect(self._revert)

    def add_button(self, action: QAction) -> None:
        """Offer an action under the lists."""
        self._buttons.addWidget(controls.action_button(action))

    def refresh(self) -> None:
        session = self._session
        edits = pending_edits(session.snapshot)[::-1] if session.is_open else ()
        self._edits = edits
        is_modified = session.is_open and session.document.history.is_modified
        self.list.set_empty_text(
            "The only changes are undone or reverted edits." if is_modified else "No unsaved edits."
        )
        self._edit_rows.show(len(edits), lambda row: _edit_row(edits[row]))
        if not self.list.selectionModel().hasSelection():
            self.list.selectRow(0)
        self._compare()

    def _arrange(self) -> None:
        self.list.setColumnWidth(1, 84)
        self.comparison.make_narrow()
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for widget in (self.list, self._picture_row, self.comparison):
            splitter.addWidget(widget)
        self._buttons.setContentsMargins(6, 4, 6, 4)
        self._buttons.setSpacing(4)
        self._buttons.addWidget(self.revert)
        self.column.addWidget(splitter, 1)
        self.column.addLayout(self._buttons)

    def _selected_edit(self) -> Edit | None:
        """Return the selected edit, unless it has been undone since the list was made."""
        rows = self.list.selectionModel().selectedRows()
        if not rows or not self._session.is_open:
            return None
        edit = self._edits[rows[0].row()]
        return edit if self._session.document.history.is_done(edit) else None

    def _compare(self) -> None:
        edit = self._selected_edit()
        self.tasks.forget()
        self.comparison.show_differences([])
        self._show_pictures((None, None))
        self.revert.setEnabled(edit is not None and self._session.can_edit)
        if edit is None:
            self.comparison.set_empty_text("Select an edit to see what it changed.")
            return
        self.comparison.set_empty_text(edit.describe())  # It stays for an edit that changes no record.
        self.tasks.submit(
            partial(_differences, self._session.snapshot, edit), self.comparison.show_differences
        )
        if len(edit.records) and self._session.layout.has_image:
            paint = partial(_pictures, self._session.snapshot, edit, self.devicePixelRatioF())
            self.tasks.submit(paint, self._show_pictures)

    def _show_pictures(self, thumbnails: _Pictures) -> None:
        for label, thumbnail, absence in zip(
            self.pictures, thumbnails, ("Not there", "Dropped"), strict=True
        ):
            if thumbnail:
                label.show_thumbnail(thumbnail)
            else:
                label.setText(absence)
        self._picture_row.setVisible(any(thumbnails))

    def _go_to_first_record(self) -> None:
        edit = self._selected_edit()
        if edit is not None and len(edit.records):
            self._session.record_selection.go_to_record(int(edit.records[0]))

    def _revert(self) -> None:
        if edit := self._selected_edit():
            apply_when_ready(
                self._session, "Reverting", lambda snapshot, progress: revert(snapshot, edit, progress)
            )


def _edit_row(edit: Edit) -> list[Cell]:
    count = len(edit.records)
    records = str(edit.records[0]) if count == 1 else counted(count, "record")
    return [Cell(edit.title, tip=edit.describe()), Cell(records if count else "")]


def _pictures(snapshot: Snapshot, edit: Edit, ratio: float) -> _Pictures:
    """Paint the edit's first record before and after it."""
    before, after = around(snapshot, edit)
    return thumbnails_around(before, after, int(edit.records[0]), _SIDE, ratio)


def _differences(snapshot: Snapshot, edit: Edit) -> list[Difference]:
    before, after = around(snapshot, edit)
    return list_differences(edit, before, after, _MOST_RECORDS)
