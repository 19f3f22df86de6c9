import io

import numpy as np
import pytest
from PIL import Image

from tests.gui.dialogs import fill, form, press_button, text_of
from tests.gui.outlined import (
    HOUSE,
    KITE,
    PLANK,
    area,
    bounds,
    polygon_record,
    polygons,
    rotated,
    rotated_record,
    write_records,
)
from tests.gui.saved import OBJECT, boxes, near


def to(kind, loses):
    """An answer that chooses a kind, and checks what the dialog then says."""

    def answer(dialog):
        fill(dialog, "Into", kind)
        assert loses in text_of(dialog)
        press_button(dialog, "Convert")

    return answer


def test_a_polygon_becomes_a_mask_and_a_polygon_again(ui, tmp_path, saved_first):
    ui.edit(write_records(tmp_path, polygon_record()))
    ui.answer(to("Mask", "5 corners are lost"), form()).press("Tab", "Shift+C")
    record = saved_first()
    pixels = np.asarray(Image.open(io.BytesIO(record[OBJECT + "mask"][0]))) > 0
    assert pixels.sum() == pytest.approx(area(HOUSE), rel=0.002)
    assert polygons(record) == [[], [near(KITE)]]
    ui.answer(to("Polygon", "Nothing is lost")).press("Shift+C")
    (ring,) = polygons(saved_first())[0]
    assert area(ring) == pytest.approx(area(HOUSE), rel=0.002)


def test_several_polygons_become_boxes(ui, tmp_path, saved_first):
    ui.edit(write_records(tmp_path, polygon_record()))
    ui.answer(to("Box", "Object 1: Its outline is lost: it fills 50%")).press("Ctrl+A", "Shift+C")
    record = saved_first()
    assert record[OBJECT + "polygon/length"] == [0, 0]
    assert boxes(record) == near([bounds(HOUSE), bounds(KITE)])


def test_a_rotated_box_becomes_a_polygon_and_comes_back(ui, tmp_path, saved_first):
    ui.edit(write_records(tmp_path, rotated_record()))
    ui.answer(to("Polygon", "Its angle is lost"), form()).press("Ctrl+A", "Shift+C")
    assert polygons(saved_first()) == [[near(PLANK)]]
    ui.answer(to("Rotated box", "Nothing is lost")).press("Shift+C")
    assert rotated(saved_first()) == near([PLANK], by=0.01)


def test_a_box_gains_a_rotated_box_and_keeps_its_landmarks(ui, pets, saved_first):
    ui.edit(pets)
    ui.answer(to("Rotated box", "The box stays"), form()).press("Tab", "Shift+C")
    record = saved_first()
    assert rotated(record)[0] == near([(20, 20), (120, 20), (120, 140), (20, 140)], by=0.01)
    assert len(record[OBJECT + "keypoint/x"]) == 10
