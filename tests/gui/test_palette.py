"""The searchable list of commands, worked by keys alone."""

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from curator.gui.menus.menu_bar import MENUS
from curator.gui.menus.needs import why_disabled
from curator.gui.menus.palette import find_entries, list_entries


def press(dialog, *keys):
    for key in keys:
        QTest.keyClick(dialog.focusWidget(), QKeySequence(key)[0].key())


def typing(text, *keys):
    def answer(dialog):
        QTest.keyClicks(dialog.focusWidget(), text)
        press(dialog, *keys)

    return answer


def current_row(dialog):
    return [dialog.list.currentIndex().siblingAtColumn(column).data() for column in range(3)]


def test_words_in_any_order_find_a_command_and_enter_runs_it(ui, pets):
    ui.edit(pets)
    ui.answer(typing("restore DROP", "Return")).press("Ctrl+Shift+P")
    assert ui.session.snapshot.is_dropped(0)
    assert ui.window.commands["undo"].isEnabled()


def test_a_row_shows_the_menu_the_keys_and_the_tick_and_arrows_choose(ui, pets):
    def answer(dialog):
        typing("panels alt")(dialog)
        press(dialog, "PgDown", "PgUp", "Up")
        rows = []
        for _ in range(dialog.list.model().rowCount()):
            rows.append(current_row(dialog))
            press(dialog, "Down")
        assert ["Outline  ✓", "View ▸ Panels", "Alt+1"] in rows
        assert rows[-1] == ["Findings", "View ▸ Panels", "Alt+7"]
        press(dialog, "Return")

    ui.drop(pets)
    ui.answer(answer).press("Ctrl+Shift+P")
    assert ui.docks.findings.isVisible()


def test_a_disabled_command_says_what_it_needs_and_nothing_runs_in_its_place(ui, pets):
    def answer(dialog):
        typing("save", "Return")(dialog)
        assert dialog.isVisible()
        assert current_row(dialog) == ["Save  (unavailable)", "File", "Ctrl+S"]
        assert dialog.reason.text() == "It needs unsaved edits."
        typing(" nonsense", "Down", "Return")(dialog)
        assert dialog.isVisible()
        assert dialog.list.model().rowCount() == 0
        press(dialog, "Esc")

    ui.drop(pets)
    ui.answer(answer).press("Ctrl+Shift+P")
    assert len(ui.script.messages) == 1


def test_a_command_may_open_its_own_dialog_with_nothing_open(ui):
    ui.answer(typing("f1", "Return"), "Close").choose("help.commands")
    assert ui.last_message.startswith("Keys and Gestures")


def test_every_menu_entry_is_found_by_its_name_and_menu_and_can_say_what_it_needs(ui):
    workspace = ui.window.workspace
    entries = list(list_entries(MENUS, workspace))
    assert {entry.action.id for entry in entries} == {
        id_ for id_, action in ui.window.commands.specs.items() if action.sheet is None
    }
    for entry in entries:
        assert entry in find_entries(entries, f"{entry.menu} {entry.action.title}")
        assert find_entries(entries, entry.action.title)[0].action.title == entry.action.title
        assert entry.is_enabled == ui.window.commands[entry.action].isEnabled()
        if not entry.is_enabled and entry.action.id != "help.desktop":
            assert why_disabled(entry.action.when, workspace).startswith("It needs"), entry.action.id


def test_a_command_is_found_by_what_it_is_for(ui, pets):
    def answer(dialog):
        typing("compute mean")(dialog)
        assert current_row(dialog)[0] == "Export…"
        assert "compute the mean" in dialog.reason.text()
        press(dialog, "Esc")

    ui.drop(pets)
    ui.answer(answer).press("Ctrl+Shift+P")
