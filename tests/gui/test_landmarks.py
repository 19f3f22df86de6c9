import numpy as np
import pytest

from tests.gui.driver import ALT, CTRL, RIGHT
from tests.gui.saved import CAT, DOG, OBJECT, SIZE, boxes, near, points
from tests.support.datasets import FACE

ON_CAT = np.add(CAT[:2], FACE * np.subtract(CAT[2:], CAT[:2]))
IN_CAT = (35, 125)


def test_one_point_moves_by_mouse_or_by_keys(ui, pets, saved):
    ui.edit(pets)
    ui.drag(ON_CAT[0], (40, 40))
    ui.press("K", "Shift+Right")
    record = saved()[0]
    assert points(record)[0] == near([(40, 40), ON_CAT[1] + (10, 0), *ON_CAT[2:]])
    assert boxes(record) == near([CAT, DOG], by=1e-3)


@pytest.mark.parametrize("held", [ALT, CTRL])
def test_a_modifier_moves_the_whole_set_or_frees_the_box(ui, pets, saved, held):
    ui.edit(pets)
    ui.drag(ON_CAT[2], ON_CAT[2] + 10, held)
    ui.press("D")
    ui.drag(IN_CAT, np.add(IN_CAT, 10), held)
    first, second, _ = saved()
    assert (points(first)[0], boxes(first)[0]) == (near(ON_CAT + 10), near(CAT))
    assert (points(second)[0], boxes(second)[0]) == (near(ON_CAT), near(np.add(CAT, 10)))


def test_points_follow_their_box_unless_that_is_turned_off(ui, pets, saved):
    ui.edit(pets)
    ui.drag(IN_CAT, np.add(IN_CAT, 10))
    ui.press("D")
    ui.choose("follow")
    ui.drag(IN_CAT, np.add(IN_CAT, 10))
    first, second, _ = saved()
    assert points(first)[0] == near(ON_CAT + 10)
    assert points(second)[0] == near(ON_CAT, by=1e-3)


def test_guided_placing_names_each_point_and_can_skip_or_go_back(ui, pets, saved):
    ui.edit(pets)
    ui.press("R")
    ui.drag((10, 150), (110, 230))
    ui.press("P")
    assert "left eye (1 of 5)" in ui.tool.hint
    ui.click((30, 170))
    ui.click((5, 5))
    ui.press("Backspace")
    assert "right eye (2 of 5)" in ui.tool.hint
    ui.click((80, 170), RIGHT)
    ui.press("S")
    ui.click((40, 210))
    ui.press("Return")
    record = saved()[0]
    assert record[OBJECT + "keypoint/visibility"][10:] == [2, 1, 0, 2, 0]
    assert points(record)[2, [0, 1, 3]] == near([(30, 170), (80, 170), (40, 210)])

    ui.press("P")
    assert "nose (1 of 2)" in ui.tool.hint


def test_three_visibility_states(ui, pets, saved):
    ui.edit(pets)
    ui.click(ON_CAT[1])
    ui.press("Q", "K", "Del", "K", "Q", "Q")
    assert saved()[0][OBJECT + "keypoint/visibility"] == [2, 1, 0, 2, 2] + [2] * 5


def test_a_point_can_be_typed(ui, pets, saved):
    ui.edit(pets)
    ui.click(IN_CAT)
    ui.click_cell(ui.docks.objects.details, "nose", 1, double=True)
    ui.type("64, 72.5")
    ui.press("Return")
    assert points(saved()[0])[0, 2] == near((64, 72.5), by=1e-3)


def test_mirror_flips_the_boxes_and_swaps_left_and_right(ui, pets, saved):
    ui.edit(pets)
    pixels = ui.session.shown.pixels
    ui.drag(ON_CAT[0], (40, 40))
    ui.press("M")
    assert np.abs(ui.session.shown.pixels.astype(int) - pixels[:, ::-1]).mean() < 2
    record = saved()[0]
    assert boxes(record)[0] == near((200, 20, 300, 140), by=1e-3)
    assert points(record)[0, 1] == near((SIZE[0] - 40, 40))


def test_sides_can_be_swapped_without_the_image(ui, pets, saved):
    ui.edit(pets)
    ui.click(IN_CAT)
    ui.choose("swap")
    assert points(saved()[0])[0] == near(ON_CAT[[1, 0, 2, 4, 3]], by=1e-3)
