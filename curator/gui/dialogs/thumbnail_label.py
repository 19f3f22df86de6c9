"""Thumbnails in a dialog."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel

from curator.gui.render.thumbnails import Thumbnail
from curator.gui.widgets import plain_text


class ThumbnailLabel(QLabel):
    """A square that holds a thumbnail, or the reason why there is none."""

    def __init__(self, side: int) -> None:
        super().__init__(
            alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True, textFormat=Qt.TextFormat.PlainText
        )
        self.setFixedSize(side, side)

    def show_thumbnail(self, thumbnail: Thumbnail) -> None:
        """Replace what the label shows."""
        self.setToolTip(plain_text.tooltip(thumbnail.problem or thumbnail.caption))
        if thumbnail.problem:
            self.setText(thumbnail.problem[:160])
        else:
            self.setPixmap(QPixmap.fromImage(thumbnail.image))
