"""What a command is given in place of the window."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from PySide6.QtWidgets import QWidget

from curator.gui.state.session import Session
from curator.gui.state.view_state import Dock, Page, ViewState
from curator.gui.state.workspace import Workspace

Offers = Mapping[str, Callable[[], object]]
"""A banner's buttons: the text of each, and what it does."""


class Shell(Protocol):
    """What only a window can do for a command: arrange panels, move the focus, zoom, and post banners."""

    def show_dataset(self, remembered: Page | None, guesses: Sequence[str]) -> None:
        """Arrange the window for a dataset that has just been opened, and say what is unusual about it."""

    def show_welcome(self) -> None:
        """Arrange the window for having nothing open."""

    def show_dock(self, dock: Dock) -> None: ...
    def toggle_dock(self, dock: Dock) -> None: ...
    def reset_docks(self) -> None: ...

    def post_banner(self, topic: str, text: str, offers: Offers | None = None) -> None: ...
    def dismiss_banner(self, topic: str) -> None: ...
    def clear_banners(self) -> None: ...

    def focus_page(self) -> None: ...
    def focus_filter(self) -> None: ...
    def focus_next_panel(self) -> None: ...
    def is_filter_focused(self) -> bool: ...
    def clear_filter_text(self) -> None: ...

    def zoom(self, steps: int) -> None: ...
    def zoom_scale(self) -> float: ...
    def zoom_to_fit(self) -> None: ...
    def zoom_to_selection(self) -> None: ...
    def zoom_to_actual_size(self) -> None: ...

    def show_commands(self) -> None: ...
    def show_shortcuts(self) -> None: ...
    def new_window(self) -> Context: ...
    def close_all_windows(self) -> None: ...


@dataclass(frozen=True)
class Context:
    """The state that a command reads and changes, the parent of its dialogs, and the window's shell."""

    workspace: Workspace
    parent: QWidget
    shell: Shell

    @property
    def session(self) -> Session:
        return self.workspace.session

    @property
    def view(self) -> ViewState:
        return self.workspace.view


Command = Callable[[Context], object]
