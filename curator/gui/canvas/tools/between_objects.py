"""The landmark tool while it has no object to ask about."""

from collections.abc import Callable

from curator.gui.canvas.tools.select import SelectTool
from curator.gui.state.session import Session
from curator.gui.state.tool_state import Tool, ToolKind
from curator.gui.state.view_state import ViewState


class BetweenObjectsTool(SelectTool):
    """Selects and adjusts as usual, and takes up the placing again at the next object or record."""

    kind = ToolKind.LANDMARKS

    def __init__(self, session: Session, view: ViewState, go_on: Callable[[Tool, bool], None]) -> None:
        """`go_on` is given this tool, and whether the record is a new one."""
        super().__init__(session, view)
        self._go_on = go_on

    @property
    def hint(self) -> str:
        return "Drag a point to correct it.   P: place again   D: next record   Esc: stop"

    def resume(self, is_new_record: bool) -> None:
        self._go_on(self, is_new_record)

    def cancel(self) -> bool:
        if not super().cancel():
            self.view.tools.use(None)
        return True
