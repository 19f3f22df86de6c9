"""The icon of an error or a warning."""

from PySide6.QtGui import QIcon

from curator.gui.widgets import theme


def severity_icon(severity: str) -> QIcon:
    """Return the coloured icon for "error" or "warning"."""
    colour = theme.ERROR if severity == "error" else theme.WARNING
    return theme.icon(severity, colour.name())
