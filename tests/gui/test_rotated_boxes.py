import numpy as np
import pytest

from curator.geometry import RotatedBox
from curator.gui.render.rotated_boxes import knob_place
from tests.gui.dialogs import form
from tests.gui.outlined import PLANK, bounds, rotated, rotated_record, write_records
from tests.gui.saved import boxes, near

CENTRE = (145, 120)
UPRIGHT = [(95, 95), (195, 95), (195, 145), (95, 145)]


@pytest.fixture
def plank(ui, tmp_path):
    ui.edit(write_records(tmp_path, rotated_record()))
    ui.click(CENTRE)


def type_into(ui, row, text):
    ui.click_cell(ui.docks.objects.details, row, 1, double=True)
    ui.type(text)
    ui.press("Return")


def test_a_side_and_a_click_draw_one_on_either_side(ui, pets, saved_first):
    ui.edit(pets)
    ui.answer(form()).press("O")
    ui.drag(PLANK[0], PLANK[1])
    ui.click((130, 140))
    for place in (PLANK[3], PLANK[2], (160, 100)):
        ui.click(place)
    record = saved_first()
    assert rotated(record)[2:] == near([PLANK, PLANK], by=1)
    assert boxes(record)[2] == near(bounds(PLANK), by=1)


def test_the_knob_turns_it_and_its_box_follows(ui, plank, saved_first):
    ui.drag(knob_place(RotatedBox.of(PLANK), ui.canvas.placement.scale), (145, 20))
    record = saved_first()
    assert rotated(record) == near([UPRIGHT], by=1)
    assert boxes(record) == near([bounds(UPRIGHT)], by=1)


def test_keys_turn_it_as_one_undo_step(ui, plank, saved_first):
    ui.press(*["Ctrl+Shift+Right"] * 6, "Ctrl+Right", "Ctrl+Right", "Ctrl+Left", "Ctrl+Left")
    assert rotated(saved_first()) == near([[(195, 95), (135, 175), (95, 145), (155, 65)]], by=0.01)
    ui.press("Ctrl+Z")
    assert rotated(saved_first()) == near([PLANK], by=1e-4)


def test_the_angle_the_centre_and_the_sides_are_typed(ui, plank, saved_first):
    type_into(ui, "Angle (°)", "0")
    assert rotated(saved_first()) == near([UPRIGHT], by=0.01)
    type_into(ui, "Centre", "100, 100")
    type_into(ui, "Sides", "40, 20")
    assert rotated(saved_first()) == near([[(80, 90), (120, 90), (120, 110), (80, 110)]], by=0.01)


def test_sides_and_corners_resize_along_its_own_axes(ui, plank, saved_first):
    ui.drag((185, 150), (195, 170))  # 20 along its width, and 10 across.
    assert rotated(saved_first()) == near([[PLANK[0], (216, 142), (186, 182), PLANK[3]]])
    ui.drag(PLANK[0], (126, 62))
    assert rotated(saved_first()) == near([[(126, 62), (222, 134), (186, 182), PLANK[3]]], by=1)


def test_a_side_stops_before_the_opposite_one(ui, plank, saved_first):
    ui.drag((185, 150), (20, 20))
    assert RotatedBox.of(rotated(saved_first())).width == pytest.approx(1, abs=0.01)


def test_a_free_quadrilateral_keeps_its_shape_as_it_moves(ui, tmp_path, saved_first):
    free = [(100, 60), (200, 80), (190, 150), (95, 120)]
    ui.edit(write_records(tmp_path, rotated_record(corners=[free])))
    ui.drag((150, 100), (170, 130))
    assert rotated(saved_first()) == near([np.add(free, (20, 30))])
