import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from curator.document.refs import ObjectRefs
from curator.gui.render.before_after import thumbnail_after
from curator.gui.render.thumbnails import make_crop, make_thumbnail
from tests.gui.dialogs import form
from tests.gui.driver import SHIFT
from tests.gui.outlined import HOUSE, KITE, area, bounds, polygon_record, polygons, write_records
from tests.gui.saved import CAT, OBJECT, boxes, near
from tests.support.shape_records import tao_record

IN_HOUSE = (70, 110)
TRIANGLE = [(30, 180), (130, 185), (80, 225)]


@pytest.fixture
def outlined(ui, tmp_path):
    ui.edit(write_records(tmp_path, polygon_record(0), polygon_record(1)))


def click_all(ui, places):
    for place in places:
        ui.click(place)


def circle(centre, radius, count):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return centre + radius * np.column_stack([np.cos(turns), np.sin(turns)])


@pytest.mark.parametrize("ending", ["first vertex", "double click", "Return", "D"])
def test_clicks_draw_a_polygon_with_its_box_and_class(ui, outlined, saved_first, ending):
    ui.press("G", "2")
    click_all(ui, TRIANGLE)
    if ending in ("Return", "D"):
        ui.press(ending)
    else:
        ui.click(TRIANGLE[0 if ending == "first vertex" else -1])
    record = saved_first()
    assert polygons(record)[2] == [near(TRIANGLE)]
    assert boxes(record)[2] == near(bounds(TRIANGLE))
    assert record[OBJECT + "class/text"] == [b"cat", b"dog", b"dog"]


def test_a_trace_closes_where_it_began(ui, outlined, saved_first):
    ui.press("G")
    path = [ui.on_canvas(place) for place in circle((140, 200), 30, 40)]
    surface = ui.canvas.viewport()
    ui.mouse(QTest.MouseAction.MousePress, surface, path[0])
    for point in path[1:]:
        ui.mouse(QTest.MouseAction.MouseMove, surface, point, Qt.MouseButton.NoButton)
    ui.mouse(QTest.MouseAction.MouseRelease, surface, path[0])
    (ring,) = polygons(saved_first())[2]
    assert area(ring) == pytest.approx(np.pi * 30**2, rel=0.04)


def test_undo_takes_back_a_vertex_and_escape_the_drawing(ui, outlined, saved_first):
    ui.press("G")
    click_all(ui, [(200, 220), (250, 220)])
    ui.press("Esc")
    click_all(ui, [*TRIANGLE[:2], (300, 10)])
    ui.press("Ctrl+Z")
    ui.click(TRIANGLE[2])
    assert polygons(saved_first())[2:] == [[near(TRIANGLE)]]


def test_boxes_gain_a_place_for_polygons_and_show_no_button_before(ui, pets, saved_first):
    ui.edit(pets)
    button = ui.window.commands["tool.polygon"]
    assert button not in ui.window.pages.editor.tools.actions()
    ui.click((35, 125))
    ui.answer(form()).press("Shift+G")
    click_all(ui, [*HOUSE, HOUSE[0]])
    assert button in ui.window.pages.editor.tools.actions()
    record = saved_first()
    assert polygons(record) == [[near(HOUSE)], []]
    assert boxes(record)[0] == near(bounds(HOUSE)) != CAT


def test_a_vertex_is_dragged_nudged_and_typed_and_the_box_follows(ui, outlined, saved_first):
    ui.drag(HOUSE[1], (70, 10))
    ui.press("Shift+Right")
    ui.click_cell(ui.docks.objects.details, "Vertex 5", 1, double=True)
    ui.type("10, 170")
    ui.press("Return")
    record = saved_first()
    expected = [HOUSE[0], (80, 10), *HOUSE[2:4], (10, 170)]
    assert polygons(record) == [[near(expected)], [near(KITE, by=1e-4)]]
    assert boxes(record)[0] == near(bounds(expected))


def test_a_side_gives_a_vertex_only_once_its_polygon_is_selected(ui, outlined, saved_first):
    ui.click((45, 50))
    assert not ui.window.isWindowModified()
    ui.click((45, 50))
    ui.drag((70, 160), (70, 190))
    assert polygons(saved_first())[0] == [near([HOUSE[0], (45, 50), *HOUSE[1:4], (70, 190), HOUSE[4]])]


