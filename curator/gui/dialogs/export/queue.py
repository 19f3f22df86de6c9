"""The export dialog's queue. Datasets can be dropped on it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from curator.batch.jobs import ALL, Queued
from curator.errors import CuratorError
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets import file_dialogs as choosers
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.gui.workers.tasks import Tasks
from curator.opening import open_document


class QueueEditor(QWidget):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, first: Queued | None, where: str) -> None:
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
            controls.push_button(
                "Add Files…", lambda: self.add(choosers.existing_files(self, "Add to the Queue"))
            ),
            controls.push_button("Add Folder…", self._add_folder),
            controls.push_button("Remove", self._remove),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.list)
        column.addWidget(buttons)
        self.setAcceptDrops(True)
        self._show()

    def add(self, paths: list[Path]) -> None:
        """Each path is a dataset of its own."""
        for path in paths:
            self.tasks.submit(partial(self._open, path), self._append, self._on_failure)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        controls.accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.add(controls.accept_files(event))

    def _open(self, path: Path) -> Queued:
        scopes = {"Those that pass the filter": self._where} if self._where else {}
        return Queued(open_document([path]).snapshot, [path], {ALL: None, **scopes})

    def _append(self, entry: Queued) -> None:
        if any(entry.snapshot.dataset.paths == other.snapshot.dataset.paths for other in self.entries):
            entry.release()
            self.refused.emit(f"{entry.snapshot.dataset.name} is in the queue already.")
            return
        self.entries.append(entry)
        self._show()

    def _on_failure(self, error: BaseException) -> None:
        if not isinstance(error, CuratorError):
            raise error
        self.refused.emit(str(error))

    def _add_folder(self) -> None:
        if folder := choosers.folder(self, "Add to the Queue"):
            self.add([folder])

    def _remove(self) -> None:
        if self.entries:
            self.entries.pop(self.list.currentIndex().row()).release()
            self._show()

    def _show(self) -> None:
        self._model.show_rows(
            [[Cell(each.snapshot.dataset.name, tip=str(each.paths[0])), Cell()] for each in self.entries]
        )
        for row, entry in enumerate(self.entries):
            scope = controls.choice(
                f"Records of {entry.snapshot.dataset.name}", {title: title for title in entry.scopes}
            )
            controls.choose(scope, entry.scope)
            scope.currentTextChanged.connect(partial(self._set_scope, entry))
            self.list.setIndexWidget(self._model.index(row, 1), scope)
        self.changed.emit()

    def _set_scope(self, entry: Queued, scope: str) -> None:
        entry.scope = scope
        self.changed.emit()
