"""Record > Change Many, from the keys to the saved file."""

import numpy as np
import pytest

from curator.layouts.image import pixels
from tests.gui.dialogs import fill, press_button
from tests.gui.driver import SHIFT
from tests.gui.saved import CAT, OBJECT, boxes, near, parsed
from tests.gui.test_access import nameless
from tests.support.datasets import detection_record, picture, write_examples


def change(ui, fields, ticked=(), then="Apply"):
    """Fill in the dialog and wait for its preview. Returns the summary, and the features that it lists."""
    seen = []

    def answer(dialog):
        for name, text in fields.items():
            fill(dialog, name, text)
        for text in ticked:
            press_button(dialog, text)
        ui.wait_until(lambda: dialog.is_idle)
        assert nameless(dialog) == []
        assert dialog.ok.isEnabled() == (then == "Apply"), dialog.summary.text()
        seen.extend([dialog.summary.text(), ui.column(dialog.preview.differences, 1)])
        press_button(dialog, then)

    ui.answer(answer).press("Ctrl+B")
    return seen


def filter_by(ui, where):
    ui.press("/")
    ui.type(where)
    ui.press("Return")


@pytest.mark.parametrize(
    ("fields", "cat"),
    [
        ({"Change": "Scale", "Width": "1.2", "Height": "0.5"}, (10, 50, 130, 110)),
        ({"Change": "Shift", "Right": "5", "Down": "-3"}, (25, 17, 125, 137)),
        ({"Change": "Pad"}, (16, 16, 124, 144)),
        ({"Change": "Square"}, (10, 20, 130, 140)),
        ({"Change": "Swap x"}, (26.7, 15, 186.7, 90)),
    ],
    ids=str,
)
def test_the_boxes_of_the_filtered_records_change(ui, pets, fields, cat):
    ui.drop(pets)
    filter_by(ui, "record > 0")
    summary, listed = change(ui, fields)
    assert summary == "This changes 2 records, as one undo step."
    assert f"{OBJECT}bbox/xmin" in listed
    ui.save()
    assert [boxes(record)[0] for record in parsed(None, pets)] == [near(CAT), near(cat), near(cat)]


def test_a_selection_is_one_undo_step(ui, pets):
    ui.drop(pets)
    ui.click_record(0)
    ui.click_record(1, held=SHIFT)
    change(ui, {"Change": "Set a feature", "Feature": "wide", "Expression": "box.width > 110 "})
    ui.press("Ctrl+Z")
    assert not ui.window.isWindowModified()
    ui.press("Ctrl+Y")
    ui.save()
    assert [record.get("wide") for record in parsed(None, pets)] == [[0, 1], [0, 1], None]


def test_encoding_again_is_named_and_must_be_accepted(ui, pets):
    ui.drop(pets)
    summary, _ = change(ui, {"Change": "Swap red"}, then="Cancel")
    assert "encoded again" in summary
    change(ui, {"Change": "Swap red"}, ["Accept the losses"])
    ui.save()
    image = pixels.decode(parsed(None, pets)[1]["image/encoded"][0])
    assert np.abs(image.astype(int) - picture(320, 240, 1)[..., ::-1]).mean() < 4


def test_68_points_become_5_in_all_records_or_in_none(ui, tmp_path):
    points = np.random.default_rng(0).uniform(0.1, 0.9, (68, 2))
    record = {"image/encoded": detection_record()["image/encoded"], "label/marks": points.ravel().tolist()}
    path = write_examples(tmp_path / "faces", [record] * 3)
    ui.edit(path)
    summary, _ = change(ui, {"Change": "Reorder", "For": "Only record"}, then="Cancel")
    assert "2 other records would be misread" in summary
    summary, _ = change(ui, {"Change": "Reorder"})
    assert "The skeleton becomes face-5" in summary
    assert ui.annotation.points.shape == (1, 5, 2)
    ui.press("Ctrl+Z")
    assert ui.annotation.points.shape == (1, 68, 2)
    ui.press("Ctrl+Y")
    filter_by(ui, "landmark.nose.x > 0 and landmarks = 5")
    assert ui.filter_count == "3 of 3"
    ui.save()
    assert parsed(None, path)[2]["label/marks"][4:] == near(points[[30, 48, 54]].ravel(), 1e-6)
