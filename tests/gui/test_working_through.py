"""Editing record after record under a filter or a sort visits each one, and typing never runs commands."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curator.document.refs import ObjectRefs
from curator.gui.state.reordering import place_after_edit
from tests.gui.dialogs import fill, press_button
from tests.gui.saved import write_pets
from tests.gui.test_filtering import enter, shown
from tests.support.datasets import detection_record, mtcnn_record, write_examples

PAGES = {"grid": "Ctrl+1", "table": "Ctrl+2", "editor": "Ctrl+3"}
FOUR_PARTS = [2, 6, 10, 14]


@pytest.fixture
def crops(tmp_path):
    return write_examples(tmp_path / "crops.tfrecord", [mtcnn_record(seed, 12) for seed in range(16)])


def visits(ui, count, *keys, wait=True):
    """The record that is current each time before the keys are pressed."""
    numbers = []
    for _ in range(count):
        numbers.append(ui.session.record_selection.number)
        ui.press(*keys, wait=wait)
        ui.settle()
    return numbers


def sort_by(ui, title):
    order = ui.window.filter_bar.order
    order.setCurrentIndex(order.findText(title) - 1)
    QTest.keyClick(order, Qt.Key.Key_Down)
    ui.settle()


def tiles(ui):
    listed = ObjectRefs(ui.window.workspace.object_listing.selection.view.numbers())
    return [(box.record, box.object) for box in listed]


@pytest.mark.parametrize("wait", [True, False])
@pytest.mark.parametrize("page", PAGES)
def test_reviewing_under_a_filter_visits_every_record_both_ways(ui, crops, page, wait):
    ui.drop(crops)
    enter(ui, "not reviewed")
    ui.press(PAGES[page])
    assert visits(ui, 4, "Space", "D", wait=wait) == [0, 1, 2, 3]
    ui.session.record_selection.go_to_record(15)
    assert visits(ui, 4, "Space", "A", wait=wait) == [15, 14, 13, 12]
    assert ui.filter_count == "8 of 16"


def test_in_the_grid_arrows_or_no_key_at_all_go_on_to_the_next(ui, crops):
    ui.drop(crops)
    enter(ui, "not dropped")
    assert visits(ui, 3, "X", "Right") + visits(ui, 3, "X") == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("page", ["grid", "editor"])
def test_an_edit_that_moves_a_record_in_the_sort_leaves_the_place(ui, crops, page):
    ui.drop(crops)
    sort_by(ui, "label")
    ui.press(PAGES[page])
    order = shown(ui)
    assert visits(ui, 6, "1", "D") == order[:6]
    ui.press("Ctrl+Z")
    assert ui.session.record_selection.number == order[5]


def test_the_place_is_between_the_unedited_neighbours():
    random = np.random.default_rng(0)
    for _ in range(500):
        keys = random.integers(0, 4, 9)
        old = np.argsort(keys, kind="stable")
        is_edited = random.random(9) < 0.4
        position = int(random.integers(9))
        keys[old[is_edited]] = random.integers(0, 5, is_edited.sum())
        new = np.argsort(keys, kind="stable")
        new = new[keys[new] < 4]
        place = place_after_edit(old, position, is_edited, new)
        assert set(old[:position][~is_edited[:position]]) <= set(new[: place.position])
        assert set(old[position:][~is_edited[position:]]) <= set(new[place.position :])


@pytest.mark.parametrize("key", ["2", "Del"])
def test_working_through_the_object_grid_visits_every_tile(ui, tmp_path, key):
    ui.drop(write_pets(tmp_path, count=4))
    ui.press("Ctrl+4")
    assert visits(ui, 4, key, "D") == [0, 1, 2, 3]
    assert ui.column(ui.docks.outline.list, 2)[1] == "0"


def test_the_object_grid_follows_the_sort_that_it_shows(ui, tmp_path):
    widths = [(50, 20), (10, 60), (40, 30)]
    records = [detection_record(0, [(0, 0, width, 9) for width in pair]) for pair in widths]
    ui.drop(write_examples(tmp_path / "boxes.tfrecord", records))
    ui.press("Ctrl+4")
    assert ui.window.filter_bar.order.currentText() == "By class"
    sort_by(ui, "box.width")
    assert tiles(ui) == [(1, 0), (0, 1), (2, 1), (2, 0), (0, 0), (1, 1)]
    sort_by(ui, "Record order")
    ui.click_on(ui.window.filter_bar.direction)
    assert tiles(ui) == [(2, 0), (2, 1), (1, 0), (1, 1), (0, 0), (0, 1)]
    sort_by(ui, "box.name")
    assert tiles(ui) == [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)]


def test_a_refused_filter_can_be_typed_again(ui, crops):
    ui.drop(crops)
    ui.press("Ctrl+A")
    enter(ui, "lable = 1")
    ui.type("boxes > 99 or label = -1")
    assert not ui.window.isWindowModified()
    ui.press("Return")
    assert shown(ui) == FOUR_PARTS
    assert ui.window.pages.grid.hasFocus()


def test_emptying_the_filter_in_the_editor_keeps_the_field(ui, crops):
    ui.drop(crops)
    enter(ui, "label = 0")
    ui.press("Ctrl+3", "/", "Backspace", "X", "M")
    assert (ui.filter_text, ui.window.isWindowModified()) == ("xm", False)


@pytest.mark.parametrize("panel", ["features", "objects"])
def test_a_refused_cell_can_be_typed_again(ui, pets, panel):
    ui.edit(pets)
    ui.press("Tab")
    if panel == "features":
        ui.click_cell(ui.docks.features.tree, "image/height", 1, double=True)
    else:
        ui.click_cell(ui.docks.objects.details, "Left", 1, double=True)
    ui.type("wrong")
    ui.answer("OK").press("Return")
    ui.press("X", "M")
    assert (QApplication.focusWidget().text(), ui.window.isWindowModified()) == ("xm", False)
    ui.press("Esc")


def test_typing_over_a_text_edits_it_and_outlasts_a_refresh(ui, pets):
    ui.edit(pets)
    ui.click_cell(ui.docks.features.tree, "image/filename", 1)
    ui.press("M")
    ui.session.shown_changed.emit()
    ui.settle()
    ui.press("A", "X", "Return")
    assert [edit.title for edit in ui.session.document.history.done] == ["Set image/filename"]
    assert ui.session.shown.frame.whole["image/filename"].values[0] == b"max"


def test_a_refused_record_number_is_asked_for_again(ui, crops):
    def answer(dialog):
        fill(dialog, "Record", "3")
        press_button(dialog, "OK")
        assert "hides record 3" in dialog.problem.text()
        QTest.keyClicks(dialog.focusWidget(), "10")
        press_button(dialog, "OK")

    ui.drop(crops)
    enter(ui, "label = -1")
    ui.answer(answer).press("Ctrl+G")
    assert ui.session.record_selection.number == 10
