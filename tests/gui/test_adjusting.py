"""Fitting a mean shape, and adjusting landmarks several at a time."""

import numpy as np
import pytest

from curator.gui.canvas.diagram import whose_left
from curator.gui.render.keypoints import SIDE_COLOURS
from curator.gui.state.tool_state import ToolKind
from curator.layouts.skeletons import skeletons
from tests.gui.driver import ALT, PLAIN, SHIFT
from tests.gui.saved import CAT, OBJECT, boxes, face_in, near, parsed, points, write_pets
from tests.support.datasets import mtcnn_record, write_examples

NEW = (10, 150, 90, 230)
ON_CAT = face_in(CAT)


@pytest.mark.parametrize("held", [PLAIN, ALT])
def test_resizing_a_box_leaves_its_landmarks(ui, pets, saved, held):
    before = parsed(None, pets)[0]
    ui.edit(pets)
    ui.drag(CAT[2:], (140, 170), held)
    record = saved()[0]
    assert boxes(record)[0] == near((20, 20, 140, 170))
    assert np.array_equal(points(record), points(before))


@pytest.mark.parametrize("how", ["click", "band"])
def test_several_points_move_together(ui, pets, saved, how):
    ui.edit(pets)
    if how == "click":
        ui.click(ON_CAT[0])
        for point in (2, 1, 2):
            ui.click(ON_CAT[point], held=SHIFT)
    else:
        ui.drag(ON_CAT[0] - 8, ON_CAT[1] + 8, SHIFT)
    ui.drag(ON_CAT[1], ON_CAT[1] - (0, 12))
    ui.press("Shift+Right", "Q")
    record = saved()[0]
    assert points(record)[0] == near([*np.add(ON_CAT[:2], (10, -12)), *ON_CAT[2:]])
    assert record[OBJECT + "keypoint/visibility"][:5] == [1, 1, 2, 2, 2]
    assert boxes(record)[0] == near(CAT, by=1e-3)


def test_a_click_picks_one_of_several_points_and_delete_unlabels_them_all(ui, pets, saved):
    ui.edit(pets)
    ui.drag(ON_CAT[0] - 8, ON_CAT[1] + 8, SHIFT)
    ui.click(ON_CAT[1])
    ui.click(ON_CAT[4], held=SHIFT)
    ui.press("Del")
    assert saved()[0][OBJECT + "keypoint/visibility"][:5] == [2, 0, 2, 2, 0]


def test_the_datasets_own_mean_shape_fills_in_the_points_not_yet_clicked(ui, pets, saved):
    ui.edit(pets)
    ui.press("R")
    ui.drag(NEW[:2], NEW[2:])
    ui.click((20, 160))
    ui.press("Shift+P")
    assert ui.tool.kind is ToolKind.SELECT
    assert "6 nearby objects" in ui.status_text
    assert points(saved()[0])[2] == near([(20, 160), *face_in(NEW)[1:]])


def test_with_few_examples_the_skeletons_shape_is_fitted(ui, tmp_path, saved):
    ui.edit(write_pets(tmp_path, count=1))
    ui.click(ON_CAT[2])
    ui.press("Del", "Shift+P", "Tab", "Shift+P")
    shape = np.array(skeletons()["face-5"].shape)
    cat, dog = points(saved()[0])
    assert cat == near([*ON_CAT[:2], (20, 20) + shape[2] * (100, 120), *ON_CAT[3:]], by=1e-3)
    assert dog == near((160, 40) + shape * (120, 160), by=1e-3)


def test_fitting_needs_a_box(ui, pets):
    ui.edit(pets)
    ui.answer("OK").press("Shift+P")
    assert "Select or draw one first" in ui.last_message


def test_a_crop_takes_the_shape_after_its_label_is_changed(ui, tmp_path, saved):
    ui.edit(write_examples(tmp_path / "data" / "crops.tfrecord", [mtcnn_record(n, 12) for n in range(4)]))
    ui.answer("Label landmark (-2)").press("Shift+P")
    record = saved()[0]
    assert record["image/label"] == [-2]
    assert record["image/landmark"] == near(np.ravel(skeletons()["face-5"].shape), by=1e-5)


@pytest.mark.parametrize("name", ["face-5", "face-68", "coco-17"])
def test_a_built_in_shape_is_symmetric_and_has_its_left_where_it_says(name):
    skeleton = skeletons()[name]
    shape = np.array(skeleton.shape)
    assert shape[skeleton.mirror_order] * (-1, 1) + (1, 0) == near(shape, by=2e-3)
    assert {shape[left, 0] < 0.5 for left, _ in skeleton.pairs} == {skeleton.left == "image"}
    assert skeleton.left in whose_left(skeleton)


def test_the_diagram_lights_the_next_point(ui, pets):
    def left_colour_in_corner():
        picture = ui.canvas.grab().toImage()
        width = picture.width()
        columns = [*range(160), *range(width - 160, width)]
        return sum(picture.pixelColor(x, y) == SIDE_COLOURS[-1] for x in columns for y in range(10, 36))

    ui.edit(pets)
    ui.press("R")
    ui.drag(NEW[:2], NEW[2:])
    lit = left_colour_in_corner()
    ui.click((20, 160))
    assert lit > 3 * left_colour_in_corner() > 0
