"""Filters and charts of shapes, which the window measures in a job."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from curator.dataset.figures import measuring
from tests.gui.test_filtering import enter, on_chart, open_chart, shown
from tests.support.pet_shapes import CAT, DOG, class_mask, corners, masks, polygons, write


@pytest.fixture
def shapes(ui, tmp_path):
    records = [{}, polygons(corners(CAT), []), masks(CAT, DOG), class_mask({CAT: 1}), class_mask({DOG: 2})]
    ui.drop(write(tmp_path / "data", records))
    return ui


def measuring_jobs(ui):
    return [job for job in ui.session.jobs.all if job.title == "Measuring shapes"]


def test_a_filter_waits_for_one_job_and_then_follows_edits(shapes):
    ui = shapes
    jobs = set()
    ui.session.jobs.changed.connect(lambda: jobs.update(measuring_jobs(ui)))
    enter(ui, "boxes = 2")
    assert not jobs
    enter(ui, "shape.area > 500")
    assert shown(ui) == [1, 2]
    ui.session.edit_objects("Delete", lambda editor: editor.delete([0]))
    ui.settle()
    assert ui.window.workspace.query_state.matches.tolist() == [2]
    assert len(jobs) == 1


def test_a_click_on_a_class_in_the_pixel_share_shows_its_records(shapes):
    view = open_chart(shapes, "Pixel share")
    assert view.chart.titles == ["background", "dog", "cat"]
    shapes.click_on(view.viewport(), on_chart(shapes, 1, 5))
    assert (shapes.filter_text, shown(shapes)) == ("pixel_share.2 > 0", [4])


def test_cancelling_the_job_gives_the_filter_up_until_it_is_entered_again(shapes, monkeypatch):
    ui = shapes
    may_go_on = threading.Event()
    measure = measuring._measure_frame
    monkeypatch.setattr(measuring, "_measure_frame", lambda frame: may_go_on.wait(20) and measure(frame))
    ui.press("/")
    ui.type("shape.kind = 'mask'")
    QTest.keyClick(ui.window.filter_bar.condition, Qt.Key.Key_Return)
    ui.wait_until(lambda: measuring_jobs(ui))
    measuring_jobs(ui)[0].cancel()
    may_go_on.set()
    ui.settle()
    assert "measured" in ui.filter_problem
    assert len(shown(ui)) == 5
    QTest.keyClick(ui.window.filter_bar.condition, Qt.Key.Key_Return)
    ui.settle()
    assert shown(ui) == [2]
