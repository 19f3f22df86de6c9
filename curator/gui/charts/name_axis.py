"""An axis that can write a name under each of many bars."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter

_SLANT = -50
"""In degrees."""
_LONGEST_NAME = 76
_HEIGHT = 70


class NameAxis(pg.AxisItem):  # type: ignore[misc]
    """A bottom axis. While it has `names`, it writes the nth at a slant under x = n."""

    def __init__(self) -> None:
        super().__init__("bottom")
        self.names: Sequence[str] = ()

    def set_names(self, names: Sequence[str]) -> None:
        """Show these in the place of numbers. With none, it is an ordinary axis again."""
        self.names = names
        self.setTicks([[]] if names else None)
        self.setHeight(_HEIGHT if names else None)

    def drawPicture(self, painter: QPainter, *specs: Any) -> None:
        super().drawPicture(painter, *specs)
        low, high = self.range
        metrics = QFontMetrics(painter.font())
        painter.setPen(self.textPen())
        painter.setClipping(False)
        for position, name in enumerate(self.names):
            if low <= position <= high:
                text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME)
                painter.save()
                painter.translate((position - low) / (high - low) * self.size().width(), 5)
                painter.rotate(_SLANT)
                painter.drawText(-metrics.horizontalAdvance(text), metrics.ascent() // 2, text)
                painter.restore()
