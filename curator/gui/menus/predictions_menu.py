"""The part of the Model menu that deals with a detector's predictions."""

from curator.gui.commands import predictions
from curator.gui.commands.context import Context
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.embeddings_menu import TAKE_SUGGESTION
from curator.gui.state.view_state import Dock, Page
from curator.gui.state.workspace import Workspace


def _can_load(workspace: Workspace) -> bool:
    return can.browse(workspace) and workspace.session.layout.boxes is not None


def _has_features(workspace: Workspace) -> bool:
    return _can_load(workspace) and "image/detection/score" in workspace.session.features


def _are_loaded(workspace: Workspace) -> bool:
    return can.browse(workspace) and workspace.prediction_state.predictions is not None


def _has_proposal(workspace: Workspace) -> bool:
    is_editing = workspace.session.can_edit and workspace.view.page is Page.EDITOR
    return is_editing and workspace.prediction_state.proposal is not None


def _accept(context: Context) -> None:
    """One key says yes to a model, whether it proposes a box or a label."""
    if _has_proposal(context.workspace):
        predictions.accept(context)
    else:
        TAKE_SUGGESTION.run(context)


ACCEPT = Action(
    "prediction.accept",
    "&Accept Prediction",
    _accept,
    keys="Y",
    when=lambda workspace: _has_proposal(workspace) or TAKE_SUGGESTION.when(workspace),
)
REJECT = Action(
    "prediction.reject", "&Reject Prediction", predictions.reject, keys="Shift+Y", when=_has_proposal
)
SKIP = Action(
    "prediction.skip",
    "&Skip Prediction",
    lambda context: context.workspace.prediction_state.skip(),
    keys="W",
    when=lambda workspace: _has_proposal(workspace) and len(workspace.prediction_state.proposals) > 1,
)
BUTTONS = {"Accept": ACCEPT, "Reject": REJECT, "Skip": SKIP}

MENU = Menu(
    "&Predictions",
    [
        Action("predictions.open", "&Open Predictions…", predictions.choose_file, when=_can_load),
        Action(
            "predictions.features",
            "Use the &Detection Features",
            predictions.load_features,
            when=_has_features,
        ),
        Action(
            "predictions.panel",
            "Show &Figures",
            lambda context: context.shell.show_dock(Dock.PREDICTIONS),
            when=_are_loaded,
        ),
        None,
        ACCEPT,
        REJECT,
        SKIP,
        Action(
            "predictions.accept_all",
            "Accept A&ll Above the Confidence…",
            predictions.accept_all,
            when=lambda workspace: _are_loaded(workspace) and workspace.session.can_edit,
        ),
    ],
)
