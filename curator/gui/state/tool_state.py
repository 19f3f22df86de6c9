"""Which tool is in use in the editor, and what commands can ask of it."""

from __future__ import annotations

from enum import Enum, auto
from typing import ClassVar

from PySide6.QtCore import QObject, Signal

from curator.document import Edit
from curator.gui.state.session import Session


class ToolKind(Enum):
    """Which button of the editor's toolbar is down."""

    SELECT = auto()
    BOX = auto()
    LANDMARKS = auto()
    POLYGON = auto()
    ROTATED_BOX = auto()
    CUT = auto()
    BRUSH = auto()
    ERASER = auto()
    FILL = auto()
    PAINT_POLYGON = auto()
    ERASE_POLYGON = auto()
    OUTLINE = auto()


class Tool:
    """A tool as commands see it. By default it has no work under way, and each method does nothing.

    `CanvasTool` adds the mouse and painting.
    """

    kind: ClassVar[ToolKind] = ToolKind.SELECT
    takes_class: ClassVar[bool] = False
    """Whether the digit keys choose the class of what it draws next."""
    goes_on_after_digit: ClassVar[bool] = False
    """Whether a digit is for the work under way, and so does not end it."""
    paints_masks: ClassVar[bool] = False
    successor: Tool | None = None
    """The tool that comes back when this one has built its shape."""

    @property
    def has_steps(self) -> bool:
        """Whether it is building a shape of the record on show, so that Skip, Finish and Delete act on it."""
        return False

    @property
    def has_unstored_work(self) -> bool:
        """Whether it holds something that the user would not want to lose."""
        return False

    @property
    def can_go_back(self) -> bool:
        """Whether Undo takes back one of its steps, and not an edit."""
        return False

    @property
    def can_go_forward(self) -> bool:
        """Whether Redo repeats one of its steps, and not an edit."""
        return False

    def back(self) -> None:
        """Take back the latest step."""

    def forward(self) -> None:
        """Repeat the step that was taken back last."""

    def skip(self) -> None:
        """Leave out the next step."""

    def finish(self) -> None:
        """Store the shape without its remaining steps."""

    def reopen(self) -> None:
        """Go on from before the last step, now that the edit which that step completed is undone."""

    def resume(self, is_new_record: bool) -> None:
        """Go on, now that another record is on show or a shape is complete."""

    def cancel(self) -> bool:
        """Give up the drag under way, or else the tool, as Esc does. Returns whether there was either."""
        return False

    def abandon_drag(self) -> bool:
        """Give up the drag under way, and return whether there was one."""
        return False

    def may_stop(self) -> bool:
        """Store any unstored work, and end. Returns False if the user would rather go on."""
        return True

    def leave(self) -> None:
        """Deal with any unstored work, now that another tool has taken over."""


class ToolState(QObject):
    """Holds the tool in use."""

    changed = Signal()
    """Another tool is in use, or the tool's work has changed."""
    started = Signal()
    """A tool other than the default has been taken up."""
    arrived = Signal()
    """Another record or frame is on show, and the tool has taken it up."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._default = Tool()
        self._objects_on_show: tuple[int, int, int] | None = None
        """The numbers of the record and its frame, and the count of its objects."""
        self.current = self._default
        self.completed: tuple[Tool, Edit] | None = None
        """A tool whose last step has just made this edit. It holds until the user takes up another tool."""
        session.shown_changed.connect(self._follow_record)

    def set_default(self, tool: Tool) -> None:
        """Set the tool that is in use when no other is."""
        self._default = tool
        self.use(None)

    def use(self, tool: Tool | None) -> None:
        """Take up a tool, or with None the default one."""
        self.completed = None
        old = self.current
        self.current = tool or self._default
        old.abandon_drag()
        old.leave()
        if tool is not None:
            self.started.emit()
        self.changed.emit()

    def _follow_record(self) -> None:
        """End what the tool was doing to objects that may have gone, and go on with those on show."""
        shown = self._session.shown
        before = self._objects_on_show
        self._objects_on_show = None
        if shown is not None:
            self._objects_on_show = (shown.number, shown.frame.number, len(shown.frame.annotation))
        self.current.abandon_drag()
        now = self._objects_on_show
        if now == before:
            return
        if now is None:
            self.use(None)
            return
        if self.current.has_steps:
            self.use(self.current.successor)
        if before is None or now[:2] != before[:2]:
            self.completed = None
            self.current.resume(is_new_record=True)
            self.arrived.emit()
