"""Leaving work for later, and finding it as it was."""

import pytest

from tests.gui.saved import parsed, write_pets
from tests.gui.test_filtering import enter


def test_edits_kept_on_quitting_are_opened_from_the_start_page(launch, pets):
    ui = launch()
    ui.edit(pets)
    ui.press("D", "X")
    ui.answer("Keep for Later").press("Ctrl+Q")
    assert ui.is_closed and len(parsed(None, pets)) == 3

    ui = launch()
    recent = ui.window.pages.welcome.recent
    ui.wait_until(lambda: ui.column(recent, 2) == ["Edits waiting"])
    ui.answer("Restore").click_cell(recent, pets.name)
    ui.answer("Save").save()
    assert [record["image/filename"] for record in parsed(None, pets)] == [[b"0.jpg"], [b"2.jpg"]]
    ui.press("Ctrl+W")
    assert ui.column(recent, 2) == [""]


@pytest.mark.parametrize(("answer", "state"), [("Keep for Later", "Edits waiting"), ("Discard", "")])
def test_opening_another_dataset_keeps_or_discards(ui, pets, tmp_path, answer, state):
    ui.edit(pets)
    ui.press("X")
    ui.answer("Replace", answer).drop(write_pets(tmp_path / "other", "more.tfrecord", count=2))
    ui.press("Ctrl+W")
    recent = ui.window.pages.welcome.recent
    assert dict(zip(ui.column(recent), ui.column(recent, 2), strict=True)) == {
        pets.name: state,
        "more.tfrecord": "",
    }


def test_the_filter_comes_back_at_the_same_record(launch, tmp_path):
    pets = write_pets(tmp_path, count=5)
    ui = launch()
    ui.drop(pets)
    ui.press("Space")
    enter(ui, "not reviewed")
    ui.press("D", "D")
    number = ui.session.record_selection.number
    ui.press("Ctrl+Q")
    ui = launch()
    ui.drop(pets)
    assert (ui.filter_text, ui.filter_count) == ("not reviewed", "4 of 5")
    assert ui.session.record_selection.number == number > 1
