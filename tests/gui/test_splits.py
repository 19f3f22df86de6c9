"""Splits, and classes with keypoints of their own, in the window."""

import numpy as np
import pytest

from tests.gui.dialogs import form
from tests.gui.driver import CTRL
from tests.support.small_sets import ON_PLATE, ON_SIGN, PLATE, SIGN, write_coco, write_split_set


def counts(ui):
    outline = ui.docks.outline.list
    rows = zip(ui.column(outline), ui.column(outline, 2), strict=True)
    return {title: count for title, count in rows if title in ("train", "val", "test")}


def test_the_outline_filters_by_split_and_follows_a_move(ui, tmp_path):
    ui.drop(write_split_set(tmp_path / "set"))
    ui.wait_until(lambda: counts(ui) == {"train": "3", "val": "2"})
    ui.click_record(0)
    ui.click_record(3, held=CTRL)
    ui.answer(form({"Split": "test"})).choose("split")
    ui.wait_until(lambda: counts(ui) == {"train": "2", "val": "1", "test": "2"})
    ui.click_cell(ui.docks.outline.list, "test")
    assert ui.filter_text == "split = 'test'"
    assert ui.filter_count.startswith("2 of 5")
    ui.press("Ctrl+Z")
    ui.wait_until(lambda: counts(ui) == {"train": "3", "val": "2"})


def test_placing_and_fitting_keep_to_the_class_s_own_points(ui, tmp_path):
    bare = {"category_id": 2, "bbox": [10, 40, 30, 30]}
    ui.edit(write_coco(tmp_path / "set", [ON_PLATE, ON_SIGN, bare], [PLATE, SIGN]))
    ui.click((25, 55))
    ui.press("P")
    assert "port (1 of 2)" in ui.tool.hint
    ui.click((15, 45))
    assert "starboard (2 of 2)" in ui.tool.hint
    ui.click((35, 65))
    assert ui.annotation.points[2, :2] == pytest.approx(np.array([[15, 45], [35, 65]]), abs=0.5)
    ui.press("Esc", "Ctrl+Z")
    ui.click((25, 55))
    ui.press("Shift+P")
    assert ui.annotation.points[2, :2] == pytest.approx(np.array([[15, 43.75], [35, 66.25]]), abs=0.01)
    assert np.isnan(ui.annotation.points[2, 2:]).all()


def test_a_mirror_warns_when_the_pairs_are_unknown(ui, tmp_path):
    pole = {"id": 2, "name": "pole", "keypoints": ["top", "foot"]}
    ui.edit(write_coco(tmp_path / "set", [ON_SIGN], [pole]))
    ui.press("M")
    assert "no known left and right pairs" in ui.banners["mirror-pairs"]
    assert ui.annotation.points[0, :, 0] == pytest.approx([45, 25], abs=0.01)
