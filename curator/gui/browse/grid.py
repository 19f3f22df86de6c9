"""Thumbnails in as many columns as fit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent

from curator.gui.browse.tiles import PADDING, TileView
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session

SIDES = (64, 88, 116, 152, 200, 272, 352)
_DEFAULT_SIDE = 152


class Grid(TileView):
    """A grid that scrolls down, and zooms in the steps of `SIDES`."""

    def __init__(self, session: Session, side: int, record_selection: RecordSelection, name: str) -> None:
        super().__init__(session, side if side in SIDES else _DEFAULT_SIDE, record_selection, name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def zoom(self, steps: int) -> None:
        """Make the thumbnails larger, or with negative `steps` smaller."""
        wanted = SIDES.index(self.side) + steps
        self.set_side(SIDES[min(max(wanted, 0), len(SIDES) - 1)])
        self._fit_columns()
        self.reveal()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta().y()
        if turn and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1 if turn > 0 else -1)
        else:
            self.verticalScrollBar().setSingleStep(self.side // 3)
            super().wheelEvent(event)

    def _fit_columns(self) -> None:
        width = self.viewport().width()
        across = max(width // (self.side + 2 * PADDING), 1)
        self.horizontalHeader().setDefaultSectionSize(width // across)
        if across != self.records.across:
            self.records.arrange(across, 0, len(self.record_selection.view))
            self.updateGeometries()
            self.reveal()
