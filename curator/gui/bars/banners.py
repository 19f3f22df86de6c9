"""Notices above the records. They inform and offer, and never block."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from curator.gui.widgets import controls, plain_text


class Banners(QWidget):
    """A stack of banners, at most one for each topic."""

    def __init__(self) -> None:
        super().__init__()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._frames: dict[str, QFrame] = {}
        self.texts: dict[str, str] = {}

    def post(self, topic: str, text: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        """Show a banner, with a button for each offer. It replaces an earlier one on the same topic."""
        if self.texts.get(topic) == text:
            return
        self.dismiss(topic)
        banner = QFrame()
        banner.setObjectName("banner")
        row = QHBoxLayout(banner)
        row.setContentsMargins(10, 4, 6, 4)
        row.addWidget(plain_text.label(text, wrap=True), 1)
        for title, accept in (offers or {}).items():
            row.addWidget(controls.push_button(title, accept))
        close = controls.icon_button("close", "Dismiss")
        close.clicked.connect(lambda: self.dismiss(topic))
        row.addWidget(close)
        self._column.addWidget(banner)
        self._frames[topic] = banner
        self.texts[topic] = text

    def dismiss(self, topic: str) -> None:
        """Remove a topic's banner, if there is one."""
        if banner := self._frames.pop(topic, None):
            del self.texts[topic]
            banner.hide()
            banner.deleteLater()

    def clear(self) -> None:
        """Remove every banner."""
        for topic in list(self._frames):
            self.dismiss(topic)
