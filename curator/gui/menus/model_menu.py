"""The Model menu: what a model says of the dataset."""

from curator.gui.menus import assisted_drawing_menu, embeddings_menu, model_run_actions, predictions_menu
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu

FORGET = Action(
    "model.forget",
    "&Forget Embeddings and Predictions",
    lambda context: context.workspace.model_state.detach_all(),
    when=can.forget_models,
)

MENU = Menu(
    "&Model",
    [
        model_run_actions.EMBED,
        model_run_actions.DETECT,
        None,
        *assisted_drawing_menu.ITEMS,
        predictions_menu.MENU,
        embeddings_menu.MENU,
        FORGET,
    ],
)
