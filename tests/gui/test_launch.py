"""What the launch loads, and what it puts off."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from curator.gui.app.preloading import Preloader

_PUT_OFF = {
    "pyqtgraph",
    "pyarrow",
    "duckdb",
    "shapely",
    "curator.audit",
    "curator.exchange",
    "curator.save",
    "curator.gui.pages.editor",
}


@pytest.mark.skipif(sys.platform != "linux", reason="The probe reads /proc")
def test_the_first_thumbnails_need_no_heavy_module(pets, user_folders):
    line = [sys.executable, "-m", "tests.support.stall_probe", pets]
    variables = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, env=variables, cwd=Path(__file__).parents[2]
    ) as probe:
        loaded = set(probe.stdout.readline().decode().split())
        probe.kill()
    assert "curator.gui.browse.grid" in loaded
    assert not loaded & _PUT_OFF


def test_preloading_builds_the_editor_and_leaves_the_page_on_show(ui, pets):
    ui.drop(pets)
    built = []
    ui.window.pages.editor_built.connect(lambda: built.append(True))
    preloader = Preloader(ui.window)
    ui.wait_until(lambda: preloader.is_done)
    preloader.stop()
    assert built and ui.page == "grid" and ui.window.pages.grid.hasFocus()
    assert "curator.gui.dialogs.export.dialog" in sys.modules


def test_an_editor_that_is_built_late_shows_the_record_and_its_note(ui, pets):
    ui.drop(pets)
    ui.click_record(1)
    ui.session.change_marks(
        lambda document: document.set_note(ui.session.record_selection.selection, "Blurred")
    )
    ui.press("Ctrl+3")
    editor = ui.window.pages.editor
    assert editor.note.isVisible() and editor.note.text.text() == "Blurred"
    assert editor.filmstrip.records.count == 3
    assert not editor.mask_bar.isVisible() and not editor.frames.isVisible()
    assert ui.colour_at((2, 2)) != ui.canvas.grab().toImage().pixelColor(1, 1)
