"""The banner that names the text files whose encoding was guessed."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from curator.gui.bars.banners import Banners
from curator.text import guess_listeners

_TOPIC = "encoding"


class GuessedText(QObject):
    """Listens from its making until `stop`. A file may be read on any thread."""

    _reported = Signal(str)

    def __init__(self, banners: Banners) -> None:
        super().__init__(banners)
        self._banners = banners
        self._reported.connect(self._on_reported, Qt.ConnectionType.QueuedConnection)
        guess_listeners.append(self._report)

    def show(self, message: str) -> None:
        shown = self._banners.texts.get(_TOPIC, "")
        if message not in shown:
            self._banners.post(_TOPIC, f"{shown}\n{message}".strip())

    def stop(self) -> None:
        guess_listeners.remove(self._report)

    def _report(self, message: str) -> None:
        self._reported.emit(message)

    def _on_reported(self, message: str) -> None:
        """Of several windows, the one in use asked for the file."""
        active = QApplication.activeWindow()
        own = self._banners.window()
        if active is None or own in (active, active.parentWidget()):
            self.show(message)
