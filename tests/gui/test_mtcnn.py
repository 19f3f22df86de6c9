"""MTCNN's smallest crops: 12 by 12 raw pixels, offsets, and labels that say which values are real."""

import numpy as np
import pytest

from tests.gui.saved import near
from tests.support.datasets import FACE, mtcnn_record, write_examples

LABEL, ROI, LANDMARK = "image/label", "image/roi", "image/landmark"


@pytest.fixture(autouse=True)
def crops(ui, tmp_path):
    """A positive, a landmark record, a part and a negative."""
    ui.edit(write_examples(tmp_path / "data" / "pnet", [mtcnn_record(n, side=12) for n in range(4)]))


def test_boxes_and_points_move_by_less_than_a_pixel_and_beyond_the_crop(ui, saved):
    ui.drag((1.5, -0.75), (-1.2, 0.3))
    ui.press("D")
    ui.drag((6, 6), (6.3, 5.7))
    positive, face, *_ = saved()
    assert positive[ROI] == near([-0.1, 0.025, -0.25, 0.125], by=0.004)
    assert face[LANDMARK][4:6] == near([0.525, 0.475], by=0.004)
    assert (positive[LANDMARK], face[ROI]) == ([0] * 10, [0] * 4)


def test_drawing_on_a_negative_offers_to_relabel_it(ui, saved):
    ui.press("D", "D", "D", "R")
    ui.answer("Cancel").drag((3, 3), (9, 12))
    assert "Training ignores a box on a record labelled negative (0)" in ui.last_message
    assert not ui.window.isWindowModified()
    ui.press("R")
    ui.answer("Label part (-1)").drag((3, 3), (9, 12))
    record = saved()[3]
    assert (record[LABEL], record[ROI]) == ([-1], near([0.25, 0.25, -0.25, 0], by=0.004))


def test_landmarks_on_a_positive_relabel_it_and_are_never_left_out_in_silence(ui, saved):
    ui.answer("Label landmark (-2)").press("P")
    for point in FACE[:4]:
        ui.click(point * 12)
    ui.answer("Keep Placing").press("S")
    assert "NaN" in ui.last_message
    ui.click(FACE[4] * 12)
    record = saved()[0]
    assert (record[LABEL], record[ROI], record[LANDMARK]) == ([-2], [0] * 4, near(FACE.ravel(), by=0.004))


def test_deleting_leaves_a_negative_with_placeholders(ui, saved):
    ui.press("Tab", "Del", "D")
    ui.click((6, 6))
    ui.press("Del")
    for record in saved()[:2]:
        assert (record[LABEL], record[ROI], record[LANDMARK]) == ([0], [0] * 4, [0] * 10)


def test_mirror_is_exact(ui, saved):
    ui.press("M")
    record, pixels = saved()[0], np.frombuffer(mtcnn_record(0, side=12)["image/encoded"], np.uint8)
    assert record["image/encoded"] == [pixels.reshape(12, 12, 3)[:, ::-1].tobytes()]
    assert record[ROI] == [0.25, -0.0625, -0.125, 0.125]


def test_a_digit_sets_the_label(ui, saved):
    ui.press("D", "D", "1")
    assert [record[LABEL] for record in saved()] == [[1], [-2], [1], [0]]


def test_tab_keeps_the_keys_on_a_record_with_no_objects(ui):
    ui.press("D", "D", "D", "Tab")
    assert ui.canvas.hasFocus()
