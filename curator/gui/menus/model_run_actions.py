"""The Model menu's actions that run a model."""

from curator.gui.commands import model_runs
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action

EMBED = Action("model.embed", "Co&mpute Embeddings…", model_runs.compute_embeddings, when=can.check_images)
DETECT = Action(
    "model.detect",
    "Run a &Detector…",
    model_runs.run_detector,
    when=can.run_detector,
)
