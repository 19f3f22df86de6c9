"""The filter bar, the outline, the charts and the object grid."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from curator.gui.state.view_state import Dock
from tests.gui.dialogs import form
from tests.gui.driver import SHIFT
from tests.support.datasets import detection_record, mtcnn_record, write_examples

WIDE, TINY = (20, 20, 220, 120), (200, 150, 206, 200)


@pytest.fixture
def crops(tmp_path):
    return write_examples(
        tmp_path / "data" / "crops.tfrecord", [mtcnn_record(seed, 12) for seed in range(12)]
    )


@pytest.fixture
def animals(tmp_path):
    """Every record has a cat. Records 1 and 3 have a tiny dog too."""
    records = [detection_record(seed, [WIDE, TINY][: 1 + seed % 2]) for seed in range(4)]
    return write_examples(tmp_path / "data" / "animals.tfrecord", records)


def shown(ui):
    return ui.session.record_selection.view.numbers().tolist()


def enter(ui, condition):
    ui.press("/")
    ui.type(condition)
    QTest.keyClick(ui.window.filter_bar.condition, Qt.Key.Key_Return)
    ui.settle()


def on_chart(ui, x, y):
    view = ui.docks.charts.view
    return view.mapFromScene(view.box.mapViewToScene(QPointF(x, y)))


def open_chart(ui, title):
    if not ui.docks.is_shown(Dock.CHARTS):
        ui.choose("panel.charts")
    ui.click_cell(ui.docks.charts.list, title)
    return ui.docks.charts.view


def drag_in_chart(ui, start, end):
    surface, (one, other) = ui.docks.charts.view.viewport(), (on_chart(ui, *start), on_chart(ui, *end))
    ui.mouse(QTest.MouseAction.MousePress, surface, one)
    for point in ((one + other) / 2, other):
        ui.mouse(QTest.MouseAction.MouseMove, surface, point, Qt.MouseButton.NoButton)
    ui.mouse(QTest.MouseAction.MouseRelease, surface, other)
    ui.settle()


def test_a_condition_filters_and_follows_pending_edits(ui, crops):
    ui.drop(crops)
    enter(ui, "label = -1")
    assert shown(ui) == [2, 6, 10]
    assert ui.filter_count == "3 of 12"
    ui.press("1")
    assert shown(ui) == [6, 10]
    ui.press("Ctrl+Z")
    assert shown(ui) == [2, 6, 10]
    ui.press("Ctrl+Shift+K")
    assert len(shown(ui)) == 12


def test_the_record_in_the_editor_stays_although_it_no_longer_matches(ui, crops):
    ui.drop(crops)
    enter(ui, "label = -1")
    ui.press("Ctrl+3", "1")
    assert (ui.session.shown.number, ui.annotation.label) == (2, 1)
    ui.press("D")
    assert ui.session.shown.number == 6


def test_a_mistake_is_explained_and_leaves_the_records(ui, crops):
    ui.drop(crops)
    enter(ui, "lable = 1")
    assert "label" in ui.filter_problem
    assert ui.filter_text == "lable = 1"
    assert len(shown(ui)) == 12


def test_names_are_completed(ui, animals):
    ui.drop(animals)
    ui.press("/")
    condition = ui.window.filter_bar.condition
    QTest.keyClicks(condition, "boxes > 0 and box.asp")
    QTest.keyClick(condition.completion.popup(), Qt.Key.Key_Tab)
    assert condition.text() == "boxes > 0 and box.aspect"


def test_states_and_tags_can_be_filtered(ui, crops):
    ui.drop(crops)
    ui.press("X", "D", "Space", "D", "0", "D")
    ui.answer(form({"Tag": "it's odd"})).press("Ctrl+T")
    for title, expected in (("dropped", [0]), ("reviewed", [1]), ("edited", [2]), ("it's odd", [3])):
        ui.click_cell(ui.docks.outline.list, title)
        assert shown(ui) == expected


def test_clicking_a_class_or_a_shard_filters_and_a_second_click_stops(ui, animals):
    other = write_examples(animals.with_name("more.tfrecord"), [detection_record(9, [WIDE])])
    ui.drop(animals, other)
    outline = ui.docks.outline.list
    ui.click_cell(outline, "dog")
    assert shown(ui) == [1, 3]
    assert ui.column(outline, 2)[1:3] == ["5", "2"]
    ui.click_cell(outline, "more.tfrecord")
    assert shown(ui) == [4]
    ui.click_cell(outline, "more.tfrecord")
    assert len(shown(ui)) == 5


def test_a_table_heading_sorts_both_ways(ui, crops):
    ui.drop(crops)
    ui.press("Ctrl+2")
    table = ui.window.pages.table
    header, column = table.horizontalHeader(), 1 + table.rows.names.index("image/label")
    for expected in ([1, 5, 9], [0, 4, 8]):
        ui.click_on(header.viewport(), QPoint(header.sectionViewportPosition(column) + 20, 8))
        assert shown(ui)[:3] == expected


def test_a_saved_filter_is_offered_in_a_later_window(launch, crops):
    first = launch()
    first.drop(crops)
    enter(first, "label = 0")
    menu = first.window.filter_bar.choices.menu()
    menu.aboutToShow.emit()
    first.answer(form({"Name": "Negatives"}))
    menu.actions()[-1].trigger()
    first.crash()
    second = launch()
    second.drop(crops)
    menu = second.window.filter_bar.choices.menu()
    menu.aboutToShow.emit()
    for action in [action for action in menu.actions() if "\t" in action.text()]:
        action.trigger()
        second.settle()
        assert not second.window.workspace.query_state.problem, action.text()
    assert shown(second) == [3, 7, 11]


def test_a_filter_survives_a_save(ui, crops, saved):
    ui.drop(crops)
    enter(ui, "label = 0")
    ui.press("1")
    assert saved()[3]["image/label"] == [1]
    assert shown(ui) == [7, 11]


def test_a_bar_filters_and_shift_narrows(ui, animals):
    ui.drop(animals)
    view = open_chart(ui, "Class balance")
    assert (view.chart.titles, view.chart.totals.tolist()) == (["cat", "dog"], [4, 2])
    ui.click_on(view.viewport(), on_chart(ui, 0, 1))
    assert ui.filter_text == "box.name = 'cat'"
    open_chart(ui, "Objects per image")
    ui.click_on(view.viewport(), on_chart(ui, 1, 1), held=SHIFT)
    assert shown(ui) == [0, 2]
    assert view.chart.matching.tolist() == [2, 0]


@pytest.mark.parametrize(
    ("title", "start", "end"),
    [
        ("Box sizes", (1, 30), (30, 70)),
        ("Box centres", (0.55, 0.6), (0.8, 0.9)),
        ("Box aspect", (0.13, 1), (0.6, 2)),
    ],
)
def test_a_drag_in_a_chart_finds_the_tiny_boxes(ui, animals, title, start, end):
    ui.drop(animals)
    open_chart(ui, title)
    drag_in_chart(ui, start, end)
    assert shown(ui) == [1, 3]


def test_a_stray_landmark_is_found_in_the_cloud(ui, tmp_path):
    records = [detection_record(seed) for seed in range(3)]
    records[2]["image/object/keypoint/x"][0] = 22 / 320
    ui.drop(write_examples(tmp_path / "faces.tfrecord", records))
    open_chart(ui, "Landmarks")
    drag_in_chart(ui, (-0.03, 0.15), (0.15, 0.5))
    assert shown(ui) == [2]


def test_every_chart_draws_and_the_schema_counts_what_is_missing(ui, tmp_path):
    records = [detection_record(seed) for seed in range(3)]
    del records[1]["image/filename"]
    ui.drop(write_examples(tmp_path / "faces.tfrecord", records))
    charts = ui.docks.charts
    open_chart(ui, "Schema")
    for title in set(ui.column(charts.list)) - {"Schema"}:
        assert open_chart(ui, title).chart is not None, title
    open_chart(ui, "Schema")
    ui.click_cell(charts.schema, "image/filename", 3)
    assert shown(ui) == [1]


def test_the_object_grid_sets_the_class_of_a_selection_in_one_step(ui, animals, saved):
    ui.drop(animals)
    ui.click_cell(ui.docks.outline.list, "dog")
    ui.press("Ctrl+4", "Ctrl+A")
    assert list(ui.window.workspace.object_listing.selected) == [(1, 0, 1), (3, 0, 1)]
    ui.press("1")
    assert len(ui.session.document.history.done) == 1
    assert [record["image/object/class/label"] for record in saved()] == [[1], [1, 1], [1], [1, 1]]


def test_a_tile_opens_its_object_and_delete_removes_it(ui, animals, saved):
    ui.drop(animals)
    ui.press("Ctrl+4", "End", "Return")
    assert (
        ui.page,
        ui.session.shown.number,
        ui.session.object_selection.selected,
    ) == (
        "editor",
        3,
        (1,),
    )
    assert np.allclose(ui.annotation.boxes[1], TINY, atol=1e-3)
    ui.press("Ctrl+4", "Del")
    assert [len(record["image/object/track"]) for record in saved()] == [1, 2, 1, 1]


def test_a_filter_is_saved_used_again_and_forgotten(ui, crops):
    def choose(title):
        menu = ui.window.filter_bar.choices.menu()
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(title)).trigger()
        ui.settle()

    ui.drop(crops)
    enter(ui, "label = -1")
    ui.answer(form({"Name": "Parts"}))
    choose("Save This Filter")
    choose("Edited records")
    assert shown(ui) == []
    choose("Parts")
    assert shown(ui) == [2, 6, 10]
    choose("Forget “Parts”")
    assert ui.window.workspace.settings.get("filters", {}) == {}
