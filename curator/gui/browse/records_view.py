"""What the grid, the filmstrip and the table have in common: they show the cursor's view, and move it."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session
from curator.gui.widgets import theme

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_Key = Qt.Key


class RecordsModel(QAbstractTableModel):
    """Positions in the view, `across` to a row. It keeps its own count, so that growth is announced."""

    def __init__(self, session: Session, place: RecordSelection) -> None:
        super().__init__(session)
        self.session = session
        self.place = place
        self.across = 1
        self.first = 0
        self.count = 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else -(-self.count // self.across)

    def position(self, index: Index) -> int | None:
        at = index.row() * self.across + (index.column() if self.across > 1 else 0)
        is_there = index.isValid() and at < self.count and self.first + at < len(self.place.view)
        return self.first + at if is_there else None

    def number(self, index: Index) -> int | None:
        position = self.position(index)
        return None if position is None else self.place.view[position]

    def index_at(self, position: int) -> QModelIndex:
        return self.index(*divmod(position - self.first, self.across))

    def arrange(self, across: int, first: int, count: int) -> None:
        self.beginResetModel()
        self.across = max(across, 1)
        self.first = first
        self.count = count
        self.endResetModel()

    def grow(self, count: int) -> None:
        rows = self.rowCount()
        new_rows = -(-count // self.across)
        if new_rows > rows:
            self.beginInsertRows(ROOT, rows, new_rows - 1)
        self.count = count
        if new_rows > rows:
            self.endInsertRows()


class RecordsView(QTableView):
    """A table view with fixed rows stays quick at ten million. A list view visits every one."""

    opened = Signal()

    def __init__(self, session: Session, model: RecordsModel, name: str) -> None:
        super().__init__()
        self.session = session
        self.records = model
        self.place = model.place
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
        self.place.view_changed.connect(self.rearrange)
        self.place.view_grew.connect(self._grow)
        self.place.moved.connect(self.reveal)
        for signal in (
            self.place.selection_changed,
            session.edited,
            session.marked,
            session.findings_changed,
        ):
            signal.connect(self.repaint_records)

    @property
    def empty_text(self) -> str:
        return (
            "This dataset has no records."
            if self.place.view.chosen is None
            else "No record matches the filter."
        )

    def rearrange(self) -> None:
        top = self.verticalScrollBar().value()
        self.records.arrange(self.records.across, 0, len(self.place.view))
        self.updateGeometries()
        self.verticalScrollBar().setValue(top)
        self.reveal()

    def reveal(self) -> None:
        if (position := self.place.position) is not None:
            left = self.horizontalScrollBar().value()
            self.scrollTo(self.records.index_at(position))
            self.horizontalScrollBar().setValue(left)

    def repaint_records(self) -> None:
        self.viewport().update()

    def _grow(self) -> None:
        self.records.grow(len(self.place.view))
        self.repaint_records()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        record_selection = self.place
        position = self.records.position(self.indexAt(event.position().toPoint()))
        if position is None or (
            event.button() != Qt.MouseButton.LeftButton
            and record_selection.is_selected(record_selection.view[position])
        ):
            return
        held = event.modifiers()
        record_selection.go(
            position,
            bool(held & Qt.KeyboardModifier.ShiftModifier),
            bool(held & Qt.KeyboardModifier.ControlModifier),
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self.records.position(self.indexAt(event.position().toPoint()))
        dragging = event.buttons() & Qt.MouseButton.LeftButton and not event.modifiers()
        if dragging and position not in (None, self.place.position) and self.records.rowCount() > 1:
            self.place.go(position or 0, extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.records.position(self.indexAt(event.position().toPoint())) is not None:
            self.mousePressEvent(event)
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        record_selection = self.place
        across = self.records.across
        page = max(self.viewport().height() // self.verticalHeader().defaultSectionSize(), 1) * across
        steps: dict[int, int] = {_Key.Key_Up: -across, _Key.Key_Down: across, _Key.Key_PageUp: -page}
        steps |= {
            _Key.Key_PageDown: page,
            _Key.Key_Home: -len(record_selection.view),
            _Key.Key_End: len(record_selection.view),
        }
        sideways: dict[int, int] = {_Key.Key_Left: -1, _Key.Key_Right: 1}
        if event.key() in (_Key.Key_Return, _Key.Key_Enter):
            self.opened.emit()
        elif event.key() in sideways and self.records.columnCount() > across:
            self.horizontalScrollBar().setValue(
                self.horizontalScrollBar().value() + 120 * sideways[event.key()]
            )
        elif (step := (steps | sideways).get(event.key())) is not None:
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                record_selection.go((record_selection.position or 0) + step, extend=True)
            else:
                record_selection.step(step)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.session.is_open and not len(self.place.view):
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colour(theme.Role.PlaceholderText))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.empty_text)
