"""The actions that compare with another version."""

from curator.gui.commands import comparing, viewing
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.needs import needs
from curator.gui.state.view_state import Page
from curator.gui.state.workspace import Workspace


@needs("another version: choose Compare with Another Version first")
def _is_comparing(workspace: Workspace) -> bool:
    return can.browse(workspace) and workspace.comparison_state.other is not None


@needs("a selected record of a comparison")
def _can_take(workspace: Workspace) -> bool:
    state = workspace.comparison_state
    if not can.edit(workspace) or not state.is_current or workspace.view.page is Page.OBJECTS:
        return False
    # While a mask is painted, these keys size the brush.
    return len(workspace.page_selection.selection) > 0 and not can.paint(workspace)


CHOOSE = Action("diff", "&Compare with Another Version…", comparing.choose_version, when=can.export)
PAGE = Action(
    "page.comparison",
    "Com&parison",
    lambda context: viewing.show_page(context, Page.COMPARISON),
    keys="Ctrl+5",
    when=_is_comparing,
    checked=can.is_on(Page.COMPARISON),
    icon="mirror",
)
KEEP_OURS = Action("diff.ours", "Keep &Ours", comparing.keep_ours, keys="[", when=_can_take)
TAKE_THEIRS = Action("diff.theirs", "Take &Theirs", comparing.take_theirs, keys="]", when=_can_take)
CLOSE = Action(
    "diff.close",
    "&End Comparison",
    lambda context: context.workspace.comparison_state.close(),
    when=_is_comparing,
)
BUTTONS = [KEEP_OURS, TAKE_THEIRS, CLOSE]

MENU = Menu("&Versions", [CHOOSE, PAGE, None, KEEP_OURS, TAKE_THEIRS, None, CLOSE])
