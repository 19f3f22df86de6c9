"""What changes only how things look."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from curator import desktop
from curator.document.quoting import quote_name
from curator.gui.browse.grid import Grid
from curator.gui.commands import landmarks
from curator.gui.menus.shortcut_sheet import ShortcutsDialog
from curator.gui.widgets import message_boxes, theme
from curator.version import VERSION

if TYPE_CHECKING:
    from curator.gui.app.window import Window


def show_page(window: Window, name: str) -> None:
    window.session.record_selection.steps_taken = 0  # The user has taken up the record that is current.
    if name != "editor":
        window.canvas.use(None)
        window.session.object_selection.select([])  # So that keys never act on objects that are out of sight.
    window.pages.show_page(name)


def escape(window: Window) -> None:
    """One step back at a time: the drag, the tool, the selection, then the editor itself."""
    canvas = window.canvas
    session = window.session
    if window.filter_bar.condition.hasFocus():
        window.pages.page.setFocus()
        clear_filter(window)
    elif landmarks.under_way(window):
        landmarks.cancel(window)
    elif canvas.tool.abandon():
        canvas.refresh()
    elif canvas.tool.name != "select":
        canvas.use(None)
    elif session.object_selection.selected:
        session.object_selection.select([])
    elif window.pages.current == "editor":
        show_page(window, window.pages.last_browsed)
    else:
        session.record_selection.step(0)


def select_all(window: Window) -> None:
    session = window.session
    if window.pages.current == "editor" and session.shown:
        session.object_selection.select(
            set(range(len(session.shown.frame.annotation))) - session.object_selection.hidden
        )
    else:
        (
            window.pages.crops.place if window.pages.current == "objects" else session.record_selection
        ).select_all()


def focus_filter(window: Window) -> None:
    if not window.filter_bar.isVisible():
        show_page(window, window.pages.last_browsed)
    window.filter_bar.condition.setFocus()
    window.filter_bar.condition.selectAll()


def clear_filter(window: Window) -> None:
    window.filter_bar.condition.clear()
    window.query_state.refine(where="", subset=None)


def sort_by_column(window: Window, column: int) -> None:
    name = quote_name(window.pages.table.rows.names[column - 1]) if column else "record"
    old = window.query_state.filter
    window.query_state.refine(
        order_by=name, descending=(old.order_by or "record") == name and not old.descending
    )


def zoom(window: Window, steps: int) -> None:
    if isinstance(page := window.pages.page, Grid):
        page.zoom(steps)
    else:
        window.canvas.zoom(1.4**steps)


def actual_size(window: Window) -> None:
    window.canvas.zoom(1 / window.canvas.placement.scale)


def toggle_panel(window: Window, name: str) -> None:
    window.docks.toggle(name)


def focus_next_panel(window: Window) -> None:
    """The canvas keeps Tab for its objects, so this is the keyboard's way out of it."""
    docks = window.docks
    areas: list[QWidget] = [
        window.pages.page,
        *(d for name, d in docks.all.items() if docks.is_shown(name)),
    ]
    focused = QApplication.focusWidget()
    at = next((at for at, area in enumerate(areas) if focused and area.isAncestorOf(focused)), 0)
    area = areas[(at + 1) % len(areas)]
    inside = (each for each in area.findChildren(QWidget) if each.isVisible() and each.accessibleName())
    (area if area is areas[0] else next(inside, area)).setFocus(Qt.FocusReason.ShortcutFocusReason)


def set_theme(window: Window, name: str) -> None:
    window.settings.set("theme", name)
    theme.apply_theme(name)


def show_shortcuts(window: Window) -> None:
    ShortcutsDialog(window, window.commands.menus).run()


def toggle_desktop_entry(window: Window) -> None:
    if desktop.is_installed():
        desktop.remove()
    else:
        desktop.install()
        window.session.status_message.emit(
            "Curator is now in your applications menu, and opens TFRecord files."
        )


def about(window: Window) -> None:
    message_boxes.tell(window, f"Curator {VERSION}", "See, correct and export training data where it lies.")
