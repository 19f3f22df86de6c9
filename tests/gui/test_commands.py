"""Commands and their conditions need a workspace and a shell, and no window."""

import subprocess
import sys
from unittest.mock import create_autospec

import pytest
from PySide6.QtWidgets import QWidget

from curator.gui.commands import documents
from curator.gui.commands.context import Context, Shell
from curator.gui.menus import check_menu, edit_menu, file_menu, objects_menu, record_menu, view_menu
from curator.gui.menus.menu_bar import MENUS
from curator.gui.state.view_state import Dock, Page
from curator.gui.state.workspace import Workspace
from curator.opening import open_document


@pytest.fixture
def empty(qtbot, user_folders):
    parent = QWidget()
    qtbot.addWidget(parent)
    workspace = Workspace(parent)
    yield Context(workspace, parent, create_autospec(Shell, instance=True))
    workspace.stop()
    if workspace.session.is_open:
        workspace.session.document.close()


@pytest.fixture
def context(empty, qtbot, pets):
    documents.open_paths(empty, [pets])
    qtbot.waitUntil(lambda: empty.session.shown is not None, timeout=30_000)
    return empty


@pytest.fixture
def perform(context, qtbot):
    def perform(*actions):
        for action in actions:
            assert action.when(context.workspace), action.id
            action.perform(context)
            qtbot.waitUntil(lambda: context.workspace.is_idle, timeout=30_000)

    return perform


def test_with_nothing_open_no_action_that_needs_a_dataset_is_enabled(empty):
    enabled = {action.id for menu in MENUS for action in menu.actions() if action.when(empty.workspace)}
    assert {"open", "export", "quit"} <= enabled
    assert not enabled & {"save", "undo", "drop", "check", "paste", "page.grid", "open.again"}


def test_objects_are_copied_from_one_record_to_the_next(context, perform):
    assert not edit_menu.PASTE.when(context.workspace)
    perform(objects_menu.OBJECT_NEXT, edit_menu.COPY, record_menu.NEXT, edit_menu.PASTE)
    assert [len(context.session.snapshot.frame(number).annotation) for number in range(3)] == [2, 3, 2]


def test_edits_are_undone_redone_and_saved(context, perform, pets):
    perform(record_menu.DROP, edit_menu.UNDO)
    assert not file_menu.SAVE.when(context.workspace)
    perform(objects_menu.OBJECT_NEXT, edit_menu.DELETE, edit_menu.UNDO, edit_menu.REDO, file_menu.SAVE)
    with open_document([pets]) as saved:
        assert len(saved.snapshot.frame(0).annotation) == 1


def test_checking_asks_the_shell_for_its_panel(context, perform):
    perform(view_menu.PAGE_TABLE, check_menu.CHECK)
    context.shell.show_dock.assert_called_once_with(Dock.FINDINGS)
    assert context.view.page is Page.TABLE
    assert check_menu.FINDING_NEXT.when(context.workspace)


def test_state_loads_no_widgets():
    program = (
        "import importlib, pkgutil, sys, curator.gui.state as state\n"
        "for module in pkgutil.iter_modules(state.__path__):\n"
        "    importlib.import_module(f'curator.gui.state.{module.name}')\n"
        "sys.exit('PySide6.QtWidgets' in sys.modules or 'PySide6.QtGui' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
