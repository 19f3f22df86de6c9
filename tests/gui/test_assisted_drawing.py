"""Drawing with a model's help, with stand-ins for the models in the real worker process."""

import numpy as np
import pytest

from curator.models.catalogue import EMBEDDER, SEGMENTER
from tests.gui.driver import RIGHT
from tests.gui.outlined import area, bounds, polygon_record, polygons, write_records
from tests.gui.saved import OBJECT, boxes, near, points
from tests.support.datasets import detection_record
from tests.support.drawn_scenes import BLUE, RED, dotted_face, two_blocks, with_image
from tests.support.masks import CLASSES, INSTANCES, class_record, instance_record, opened
from tests.support.models import hub, without_extra, write_model  # noqa: F401

IN_RED, IN_BLUE = (60, 60), (150, 60)
TAG = "model-labelled"


@pytest.fixture
def sam(hub):  # noqa: F811
    write_model(hub / EMBEDDER)
    return write_model(hub / SEGMENTER)


@pytest.fixture
def edit(ui, tmp_path):
    def open_records(*records):
        pictured = [with_image(each, two_blocks(shift=number)) for number, each in enumerate(records)]
        ui.edit(write_records(tmp_path, *pictured))

    return open_records


def titles(ui):
    return [each.title for each in ui.session.document.history.done]


def test_clicks_refine_a_polygon_that_enter_stores_as_a_models(ui, sam, edit, saved_first):
    edit(polygon_record())
    ui.press("Shift+A")
    bare = ui.colour_at((170, 50))
    ui.click(IN_RED)
    ui.click(IN_BLUE)
    assert ui.colour_at((170, 50)) != bare
    ui.click((70, 90), button=RIGHT)
    assert ui.tool.shape.bounds() == near(BLUE)
    ui.press("Ctrl+Z")
    assert ui.tool.shape.bounds() == near((*RED[:2], *BLUE[2:]))
    ui.press("Ctrl+Shift+Z")
    assert not titles(ui)
    ui.press("Return")
    assert titles(ui) == ["Add polygon (model)"]
    assert ui.session.has_mark(TAG, 0)
    ui.press("Ctrl+Z")
    assert not ui.session.has_mark(TAG, 0)
    ui.press("Ctrl+Shift+Z")
    record = saved_first()
    (ring,) = polygons(record)[2]
    assert bounds(ring) == near(BLUE) == boxes(record)[2]
    assert area(ring) == pytest.approx(3600, rel=0.03)


def test_a_rough_box_becomes_a_tight_one_of_the_chosen_class(ui, sam, edit, saved_first):
    edit(detection_record(0, keypoints=False))
    ui.press("Shift+A")
    ui.drag((25, 20), (140, 115))
    ui.press("2", "Return")
    record = saved_first()
    assert boxes(record)[2] == near(RED)
    assert record[OBJECT + "class/label"] == [1, 2, 2]


def test_the_user_chooses_among_the_kinds_that_the_layout_holds(ui, sam, edit):
    edit(polygon_record())
    ui.press("Shift+A")
    ui.click(IN_RED)
    ui.choose("model.outline-as.box")
    ui.press("Return")
    assert titles(ui) == ["Add box (model)"]


def test_an_instance_mask_is_stored_to_the_pixel(ui, sam, edit, saved_first):
    edit(instance_record())
    ui.press("Shift+A")
    ui.click(IN_RED)
    ui.press("Return")
    stored = np.asarray(opened(saved_first()[INSTANCES][-1]))
    assert np.array_equal(stored > 0, np.asarray(two_blocks())[..., 0] == 255)


def test_a_class_mask_is_painted_with_the_chosen_class(ui, sam, edit, saved_first):
    edit(class_record())
    ui.press("Shift+A")
    ui.click(IN_BLUE)
    ui.press("2", "Return")
    assert titles(ui) == ["Paint mask (model)"]
    assert (np.asarray(opened(saved_first()[CLASSES][0]))[40:100, 120:180] == 2).all()