def test_selected_vertices_move_and_go_together(ui, outlined, saved_first):
    ui.click(IN_HOUSE)
    ui.drag((5, 150), (135, 175), held=SHIFT)
    ui.drag(HOUSE[3], (120, 180))
    assert polygons(saved_first())[0] == [near([*HOUSE[:3], (120, 180), (20, 180)])]
    ui.click(HOUSE[1])
    ui.click(HOUSE[2], held=SHIFT)
    ui.press("Del")
    assert polygons(saved_first())[0] == [near([HOUSE[0], (120, 180), (20, 180)])]


def test_the_last_three_vertices_stay(ui, tmp_path):
    ui.edit(write_records(tmp_path, polygon_record(objects=[[TRIANGLE], [KITE]])))
    ui.click((80, 200))
    ui.click(TRIANGLE[0])
    ui.answer("OK").press("Del")
    assert "needs three vertices" in ui.last_message
    assert not ui.window.isWindowModified()


def test_a_first_click_on_a_vertex_selects_the_object(ui, outlined, saved_first):
    ui.click(HOUSE[1])
    ui.press("Del")
    assert polygons(saved_first()) == [[near(KITE)]]


def test_a_polygon_moves_with_its_box_as_far_as_the_edge(ui, outlined, saved_first):
    ui.drag(IN_HOUSE, (10, 130))
    record = saved_first()
    moved = np.add(HOUSE, (-20, 20))
    assert polygons(record)[0] == [near(moved)]
    assert boxes(record)[0] == near(bounds(moved))


def test_an_outline_is_hit_before_a_smaller_box(ui, tmp_path):
    corner = [(60, 100), (110, 100), (110, 150)]
    ui.edit(write_records(tmp_path, polygon_record(objects=[[HOUSE], [corner]])))
    ui.click((70, 140))
    assert ui.session.object_selection.selected == (0,)


def test_a_ring_adds_a_part_or_grows_one_and_parts_separate(ui, outlined, saved_first):
    ui.click(IN_HOUSE)
    ui.press("Shift+G")
    click_all(ui, [*TRIANGLE, TRIANGLE[0]])
    assert polygons(saved_first())[0] == [near(HOUSE), near(TRIANGLE)]
    click_all(ui, [(100, 100), (150, 100), (150, 130), (100, 130), (100, 100)])
    assert sorted(map(area, polygons(saved_first())[0])) == near([area(TRIANGLE), area(HOUSE) + 900], by=50)
    ui.choose("polygon.separate")
    record = saved_first()
    assert polygons(record)[2] == [near(TRIANGLE)]
    assert record[OBJECT + "class/text"] == [b"cat", b"dog", b"cat"]


def test_a_ring_is_cut_out_even_from_the_middle(ui, outlined, saved_first):
    ui.click(IN_HOUSE)
    ui.press("Ctrl+Shift+G")
    click_all(ui, [(50, 100), (90, 100), (90, 140), (50, 140), (50, 100)])
    assert sum(map(area, polygons(saved_first())[0])) == pytest.approx(area(HOUSE) - 1600, abs=50)


def test_a_line_cuts_an_object_in_two_and_they_join_again(ui, outlined, saved_first):
    ui.press("U")
    ui.drag((5, 140), (60, 140))
    assert not ui.window.isWindowModified()
    ui.drag((5, 140), (135, 140))
    record = saved_first()
    assert boxes(record) == near([(20, 20, 120, 140), bounds(KITE), (20, 140, 120, 160)])
    ui.press("V")
    ui.click(IN_HOUSE, held=SHIFT)
    ui.press("Shift+U")
    (joined,), _ = polygons(saved_first())
    assert area(joined) == pytest.approx(area(HOUSE))


