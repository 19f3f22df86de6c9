import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from curator.gui.render.boxes import HANDLES, handle_places
from tests.gui.dialogs import form
from tests.gui.driver import RIGHT, SHIFT
from tests.gui.saved import CAT, DOG, OBJECT, boxes, near, points, write_pets
from tests.support.datasets import detection_record, write_examples

IN_CAT, IN_DOG, NOWHERE = (35, 125), (175, 185), (140, 220)


def test_each_of_the_eight_handles_moves_its_own_edges(ui, tmp_path, saved):
    ui.edit(write_pets(tmp_path, count=8))
    cursors = []
    for place in handle_places(np.array(CAT, float)):
        ui.click(IN_CAT)
        ui.hover(place)
        cursors.append(ui.canvas.viewport().cursor().shape().name)
        ui.drag(place, place + 8)
        ui.press("D")
    for (x, y), record in zip(HANDLES, saved(), strict=True):
        assert boxes(record) == near([np.add(CAT, 8 * np.array([x < 0, y < 0, x > 0, y > 0])), DOG])
    assert cursors == ["SizeFDiagCursor", "SizeBDiagCursor"] * 2 + ["SizeVerCursor", "SizeHorCursor"] * 2


def test_dragging_past_the_opposite_edge_never_reverses_a_box(ui, pets, saved):
    ui.edit(pets)
    ui.drag((20, 20), (150, 170))
    assert boxes(saved()[0])[0] == near((120, 140, 150, 170))


def test_a_box_stops_at_the_edge_of_the_image(ui, pets, saved):
    ui.edit(pets)
    ui.drag((110, 130), (10, 10))
    assert boxes(saved()[0])[0] == near((0, 0, 100, 120))


def test_escape_gives_up_a_drag_and_a_shaky_click_is_none(ui, pets):
    ui.edit(pets)
    ui.drag(IN_CAT, (80, 160), midway=lambda: ui.press("Esc"))
    ui.drag(IN_CAT, np.add(IN_CAT, 1 / ui.canvas.placement.scale))
    assert ui.session.object_selection.selected == (0,)
    assert not ui.window.isWindowModified()


def test_clicking_again_reaches_the_box_beneath(ui, tmp_path, saved):
    outer, inner = (20, 20, 200, 200), (60, 60, 120, 120)
    ui.edit(write_pets(tmp_path, boxes=(outer, inner), keypoints=False))
    ui.click((90, 90))
    assert ui.session.object_selection.selected == (1,)
    ui.click((90, 90))
    ui.drag((90, 90), (100, 90))
    assert boxes(saved()[0]) == near([(30, 20, 210, 200), inner])


def test_arrows_nudge(ui, pets, saved):
    ui.edit(pets)
    ui.press("Tab", "Right", "Right", "Left", "Shift+Down", "Alt+Up")
    assert boxes(saved()[0]) == near([np.add(CAT, (1, 9.9, 1, 9.9)), DOG], by=1e-3)


def test_nudging_a_box_that_is_not_finite_spoils_nothing_more(ui, tmp_path, saved):
    record = detection_record() | {OBJECT + "bbox/xmin": [np.nan, 0.5]}
    ui.edit(write_examples(tmp_path / "data" / "nan.tfrecord", [record]))
    ui.press("Ctrl+A", "Right")
    (after,) = saved()
    assert boxes(after) == near([(np.nan, *CAT[1:]), (161, 40, 281, 200)], by=1e-3)
    assert np.isfinite(points(after)).all()


def test_numeric_fields_take_pixels_and_show_what_is_stored(ui, pets, saved):
    ui.edit(pets)
    ui.click(IN_CAT)
    details = ui.docks.objects.details
    ui.click_cell(details, "Left", 1)
    ui.type("2")  # Not the key of the class "dog".
    ui.type("4")
    ui.press("Return")
    assert [ui.column(details, column)[0] for column in (1, 2)] == ["24", "0.075"]
    ui.click_cell(details, "Top", 1, double=True)
    ui.type("mad x")
    ui.answer("OK").press("Return")
    assert "not a number" in ui.last_message
    record = saved()[0]
    assert boxes(record)[0] == near((24, *CAT[1:]), by=1e-3)
    assert record[OBJECT + "class/label"] == [1, 2]


@pytest.mark.parametrize("how", ["click", "band", "all", "list"])
def test_several_boxes_move_as_one_step(ui, pets, saved, how):
    ui.edit(pets)
    if how == "click":
        ui.click(IN_CAT)
        ui.click(IN_DOG, held=SHIFT)
    elif how == "band":
        ui.drag((5, 5), (300, 220), held=SHIFT)
    elif how == "all":
        ui.press("Ctrl+A")
    else:
        ui.click_cell(ui.docks.objects.list, 0)
        ui.click_cell(ui.docks.objects.list, 1, held=SHIFT)
    ui.drag(IN_DOG, np.add(IN_DOG, 10))
    assert ui.session.document.history.unsaved_count == 1
    assert boxes(saved()[0]) == near(np.add([CAT, DOG], 10))


