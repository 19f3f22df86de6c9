"""What the window is showing and what is chosen in it. None of this changes the data."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.gui.state.brush_state import BrushState
from curator.gui.state.landmark_shapes import SeenShape
from curator.gui.state.layer_state import LayerState
from curator.gui.state.modes import Modes
from curator.gui.state.nudge_run import NudgeRun
from curator.gui.state.record_selection import MoveRequest
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.state.tool_state import ToolState
from curator.layouts import Label

if TYPE_CHECKING:
    from curator.export import Plan
    from curator.layouts.clipboard import Clipping


class Page(Enum):
    """What fills the middle of the window. The values are stored in the settings."""

    WELCOME = "welcome"
    GRID = "grid"
    OBJECTS = "objects"
    TABLE = "table"
    EDITOR = "editor"
    COMPARISON = "comparison"
    BLOBS = "blobs"
    SCALARS = "scalars"
    MAP = "map"

    @property
    def is_browser(self) -> bool:
        """Whether it lists many records at once."""
        return self in (Page.GRID, Page.OBJECTS, Page.TABLE, Page.MAP)


class Dock(Enum):
    """A panel beside or below the page. The values are stored in the settings."""

    OUTLINE = "outline"
    OBJECTS = "objects"
    FEATURES = "features"
    FINDINGS = "findings"
    CHARTS = "charts"
    CHANGES = "changes"
    JOBS = "jobs"
    PREDICTIONS = "predictions"


@dataclass(frozen=True)
class ChosenClass:
    """A class that is chosen in the outline."""

    class_: Label
    is_label: bool
    """Whether it is a record's label, and not a box's class."""


class ViewState(QObject):
    """The page, the tool, the panels, the display options and the clipboard of one window."""

    changed = Signal()
    """Anything here has changed."""
    page_changed = Signal()

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self._session = session
        self._chosen_feature: str | None = None
        self.page = Page.WELCOME
        self.last_browser = Page.GRID
        """The page that Esc goes back to from the editor."""
        self.shown_docks: frozenset[Dock] = frozenset()
        self.modes = Modes(self, settings)
        self.brush = BrushState(session, settings)
        self.nudges = NudgeRun(session)
        self.seen_shape = SeenShape(session)
        self.shows_objects = True
        self.chosen_class: ChosenClass | None = None
        self.clipboard: list[Clipping] = []
        self.last_plan: Plan | None = None
        """The settings of the latest export."""
        self.tools = ToolState(session)
        self.layers = LayerState(session)
        self.page_changed.connect(self.changed)
        session.record_selection.about_to_move.connect(self._finish_tool_work)
        self.tools.changed.connect(self.changed)
        self.tools.arrived.connect(self._select_lone_object)
        self.brush.changed.connect(self.changed)
        self.modes.changed.connect(self.changed)
        self.tools.started.connect(lambda: self.set_shows_objects(True))

    @property
    def chosen_feature(self) -> str | None:
        """The feature that is chosen in the Features panel, if the record on show has it."""
        shown = self._session.shown
        if shown is None or self._chosen_feature not in shown.frame.whole:
            return None
        return self._chosen_feature

    def choose_feature(self, name: str | None) -> None:
        """Make a feature the one that the feature commands act on."""
        if name != self._chosen_feature:
            self._chosen_feature = name
            self.changed.emit()

    def show_page(self, page: Page) -> None:
        """Turn to a page."""
        self.page = page
        if page.is_browser:
            self.last_browser = page
        self.page_changed.emit()
        self._select_lone_object()

    def set_shown_docks(self, docks: frozenset[Dock]) -> None:
        """Record which panels the user can see."""
        if docks != self.shown_docks:
            self.shown_docks = docks
            self.changed.emit()

    def set_shows_objects(self, shows: bool) -> None:
        """Show or hide every object in the editor."""
        self.shows_objects = shows
        self.changed.emit()

    def _select_lone_object(self) -> None:
        """Do so in the editor only, and not while a digit would be meant for the next box."""
        if self.page is Page.EDITOR and not self.tools.current.takes_class:
            self._session.object_selection.select_lone_object()

    def _finish_tool_work(self, request: MoveRequest) -> None:
        if not self.tools.current.may_stop():
            request.refuse()
