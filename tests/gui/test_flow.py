"""Going from object to object and from record to record with few keys."""

import numpy as np
import pytest

from curator.document import REVIEWED
from curator.gui.state.tool_state import ToolKind
from tests.gui.saved import CAT, DOG, OBJECT, SIZE, boxes, face_in, near, parsed, points, write_pets
from tests.support.datasets import FACE, detection_record, mtcnn_record, payloads, write_examples

NEW, OTHER = (10, 150, 90, 230), (100, 150, 150, 230)


def click_face(ui, box):
    for point in face_in(box):
        ui.click(point)


def reviewed(ui):
    return ui.session.document.marks[REVIEWED].tolist()


@pytest.fixture
def cats(tmp_path):
    """Three records with one object each."""
    return write_pets(tmp_path, boxes=(CAT,))


def test_one_key_reviews_or_drops_and_goes_on(ui, tmp_path):
    path = write_pets(tmp_path, count=4)
    before = payloads(path)
    ui.edit(path)
    ui.press("Shift+Space", "Space", "X", "Space", "Space")
    assert reviewed(ui) == [0, 2, 3]
    assert "That was the last one" in ui.status_text
    ui.press("A", "Space")
    assert (reviewed(ui), ui.session.shown.number) == ([0, 3], 2)
    ui.answer("Save").save()
    assert payloads(path) == [before[0], *before[2:]]


@pytest.mark.parametrize("wait", [True, False])
def test_advancing_skips_nothing_in_a_list_that_shrinks(ui, tmp_path, wait):
    ui.edit(write_pets(tmp_path, count=8))
    ui.window.filter_bar.apply("NOT reviewed")
    ui.settle()
    ui.press("Shift+Space")
    ui.press(*["Space"] * 5, wait=wait)
    ui.settle()
    assert (reviewed(ui), ui.session.shown.number) == ([0, 1, 2, 3, 4], 5)


def test_modes_are_remembered(ui, launch, pets):
    ui.edit(pets)
    ui.press("Shift+Space", "Shift+Z", "Shift+T")
    ui.choose("box.leads")
    ui.press("Ctrl+Q")
    commands = launch().window.commands
    ids = ("advance", "zoom.follows", "captions", "box.leads", "follow")
    assert [commands[id_].isChecked() for id_ in ids] == [True, True, False, False, True]


def test_a_face_takes_one_drag_and_five_clicks(ui, pets, saved):
    ui.edit(pets)
    ui.press("R")
    for box in (NEW, OTHER):
        ui.drag(box[:2], box[2:])
        click_face(ui, box)
    ui.press("D")
    ui.drag(NEW[:2], NEW[2:])
    click_face(ui, NEW)
    first, second, _ = saved()
    assert boxes(first) == near([CAT, DOG, NEW, OTHER])
    assert points(first)[2:] == near([face_in(NEW), face_in(OTHER)])
    assert points(second)[2] == near(face_in(NEW))


def test_a_drag_in_the_place_of_the_first_click_draws_the_next_box(ui, pets, saved):
    ui.edit(pets)
    ui.press("R")
    ui.drag(NEW[:2], NEW[2:])
    ui.drag(OTHER[:2], OTHER[2:])
    click_face(ui, OTHER)
    record = saved()[0]
    assert boxes(record) == near([CAT, DOG, NEW, OTHER])
    assert record[OBJECT + "keypoint/visibility"][10:] == [0] * 5 + [2] * 5


def test_a_new_object_is_in_view_in_a_long_list(ui, tmp_path):
    ui.edit(write_pets(tmp_path, boxes=[CAT] * 30))
    ui.press("R")
    ui.drag(NEW[:2], NEW[2:])
    table = ui.docks.objects.list
    assert table.viewport().rect().contains(table.visualRect(table.model().index(30, 0)))


def test_escape_leaves_the_points_and_then_the_box_tool(ui, pets):
    ui.edit(pets)
    ui.press("R")
    ui.drag(NEW[:2], NEW[2:])
    kinds = []
    for _ in range(3):
        kinds.append(ui.tool.kind)
        ui.press("Esc")
    assert kinds == [ToolKind.LANDMARKS, ToolKind.BOX, ToolKind.SELECT]


def test_boxes_are_drawn_alone_and_then_get_their_points_in_turn(ui, pets, saved):
    ui.edit(pets)
    ui.choose("box.leads")
    ui.press("R")
    for box in (NEW, OTHER):
        ui.drag(box[:2], box[2:])
    ui.press("D")
    ui.drag(NEW[:2], NEW[2:])
    ui.press("A", "Shift+Tab", "Shift+Tab", "P")
    click_face(ui, NEW)
    click_face(ui, OTHER)
    ui.drag(face_in(OTHER)[2], (120, 200))
    ui.press("D")
    click_face(ui, NEW)
    first, second, _ = saved()
    assert [points(first)[2], points(second)[2]] == near([face_in(NEW)] * 2)
    assert points(first)[3, 1:3] == near([face_in(OTHER)[1], (120, 200)])


def test_a_digit_before_a_box_leaves_a_lone_object_alone(ui, tmp_path, saved):
    ui.edit(write_pets(tmp_path, boxes=(CAT,), keypoints=False))
    ui.press("R", "2", "D", "3")
    ui.drag(NEW[:2], NEW[2:])
    first, second, _ = saved()
    assert (first[OBJECT + "class/label"], second[OBJECT + "class/label"][0]) == ([1], 1)


def test_a_lone_object_is_selected_in_the_editor_only(ui, cats, saved):
    ui.drop(cats)
    ui.press("D", "Del", "Ctrl+3", "Right", "D", "Down", "Esc")
    assert ui.page == "grid"
    shifts = [(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1)]
    assert [boxes(record)[0] for record in saved()] == near(np.add(CAT, shifts), by=1e-3)