def test_drawing_and_deleting_keep_every_list_aligned(ui, pets, saved):
    ui.edit(pets)
    ui.press("R", "2")
    ui.drag((150, 230), (100, 160))
    ui.press("N")
    ui.click((5, 150))
    ui.click((60, 200))
    ui.press("V")
    ui.click(IN_CAT)
    ui.press("Del")
    record = saved()[0]
    assert boxes(record) == near([DOG, (100, 160, 150, 230), (5, 150, 60, 200)])
    assert record[OBJECT + "class/text"] == [b"dog"] * 3
    assert record[OBJECT + "track"] == [71, 0, 0]
    assert record[OBJECT + "keypoint/visibility"] == [2] * 5 + [0] * 10


def test_duplicate_and_paste_take_landmarks_and_attributes_along(ui, pets, saved):
    ui.edit(pets)
    ui.click(IN_DOG)
    ui.press("Ctrl+C", "Ctrl+D", "D", "Ctrl+V", "Right")
    first, second, _ = saved()
    shift = boxes(first)[2, 0] - DOG[0]
    assert shift > 0
    assert points(first)[2] == near(points(first)[1] + shift, by=1e-3)
    assert boxes(second)[2] == near(np.add(DOG, (1, 0, 1, 0)), by=1e-3)
    assert first[OBJECT + "track"] == second[OBJECT + "track"] == [70, 71, 71]


def test_hidden_and_locked_boxes_are_out_of_reach(ui, pets, saved):
    ui.edit(pets)
    ui.press("Tab", "H", "Tab", "L", "Del", "Right")
    ui.drag(IN_CAT, (50, 140))
    ui.drag(IN_DOG, (190, 170))
    assert not ui.window.isWindowModified()
    ui.click_cell(ui.docks.objects.list, 0, 2)
    ui.click(IN_CAT)
    ui.press("Del")
    assert ui.session.object_selection.locked == {0}
    ui.press("Ctrl+Z")
    assert ui.session.object_selection.locked == {1}
    ui.press("Ctrl+A", "Del")
    assert boxes(saved()[0]) == near([DOG])


def test_digits_and_typing_set_the_class(ui, pets, saved):
    ui.edit(pets)
    ui.press("Tab", "2", "Tab")
    ui.answer(form({"Class": "ferret"})).press("C")
    ui.press("D", "Tab")
    ui.answer(form({"Class": "fer"})).press("C")
    first, second, _ = saved()
    assert (first[OBJECT + "class/label"], first[OBJECT + "class/text"]) == ([2, 3], [b"dog", b"ferret"])
    assert (second[OBJECT + "class/label"], second[OBJECT + "class/text"]) == ([3, 2], [b"ferret", b"dog"])


def test_attributes(ui, pets, saved):
    ui.edit(pets)
    details = ui.docks.objects.details
    ui.click(IN_DOG)
    ui.click_cell(details, "difficult", 1)
    ui.click_cell(details, "track", 1, double=True)
    ui.type("9")
    ui.press("Return")
    record = saved()[0]
    assert (record[OBJECT + "difficult"], record[OBJECT + "track"]) == ([0, 1], [70, 9])


def test_the_context_menu_acts_on_the_box_under_the_pointer(ui, pets, saved):
    ui.edit(pets)
    ui.click(IN_DOG, RIGHT)
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(ui.window.commands["delete"])
    ui.press("Return")
    assert boxes(saved()[0]) == near([CAT])


def test_edits_land_on_the_same_pixels_after_zooming_and_panning(ui, pets, saved):
    ui.edit(pets)
    at, fitted = QPointF(ui.on_canvas(IN_CAT)), ui.canvas.placement
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(ui.canvas.viewport(), QWheelEvent(at, at, QPoint(), QPoint(0, 240), *still, False))
    assert ui.canvas.placement.scale > fitted.scale
    assert ui.canvas.placement.to_image(at) == near(IN_CAT)
    ui.drag((140, 100), (150, 90))
    assert ui.canvas.placement.to_image(at) == near(np.add(IN_CAT, (-10, 10)))
    ui.drag(IN_CAT, np.add(IN_CAT, 5))
    ui.press("F")
    assert ui.canvas.placement.scale == pytest.approx(fitted.scale)
    assert boxes(saved()[0])[0] == near(np.add(CAT, 5))


def test_brightness_changes_the_display_only(ui, pets):
    ui.edit(pets)
    before = ui.colour_at(NOWHERE).lightness()
    ui.set_slider("Brightness", 60)
    assert ui.colour_at(NOWHERE).lightness() > before
    assert not ui.window.isWindowModified()


def test_an_object_pasted_into_a_smaller_image_lies_inside_it(ui, tmp_path, saved):
    small = detection_record(1, [(0, 0, 10, 10)], size=(100, 80))
    ui.edit(write_examples(tmp_path / "data" / "sizes.tfrecord", [detection_record(0), small]))
    ui.click(IN_DOG)
    ui.press("Ctrl+C", "D", "Ctrl+V")
    record = saved()[1]
    pasted = [record[f"{OBJECT}bbox/{edge}"][1] for edge in ("xmin", "ymin", "xmax", "ymax")]
    assert pasted == near((0.4, 0, 1, 1), by=1e-5)
    assert all(0.4 < x < 1 for x in record[OBJECT + "keypoint/x"][5:])
