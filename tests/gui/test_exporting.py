"""The batch export dialog, and sets that are imported by a drop."""

import json
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from curator.gui.workers.job_queue import State
from curator.layouts.image import pixels
from tests.gui.dialogs import fill, form, named, press_button
from tests.gui.driver import CTRL, drop_files
from tests.gui.saved import parsed
from tests.support.datasets import detection_record, mtcnn_record, payloads, picture, write_examples
from tests.support.systems import split_command

SPLITTING = {"Split": "train=0.75, val=0.25", "Shards of each split": "2"}


@pytest.fixture
def sets(tmp_path):
    """Two datasets with no record in common."""
    return [
        write_examples(tmp_path / "data" / f"{name}.tfrecord", [mtcnn_record(seed, 12) for seed in seeds])
        for name, seeds in (("first", range(16)), ("second", range(16, 24)))
    ]


def exporting(ui, out, fields=None, ticked=(), queue=(), then="Export", look=lambda dialog: None):
    def answer(dialog):
        for path in queue:
            drop_files(dialog.queue, QPoint(9, 9), [path])
        ui.wait_until(lambda: dialog.is_idle)
        for name, text in {"Write to": str(out), **(fields or {})}.items():
            show_tab_of(dialog, name)
            fill(dialog, name, text)
        for text in ticked:
            show_tab_of(dialog, text)
            press_button(dialog, text)
        ui.wait_until(lambda: dialog.is_idle)
        look(dialog)
        press_button(dialog, then)

    return answer


def show_tab_of(dialog, name):
    for tab in range(dialog.fields.count()):
        if any(child.accessibleName() == name for child in dialog.fields.widget(tab).children()[1:]):
            dialog.fields.setCurrentIndex(tab)


def everything_in(folder, pattern):
    return sorted(payload for path in folder.glob(pattern) for payload in payloads(path))


def test_two_datasets_are_split_and_sharded_and_a_third_job_is_cancelled(ui, sets, tmp_path):
    out, gate = tmp_path / "out", threading.Event()
    ui.drop(sets[0])
    ui.session.jobs.start("Earlier work", lambda progress: gate.wait(30), writes=True)
    for answer in (exporting(ui, out, SPLITTING, ["Shuffle"], sets[1:]), exporting(ui, out / "third")):
        ui.answer(answer).press("Ctrl+Shift+E", wait=False)
    jobs = ui.docks.jobs.list
    ui.wait_until(lambda: "".join(ui.column(jobs)).startswith("Exporting third"))
    ui.mouse(
        QTest.MouseAction.MouseClick, jobs.viewport(), jobs.visualRect(jobs.model().index(0, 1)).center()
    )
    gate.set()
    ui.settle()
    assert [job.state for job in ui.session.jobs.all[1:]] == [State.DONE, State.DONE, State.CANCELLED]
    assert len(list(out.iterdir())) == 8
    for source in sets:
        assert everything_in(out, f"{source.stem}*") == sorted(payloads(source))
    assert len(everything_in(out, "first*val*")) == 4


def test_merged_datasets_carry_the_pending_edits(ui, sets, tmp_path, tf):
    ui.drop(sets[0])
    ui.press("0", "D", "X")
    ui.answer(exporting(ui, tmp_path / "both", ticked=["Merge them into one output"], queue=sets[1:])).press(
        "Ctrl+Shift+E"
    )
    assert payloads(tmp_path / "both")[1:] == payloads(sets[0])[2:] + payloads(sets[1])
    assert parsed(tf, tmp_path / "both")[0]["image/label"] == [0]


def test_the_filtered_or_the_selected_records_can_be_exported(ui, sets, tmp_path):
    ui.drop(sets[0])
    ui.click_cell(ui.docks.outline.list, "negative")
    ui.answer(exporting(ui, tmp_path / "filtered")).press("Ctrl+Shift+E")
    assert payloads(tmp_path / "filtered") == payloads(sets[0])[3::4]
    ui.click_record(11, held=CTRL)
    ui.answer(exporting(ui, tmp_path / "chosen", {"Records of first.tfrecord": "The 2 selected"})).press(
        "Ctrl+Shift+E"
    )
    assert payloads(tmp_path / "chosen") == payloads(sets[0])[3:12:8]


def test_the_preview_names_files_losses_and_what_is_overwritten(ui, pets, tmp_path):
    (out := tmp_path / "taken").write_bytes(b"precious")
    seen = []

    def look(dialog):
        seen.append(dialog.preview.toPlainText())
        press_button(dialog, "Export")
        seen.append(dialog.problem.text())

    ui.drop(pets)
    ui.answer(exporting(ui, out, {"Layout": "Classification"}, then="Cancel", look=look)).press(
        "Ctrl+Shift+E"
    )
    assert all(words in seen[0] for words in ("taken: 3", "Replaces", "cannot hold", "Boxes"))
    assert "exists already" in seen[1]
    assert out.read_bytes() == b"precious"


