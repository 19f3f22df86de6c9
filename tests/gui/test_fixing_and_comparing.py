"""Unticking single fixes, setting thresholds, and comparing duplicates and leaks."""

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from curator.layouts.image import pixels
from tests.gui.dialogs import fill, form, named, press_button, text_of
from tests.support.datasets import detection_record, picture, write_examples

XMIN, XMAX = "image/object/bbox/xmin", "image/object/bbox/xmax"
LEFT = Qt.MouseButton.LeftButton


def photo(seed, name, side=128):
    image = Image.fromarray(picture(128, 128, seed)).resize((side, side))
    return {"image/encoded": pixels.encode(image), "image/filename": name}


def click_tick(ui, dialog, row):
    ui.wait_until(lambda: dialog.is_idle)
    table = dialog.singles.table
    cell = table.visualRect(table.model().index(row, 0))
    QTest.mouseClick(table.viewport(), LEFT, pos=QPoint(cell.left() + 10, cell.center().y()))
    ui.wait_until(lambda: dialog.is_idle)


@pytest.mark.parametrize("command", ["fix", "fix.all"])
def test_an_unticked_fix_is_not_made(ui, tmp_path, saved, command):
    records = [detection_record(seed, [(60, 10, 10, 70)], keypoints=False) for seed in range(6)]
    ui.drop(write_examples(tmp_path / "train.record", records))
    ui.press("F7", "J")

    def answer(dialog):
        if command == "fix":
            fill(dialog, "For", "All")
        ui.wait_until(lambda: dialog.is_idle)
        press_button(dialog, "Untick All")
        ui.wait_until(lambda: dialog.is_idle)
        assert not dialog.ok.isEnabled()
        press_button(dialog, "Tick All")
        for row in (1, 2, 2, 5):
            click_tick(ui, dialog, row)
        assert "#5" in text_of(dialog)
        assert "changes 4 records" in text_of(dialog)
        press_button(dialog, "Apply")

    ui.answer(answer).choose(command)
    assert [number for number, each in enumerate(saved()) if each[XMIN][0] > each[XMAX][0]] == [1, 5]


def test_a_threshold_is_used_at_once_and_remembered(ui, launch, tmp_path):
    record = detection_record(0, [(10, 10, 16, 16)], keypoints=False)
    ui.drop(write_examples(tmp_path / "one.record", [record]))
    ui.press("F7")
    assert "box-tiny" not in ui.session.findings.counts()

    def answer(dialog):
        form({"box-tiny.pixels": "-1"})(dialog)
        assert "out of range" in dialog.problem.text()
        form({"box-tiny.pixels": "8"})(dialog)

    ui.answer(answer).choose("check.thresholds")
    assert "box-tiny" in ui.session.findings.counts()
    later = launch()
    later.drop(write_examples(tmp_path / "two.record", [record]))
    later.press("F7")
    assert "box-tiny" in later.session.findings.counts()
    assert "box-tiny.pixels = 8" in later.docks.findings.not_checked.text()


def test_any_copy_of_a_large_group_can_be_seen_and_kept(ui, tmp_path, saved):
    ui.drop(write_examples(tmp_path / "val.record", [photo(0, f"{name}.png") for name in "abcde"]))
    ui.press("F7")

    def answer(dialog):
        press_button(dialog, "More Copies")
        ui.wait_until(lambda: dialog.is_idle)
        assert "Copy 4 of 4: record 4, e.png" in text_of(dialog)
        assert "Split “val”" in text_of(dialog)
        press_button(dialog.pictures.panes[2], "Keep Only This")

    ui.answer(answer).choose("compare")
    ui.answer("Save")
    assert [record["image/filename"] for record in saved()] == [[b"e.png"]]


@pytest.fixture
def shards(tmp_path):
    folder = tmp_path / "training"
    return [write_examples(folder / f"train-0000{n}-of-00002", [photo(n, f"t{n}.png", 256)]) for n in (0, 1)]


def test_a_leak_from_another_shard_is_compared_with_one_zoom_and_dropped(ui, tmp_path, shards, saved):
    ui.drop(write_examples(tmp_path / "val.record", [photo(1, "leaked.png"), photo(7, "own.png")]))
    ui.answer(form({"Dataset": str(shards[0])})).choose("check.leaks")

    def answer(dialog):
        ui.wait_until(lambda: dialog.is_idle)
        for fact in ("leaked.png", "t1.png", "Split “train”", "train-00001-of-00002"):
            assert fact in text_of(dialog)
        ours, theirs = (named(dialog, f"Picture {place}") for place in (1, 2))
        fitted = ours.placement
        press_button(dialog, "Zoom In")
        QTest.mousePress(theirs.viewport(), LEFT, pos=QPoint(100, 100))
        QTest.mouseMove(theirs.viewport(), QPoint(160, 100))
        QTest.mouseRelease(theirs.viewport(), LEFT, pos=QPoint(160, 100))
        assert ours.placement.scale == pytest.approx(1.5 * fitted.scale, rel=0.01)
        assert ours.placement.scale == pytest.approx(2 * theirs.placement.scale, rel=0.01)
        assert ours.placement.x == pytest.approx(theirs.placement.x, abs=2)
        press_button(dialog, "Drop from This Dataset")

    ui.answer(answer).choose("compare")
    ui.answer("Save")
    assert [record["image/filename"] for record in saved()] == [[b"own.png"]]


def test_finding_no_leaks_is_said(ui, tmp_path, shards):
    ui.drop(write_examples(tmp_path / "val.record", [photo(7, "own.png")]))
    ui.answer(form({"Dataset": str(shards[0].parent)})).choose("check.leaks")
    assert "No leaks: no picture here is among the 2 images" in text_of(ui.window)
