"""A copied command writes what the dialog would, and the dialog tells the truth about what it does."""

import shlex
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from curator.batch.command_line import numbers_condition
from curator.containers.tfrecord import write_tfrecord
from curator.errors import CuratorError
from curator.layouts.image import pixels
from tests.cli.conftest import curator  # noqa: F401
from tests.gui.dialogs import fill, form, press_button
from tests.gui.driver import CTRL
from tests.gui.saved import write_pets
from tests.gui.test_exporting import SPLITTING, exporting, sets  # noqa: F401
from tests.gui.test_filtering import enter
from tests.support.datasets import payloads, picture


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def copied(ui, tmp_path, curator):  # noqa: F811
    """Exports from the dialog, checks that its command writes the same, and returns the command."""

    def copy(dialog):
        press_button(dialog, "Copy as a Command")
        ui.wait_until(QGuiApplication.clipboard().text)

    def run(fields=None, **options):
        QGuiApplication.clipboard().clear()
        out = tmp_path / "out"
        options["look"] = copy
        ui.answer(exporting(ui, out / "set", fields, **options)).choose("export")
        by_window = contents(out.rename(tmp_path / "by window"))
        command = QGuiApplication.clipboard().text()
        curator(*shlex.split(command)[1:])
        assert contents(out) == by_window
        return command

    return run


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("has_tag('odd')", "record in (1)"),
        ("not reviewed", "record between 1 and 5"),
        ("record > 3", "record > 3"),
    ],
)
def test_tags_and_marks_become_record_numbers(ui, tmp_path, copied, where, expected):
    ui.drop(write_pets(tmp_path, count=6))
    ui.press("Space", "D")
    ui.answer(form({"Tag": "odd"})).press("Ctrl+T")
    enter(ui, where)
    assert shlex.split(copied())[-2:] == ["--where", expected]


def test_a_selection_is_merged_with_another_dataset(ui, sets, copied):  # noqa: F811
    ui.drop(sets[0])
    ui.click_record(5, held=CTRL)
    scope = {"Records of first.tfrecord": "The 2 selected"}
    command = copied(scope, ticked=["Merge them into one output"], queue=sets[1:])
    assert "record between 16 and 23 or record in (0, 5)" in command


def test_a_record_that_the_editor_holds_is_not_among_the_filtered(ui, pets, tmp_path, copied):
    ui.drop(pets)
    enter(ui, "not reviewed")
    ui.press("Ctrl+3", "Space")
    copied()
    assert payloads(tmp_path / "out" / "set") == payloads(pets)[1:]


def test_a_chosen_layout_is_carried(ui, pets, copied):
    ui.drop(pets)
    layout = ui.session.layout
    ui.session.set_layout(replace(layout, boxes=replace(layout.boxes, convention="yxyx")))
    assert "--layout" in copied({"Format": "COCO"})


def test_a_chosen_label_map_is_carried(ui, pets, tmp_path, copied):
    names = tmp_path / "names.pbtxt"
    names.write_text("item { id: 1 name: 'cat' } item { id: 2 name: 'dog' } item { id: 3 name: 'owl' }")
    ui.drop(pets)
    ui.drop(names)
    assert shlex.split(copied({"Format": "COCO"}))[-2:] == ["--label-map", str(names)]


def test_a_schema_is_carried(ui, tmp_path, copied):
    schema = tmp_path / "reading.proto"
    schema.write_text('syntax = "proto3"; message Reading { int64 depth = 9; }')
    data = tmp_path / "readings.tfrecord"
    write_tfrecord(data, [bytes([9 << 3, depth]) for depth in (1, 2, 3)])
    ui.drop(data, schema)
    enter(ui, "depth > 1")
    assert shlex.split(copied())[-4:] == ["--where", "depth > 1", "--proto", str(schema)]


def test_an_imported_set_needs_no_options(ui, tmp_path, copied):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "0.jpg").write_bytes(pixels.encode(picture(32, 24, 0), "jpeg"))
    ui.drop(tmp_path / "photos")
    assert "--" not in copied()


def test_unsaved_edits_and_the_filter_travel_in_a_review(ui, pets, tmp_path, copied):
    ui.drop(pets)
    ui.press("Space", "D", "X")
    enter(ui, "not reviewed")
    assert "--review" in copied()
    assert payloads(tmp_path / "out" / "set") == payloads(pets)[2:]


def test_too_many_numbers_are_not_listed():
    with pytest.raises(CuratorError, match="too many"):
        numbers_condition(np.arange(0, 100_000, 2))


def test_export_is_disabled_while_it_is_refused(ui, pets, tmp_path):
    def look(dialog):
        assert "This cannot be exported" in dialog.preview.toPlainText()
        assert not dialog.ok.isEnabled()
        fill(dialog, "Write to", str(tmp_path / "copy"))
        ui.wait_until(lambda: dialog.is_idle)

    ui.drop(pets)
    ui.answer(exporting(ui, pets, look=look)).choose("export")
    assert payloads(tmp_path / "copy") == payloads(pets)


def test_a_batch_names_the_files_that_it_wrote(ui, sets, tmp_path):  # noqa: F811
    ui.answer(exporting(ui, tmp_path / "out", SPLITTING, queue=sets)).choose("export")
    named = [name for job in ui.session.jobs.all for name in job.outcome.split(": ")[1][:-1].split(", ")]
    assert sorted(named) == sorted(path.name for path in (tmp_path / "out").iterdir())


def test_a_command_is_copied_though_export_is_pressed_at_once(ui, pets, tmp_path):
    ui.drop(pets)
    ui.press("X")
    QGuiApplication.clipboard().clear()

    def copy_and_export(dialog):
        fill(dialog, "Write to", str(tmp_path / "out"))
        press_button(dialog, "Copy as a Command")
        dialog.ok.click()

    ui.answer(copy_and_export).choose("export")
    assert "--review" in QGuiApplication.clipboard().text()
