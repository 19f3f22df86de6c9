"""Running stand-in models from the Model menu, in the real worker process."""

import numpy as np
from PySide6.QtGui import QGuiApplication

from curator.embeddings.vectors import OBJECT_EMBEDDINGS, embeddings_of
from curator.predictions.predictions import predictions_of
from tests.gui.dialogs import form
from tests.support.models import hub, model, without_extra  # noqa: F401


def test_without_the_extra_the_window_says_how_to_add_it(ui, pets, without_extra):  # noqa: F811
    ui.drop(pets)
    ui.answer("Copy Command").choose("model.embed")
    command = QGuiApplication.clipboard().text()
    assert "[models]" in command
    assert command in ui.last_message


def test_a_download_is_asked_for_with_its_size(ui, pets, hub):  # noqa: F811
    ui.drop(pets)
    ui.answer(form(), "Cancel").choose("model.embed")
    assert "facebook/dinov2-small (88 MB)" in ui.last_message
    assert not hub.exists()
    ui.answer(form({"Embed": "Each box", "Records": "Those selected"}), "Download").choose("model.embed")
    embeddings = embeddings_of(ui.session.snapshot, OBJECT_EMBEDDINGS)
    assert embeddings.records.tolist() == [0, 0]
    np.testing.assert_array_equal(embeddings.boxes, ui.session.snapshot.frame(0).annotation.boxes)


def test_a_worker_that_dies_costs_no_edits(ui, pets, model):  # noqa: F811
    ui.drop(pets)
    ui.choose("drop")
    (model / "lives").write_text("0")
    ui.answer(form({"Model": str(model)}), "OK").choose("model.embed")
    assert "No edits were lost" in ui.last_message
    (model / "lives").unlink()
    ui.answer(form({"Model": str(model)})).choose("model.embed")
    assert embeddings_of(ui.session.snapshot).records.tolist() == [1, 2]
    assert ui.session.snapshot.dropped.tolist() == [0]


def test_a_detector_gives_predictions_for_the_records_that_it_saw(ui, pets, model):  # noqa: F811
    ui.drop(pets)
    fields = {"Model": str(model), "Records": "Those selected", "Pair classes": "tv=cat"}
    ui.answer(form(fields)).choose("model.detect")
    predictions = predictions_of(ui.session.snapshot)
    assert predictions.covered.tolist() == [0]
    assert [predictions.classes[each].name for each in predictions.detections.classes] == [
        "dog",
        "cat",
        "cat",
    ]
