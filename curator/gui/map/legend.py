"""The list of the map's colours."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from curator.gui.map.colouring import Entry, Rgb
from curator.gui.map.view import point_colour
from curator.gui.widgets import plain_text

_CODE = Qt.ItemDataRole.UserRole
_SWATCH = 12


class Legend(QTreeWidget):
    """Has a line for each colour that some point has, with their count."""

    chosen = Signal(int)
    """A position in the entries."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[Entry] = []
        self.setAccessibleName("Legend")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setIconSize(QSize(_SWATCH, _SWATCH))
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the records.
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemClicked.connect(lambda item: self.chosen.emit(item.data(0, _CODE)))

    def show_entries(self, entries: list[Entry]) -> None:
        if entries != self._entries:
            self._entries = entries
            self._fill()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.topLevelItemCount():
            self._fill()

    def _fill(self) -> None:
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self.addTopLevelItems([_item(code, entry) for code, entry in enumerate(self._entries) if entry.count])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)


def _item(code: int, entry: Entry) -> QTreeWidgetItem:
    item = QTreeWidgetItem([entry.title, f"{entry.count:,}"])
    item.setData(0, _CODE, code)
    item.setIcon(0, _swatch(entry.rgb))
    item.setToolTip(0, plain_text.tooltip(f"{entry.title}\nClick to show only these."))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item


def _swatch(rgb: Rgb) -> QIcon:
    pixmap = QPixmap(2 * _SWATCH, 2 * _SWATCH)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(point_colour(rgb))
        painter.drawEllipse(pixmap.rect().adjusted(1, 1, -1, -1))
    return QIcon(pixmap)