def test_joining_asks_before_it_loses_a_class(ui, outlined, saved_first):
    ui.answer("Join").press("Ctrl+A", "Shift+U")
    assert "classes differ" in ui.last_message
    record = saved_first()
    assert sorted(map(area, polygons(record)[0])) == near(sorted([area(HOUSE), area(KITE)]))
    assert record[OBJECT + "class/text"] == [b"cat"]


def test_simplifying_keeps_the_shape(ui, tmp_path, saved_first):
    ui.edit(write_records(tmp_path, polygon_record(objects=[[circle((160, 120), 80, 400)]])))
    ui.press("Ctrl+A", "Shift+S")
    ((ring,),) = polygons(saved_first())
    assert len(ring) < 70
    assert area(ring) == pytest.approx(np.pi * 80**2, rel=0.01)


def test_a_polygon_that_is_not_finite_is_shown_and_moved_without_harm(ui, tmp_path, saved_first):
    record = polygon_record(objects=[[HOUSE, TRIANGLE], [KITE]])
    record[OBJECT + "polygon/x"][5] = np.nan
    ui.edit(write_records(tmp_path, record))
    ui.click(IN_HOUSE)
    ui.drag(HOUSE[1], (70, 10))
    house, triangle = polygons(saved_first())[0]
    assert house[1] == near((70, 10))
    assert triangle == near([(np.nan, 180), *TRIANGLE[1:]])


def test_thumbnails_and_crops_draw_polygons(ui, tmp_path):
    turned = [(120, 80), (20, 20), (20, 160), (120, 160)]  # Its box is the house's.
    ui.edit(write_records(tmp_path, polygon_record(objects=[[HOUSE]]), polygon_record(objects=[[turned]])))
    snapshot = ui.session.snapshot
    assert make_thumbnail(snapshot, 0, 160, 1).image != make_thumbnail(snapshot, 1, 160, 1).image
    assert make_crop(snapshot, 0, 0, 160, 1).image != make_crop(snapshot, 1, 0, 160, 1).image


def test_objects_without_boxes_are_drawn_classed_moved_and_deleted(ui, tmp_path, saved_first):
    ui.edit(write_records(tmp_path, tao_record()))
    ui.press("G")
    click_all(ui, [(5, 13), (15, 13), (10, 18), (5, 13)])
    ui.answer(form({"Class": "sign"})).press("V", "C")
    ui.drag((24, 6), (24, 12))
    ui.click((4, 4))
    ui.press("Del")
    record = saved_first()
    assert record["target/object_class"] == [b"sign", b"sign"]
    assert record["target/coordinates/index"] == [0, 0, 0, 0, 1, 1, 1]
    assert record["target/coordinates/y"] == near([10, 10, 15, 15, 13, 13, 18], by=0.1)


def test_an_edit_shows_the_outline_that_it_replaced(ui, outlined):
    before = ui.session.snapshot
    ui.drag(HOUSE[2], (90, 100))  # The box stays as it is.
    after = ui.session.snapshot
    assert thumbnail_after(before, after, 0, 160, 1).image != make_thumbnail(after, 0, 160, 1).image
    assert thumbnail_after(before, after, 1, 160, 1).image == make_thumbnail(after, 1, 160, 1).image


def test_the_object_grid_lists_and_deletes_objects_without_boxes(ui, tmp_path, saved_first):
    ui.edit(write_records(tmp_path, tao_record(), tao_record()))
    ui.press("Ctrl+4")
    ui.settle()
    listing = ui.window.workspace.object_listing
    cars_then_signs = [(0, 0, 0), (1, 0, 0), (0, 0, 1), (1, 0, 1)]
    assert list(ObjectRefs(listing.selection.view.numbers())) == cars_then_signs
    ui.press("Del")
    ui.settle()
    assert len(listing.selection.view) == 3
    assert saved_first()["target/object_class"] == [b"sign"]


def test_a_click_where_a_hasty_one_ended_does_not_close_the_polygon(ui, outlined, saved_first):
    ui.press("G")
    click_all(ui, TRIANGLE[:2])
    ui.drag((130, 220), TRIANGLE[2])
    click_all(ui, [TRIANGLE[2], (30, 220)])
    ui.press("Return")
    (ring,) = polygons(saved_first())[2]
    assert ring[-1] == near((30, 220))
