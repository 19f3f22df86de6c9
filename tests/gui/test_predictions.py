"""From dropped predictions to a saved fix."""

import json

import pytest

from tests.predictions.sets import CAT, DOG, write_faulty, write_results


@pytest.fixture
def truth(ui, tmp_path):
    labels, predictions = write_faulty(tmp_path)
    ui.drop(labels)
    ui.drop(predictions)
    return labels


def listed(ui):
    return ui.session.record_selection.view.numbers().tolist()


def test_findings_are_accepted_by_a_key_and_saved(ui, truth):
    ui.press("F7")
    for title in ("Box probably missing", "Box probably of another class", "Box probably misplaced"):
        ui.click_cell(ui.docks.findings.checks, title)
        ui.click_cell(ui.docks.findings.list, 0)
        ui.press("Y")
        assert title not in ui.column(ui.docks.findings.checks)
    assert ui.session.document.tags["model-labelled"].tolist() == [0, 1, 2]
    ui.save()
    saved = json.loads(truth.read_text())["annotations"]
    for image in (1, 2, 3):
        boxes = {each["category_id"]: each["bbox"] for each in saved if each["image_id"] == image}
        assert boxes == {1: CAT, 2: DOG}
    assert ui.window.workspace.prediction_state.predictions is not None


def test_a_rejection_lasts_and_undo_takes_the_tag_away(ui, truth):
    ui.press("F7", "Ctrl+3", "Y", "Ctrl+Z")
    assert (len(ui.annotation), dict(ui.session.document.tags)) == (1, {})
    assert ui.session.findings.counts()["box-missing"] == 1
    ui.press("Shift+Y")
    assert "box-missing" not in ui.session.findings.counts()
    ui.drop(truth.with_name("results.json"))
    assert "box-missing" not in ui.session.findings.counts()
    assert not ui.window.commands["prediction.accept"].isEnabled()
    ui.choose("dismiss.undo")
    assert ui.session.findings.counts()["box-missing"] == 1


def test_the_panel_filters_and_the_slider_counts(ui, truth):
    panel = ui.docks.predictions
    assert panel.summary.text().startswith("mAP 0.")
    assert ui.column(panel.classes, 3) == ["0", "0", "3"]
    panel.confidence.slider.setValue(5)
    ui.settle()
    assert ui.column(panel.classes, 3) == ["1", "0", "3"]
    ui.click_on(panel.tabs.tabBar(), panel.tabs.tabBar().tabRect(1).center())
    ui.click_cell(panel.matrix, 1, 3)
    assert listed(ui) == [1]


def test_accepting_all_adds_only_what_is_missing(ui, truth):
    ui.answer("Accept All").choose("predictions.accept_all")
    assert ui.session.snapshot.changed.tolist() == [0]
    assert ui.session.document.tags["model-labelled"].tolist() == [0]


def test_predictions_for_other_images_are_loaded_only_on_request(ui, truth, tmp_path):
    ui.answer("Load the Rest").drop(write_results(tmp_path, [(1, 1, CAT, 0.9), (99, 1, CAT, 0.9)]))
    assert len(ui.window.workspace.prediction_state.predictions.detections) == 1
    assert "left out" in ui.banners["predictions"]
