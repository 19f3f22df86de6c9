"""The row of thumbnails under the editor."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent, QWheelEvent
from PySide6.QtWidgets import QTableView

from curator.gui.browse.tiles import TileView
from curator.gui.state.session import Session

_SIDE = 68
_REACH = 500
"""The strip holds this many records on either side of the current one."""
_MARGIN = 50
"""It is laid out afresh when the current record is this near to one of its ends."""


class Filmstrip(TileView):
    """Keeps the current record in its middle, and holds only the records near that."""

    has_captions = False

    def __init__(self, session: Session) -> None:
        super().__init__(session, _SIDE, session.record_selection, "Filmstrip")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(self.verticalHeader().defaultSectionSize())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def rearrange(self) -> None:
        total = len(self.record_selection.view)
        position = self.record_selection.position or 0
        first = max(position - _REACH, 0)
        count = min(total - first, 2 * _REACH)
        self.records.arrange(count, first, count)
        self.setVisible(total > 1)
        self.updateGeometries()
        self._centre()

    def reveal(self) -> None:
        position = self.record_selection.position or 0
        start = self.records.first
        end = start + self.records.count
        is_near_start = start > 0 and position < start + _MARGIN
        is_near_end = end < min(position + _MARGIN, len(self.record_selection.view))
        if is_near_start or is_near_end:
            self.rearrange()
        else:
            self._centre()

    def showEvent(self, event: QShowEvent) -> None:
        self._centre()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() - event.angleDelta().y() - event.angleDelta().x())

    def _grow(self) -> None:
        self.reveal()

    def _centre(self) -> None:
        if (position := self.record_selection.position) is not None:
            self.scrollTo(self.records.index_at(position), QTableView.ScrollHint.PositionAtCenter)
