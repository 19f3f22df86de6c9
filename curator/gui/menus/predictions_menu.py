"""The part of the Model menu that deals with a detector's predictions."""

from curator.gui.commands import predictions
from curator.gui.commands.context import Context
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.embeddings_menu import TAKE_SUGGESTION
from curator.gui.menus.needs import needs
from curator.gui.state.view_state import Dock, Page
from curator.gui.state.workspace import Workspace


@needs("a layout with boxes")
def _can_load(workspace: Workspace) -> bool:
    return can.browse(workspace) and workspace.session.layout.boxes is not None


@needs("records that hold image/detection features")
def _has_features(workspace: Workspace) -> bool:
    return _can_load(workspace) and "image/detection/score" in workspace.session.features


@needs("predictions: open some, or run a detector")
def _are_loaded(workspace: Workspace) -> bool:
    return can.browse(workspace) and workspace.prediction_state.predictions is not None


@needs("the editor, and a prediction that differs from the labels")
def _has_proposal(workspace: Workspace) -> bool:
    is_editing = workspace.session.can_edit and workspace.view.page is Page.EDITOR
    return is_editing and workspace.prediction_state.proposal is not None


@needs("a prediction on offer in the editor, or a suggested class")
def _can_accept(workspace: Workspace) -> bool:
    return _has_proposal(workspace) or TAKE_SUGGESTION.when(workspace)


@needs("several predictions on offer in the editor")
def _can_skip(workspace: Workspace) -> bool:
    return _has_proposal(workspace) and len(workspace.prediction_state.proposals) > 1


@needs("predictions: open some, or run a detector")
def _can_accept_all(workspace: Workspace) -> bool:
    return _are_loaded(workspace) and workspace.session.can_edit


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
    when=_can_accept,
)
REJECT = Action(
    "prediction.reject", "&Reject Prediction", predictions.reject, keys="Shift+Y", when=_has_proposal
)
SKIP = Action(
    "prediction.skip",
    "&Skip Prediction",
    predictions.skip,
    keys="W",
    when=_can_skip,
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
            when=_can_accept_all,
        ),
    ],
)
