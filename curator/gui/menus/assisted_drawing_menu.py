"""The actions that draw with a model's help."""

from functools import partial

from curator.geometry import Box, Mask, Polygon, RotatedBox, Shape
from curator.gui.commands import assisted_drawing
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.needs import needs
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import Page
from curator.gui.state.workspace import Workspace


@needs("a record with an image")
def _can_outline(workspace: Workspace) -> bool:
    return can.draw(workspace) and can.see_image(workspace)


@needs("the editor, and a selected object")
def _can_outline_selected(workspace: Workspace) -> bool:
    return _can_outline(workspace) and can.edit_objects(workspace) and workspace.view.page is Page.EDITOR


@needs("a record with an image, in a layout whose outlines are objects")
def _can_choose_kind(workspace: Workspace) -> bool:
    return _can_outline(workspace) and not workspace.model_state.outlines_classes


@needs("the editor, an image, and a layout with landmarks")
def _can_propose_landmarks(workspace: Workspace) -> bool:
    return can.fit_landmarks(workspace) and can.see_image(workspace)


def _kind_action(kind: type[Shape], text: str) -> Action:
    return Action(
        f"model.outline-as.{kind.__name__.lower()}",
        text,
        partial(assisted_drawing.choose_kind, kind=kind),
        when=_can_choose_kind,
        checked=lambda workspace: can.browse(workspace) and workspace.model_state.outline_kind is kind,
        keeps_tool=True,
    )


OUTLINE = Action(
    "model.outline",
    "Outline &by Clicking",
    assisted_drawing.outline,
    keys="Shift+A",
    when=_can_outline,
    checked=can.uses(ToolKind.OUTLINE),
)
OUTLINE_SELECTED = Action(
    "model.outline-selected",
    "Outline Selected Ob&ject",
    assisted_drawing.outline_selected,
    keys="Ctrl+Shift+T",
    when=_can_outline_selected,
)
KINDS = Menu(
    "Store Outli&nes As",
    [
        _kind_action(Polygon, "&Polygons"),
        _kind_action(Mask, "&Masks"),
        _kind_action(RotatedBox, "&Rotated Boxes"),
        _kind_action(Box, "&Boxes"),
    ],
)
PROPOSE_LANDMARKS = Action(
    "model.landmarks",
    "Propose Landmar&ks",
    assisted_drawing.propose_landmarks,
    keys="Ctrl+P",
    when=_can_propose_landmarks,
)
ITEMS: list[Action | Menu | None] = [OUTLINE, OUTLINE_SELECTED, KINDS, PROPOSE_LANDMARKS, None]
