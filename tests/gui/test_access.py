"""Everything can be reached with the keyboard, and a screen reader has a name for it."""

from collections import Counter

import pytest
from PySide6.QtGui import QAccessible, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QScrollBar,
    QTabBar,
    QTextEdit,
    QWidget,
)

from curator.gui.state.view_state import Page

CONTROLS = (
    QAbstractButton
    | QAbstractItemView
    | QAbstractSlider
    | QAbstractSpinBox
    | QComboBox
    | QLineEdit
    | QTextEdit
)
WHOLES = QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit | QTabBar
"""Their parts need no name of their own."""
DIALOGS = "export layout settings open.url go tag class class.merge feature.add help.keys help.commands"


def is_part(widget):
    parent = widget.parentWidget()
    return parent is not None and (isinstance(parent, WHOLES) or is_part(parent))


def nameless(top):
    controls = [
        each
        for each in top.findChildren(QWidget)
        if isinstance(each, CONTROLS) and not isinstance(each, QHeaderView | QScrollBar) and not is_part(each)
        if not each.objectName().startswith("qt_")
    ]
    assert controls
    return [
        (type(each.parentWidget()).__name__, type(each).__name__)
        for each in controls
        if not each.accessibleName()
        and not QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name)
    ]


def test_every_control_of_the_window_has_a_name(ui, pets):
    ui.edit(pets)
    ui.press("Alt+6")
    ui.window.workspace.view.show_page(Page.BLOBS)
    ui.window.workspace.view.show_page(Page.SCALARS)
    assert nameless(ui.window) == []


@pytest.mark.parametrize("action", DIALOGS.split())
def test_every_control_of_a_dialog_has_a_name(ui, pets, action):
    def inspect(dialog):
        assert nameless(dialog) == []
        dialog.reject()

    ui.edit(pets)
    ui.press("Tab")
    ui.answer(inspect).choose(action)


def test_no_menu_has_a_letter_twice(ui):
    letters = Counter(
        (menu, QKeySequence.mnemonic(action.text()).toString())
        for menu in [ui.window.menuBar(), *ui.window.findChildren(QMenu)]
        for action in menu.actions()
    )
    assert [(menu.title(), letter) for (menu, letter), count in letters.items() if letter and count > 1] == []


def test_one_key_visits_every_panel(ui, pets):
    ui.edit(pets)
    ui.press("Alt+4")  # Changes takes the place of Features.
    visited = []
    for _ in range(4):
        ui.press("F6")
        visited += [
            name.value for name, dock in ui.docks.all.items() if dock.isAncestorOf(ui.window.focusWidget())
        ]
    assert visited == ["outline", "objects", "changes"]
    assert ui.canvas.hasFocus()
