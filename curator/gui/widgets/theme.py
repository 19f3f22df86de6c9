"""Colours, icons and the style sheet, in light and dark."""

import functools

from PySide6.QtCore import QByteArray, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from curator import folders
from curator.gui.class_colours import class_rgb

Role = QPalette.ColorRole

LEFT = QColor("#2FA8FF")
MIDDLE = QColor("#FFFFFF")
RIGHT = QColor("#FF9F1C")
ERROR = QColor("#E5484D")
WARNING = QColor("#E08A00")
GOOD = QColor("#1F9D6B")

_PALETTES = {  # Light, then dark.
    Role.Window: ("#F3F4F6", "#23262B"),
    Role.Base: ("#FFFFFF", "#1A1C20"),
    Role.AlternateBase: ("#F7F8FA", "#202328"),
    Role.Button: ("#FBFBFC", "#30343B"),
    Role.WindowText: ("#1D2129", "#E4E6EA"),
    Role.Text: ("#1D2129", "#E4E6EA"),
    Role.ButtonText: ("#1D2129", "#E4E6EA"),
    Role.PlaceholderText: ("#666E7A", "#969DA8"),
    Role.Highlight: ("#2563EB", "#3B76F0"),
    Role.Accent: ("#2563EB", "#3B76F0"),
    Role.HighlightedText: ("#FFFFFF", "#FFFFFF"),
    Role.Link: ("#1D56D0", "#86ADFF"),
    Role.Light: ("#FFFFFF", "#3A3F47"),
    Role.Midlight: ("#E6E8EC", "#33373E"),
    Role.Mid: ("#D5D8DE", "#3C414A"),
    Role.Dark: ("#DFE2E7", "#121316"),
    Role.Shadow: ("#B4B8C0", "#555B66"),
    Role.ToolTipBase: ("#FFFFFF", "#30343B"),
    Role.ToolTipText: ("#1D2129", "#E4E6EA"),
}
_STYLE_SHEET = """
QToolBar { border: none; border-bottom: 1px solid palette(mid); padding: 3px 6px; spacing: 2px; }
QToolBar::separator { background: palette(mid); width: 1px; margin: 5px 6px; }
QToolButton { border: 1px solid transparent; border-radius: 5px; padding: 3px; }
QToolButton:hover { background: palette(midlight); }
QToolButton:checked, QToolButton:pressed { background: palette(mid); }
QToolButton:focus { border-color: palette(highlight); }
QToolButton::menu-indicator { image: none; }
QMainWindow::separator { background: palette(mid); width: 1px; height: 1px; }
QCheckBox::indicator:unchecked, QTableView::indicator:unchecked {
    border: 1px solid palette(placeholder-text); border-radius: 2px; background: palette(base);
    width: 12px; height: 12px;
}
QLineEdit { border: 1px solid palette(shadow); border-radius: 3px; padding: 2px; background: palette(base); }
QLineEdit:focus { border-color: palette(highlight); }
QAbstractSpinBox > QLineEdit, QComboBox > QLineEdit { border: none; padding: 0; }
QAbstractItemView QLineEdit { border-radius: 0; padding: 0; }
QStatusBar { border-top: 1px solid palette(mid); }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QStatusBar::item { border: none; }
QTableView, QTreeView { border: none; }
QHeaderView::section {
    background: palette(base); color: palette(placeholder-text); padding: 3px 4px;
    border: none; border-bottom: 1px solid palette(mid);
}
#banner { background: rgba(224, 138, 0, 45); border-bottom: 1px solid palette(mid); }
#dropTarget { border: 2px dashed palette(mid); border-radius: 14px; background: palette(base); }
"""


def apply_theme(choice: str = "system") -> None:
    """Set the application's palette and style sheet. `choice` is "light", "dark" or "system"."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = choice == "dark" or (choice == "system" and system_dark)
    palette = QPalette(QColor(_PALETTES[Role.Button][dark]), QColor(_PALETTES[Role.Window][dark]))
    for role, shades in _PALETTES.items():
        palette.setColor(role, QColor(shades[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#636973" if dark else "#A6ABB4"))
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE_SHEET)


def colour(role: Role) -> QColor:
    """Return a colour of the current palette."""
    return QApplication.palette().color(role)


def with_alpha(base: QColor, alpha: int) -> QColor:
    """Return the same colour with another opacity, from 0 to 255."""
    return QColor(base.red(), base.green(), base.blue(), alpha)


def class_colour(class_: int | str | None) -> QColor:
    """Return the colour of a class, given by its id or name."""
    return QColor(*class_rgb(class_))


class _TintedIcon(QIconEngine):
    """A line icon drawn at any scale, in the palette's colour of the moment."""

    def __init__(self, name: str, tint: str | None) -> None:
        super().__init__()
        self._name = name
        self._tint = tint

    def clone(self) -> QIconEngine:
        return _TintedIcon(self._name, self._tint)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        painter.drawPixmap(rect, self.pixmap(rect.size() * painter.device().devicePixelRatioF(), mode, state))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        group = QPalette.ColorGroup.Disabled if mode == QIcon.Mode.Disabled else QPalette.ColorGroup.Normal
        role = Role.HighlightedText if mode == QIcon.Mode.Selected else Role.WindowText
        tint = self._tint
        if tint is None or mode == QIcon.Mode.Selected:
            tint = QApplication.palette().color(group, role).name()
        return _render_icon(self._name, tint, size.width())


@functools.lru_cache(maxsize=512)
def _render_icon(name: str, tint: str, side: int) -> QPixmap:
    path = folders.resources() / "icons" / f"{name}.svg"
    drawing = path.read_bytes().replace(b"currentColor", tint.encode())
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing)).render(painter)
    return pixmap


@functools.cache
def icon(name: str, tint: str | None = None) -> QIcon:
    """Load an icon from the resources. Without a `tint`, it follows the theme."""
    return QIcon(_TintedIcon(name, tint))


@functools.lru_cache(maxsize=64)
def _draw_swatch(rgb: int) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(0, 0, 0, 90))
        painter.setBrush(QColor(rgb))
        painter.drawRoundedRect(9, 9, 30, 30, 8, 8)
    swatch = QIcon(pixmap)
    swatch.addPixmap(pixmap, QIcon.Mode.Selected)
    return swatch


@functools.cache
def blank_icon() -> QIcon:
    """Make an empty icon, which keeps a row's text in line with those that have one."""
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    return QIcon(pixmap)


def keycap(key: str) -> QIcon:
    """Make a wide icon of a key on the keyboard. It says "key", lest it be read as an id."""
    cap = QIcon(_draw_keycap(key, colour(Role.PlaceholderText).rgb()))
    cap.addPixmap(_draw_keycap(key, colour(Role.HighlightedText).rgb()), QIcon.Mode.Selected)
    return cap


@functools.cache
def _draw_keycap(key: str, rgb: int) -> QPixmap:
    pixmap = QPixmap(96, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        font = painter.font()
        font.setPixelSize(27)
        font.setBold(True)
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(rgb), 2))
        painter.drawRoundedRect(2, 2, 92, 44, 9, 9)
        painter.drawLine(8, 44, 88, 44)
        painter.drawText(pixmap.rect().adjusted(0, 0, 0, -4), Qt.AlignmentFlag.AlignCenter, f"key {key}")
    return pixmap


def class_swatch(class_: int | str | None) -> QIcon:
    """Make an icon of a class's colour."""
    return _draw_swatch(class_colour(class_).rgb())


def colour_swatch(fill: QColor) -> QIcon:
    """Make an icon of any colour."""
    return _draw_swatch(fill.rgb())
