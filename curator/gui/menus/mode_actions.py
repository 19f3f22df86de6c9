"""The actions that switch a way of working on and off."""

from functools import partial

from curator.gui.commands import viewing
from curator.gui.menus.action import Action
from curator.gui.state.modes import Mode


def _mode_action(id_: str, text: str, mode: Mode, keys: str = "", icon: str = "") -> Action:
    return Action(
        id_,
        text,
        partial(viewing.toggle_mode, mode=mode),
        keys=keys,
        checked=lambda workspace: workspace.view.modes.is_on(mode),
        icon=icon,
        keeps_tool=True,
    )


ADVANCE = _mode_action(
    "advance", "Ad&vance After Reviewing or Dropping", Mode.ADVANCE, "Shift+Space", "advance"
)
POINTS_FOLLOW = _mode_action("follow", "Landmarks &Follow Their Box", Mode.POINTS_FOLLOW)
BOX_THEN_POINTS = _mode_action("box.leads", "New Box Leads &Into Its Landmarks", Mode.BOX_THEN_POINTS)
ZOOM_FOLLOWS = _mode_action("zoom.follows", "Zoom Follo&ws the Selection", Mode.ZOOM_FOLLOWS, "Shift+Z")
CAPTIONS = _mode_action("captions", "Captions", Mode.CAPTIONS, "Shift+T")
