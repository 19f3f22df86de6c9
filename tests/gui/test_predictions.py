"""From dropped predictions to a saved fix."""

import json

import pytest
from PySide6.QtWidgets import QAbstractButton

from tests.predictions.sets import CAT, DOG, write_faulty, write_results, write_set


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
    ui.click_on(panel.tabs.tabBar(), panel.tabs.tabBar().tabRect(2).center())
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


def test_the_commonest_confusions_are_listed_and_filter(ui, truth):
    panel = ui.docks.predictions
    ui.click_on(panel.tabs.tabBar(), panel.tabs.tabBar().tabRect(1).center())
    assert [ui.column(panel.mix_ups, column) for column in range(3)] == [["bird"], ["dog"], ["1"]]
    ui.click_cell(panel.mix_ups, 0)
    assert listed(ui) == [1]


def test_records_that_the_model_was_not_run_on_can_be_left_out(ui, truth, tmp_path):
    state = ui.window.workspace.prediction_state
    ui.drop(write_results(tmp_path, [(1, 1, CAT, 0.9)]))
    assert "no prediction for 11 records" in ui.banners["predictions"]
    assert state.evaluation.map < 0.1
    buttons = ui.window.findChildren(QAbstractButton)
    ui.click_on(next(button for button in buttons if button.text() == "Leave Those Out"))
    assert (state.evaluation.records, state.evaluation.map) == (1, pytest.approx(1))


def test_several_files_of_results_are_dropped_together(ui, truth, tmp_path):
    first = write_results(tmp_path, [(1, 1, CAT, 0.9)]).rename(tmp_path / "train.json")
    ui.drop(first, write_results(tmp_path, [(3, 1, CAT, 0.8)]))
    assert ui.window.workspace.prediction_state.predictions.detections.records.tolist() == [0, 2]


def test_accepting_stays_with_the_chosen_check_and_each_thing_is_said_once(ui, truth, tmp_path):
    results = [(image, *each) for image in range(1, 13) for each in ((1, CAT, 0.9), (2, DOG, 0.95))]
    results += [(3, 5, [5, 100, 40, 40], 0.99), (3, 5, [150, 5, 40, 40], 0.93)]
    ui.drop(write_results(tmp_path, results))
    ui.press("F7")
    ui.click_cell(ui.docks.findings.checks, "Box probably missing")
    ui.click_cell(ui.docks.findings.list, 0)
    assert not ui.window.pages.editor.notice.isVisible()
    ui.press("Y")
    assert ui.session.object_selection.selected == (2,)
    assert ui.window.workspace.prediction_state.proposal.action == "Add bird"
    ui.press("W")
    assert ui.window.workspace.prediction_state.proposal.action == "Move dog"
    assert ui.session.object_selection.selected == (1,)


@pytest.mark.parametrize("key", ["Z", "Shift+Z"])
def test_zooming_goes_to_a_proposed_box(ui, truth, tmp_path, key):
    ui.drop(write_results(tmp_path, [(5, 5, [150, 5, 30, 30], 0.9)]))
    ui.session.record_selection.go_to_record(4)
    ui.press("Ctrl+3", key)
    assert ui.window.canvas.fitted_area.center().toTuple() == (165, 20)


def test_in_the_editor_fix_is_for_the_finding_on_show(ui, tmp_path):
    labels = [(image, *each) for image in range(1, 13) for each in ((1, CAT), (2, DOG))]
    results = [(*label, 0.9) for label in labels] + [(image, 5, [5, 100, 40, 40], 0.99) for image in (1, 2)]
    ui.drop(write_set(tmp_path, [*labels, (1, 1, [180, 5, 40, 40])]))
    ui.drop(write_results(tmp_path, [*results, (1, 1, [180, 5, 20, 40], 0.9)]))
    ui.press("F7")
    ui.click_cell(ui.docks.findings.checks, "Box probably missing")
    ui.click_cell(ui.docks.findings.list, "#0")
    assert not ui.window.commands["fix"].isEnabled()
    ui.press("Y")
    assert ui.window.workspace.finding_selection.current.check == "box-outside"
    assert ui.window.commands["fix"].isEnabled()
