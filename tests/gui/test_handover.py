"""Notes, reviews and edits files in the window."""

import pytest

from tests.gui.dialogs import form
from tests.gui.saved import DOG, boxes, near, parsed
from tests.gui.test_filtering import enter
from tests.support.datasets import detection_record, write_examples


def copy_of(tmp_path, seeds):
    return write_examples(tmp_path / "theirs" / "copy.tfrecord", map(detection_record, seeds))


@pytest.fixture
def review(launch, pets, tmp_path):
    """Record 0 is reviewed and has lost its cat, 1 has a note and a tag, and 2 is dropped."""
    ui = launch()
    ui.edit(pets)
    ui.press("Tab", "Del", "Space", "D")
    ui.answer(form({"Note": "<b>Too dark</b>"})).press("Ctrl+Shift+N")
    ui.answer(form({"Tag": "night"})).press("Ctrl+T")
    ui.press("D", "X")
    ui.answer(path := tmp_path / "ada.review.json").choose("review.export")
    ui.answer("Discard").press("Ctrl+Q")
    return path


def test_a_dropped_review_brings_everything_to_other_numbers(launch, review, tmp_path):
    data = copy_of(tmp_path, [1, 2, 0])
    ui = launch()
    ui.edit(data)
    ui.answer("OK").drop(review)
    assert "matched to other record numbers" in ui.last_message
    assert ui.window.pages.editor.note.isVisible()
    assert ui.session.document.notes == {0: "<b>Too dark</b>"}
    enter(ui, "has_tag('night') and has_note or reviewed")
    assert ui.filter_count == "2 of 3"
    ui.answer("Save").save()
    first, second = parsed(None, data)
    assert (first["image/filename"], boxes(second)) == ([b"1.jpg"], near([DOG]))


def test_a_review_that_is_dropped_with_its_data_is_one_undo_step(launch, review, tmp_path):
    ui = launch()
    ui.drop(copy_of(tmp_path, range(3)), review)
    assert ui.session.snapshot.dropped.tolist() == [2]
    ui.press("Ctrl+Z")
    assert not ui.window.isWindowModified()


def test_edits_that_do_not_fit_are_named_and_can_be_left_out(launch, review, tmp_path):
    data = copy_of(tmp_path, [0, 1])
    ui = launch()
    ui.edit(data)
    ui.answer(review, "Cancel").choose("review.import")
    assert "record 2 (2.jpg) is not there" in ui.last_message
    assert not ui.window.isWindowModified() and not ui.session.document.marks
    ui.answer(review, "Apply the Others", "OK").choose("review.import")
    ui.save()
    assert boxes(parsed(None, data)[0]) == near([DOG])


def test_a_note_survives_a_crash_and_is_removed_by_emptying_it(launch, pets):
    ui = launch()
    ui.edit(pets)
    ui.answer(form({"Note": "Ask Ada"})).press("Ctrl+Shift+N")
    ui.crash()
    ui = launch()
    ui.edit(pets)
    assert (ui.session.document.notes, ui.session.document.tags) == ({0: "Ask Ada"}, {})
    ui.answer(form({"Note": ""})).press("Ctrl+Shift+N")
    assert not ui.session.document.marks and not ui.window.pages.editor.note.isVisible()
