"""The base of the grids, the filmstrip and the table, which show a `RecordSelection` and change it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from curator.gui.browse.records_model import RecordsModel
from curator.gui.widgets import theme

_Key = Qt.Key
_Modifier = Qt.KeyboardModifier
_SIDEWAYS_SCROLL = 120
"""In screen pixels, for one press of an arrow key."""


class RecordsView(QTableView):
    """Lists records, and selects them as a file manager does.

    A table view with fixed rows stays quick at ten million, where a list view visits every one.
    """

    opened = Signal()
    """The user asked to open the current record."""

    def __init__(self, model: RecordsModel, name: str) -> None:
        super().__init__()
        self.session = model.session
        self.records = model
        self.record_selection = model.record_selection
        self.setModel(model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.record_selection.view_changed.connect(self.rearrange)
        self.record_selection.view_grew.connect(self._grow)
        self.record_selection.moved.connect(self.reveal)
        for signal in (
            self.record_selection.selection_changed,
            self.session.edited,
            self.session.marked,
            self.session.findings_changed,
        ):
            signal.connect(self.repaint_records)

    @property
    def empty_text(self) -> str:
        """What the view says while it lists nothing."""
        if self.record_selection.view.chosen is None:
            return "This dataset has no records."
        return "No record matches the filter."

    def rearrange(self) -> None:
        """Lay the list out afresh, as near as can be to where it was scrolled."""
        top = self.verticalScrollBar().value()
        self.records.arrange(self.records.across, 0, len(self.record_selection.view))
        self.updateGeometries()
        self.verticalScrollBar().setValue(top)
        self.reveal()

    def reveal(self) -> None:
        """Scroll up or down to the current record."""
        if (position := self.record_selection.position) is not None:
            left = self.horizontalScrollBar().value()
            self.scrollTo(self.records.index_at(position))
            self.horizontalScrollBar().setValue(left)

    def repaint_records(self) -> None:
        """Paint the visible records again."""
        self.viewport().update()

    def _grow(self) -> None:
        self.records.grow(len(self.record_selection.view))
        self.repaint_records()

    def _position_under(self, event: QMouseEvent) -> int | None:
        return self.records.position(self.indexAt(event.position().toPoint()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        selection = self.record_selection
        position = self._position_under(event)
        if position is None:
            return
        if event.button() != Qt.MouseButton.LeftButton and selection.is_selected(selection.view[position]):
            return  # The context menu acts on the whole selection.
        extend = bool(event.modifiers() & _Modifier.ShiftModifier)
        toggle = bool(event.modifiers() & _Modifier.ControlModifier)
        selection.go(position, extend, toggle)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_dragging = event.buttons() & Qt.MouseButton.LeftButton and not event.modifiers()
        if not is_dragging or self.records.rowCount() <= 1:
            return
        position = self._position_under(event)
        if position is not None and position != self.record_selection.position:
            self.record_selection.go(position, extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._position_under(event) is not None:
            self.mousePressEvent(event)
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        selection = self.record_selection
        step = self._step_of(event.key())
        is_table = self.records.columnCount() > self.records.across
        if event.key() in (_Key.Key_Return, _Key.Key_Enter):
            self.opened.emit()
        elif step is None:
            event.ignore()
        elif is_table and event.key() in (_Key.Key_Left, _Key.Key_Right):
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() + _SIDEWAYS_SCROLL * step)
        elif event.modifiers() & _Modifier.ShiftModifier:
            selection.go((selection.position or 0) + step, extend=True)
        else:
            selection.step(step)

    def _step_of(self, key: int) -> int | None:
        """Return how many positions a key moves by, or None if it moves nothing."""
        row = self.records.across
        rows_in_view = self.viewport().height() // self.verticalHeader().defaultSectionSize()
        page = max(rows_in_view, 1) * row
        everything = len(self.record_selection.view)
        steps: dict[int, int] = {
            _Key.Key_Left: -1,
            _Key.Key_Right: 1,
            _Key.Key_Up: -row,
            _Key.Key_Down: row,
            _Key.Key_PageUp: -page,
            _Key.Key_PageDown: page,
            _Key.Key_Home: -everything,
            _Key.Key_End: everything,
        }
        return steps.get(key)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.session.is_open and not len(self.record_selection.view):
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colour(theme.Role.PlaceholderText))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.empty_text)