def test_a_loss_is_refused_in_the_dialog_and_the_last_plan_can_be_had_again(ui, pets, tmp_path):
    def insist(dialog):
        press_button(dialog, "Export")
        assert "Accept the losses" in dialog.problem.text()
        press_button(dialog, "Accept the losses")

    def recall(dialog):
        fill(dialog, "Preset", "As the last export")
        dialog.preset.activated.emit(dialog.preset.currentIndex())

    ui.drop(pets)
    ui.answer(exporting(ui, tmp_path / "one", {"Layout": "Classification"}, look=insist)).choose("export")
    ui.answer(exporting(ui, tmp_path / "two", look=recall)).choose("export")
    assert payloads(tmp_path / "one") == payloads(tmp_path / "two") != payloads(pets)


def test_a_preset_comes_back_and_its_command_writes_the_same_bytes(ui, sets, tmp_path):
    def keep(dialog):
        ui.answer(form({"Name": "Usual"}))
        press_button(dialog, "Save…")

    def recall(dialog):
        dialog.preset.setCurrentText("Usual")
        dialog.preset.activated.emit(dialog.preset.currentIndex())
        press_button(dialog, "Copy as a Command")
        show_tab_of(dialog, "Split")
        assert named(dialog, "Split").text() == "train=0.75,val=0.25"

    ui.drop(sets[0])
    ui.answer(exporting(ui, tmp_path / "a" / "set", SPLITTING, ["Shuffle"], look=keep)).press("Ctrl+Shift+E")
    ui.answer(exporting(ui, tmp_path / "b" / "set", then="Cancel", look=recall)).press("Ctrl+Shift+E")
    subprocess.run([sys.executable, "-m", *split_command(QGuiApplication.clipboard().text())], check=True)
    one, other = ({path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()} for folder in "ab")
    assert len(one) == 4
    assert one == other


def test_one_failure_does_not_stop_the_queue(ui, sets, tmp_path):
    data = bytearray(sets[0].read_bytes())
    data[-30] ^= 1
    sets[0].write_bytes(data)
    ui.answer(exporting(ui, tmp_path / "out", queue=sets)).press("Ctrl+Shift+E")
    assert [job.state for job in ui.session.jobs.all] == [State.FAILED, State.DONE]
    assert "“Leave out damaged records” in Export" in ui.session.jobs.all[0].outcome
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["second.tfrecord"]


def test_a_folder_of_photos_is_annotated_saved_and_exported_as_coco(ui, tmp_path, tf):
    (photos := tmp_path / "photos").mkdir()
    for seed in range(2):
        (photos / f"{seed}.jpg").write_bytes(pixels.encode(picture(320, 240, seed), "jpeg"))
    ui.edit(photos)
    ui.press("R")
    ui.answer(form({"Class": "mug"})).drag((32, 24), (160, 120))
    ui.answer(tmp_path / "mugs.tfrecord").press("Ctrl+Shift+S")
    first = parsed(tf, tmp_path / "mugs.tfrecord")[0]
    assert (first["image/object/class/text"], first["image/encoded"]) == (
        [b"mug"],
        [(photos / "0.jpg").read_bytes()],
    )
    assert sorted(path.name for path in photos.iterdir()) == ["0.jpg", "1.jpg"]
    ui.answer(exporting(ui, tmp_path / "coco", {"Format": "COCO"})).press("Ctrl+Shift+E")
    (annotations,) = (tmp_path / "coco").rglob("*.json")
    assert json.loads(annotations.read_text())["annotations"][0]["bbox"] == pytest.approx(
        [32, 24, 128, 96], abs=1
    )


def test_datasets_whose_classes_disagree_are_not_merged(ui, tmp_path):
    other = detection_record(1) | {"image/object/class/text": ["owl", "dog"]}
    paths = [
        write_examples(tmp_path / f"{n}" / "set.tfrecord", [r])
        for n, r in enumerate([detection_record(), other])
    ]
    seen = []
    answer = exporting(
        ui,
        tmp_path / "x",
        None,
        ["Merge them into one output"],
        paths,
        "Cancel",
        lambda d: seen.append(d.preview.toPlainText()),
    )
    ui.answer(answer).press("Ctrl+Shift+E")
    assert "class 1 is “owl” in one, but “cat” in the other" in seen[0]


def test_another_dataset_does_not_inherit_changes_to_the_images(ui, pets, sets, tmp_path):
    ui.drop(pets)
    ui.answer(exporting(ui, tmp_path / "one", {"Resize": "16"})).choose("export")
    ui.answer("Replace").drop(sets[0])
    ui.answer(exporting(ui, tmp_path / "two")).choose("export")
    assert payloads(tmp_path / "two") == payloads(sets[0])
