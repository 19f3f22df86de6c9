"""Someone who only fixes landmarks in a TFRecord sees nothing that they do not need."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QMenu

from curator.gui.state.view_state import Dock
from tests.gui.dialogs import press_button
from tests.gui.saved import write_pets

OUTSIDE = (200, 90, 400, 200)
TOOLBAR = ["Open", "Save", "Export", "Undo", "Redo", "Grid", "Object Grid", "Table", "Editor", "Check"]
TOOLBAR += ["Charts", "Layout: Object Detection API"]
EDITOR_TOOLS = ["Previous Record", "Next Record", "Select and Move", "Draw Box", "Place Landmarks", "Mirror"]
EDITOR_TOOLS += ["Drop or Restore", "Mark Reviewed", "Advance After Reviewing or Dropping", "Zoom Out"]
EDITOR_TOOLS += ["Zoom In", "Fit", "Zoom to Object", "Brightness and contrast", "Show the filmstrip"]
FILTER_BAR = ["Examples and saved filters", "Reverse the order"]


@pytest.fixture
def faces(ui, tmp_path):
    """One class, with landmarks, and a box that the checks will find."""
    ui.window.resize(1280, 720)
    path = write_pets(tmp_path, boxes=[OUTSIDE])
    ui.drop(path)
    return path


def buttons(parent):
    shown = [each for each in parent.findChildren(QAbstractButton) if not each.visibleRegion().isEmpty()]
    return sorted(filter(None, (each.accessibleName() or each.text() for each in shown)))


def panels(ui):
    return {dock.value for dock in Dock if ui.docks.is_shown(dock)}


def test_each_page_has_only_these_buttons_and_panels(ui, faces):
    closers = ["Close Objects", "Close Features"]
    for key in ("Ctrl+1", "Ctrl+2", "Ctrl+4"):
        ui.press(key)
        assert buttons(ui.window) == sorted([*TOOLBAR, *FILTER_BAR, *closers, "Close Outline"])
    ui.press("Ctrl+3")
    assert buttons(ui.window) == sorted([*TOOLBAR, *EDITOR_TOOLS, *closers])
    assert not ui.banners


def test_menus_are_short_and_keep_other_shapes_and_models_in_submenus(ui, faces):
    for menu in ui.window.findChildren(QMenu):
        assert len([each for each in menu.actions() if each.isVisible() and each.text()]) <= 22, menu.title()
    entries = [each for menu in ui.window.menuBar().actions() for each in menu.menu().actions()]
    names = " ".join(each.iconText() for each in entries if each.isVisible() and not each.menu()).lower()
    for word in ("polygon", "mask", "brush", "frame", "blob", "scalar", "suspect", "edits file"):
        assert word not in names


def test_the_outline_of_one_class_steps_aside_in_the_editor_unless_it_is_asked_for(ui, faces):
    ui.press("Ctrl+3", "X")
    assert panels(ui) == {"objects", "features"}
    ui.press("Alt+1", "D")
    assert "outline" in panels(ui)
    ui.press("Ctrl+1", "Alt+1", "Ctrl+3", "Ctrl+1")
    assert "outline" not in panels(ui)


def test_an_outline_that_stepped_aside_is_there_next_time(launch, ui, faces, tmp_path):
    ui.press("Ctrl+3")
    ui.crash()
    later = launch()
    later.edit(write_pets(tmp_path, "two-classes.tfrecord"))
    assert "outline" in panels(later)


def test_the_limits_of_a_check_are_folded_unless_nothing_was_found(ui, faces):
    panel = ui.docks.findings
    ui.press("F7")
    assert buttons(panel) == ["Dismiss", "Fix All…", "Fix…", "Next Finding", "What was not checked"]
    assert not panel.not_checked.body.isVisible()
    press_button(panel, "▸ Not everything was checked")
    assert panel.not_checked.body.isVisible()
    press_button(panel, "▾ Not everything was checked")
    ui.press("Ctrl+A", "X", "F7")
    assert not ui.column(panel.checks)
    assert panel.not_checked.body.isVisible()
