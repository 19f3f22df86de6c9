import json

from curator.document import REVIEWED
from tests.gui.dialogs import form, press_button
from tests.gui.saved import CAT, DOG, OBJECT, boxes, near
from tests.support.datasets import payloads


def test_one_key_drops_or_restores_and_saving_says_so_first(ui, pets):
    before = payloads(pets)
    ui.edit(pets)
    ui.press("X", "D", "X", "A", "X", "D", "D")
    ui.answer("Save").save()
    assert "remove 1 dropped record" in ui.last_message
    assert payloads(pets) == [before[0], before[2]]
    assert ui.session.shown.number == 1


def test_a_selection_is_dropped_in_one_step(ui, pets):
    before = payloads(pets)
    ui.drop(pets)
    ui.press("Ctrl+A", "X", "Ctrl+Z", "Home", "Shift+Right", "X")
    ui.answer("Save").save()
    assert payloads(pets) == before[2:]


def test_undo_and_redo_go_to_their_record_and_cross_a_save(ui, pets, saved):
    before = pets.read_bytes()
    ui.edit(pets)
    ui.press("Tab", "Right")
    ui.answer(form({"Record": "2"})).press("Ctrl+G")
    ui.press("Tab", "Del", "Ctrl+Z", "Ctrl+Z")
    assert (ui.session.shown.number, ui.window.isWindowModified()) == (0, False)
    ui.press("Ctrl+Shift+Z", "Ctrl+Y")
    assert ui.session.shown.number == 2
    assert [len(boxes(record)) for record in saved()] == [2, 2, 1]
    ui.press("Ctrl+Z", "Ctrl+Z")
    ui.save()
    assert pets.read_bytes() == before


def test_tags_come_back_and_never_touch_the_data(ui, launch, pets):
    before = pets.read_bytes()
    ui.edit(pets)
    ui.press("Space", "D")
    ui.answer(form({"Tag": "blurred"})).press("Ctrl+T")
    ui.press("Ctrl+Q")
    ui = launch()
    ui.drop(pets)
    marks = {tag: records.tolist() for tag, records in ui.session.document.marks.items()}
    assert marks == {REVIEWED: [0], "blurred": [1]}
    assert pets.read_bytes() == before


def test_changes_shows_before_and_after_and_reverts_any_one(ui, pets, saved):
    ui.edit(pets)
    ui.press("Tab", "2", "Shift+Right", "D", "X", "Alt+4")
    changes = ui.docks.changes
    assert ui.column(changes.list) == ["Drop record", "Move box", "Set class"]
    ui.click_cell(changes.list, "Set class")
    assert [ui.column(changes.comparison, at)[0] for at in (1, 2, 3)] == [
        OBJECT + "class/label",
        "1, 2",
        "2, 2",
    ]
    ui.click_on(changes.revert)
    ui.click_cell(changes.list, "Drop record")
    ui.click_on(changes.revert)
    assert ui.column(changes.list) == ["Move box"]
    first, _, _ = saved()
    assert (first[OBJECT + "class/label"], boxes(first)[0, 0]) == ([1, 2], near(CAT[0] + 10))


def test_an_exported_edits_file_is_applied_when_dropped(ui, pets, saved, tmp_path):
    ui.edit(pets)
    ui.press("Tab", "Del", "Alt+4")
    ui.answer(edits := tmp_path / "edits.jsonl")
    press_button(ui.docks.changes, "Export Edits File…")
    ui.settle()
    ui.press("Ctrl+Z")
    ui.drop(edits)
    assert boxes(saved()[0]) == near([DOG])


def test_a_bad_line_refuses_the_whole_edits_file(ui, pets, tmp_path):
    lines = [{"record": 0, "op": "drop"}, {"record": 1, "op": "delete-box", "box": 9}]
    (edits := tmp_path / "edits.jsonl").write_text("\n".join(map(json.dumps, lines)))
    ui.edit(pets)
    ui.answer("OK").drop(edits)
    assert "line 2" in ui.last_message.lower()
    assert not ui.window.isWindowModified()
