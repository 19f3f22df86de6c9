"""The shown record's label and objects, with the selected object's numbers below."""

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QSplitter, QTableView, QWidget

from curator.gui.panels.object_details import detail_rows
from curator.gui.render.registry import SHAPE_VIEWS
from curator.gui.state.classes import with_id
from curator.gui.state.colouring import object_class
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text, theme
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.layouts import Annotation

_CLASS, _SIZE, _HIDE, _LOCK, _MODEL = range(5)
_FROM_A_MODEL = "Taken from a model"
_HOW_TO_DRAW = "Press R to draw a box, or P to place landmarks."


class ObjectsPanel(Panel):
    """The list of objects shares its selection with the canvas."""

    label_wanted = Signal()
    """The user wants to choose the record's label."""
    class_wanted = Signal()
    """The user wants to choose the selected objects' class."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.shown_changed, session.object_selection.changed, session.marked)
        self._session = session
        self._is_refreshing = False
        """While it is set, a change of the list's selection is not the user's."""
        metrics = self.fontMetrics()

        self.label = controls.named(QPushButton(), "Label")
        self.label.setToolTip("Change the record's label")
        self.label.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, Space still marks the record.
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._label_row = QWidget()

        self._objects = RowsModel("Class", "Size", "", "", "")
        self.list = ListTable(self._objects, "Objects", "")
        self.list.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.list.horizontalHeader().hide()
        self.list.setColumnWidth(_SIZE, metrics.horizontalAdvance("0000 × 000") + 8)
        self.list.setColumnWidth(_HIDE, 26)
        self.list.setColumnWidth(_LOCK, 26)
        self.list.setColumnWidth(_MODEL, 26)
        self.list.horizontalHeader().moveSection(_MODEL, _SIZE)

        self._details = RowsModel("", "Pixels", "Stored")
        self.details = ListTable(self._details, "Selected object", "")
        self.details.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        triggers = QTableView.EditTrigger
        self.details.setEditTriggers(triggers.AllEditTriggers & ~triggers.CurrentChanged)
        for column in (1, 2):
            self.details.setColumnWidth(column, metrics.horizontalAdvance("000.0, 000.0") + 10)
        self._arrange()

        self.label.clicked.connect(self.label_wanted)
        self.list.selectionModel().selectionChanged.connect(self._on_selected)
        self.list.clicked.connect(self._on_clicked)
        self.list.activated.connect(self._on_activated)

    def refresh(self) -> None:
        session = self._session
        shown = session.shown
        self._label_row.setVisible(shown is not None and session.layout.label.feature is not None)
        self._is_refreshing = True
        if shown is None:
            self._objects.show_rows([])
        else:
            self._show_label(shown.frame.annotation)
            guessed = session.document.model_objects(shown.number, shown.frame)
            self._show_objects(shown.frame.annotation, guessed)
        self._is_refreshing = False
        self._details.show_rows(detail_rows(session))
        self.details.setVisible(self._details.rowCount() > 0)
        QTimer.singleShot(0, self, self._scroll_to_selected)  # Once the list has its new rows and height.

    def _arrange(self) -> None:
        row = QHBoxLayout(self._label_row)
        row.setContentsMargins(8, 2, 8, 6)
        row.addWidget(plain_text.label("Label"))
        row.addWidget(self.label, 1)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.list)
        splitter.addWidget(self.details)
        splitter.setSizes([100, 220])
        self.column.addWidget(self._label_row)
        self.column.addWidget(splitter, 1)

    def _show_label(self, annotation: Annotation) -> None:
        self.label.setText(plain_text.menu_text(_label_text(annotation)[:60]))
        self.label.setIcon(theme.class_swatch(annotation.label))
        self.label.setEnabled(self._session.can_edit)

    def _show_objects(self, annotation: Annotation, guessed: list[int]) -> None:
        can_draw = self._session.layout.has_image
        self.list.set_empty_text(f"No objects. {_HOW_TO_DRAW}" if can_draw else "No objects.")
        self.list.viewport().update()
        self._objects.show(len(annotation), partial(self._row, annotation, guessed))
        self.list.setColumnHidden(_MODEL, not guessed)
        self._follow_selection()

    def _row(self, annotation: Annotation, guessed: list[int], index: int) -> list[Cell]:
        is_hidden = index in self._session.object_selection.hidden
        is_locked = index in self._session.object_selection.locked
        swatch = theme.class_swatch(object_class(annotation, index))
        faint = theme.colour(theme.Role.PlaceholderText).name()
        eye = theme.icon("eye-off") if is_hidden else theme.icon("eye", faint)
        lock = theme.icon("lock") if is_locked else theme.icon("unlock", faint)
        return [
            Cell(_object_name(annotation, index), swatch, muted=is_hidden),
            Cell(_size_text(annotation, index), muted=True),
            Cell(icon=eye, tip="Hide or show (H)"),
            Cell(icon=lock, tip="Lock or unlock (L)"),
            Cell(icon=theme.icon("model"), tip=_FROM_A_MODEL) if index in guessed else Cell(),
        ]

    def _follow_selection(self) -> None:
        selection = QItemSelection()
        model = self._objects
        for index in self._session.object_selection.selected:
            selection.select(model.index(index, 0), model.index(index, _MODEL))
        self.list.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _scroll_to_selected(self) -> None:
        only = self._session.object_selection.only
        if only is not None:
            self.list.scrollTo(self._objects.index(only, 0))

    def _on_selected(self) -> None:
        if self._is_refreshing:
            return
        ranges = self.list.selectionModel().selection().toList()
        rows = [row for each in ranges for row in range(each.top(), each.bottom() + 1)]
        self._session.object_selection.select(rows)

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
    if label is None or not name:
        return str(label)
    return with_id(label, name)


def _object_name(annotation: Annotation, index: int) -> str:
    """Call an object by its class, or else by its first kind of shape."""
    shape_names = (view.name_of(annotation, index) for view in SHAPE_VIEWS)
    return annotation.caption(index) or next(filter(None, shape_names), "object")


def _size_text(annotation: Annotation, index: int) -> str:
    box = annotation.box(index) or annotation.instance(index).bounds()
    return "" if box is None else f"{box.width:.0f} × {box.height:.0f}"
