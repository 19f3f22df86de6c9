"""The export dialog's queue. Datasets can be dropped on it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from curator.batch.queue import ALL, QueuedDataset, Scope
from curator.errors import CuratorError
from curator.gui.dialogs import file_dialogs
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.gui.workers.tasks import Tasks
from curator.opening import open_document


class QueueEditor(QWidget):
    """The datasets to export, each with a choice of its records."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, first: QueuedDataset | None, where: str) -> None:
        """`where` is a condition that added datasets can be filtered by."""
        super().__init__()
        self.entries = [first] if first else []
        self.tasks = Tasks(self, "queue")
        self._where = where
        self._model = RowsModel("Datasets", "Records")
        self.list = ListTable(self._model, "Datasets to export", "Drop datasets here.")
        self.list.setColumnWidth(1, 190)
        self.list.setFixedHeight(self.list.verticalHeader().defaultSectionSize() * 5 + 4)
        buttons = controls.row(
            plain_text.label("Drop more datasets on the list.", muted=True),
            controls.push_button("Add Files…", self._add_files),
            controls.push_button("Add Folder…", self._add_folder),
            controls.push_button("Remove", self._remove),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.list)
        column.addWidget(buttons)
        self.setAcceptDrops(True)
        self._show_entries()

    def add(self, paths: list[Path]) -> None:
        """Open each path as a dataset of its own, and queue it."""
        for path in paths:
            self.tasks.submit(partial(self._open, path), self._append, self._on_failure)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        controls.accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.add(controls.accept_files(event))

    def _open(self, path: Path) -> QueuedDataset:
        scopes = [ALL]
        if self._where:
            scopes.append(Scope("Those that pass the filter", condition=self._where))
        return QueuedDataset(open_document([path]).snapshot, [path], scopes=scopes)

    def _append(self, entry: QueuedDataset) -> None:
        if any(entry.snapshot.dataset.paths == other.snapshot.dataset.paths for other in self.entries):
            entry.release()
            self.refused.emit(f"{entry.snapshot.dataset.name} is in the queue already.")
            return
        self.entries.append(entry)
        self._show_entries()

    def _on_failure(self, error: BaseException) -> None:
        if not isinstance(error, CuratorError):
            raise error
        self.refused.emit(explain(error))

    def _add_files(self) -> None:
        self.add(file_dialogs.existing_files(self, "Add to the Queue"))

    def _add_folder(self) -> None:
        if folder := file_dialogs.folder(self, "Add to the Queue"):
            self.add([folder])

    def _remove(self) -> None:
        if self.entries:
            self.entries.pop(self.list.currentIndex().row()).release()
            self._show_entries()

    def _show_entries(self) -> None:
        self._model.show_rows(
            [[Cell(entry.snapshot.dataset.name, tip=str(entry.paths[0])), Cell()] for entry in self.entries]
        )
        for row, entry in enumerate(self.entries):
            self.list.setIndexWidget(self._model.index(row, 1), self._scope_choice(entry))
        self.changed.emit()

    def _scope_choice(self, entry: QueuedDataset) -> QComboBox:
        titles = {scope.title: scope.title for scope in entry.scopes}
        choice = controls.choice(f"Records of {entry.snapshot.dataset.name}", titles)
        choice.setCurrentIndex(entry.scopes.index(entry.scope))
        choice.currentIndexChanged.connect(partial(self._set_scope, entry))
        return choice

    def _set_scope(self, entry: QueuedDataset, position: int) -> None:
        entry.scope = entry.scopes[position]
        self.changed.emit()
