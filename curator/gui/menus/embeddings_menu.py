"""The Model menu's actions that go by embeddings or class probabilities."""

from curator.gui.commands import embeddings
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.needs import needs
from curator.gui.state.workspace import Workspace


def _holds(workspace: Workspace, word: str) -> bool:
    """Whether a kind of attachment that ends in this word is there, of records or of objects."""
    return can.browse(workspace) and any(kind.endswith(word) for kind in workspace.model_state.attachments)


@needs("labels, and embeddings or class probabilities")
def _has_opinions(workspace: Workspace) -> bool:
    return _holds(workspace, "opinions")


@needs("embeddings: run Model ▸ Compute Embeddings first")
def _has_embeddings(workspace: Workspace) -> bool:
    return _holds(workspace, "embeddings")


@needs("a chosen finding of a suspect label")
def _has_suggestion(workspace: Workspace) -> bool:
    finding = workspace.finding_selection.current if can.edit(workspace) else None
    return finding is not None and finding.check == embeddings.LABEL_CHECK


OPEN = Action("embeddings.open", "Open &Embeddings…", embeddings.choose_file, when=can.browse)
FROM_FEATURE = Action(
    "embeddings.feature", "Embeddings from a Feat&ure…", embeddings.choose_feature, when=can.browse
)
PROBABILITIES = Action(
    "embeddings.probabilities", "Open &Class Probabilities…", embeddings.choose_probabilities, when=can.browse
)
SUSPECTS = Action(
    "embeddings.suspects",
    "Show Suspect &Labels",
    embeddings.show_suspects,
    when=_has_opinions,
)
TAKE_SUGGESTION = Action(
    "embeddings.take", "&Take Suggested Class", embeddings.take_suggestion, when=_has_suggestion
)
OUTLIERS = Action(
    "embeddings.outliers",
    "Sort by Outl&iers",
    embeddings.sort_by_outliers,
    when=_has_embeddings,
)

MENU = Menu("&Embeddings", [OPEN, FROM_FEATURE, PROBABILITIES, None, SUSPECTS, TAKE_SUGGESTION, OUTLIERS])
