"""Landmarks that are half placed are never lost."""

import numpy as np
import pytest

from curator.gui.state.tool_state import ToolKind
from tests.gui.driver import SHIFT
from tests.gui.saved import near
from tests.support.datasets import mtcnn_record, write_examples

TWO = [(30, 170), (80, 170)]
NOWHERE = [(np.nan, np.nan)]


@pytest.fixture
def placing(ui, pets):
    """A new box, with two of its five points placed."""
    ui.edit(pets)
    ui.press("R")
    ui.drag((10, 150), (110, 230))
    ui.press("P")
    for point in TWO:
        ui.click(point)


def stored(ui, index=2):
    return ui.session.snapshot.frame(0).annotation.points[index]


def test_undo_takes_back_one_point_and_redo_returns_it(ui, placing):
    ui.click((5, 5))
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert "(2 of 5)" in ui.tool.hint
    ui.press("Ctrl+Shift+Z", "Return")
    assert stored(ui) == near(TWO + NOWHERE * 3)


def test_undo_past_the_first_point_removes_the_box_and_ends_the_placing(ui, placing):
    ui.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert (len(ui.annotation), ui.tool.has_steps) == (2, False)


@pytest.mark.parametrize("key", ["D", "Ctrl+1", "V", "R", "P", "/", "Ctrl+S"])
def test_turning_to_something_else_keeps_the_points(ui, placing, key):
    ui.press(key)
    assert stored(ui) == near(TWO + NOWHERE * 3)
    assert ui.window.isWindowModified() == (key != "Ctrl+S")


def test_a_click_in_the_filmstrip_keeps_the_points_and_says_so(ui, placing):
    ui.click_in_filmstrip(2, held=SHIFT)
    assert (ui.session.shown.number, stored(ui)) == (2, near(TWO + NOWHERE * 3))
    assert "Kept the 2 landmarks" in ui.status_text


def test_a_filter_that_hides_the_record_keeps_the_points(ui, placing):
    ui.window.filter_bar.apply("record > 0")
    ui.settle()
    assert (ui.session.shown.number, stored(ui)) == (1, near(TWO + NOWHERE * 3))


def test_closing_asks_and_points_not_yet_placed_again_stay(ui, pets):
    ui.edit(pets)
    before = stored(ui, 0)
    ui.press("Tab", "P")
    ui.click((30, 30))
    ui.answer("Cancel").window.close()
    assert "1 unsaved edit" in ui.last_message
    assert stored(ui, 0) == near([(30, 30), *before[1:]])


def test_a_nudge_before_the_first_click_is_kept(ui, pets):
    ui.edit(pets)
    before = stored(ui, 0)
    ui.press("Tab", "P", "Shift+Right")
    ui.click((30, 30))
    ui.press("D")
    assert stored(ui, 0) == near([(30, 30), *np.add(before[1:], (10, 0))])


def test_escape_asks_before_it_discards(ui, placing):
    ui.answer("Keep Placing").press("Esc")
    assert "(3 of 5)" in ui.tool.hint
    ui.answer("Discard").press("Esc")
    assert (ui.tool.kind, stored(ui)) == (ToolKind.SELECT, near(NOWHERE * 5))


def test_a_layout_that_needs_every_point_asks_before_moving_on(ui, tmp_path):
    ui.edit(write_examples(tmp_path / "crops.tfrecord", [mtcnn_record(seed, 12) for seed in range(4)]))
    ui.answer("Label landmark (-2)").press("P")
    ui.click((3, 3))
    ui.answer("Keep Placing").press("D")
    ui.answer("Keep Placing").click_in_filmstrip(2)
    assert (ui.session.record_selection.number, ui.tool.has_unstored_work) == (0, True)
    assert "(2 of 5)" in ui.tool.hint
    ui.answer("Keep Placing").window.filter_bar.apply("record > 0")
    ui.settle()
    assert (ui.session.record_selection.number, ui.tool.has_unstored_work) == (0, True)
    ui.answer("Store NaN").window.filter_bar.apply("record > 0")
    ui.settle()
    assert ui.session.shown.number == 1
    assert stored(ui, 0)[0] == pytest.approx((3, 3), abs=0.2)


def test_the_frame_slider_asks_before_it_leaves_points_that_cannot_be_stored(ui, tmp_path):
    records = [mtcnn_record(seed, 12) for seed in range(4)]
    for record in records:
        record["image/encoded"] = [record["image/encoded"]] * 2
    ui.edit(write_examples(tmp_path / "crops.tfrecord", records))
    ui.answer("Label landmark (-2)").press("P")
    ui.click((3, 3))
    slider = ui.window.pages.editor.frames.slider
    slider.setFocus()
    ui.answer("Keep Placing").press("Right")
    assert (slider.value(), ui.session.shown.frame.number, ui.tool.has_unstored_work) == (0, 0, True)
