"""The comparison page, from choosing the other version to the saved file."""

import pytest

from tests.gui.dialogs import form, named, press_button
from tests.gui.saved import CAT, DOG, boxes, near, parsed
from tests.support.datasets import detection_record, write_examples

MOVED = (30, 30, 130, 150)


@pytest.fixture
def page(ui, pets, tmp_path):
    """The other version lacks record 2, has moved the cat of record 1, and has one more record."""
    later = [detection_record(9), detection_record(1, [MOVED, DOG]), detection_record(0)]
    other = write_examples(tmp_path / "other" / "pets-2.tfrecord", later)
    ui.drop(pets)
    ui.answer(form({"Dataset": str(other)})).choose("diff")
    return ui.window.pages.comparison


def counts(page):
    return [button.text() for button in page.counts.values()]


def test_taking_a_change_and_a_removal(ui, page, pets):
    assert counts(page) == ["1 same", "1 changed", "1 only theirs", "1 only ours"]
    assert ui.column(page.our_list, 1) == ["boxes, landmarks"]
    assert page.detail.picture.ghosts.boxes[0] == near(MOVED)
    ui.press("]")
    assert counts(page)[:2] == ["2 same", "0 changed"]
    ui.press("Ctrl+Z")
    assert counts(page)[:2] == ["1 same", "1 changed"]
    ui.press("]")
    ui.click_on(page.counts["removed"])
    press_button(page, "Take Theirs")
    ui.settle()
    ui.answer("Save").save()
    assert counts(page) == ["2 same", "0 changed", "1 only theirs", "0 only ours"]
    assert [boxes(record)[0] for record in parsed(None, pets)] == [near(CAT), near(MOVED)]


def test_taking_a_record_that_only_they_have(ui, page, pets):
    ui.click_on(page.counts["added"])
    assert ui.column(page.added_list, 2) == ["9.jpg"]
    ui.press("]")
    assert counts(page) == ["2 same", "1 changed", "0 only theirs", "1 only ours"]
    ui.save()
    assert parsed(None, pets)[-1]["image/filename"] == [b"9.jpg"]


def test_keeping_ours_after_taking_many(ui, page):
    ui.click_on(page.counts["changed"])
    ui.press("Ctrl+A", "]")
    assert counts(page) == ["2 same", "0 changed", "1 only theirs", "0 only ours"]
    ui.press("[")
    assert counts(page) == ["1 same", "1 changed", "1 only theirs", "1 only ours"]


def test_the_editor_shows_the_layer_until_the_comparison_ends(ui, page):
    ui.press("/")
    ui.type("diff.shift > 5")
    ui.press("Return", "Ctrl+3")
    assert (ui.filter_count, ui.session.shown.number) == ("1 of 3", 1)
    assert ui.window.workspace.view.layers.annotation.boxes[0] == near(MOVED)
    with_layer = ui.canvas.grab().toImage()
    ui.choose("diff.close")
    assert ui.window.workspace.view.layers.annotation is None
    assert ui.canvas.grab().toImage() != with_layer
    assert (ui.filter_text, ui.filter_problem) == ("", "")


def test_the_changes_panel_shows_pictures(ui, page):
    ui.press("]", "Alt+4")
    before, after = (named(ui.docks.changes, name).pixmap().toImage() for name in ("Before", "After"))
    assert not before.isNull()
    assert before != after


def test_a_dropped_record_counts_as_absent_until_it_is_taken(ui, page):
    ui.click_on(page.counts["same"])
    ui.press("X")
    assert counts(page) == ["0 same", "1 changed", "2 only theirs", "1 only ours"]
    ui.click_on(page.counts["added"])
    ui.press("Ctrl+A", "]")
    assert counts(page) == ["2 same", "1 changed", "0 only theirs", "1 only ours"]
    ui.press("Ctrl+Z")
    assert counts(page) == ["1 same", "1 changed", "1 only theirs", "1 only ours"]