def test_the_selected_box_is_tightened(ui, sam, edit, saved_first):
    edit(detection_record(0, [(25, 20, 140, 115), (200, 150, 300, 220)], keypoints=False))
    ui.press("Tab", "Ctrl+Shift+T", "Return")
    assert titles(ui) == ["Tighten box (model)"]
    assert not ui.tool.hint
    assert boxes(saved_first()) == near([RED, (200, 150, 300, 220)])


def test_each_record_is_embedded_once_as_it_opens(ui, sam, edit):
    edit(polygon_record(), polygon_record(1))
    ui.press("Shift+A", "D")
    assert len(set((sam / "embedded").read_text().splitlines())) == 2
    ui.click(IN_RED)
    ui.press("Return")
    ui.click(IN_BLUE)
    assert len((sam / "embedded").read_text().splitlines()) == 2


def test_leaving_asks_about_a_guess(ui, sam, edit):
    edit(polygon_record(), polygon_record(1))
    ui.press("Shift+A")
    ui.click(IN_RED)
    ui.answer("Keep Drawing").press("D")
    assert ui.session.shown.number == 0
    ui.answer("Accept").press("D")
    ui.click(IN_RED)
    ui.answer("Discard").press("A")
    assert [each.records.tolist() for each in ui.session.document.history.done] == [[0]]


def test_finding_nothing_stores_nothing(ui, sam, edit):
    edit(polygon_record())
    ui.press("Shift+A")
    ui.click((300, 220))
    ui.press("Return")
    assert "finds nothing" in ui.tool.hint
    assert not titles(ui)


def test_enter_waits_for_the_answer_while_the_window_goes_on(ui, sam, edit):
    edit(polygon_record())
    ui.press("Shift+A")
    ui.click(IN_RED)
    (sam / "waits").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ui, "settle", lambda: None)
        ui.click(IN_BLUE)
        ui.press("Return")
    assert not titles(ui)
    (sam / "waits").unlink()
    ui.settle()
    assert ui.annotation.boxes[2] == near((*RED[:2], *BLUE[2:]))


def test_a_dead_worker_costs_neither_edits_nor_clicks(ui, sam, edit):
    edit(polygon_record())
    ui.press("Shift+A")
    ui.click(IN_RED)
    ui.press("Return")
    (sam / "dies").touch()
    ui.answer("OK").click(IN_BLUE)
    assert "No edits were lost" in ui.last_message
    (sam / "dies").unlink()
    ui.press("Return", "Return")
    assert ui.annotation.boxes[2:] == near([RED, BLUE])


@pytest.mark.parametrize("key", ["Shift+A", "Ctrl+P"])
def test_nothing_is_downloaded_unasked(ui, hub, edit, key):  # noqa: F811
    edit(detection_record(0))
    ui.press("Tab")
    ui.answer("Cancel").press(key)
    assert "88 MB" in ui.last_message
    assert not hub.exists()
    assert not ui.tool.hint


@pytest.mark.parametrize("key", ["Shift+A", "Ctrl+P"])
def test_without_the_extra_it_says_how_to_add_it(ui, without_extra, edit, key):  # noqa: F811
    edit(detection_record(0))
    ui.press("Tab")
    ui.answer("Close").press(key)
    assert "pip install" in ui.last_message


def test_landmarks_follow_the_image_and_stay_a_guess_until_enter(ui, sam, tmp_path, saved_first):
    new, truth = dotted_face((12, -9), has_points=False)
    ui.edit(write_records(tmp_path, new, dotted_face()[0], dotted_face()[0]))
    ui.press("Tab", "Ctrl+P")
    assert "guess, from 2 other objects" in ui.tool.hint
    ui.press("Esc")
    assert not titles(ui)
    ui.press("Ctrl+P", "Return")
    assert titles(ui) == ["Place landmarks (model)"]
    assert ui.session.has_mark(TAG, 0)
    assert np.linalg.norm(points(saved_first())[0] - truth, axis=1).mean() < 7  # The mean shape is 15 off.


def test_landmarks_need_an_example(ui, sam, tmp_path):
    ui.edit(write_records(tmp_path, dotted_face()[0]))
    ui.press("Tab")
    ui.answer("OK").press("Ctrl+P")
    assert "Place every landmark of one first" in ui.last_message
