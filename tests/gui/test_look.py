"""The room that the image gets, the colours of classes, and the outline of many classes."""

import itertools

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar

from curator.gui.class_colours import class_rgb
from curator.gui.panels.short_names import short_names
from curator.gui.state.view_state import Dock
from tests.gui.dialogs import fill, form
from tests.support.datasets import detection_record, payloads, write_examples

TEXT = "image/object/class/text"


def canvas_share(ui):
    return ui.canvas.width() * ui.canvas.height() / (1280 * 720)


def resize(ui):
    ui.window.resize(1280, 720)
    ui.settle()


def test_the_canvas_has_most_of_a_small_window_also_with_findings(ui, tmp_path):
    resize(ui)
    ui.edit(write_examples(tmp_path / "a.tfrecord", [detection_record(0, [(90, 90, 400, 20)])] * 2))
    assert canvas_share(ui) > 0.5
    ui.press("F7", "J")
    assert ui.docks.is_shown(Dock.FINDINGS) and ui.window.pages.editor.notice.isVisible()
    assert canvas_share(ui) > 0.5
    ui.docks.reset()
    ui.settle()
    assert canvas_share(ui) > 0.5
    bars = ui.window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert not any(bar.isVisible() and not bar.visibleRegion().isEmpty() for bar in bars)


@pytest.mark.parametrize("panel", [Dock.CHANGES, Dock.JOBS, Dock.CHARTS])
def test_no_panel_takes_the_room_of_the_image(ui, pets, panel):
    resize(ui)
    ui.edit(pets)
    size = ui.canvas.size()
    ui.choose(f"panel.{panel.value}")
    assert ui.docks.is_shown(panel) and ui.canvas.size() == size
    ui.press("X")
    assert canvas_share(ui) > 0.5


def test_charts_lie_below_the_grid_and_beside_the_editor(ui, pets):
    resize(ui)
    ui.drop(pets)
    ui.choose("panel.charts")
    for key, is_wide in (("Return", False), ("Escape", True)):
        ui.window.pages.page.setFocus()
        ui.press(key)
        assert ui.docks.is_shown(Dock.CHARTS) and (ui.docks.charts.width() > 600) == is_wide


def test_the_canvas_has_most_of_the_window_with_a_check_chosen(ui, tmp_path):
    resize(ui)
    ui.edit(write_examples(tmp_path / "a.tfrecord", [detection_record(0, [(90, 90, 400, 20)])] * 2))
    ui.press("F7")
    ui.click_cell(ui.docks.findings.checks, 0)
    ui.press("J")
    assert ui.window.filter_bar.isVisible() and ui.window.pages.editor.notice.isVisible()
    assert canvas_share(ui) > 0.5


def test_a_hidden_class_is_hidden_in_thumbnails(ui, pets):
    ui.drop(pets)
    shown = ui.window.pages.page.thumbnails.thumbnail(0).image
    ui.click_cell(ui.docks.outline.list, "dog", 3)
    assert ui.window.pages.page.thumbnails.thumbnail(0).image != shown
    ui.click_cell(ui.docks.outline.list, "dog", 3)
    assert ui.window.pages.page.thumbnails.thumbnail(0).image == shown


def test_panels_stored_with_findings_below_come_back_with_it_aside(launch, pets):
    ui = launch()
    ui.edit(pets)
    ui.window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, ui.docks.all[Dock.FINDINGS])
    ui.press("Alt+1", "F7")
    stored = ui.window.saveState(1)
    settings = ui.window.workspace.settings
    ui.crash()
    settings.set_bytes("panels", stored)
    settings.sync()
    ui = launch()
    resize(ui)
    ui.edit(pets)
    ui.press("F7")
    assert ui.docks.is_shown(Dock.FINDINGS) and not ui.docks.is_shown(Dock.OUTLINE)
    assert canvas_share(ui) > 0.5


