"""The base of the docked panels."""

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget


class Panel(QWidget):
    """A column of widgets that refreshes once after a burst of signals, and only while it is visible."""

    def __init__(self, *signals: SignalInstance) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._refresh_if_visible)
        for signal in signals:
            signal.connect(self.refresh_soon)

    def refresh(self) -> None:
        """Bring the panel up to date."""
        raise NotImplementedError

    def refresh_soon(self) -> None:
        """Refresh when control returns to the event loop."""
        self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_soon()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()
