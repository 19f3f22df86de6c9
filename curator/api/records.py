"""The class that `curator.open` returns."""

from __future__ import annotations

from curator.api.drawing import Drawing
from curator.api.editing import Editing
from curator.api.embeddings import WithEmbeddings
from curator.api.exporting import Exporting
from curator.api.inspecting import Inspecting
from curator.api.model_runs import RunningModels
from curator.api.predictions import WithPredictions
from curator.api.reviewing import Reviewing


class Records(
    Editing, Reviewing, Exporting, Inspecting, WithEmbeddings, WithPredictions, RunningModels, Drawing
):
    """A dataset, or some of its records. Dropped records keep their place until `save`."""
