"""The window's side of `Shell`: what commands ask of its widgets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from curator.gui.app import notices
from curator.gui.app.docks import Docks
from curator.gui.app.guessed_text import GuessedText
from curator.gui.app.page_stack import Pages
from curator.gui.bars.banners import Banners
from curator.gui.bars.filter import FilterBar
from curator.gui.browse.grid import Grid
from curator.gui.commands import viewing
from curator.gui.commands.context import Context, Offers
from curator.gui.menus.menu_bar import MENUS
from curator.gui.menus.shortcut_sheet import ShortcutsDialog
from curator.gui.state.view_state import Dock, Page
from curator.gui.state.workspace import Workspace

if TYPE_CHECKING:
    from curator.gui.canvas.canvas import Canvas

_ZOOM_STEP = 1.4


class ShellWindow(QMainWindow):
    """A main window with the pages, panels and bars of a workspace. `Window` adds the actions."""

    def __init__(self) -> None:
        super().__init__(animated=False)
        self.workspace = Workspace(self)
        self.session = self.workspace.session
        self.context = Context(self.workspace, self, self)
        self.pages = Pages(self.workspace)
        self.filter_bar = FilterBar(self.session, self.workspace.query_state, self.workspace.settings)
        self.banners = Banners()
        self.guessed_text = GuessedText(self.banners)
        self.docks = Docks(self, self.workspace)

    @property
    def canvas(self) -> Canvas:
        return self.pages.editor.canvas

    def show_dataset(self, remembered: Page | None, guesses: Sequence[str]) -> None:
        self.docks.set_visible(True)
        self.pages.show_best(remembered)
        notices.after_opening(self.context)
        for guess in guesses:
            self.guessed_text.show(guess)

    def show_welcome(self) -> None:
        self.docks.set_visible(False)
        self.workspace.view.show_page(Page.WELCOME)

    def show_dock(self, dock: Dock) -> None:
        self.docks.show(dock)

    def toggle_dock(self, dock: Dock) -> None:
        self.docks.toggle(dock)

    def reset_docks(self) -> None:
        self.docks.reset()

    def post_banner(self, topic: str, text: str, offers: Offers | None = None) -> None:
        self.banners.post(topic, text, offers)

    def dismiss_banner(self, topic: str) -> None:
        self.banners.dismiss(topic)

    def clear_banners(self) -> None:
        self.banners.clear()

    def focus_page(self) -> None:
        self.pages.page.setFocus()

    def focus_filter(self) -> None:
        if not self.filter_bar.isVisible():
            viewing.show_page(self.context, self.workspace.view.last_browser)
        self.filter_bar.condition.setFocus()
        self.filter_bar.condition.selectAll()

    def focus_next_panel(self) -> None:
        """Move the focus from the page to each panel in turn. The canvas keeps Tab for its objects."""
        page = self.pages.page
        areas = [page, *(widget for dock, widget in self.docks.all.items() if self.docks.is_shown(dock))]
        focused = QApplication.focusWidget()
        position = next((at for at, area in enumerate(areas) if focused and area.isAncestorOf(focused)), 0)
        target = areas[(position + 1) % len(areas)]
        if target is not page:
            controls = (each for each in target.findChildren(QWidget) if each.accessibleName())
            target = next((each for each in controls if each.isVisible()), target)
        target.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def is_filter_focused(self) -> bool:
        return self.focusWidget() is self.filter_bar.condition

    def clear_filter_text(self) -> None:
        self.filter_bar.condition.clear()

    def zoom(self, steps: int) -> None:
        page = self.pages.page
        if isinstance(page, Grid):
            page.zoom(steps)
        elif page is self.pages.map:
            self.pages.map.view.zoom(steps)
        else:
            self.canvas.zoom(_ZOOM_STEP**steps)

    def zoom_scale(self) -> float:
        return self.canvas.placement.scale

    def zoom_to_fit(self) -> None:
        if self.pages.page is self.pages.map:
            self.pages.map.view.fit()
        else:
            self.canvas.fit_image()

    def zoom_to_selection(self) -> None:
        self.canvas.zoom_to_selection()

    def zoom_to_actual_size(self) -> None:
        self.canvas.zoom(1 / self.canvas.placement.scale)

    def show_commands(self) -> None:
        from curator.gui.menus.palette import CommandPalette

        palette = CommandPalette(self, MENUS, self.workspace)
        if palette.run() and palette.chosen:
            palette.chosen.perform(self.context)

    def show_shortcuts(self) -> None:
        ShortcutsDialog(self, MENUS).run()

    def new_window(self) -> Context:
        other = type(self)()
        other.show()
        return other.context

    def close_all_windows(self) -> None:
        QApplication.closeAllWindows()