def lab(class_):
    """CIELAB, for sRGB and daylight."""
    rgb = np.array(class_rgb(class_)) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    x, y, z = np.cbrt(to_xyz @ linear / to_xyz.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_neighbouring_classes_differ_clearly():
    assert min(np.linalg.norm(lab(id_) - lab(id_ + 1)) for id_ in range(-2, 100)) > 55
    assert min(np.linalg.norm(lab(a) - lab(b)) for a, b in itertools.combinations(range(10), 2)) > 30


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["faces_2024_train_v2.record", "faces_2024_val_v2.record"], ["…train…", "…val…"]),
        (["train-00000-of-00002", "train-00001-of-00002"], ["train-00000", "train-00001"]),
        (["a_rather_long_name", "a_rather_long_name.2"], ["…name", "…name.2"]),
        (["a_rather_long_name.tfrecord"], ["a_rather_long_name.tfrecord"]),
    ],
)
def test_file_names_keep_what_differs(names, expected):
    assert short_names(names) == expected


def test_ten_thousand_classes_are_searched_sorted_and_named_in_the_chart(ui, tmp_path):
    labels = [*range(10_000), 9876, 9876, 42]
    ui.drop(write_examples(tmp_path / "many.tfrecord", [{"label": [label]} for label in labels]))
    outline = ui.docks.outline
    next(each for each in outline.sort.menu().actions() if each.text() == "Commonest First").trigger()
    assert [outline.list.model().index(row, 0).data() for row in (1, 2)] == ["9876", "42"]
    fill(outline, "Search the outline", "9876")
    ui.settle()
    assert ui.column(outline.list)[1:] == ["9876"]
    ui.click_cell(outline.list, "9876")
    assert len(ui.session.record_selection.view) == 3
    ui.choose("panel.charts")
    chart = ui.docks.charts.view
    assert chart.getAxis("bottom").names[:2] == ["9876", "42"]
    assert "9,800 rarest" in ui.docks.charts.note.text()
    chart.scroller.setValue(50)
    assert chart.box.viewRange()[0][0] == 49.5


def test_a_chart_says_that_it_ignores_a_chosen_check(ui, pets):
    ui.drop(write_examples(pets, [detection_record(0, [(90, 90, 400, 20)])]))
    ui.press("F7")
    ui.click_cell(ui.docks.findings.checks, 0)
    ui.choose("panel.charts")
    assert "not narrowed" in ui.docks.charts.note.text()


def test_a_class_is_renamed_in_the_records_and_the_label_map(ui, pets, saved):
    text = "# dog\nitem { id: 1 name: 'cat' }\nitem { id: 2 name: 'dog' }\n"
    (label_map := pets.with_name("label_map.pbtxt")).write_text(text)
    before = payloads(pets)
    ui.edit(pets)
    ui.click_cell(ui.docks.outline.list, "dog")
    ui.answer(form({"New name": "hound"})).choose("class.rename")
    assert ui.column(ui.docks.outline.list)[1:3] == ["cat", "hound"]
    assert (ui.filter_text, len(ui.session.record_selection.view)) == ("box.name = 'hound'", 3)
    assert [record[TEXT] for record in saved()] == [[b"cat", b"hound"]] * 3
    assert label_map.read_text() == text.replace("'dog'", "'hound'")
    ui.press("Ctrl+Z")
    ui.save()
    assert (payloads(pets), label_map.read_text()) == (before, text)


def test_the_eye_hides_a_class_and_sets_no_filter(ui, pets):
    ui.edit(pets)
    ui.click_cell(ui.docks.outline.list, "dog", 3)
    assert set(ui.session.object_selection.hidden) == {1}
    assert ui.filter_text == ""


def test_a_large_selection_is_dropped_in_a_job(ui, tmp_path):
    path = write_examples(tmp_path / "large.tfrecord", [{"label": [1]}] * 20_001 + [{"label": [2]}])
    ui.drop(path)
    ui.click_cell(ui.docks.outline.list, "1")
    titles = set()
    ui.session.jobs.changed.connect(lambda: titles.update(job.title for job in ui.session.jobs.all))
    ui.window.pages.page.setFocus()
    ui.press("Ctrl+A", "X")
    assert "Drop 20,001 records" in titles
    assert len(ui.session.snapshot.dropped) == 20_001