def middle(ui):
    return ui.canvas.placement.to_image(ui.canvas.rect().toRectF().center())


def test_one_key_zooms_to_the_object_and_back(ui, pets, saved):
    ui.edit(pets)
    whole = ui.canvas.placement
    ui.press("Z")
    assert middle(ui) == near((70, 80), by=1)
    assert ui.canvas.placement.scale > whole.scale
    ui.drag(face_in(CAT)[0], (40, 40))
    ui.press("Z")
    assert ui.canvas.placement == whole
    assert points(saved()[0])[0, 0] == near((40, 40))


def test_the_zoom_follows_but_never_under_a_drag(ui, pets, saved):
    ui.edit(pets)
    ui.press("Shift+Z")
    ui.drag((35, 125), (45, 125))
    assert middle(ui) == near((80, 80), by=1)
    ui.press("Tab")
    assert middle(ui) == near((220, 120), by=1)
    ui.press("R")
    assert middle(ui) == near((160, 120), by=1)
    ui.drag(NEW[:2], NEW[2:])
    assert middle(ui) == near((50, 190), by=1)
    click_face(ui, NEW)
    assert middle(ui) == near((160, 120), by=1)
    record = saved()[0]
    assert (boxes(record)[0], points(record)[2]) == (near(np.add(CAT, (10, 0, 10, 0))), near(face_in(NEW)))


def test_the_zoom_follows_a_lone_object_into_the_next_record(ui, cats):
    ui.edit(cats)
    ui.press("Shift+Z", "Shift+Space", "Space")
    assert (ui.session.shown.number, middle(ui)) == (1, near((70, 80), by=1))


def test_a_run_of_nudges_is_one_step_in_the_journal_too(ui, launch, pets):
    ui.edit(pets)
    ui.press("Tab", "Right", "Right", "Shift+Down", "Tab", "Up", "Up", "Ctrl+Z")
    assert ui.annotation.boxes == near([np.add(CAT, (2, 10, 2, 10)), DOG], by=1e-3)
    ui.press("Left", "Left")
    ui.crash()
    ui = launch()
    ui.answer("Restore").edit(pets)
    assert len(ui.session.document.history.edits) == 2
    ui.press("Ctrl+Z")
    ui.save()
    assert boxes(parsed(None, pets)[0]) == near([np.add(CAT, (2, 10, 2, 10)), DOG], by=1e-3)


def test_a_save_or_another_edit_ends_a_run_of_nudges(ui, pets, saved):
    ui.edit(pets)
    ui.press("Tab", "Right", "Ctrl+S", "Right", "2", "Right", "Right", "Ctrl+Z")
    assert ui.session.document.history.unsaved_count == 2
    record = saved()[0]
    assert (boxes(record)[0, 0], record[OBJECT + "class/label"]) == (near(CAT[0] + 2, by=1e-3), [2, 2])


def test_a_hidden_class_stays_out_of_reach_from_record_to_record(ui, pets, saved):
    ui.edit(pets)
    edge = ui.colour_at((CAT[0], 100))
    ui.press("Tab", "Shift+H", "D")
    assert ui.colour_at((CAT[0], 100)) != edge
    ui.press("Ctrl+A", "Del")
    ui.choose("show.classes")
    assert ui.colour_at((CAT[0], 100)) == edge
    assert boxes(saved()[1]) == near([CAT])


def test_on_crops_the_landmark_tool_waits_where_it_would_have_to_ask(ui, tmp_path, saved):
    ui.edit(write_examples(tmp_path / "data" / "crops.tfrecord", [mtcnn_record(n, 12) for n in range(8)]))
    ui.press("D", "P")
    click_face(ui, (0, 0, 10, 10))
    ui.press("D")
    assert (ui.tool.kind, ui.tool.has_steps) == (ToolKind.LANDMARKS, False)
    ui.press("D", "D", "D")
    click_face(ui, (0, 0, 10, 10))
    records = saved()
    assert [records[n]["image/landmark"] for n in (1, 5)] == near([FACE.ravel() * 10 / 12] * 2, by=0.004)


def test_objects_that_are_only_landmarks_follow_one_another(ui, tmp_path, saved):
    photo = {name: value for name, value in detection_record().items() if not name.startswith(OBJECT)}
    xs, ys = np.transpose(np.vstack([face_in(CAT), face_in(DOG)]) / SIZE).tolist()
    records = [photo | {OBJECT + "keypoint/x": xs[:n], OBJECT + "keypoint/y": ys[:n]} for n in (10, 5)]
    ui.edit(write_examples(tmp_path / "data" / "points.tfrecord", records))
    ui.press("P")
    click_face(ui, NEW)
    click_face(ui, OTHER)
    assert points(saved()[0])[2:] == near([face_in(NEW), face_in(OTHER)])


def test_undo_after_the_last_click_takes_back_only_that_point(ui, pets):
    ui.edit(pets)
    ui.press("R")
    ui.drag(NEW[:2], NEW[2:])
    face = np.array(face_in(NEW))
    click_face(ui, NEW)
    ui.press("Ctrl+Z")
    assert "5 of 5" in ui.tool.hint
    face[-1] += 6
    ui.click(face[-1])
    assert ui.tool.kind is ToolKind.BOX
    ui.save()
    assert points(parsed(None, pets)[0])[-1] == near(face)


def test_reviewing_in_the_object_grid_goes_on_to_another_record(ui, pets):
    ui.drop(pets)
    ui.choose("page.objects")
    ui.window.workspace.query_state.refine(order_by="record")
    ui.settle()
    ui.press("Shift+Space", "Space", "Space")
    assert reviewed(ui) == [0, 1]
    assert ui.window.workspace.object_listing.current.record == 2
