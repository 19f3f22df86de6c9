"""The shown record's label and objects, with the selected object's numbers below."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QSplitter, QTableView, QWidget

from curator.gui.panels.object_details import detail_rows
from curator.gui.state.colouring import object_class
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text, theme
from curator.gui.widgets.tables import Cell, ListTable, Panel, RowsModel
from curator.layouts import Annotation

_CLASS, _SIZE, _HIDE, _LOCK = range(4)


class ObjectsPanel(Panel):
    label_wanted = Signal()
    class_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session.shown_changed, session.object_selection.changed)
        self._session = session
        self._following = False

        self.label = controls.named(QPushButton(), "Label")
        self.label.setToolTip("Change the record's label")
        self.label.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, Space still marks the record.
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._label_row = QWidget()
        row = QHBoxLayout(self._label_row)
        row.setContentsMargins(8, 2, 8, 6)
        row.addWidget(plain_text.label("Label"))
        row.addWidget(self.label, 1)

        self._objects = RowsModel("Class", "Size", "", "")
        self._details = RowsModel("", "Pixels", "Stored")
        self.list = ListTable(self._objects, "Objects", "")
        self.list.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.list.horizontalHeader().hide()
        for column, width in (
            (_SIZE, self.fontMetrics().horizontalAdvance("0000 × 000") + 8),
            (_HIDE, 26),
            (_LOCK, 26),
        ):
            self.list.setColumnWidth(column, width)
        self.details = ListTable(self._details, "Selected object", "")
        self.details.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.details.setEditTriggers(
            QTableView.EditTrigger.AllEditTriggers & ~QTableView.EditTrigger.CurrentChanged
        )
        for column in (1, 2):
            self.details.setColumnWidth(column, self.fontMetrics().horizontalAdvance("000.0, 000.0") + 10)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.list)
        splitter.addWidget(self.details)
        splitter.setSizes([100, 220])
        self.column.addWidget(self._label_row)
        self.column.addWidget(splitter, 1)

        self.label.clicked.connect(self.label_wanted)
        self.list.selectionModel().selectionChanged.connect(self._on_selected)
        self.list.clicked.connect(self._on_clicked)
        self.list.activated.connect(self._on_activated)

    def refresh(self) -> None:
        session = self._session
        shown = self._session.shown
        self._label_row.setVisible(shown is not None and session.layout.label.feature is not None)
        self._following = True
        if shown is None:
            self._objects.show_rows([])
        else:
            annotation = shown.frame.annotation
            self.label.setText(plain_text.menu_text(_label_text(annotation)[:60]))
            self.label.setIcon(theme.class_swatch(annotation.label))
            self.label.setEnabled(session.can_edit)
            self.list.set_empty_text(
                "No objects. Press R to draw a box, or P to place landmarks."
                if session.layout.has_image
                else "No objects."
            )
            self.list.viewport().update()
            self._objects.show(len(annotation), lambda index: self._row(annotation, index))
            self._follow_selection()
        self._following = False
        self._details.show_rows(detail_rows(session))
        self.details.setVisible(self._details.rowCount() > 0)

    def _row(self, annotation: Annotation, index: int) -> list[Cell]:
        object_selection = self._session.object_selection
        has_box = index < len(annotation.boxes)
        hidden = index in object_selection.hidden
        locked = index in object_selection.locked
        size = (
            "{:.0f} × {:.0f}".format(*(annotation.boxes[index, 2:] - annotation.boxes[index, :2]))
            if has_box
            else ""
        )
        name = annotation.caption(index) or ("box" if has_box else "landmarks")
        faint = theme.colour(theme.Role.PlaceholderText).name()
        return [
            Cell(name, theme.class_swatch(object_class(annotation, index)), muted=hidden),
            Cell(size, muted=True),
            Cell(icon=theme.icon("eye-off") if hidden else theme.icon("eye", faint), tip="Hide or show (H)"),
            Cell(
                icon=theme.icon("lock") if locked else theme.icon("unlock", faint), tip="Lock or unlock (L)"
            ),
        ]

    def _follow_selection(self) -> None:
        selection = QItemSelection()
        model = self._objects
        for index in self._session.object_selection.selected:
            selection.select(model.index(index, 0), model.index(index, _LOCK))
        self.list.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if (only := self._session.object_selection.only) is not None:
            self.list.scrollTo(model.index(only, 0))

    def _on_selected(self) -> None:
        if not self._following:
            ranges = self.list.selectionModel().selection().toList()
            self._session.object_selection.select(
                row for each in ranges for row in range(each.top(), each.bottom() + 1)
            )

    def _on_clicked(self, index: QModelIndex) -> None:
        if index.column() == _HIDE:
            self._session.object_selection.toggle_hidden([index.row()])
        elif index.column() == _LOCK:
            self._session.object_selection.toggle_locked([index.row()])

    def _on_activated(self, index: QModelIndex) -> None:
        if index.column() in (_CLASS, _SIZE):
            self.class_wanted.emit()


def _label_text(annotation: Annotation) -> str:
    label = annotation.label
    name = annotation.label_name
    return f"{name} ({label})" if name and label is not None and name != label else str(label)
