import re
from collections import Counter
from pathlib import Path

from PySide6.QtGui import QKeySequence

from curator.gui.menus.action import Menu
from curator.gui.menus.menu_bar import MENUS
from curator.gui.menus.shortcut_sheet import sheet
from tests.gui.dialogs import named, press_button
from tests.gui.saved import OBJECT

ACTIONS = [action for menu in MENUS for action in menu.actions()]


def test_no_id_or_key_is_used_twice(qapp):
    keys = [QKeySequence(key).toString() for action in ACTIONS for key in action.keys.split()]
    assert all(keys)
    twice = [each for each, count in Counter(keys + [a.id for a in ACTIONS]).items() if count > 1]
    assert twice == [
        "[",
        "]",
    ]  # They size the brush while it is in use, and else take a side of a comparison.


def test_the_manual_lists_the_editing_keys_of_the_action_table(qapp):
    manual = (Path(__file__).parents[2] / "docs" / "editing.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+) \| `(.+)` \|$", manual.partition("## Keys")[2], re.MULTILINE)
    sections = sheet(MENUS)
    names = ("Record", "Objects", "Edit", "Frames", "Polygons and Rotated Boxes", "Masks")
    assert rows == [row for name in names for row in sections[name]]


def menu_paths(items):
    """Yield every submenu and action as the manual writes it, such as "File ▸ Save As"."""
    for item in filter(None, items):
        is_menu = isinstance(item, Menu)
        name = (item.title if is_menu else item.text).replace("&", "").removesuffix("…")
        yield name
        if is_menu:
            yield from (f"{name} ▸ {rest}" for rest in menu_paths(item.items))


def test_the_manual_names_real_menu_entries():
    pages = (Path(__file__).parents[2] / "docs").rglob("*.md")
    manual = " ".join(word for page in pages for word in page.read_text(encoding="utf-8").split())
    mentioned = set(re.findall(r"\*\*(\w+ ▸ [^*]+?)…?\*\*", manual))
    assert mentioned
    assert not mentioned - set(menu_paths(MENUS))


def test_the_sheet_shows_every_menu(ui):
    def read(dialog):
        text = named(dialog, "Keys and gestures").toPlainText()
        assert all(title in text for rows in sheet(MENUS).values() for title, _ in rows)
        press_button(dialog, "Close")

    ui.answer(read).press("F1")


def test_space_belongs_to_a_focused_button_or_check_box(ui, pets, saved):
    ui.edit(pets)
    ui.press("Tab", "Right", "Alt+4")
    ui.click_cell(ui.docks.changes.list, 0)
    ui.docks.changes.revert.setFocus()
    ui.press("Space")
    assert ui.column(ui.docks.changes.list) == []
    ui.click_cell(ui.docks.objects.details, "difficult", 0)
    ui.docks.objects.details.setCurrentIndex(ui.docks.objects.details.currentIndex().siblingAtColumn(1))
    ui.press("Space")
    assert not ui.session.document.marks
    assert saved()[0][OBJECT + "difficult"] == [1, 0]


def test_arrows_move_through_a_list_and_leave_the_box_alone(ui, pets):
    ui.edit(pets)
    ui.click_cell(ui.docks.objects.list, 0)
    ui.press("Down")
    assert (ui.session.object_selection.selected, ui.window.isWindowModified()) == ((1,), False)


def test_saving_takes_in_a_value_that_is_still_being_typed(ui, pets, saved):
    ui.edit(pets)
    ui.click_cell(ui.docks.features.tree, "image/filename", 1, double=True)
    ui.type("new.jpg")
    assert saved()[0]["image/filename"] == [b"new.jpg"]
