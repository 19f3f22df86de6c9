import logging
import sys
import threading

import pytest
from PySide6.QtCore import QTimer

from curator import folders
from curator.gui.app import crash_dialog
from tests.gui.saved import DOG, boxes, near


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_shown_and_logged_and_the_window_stays(ui, pets, saved, monkeypatch):
    # What `install` replaces is put back afterwards.
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(logging.getLogger("curator"), "handlers", [])
    crash_dialog.install()
    ui.edit(pets)
    ui.press("Tab", "Del")
    ui.answer("OK", "OK")
    QTimer.singleShot(0, lambda: 1 / 0)
    ui.wait_until(lambda: ui.script.messages)
    ui.session.jobs.start("Work", lambda progress: [][0])
    ui.settle()
    for name, message in zip(("ZeroDivisionError", "IndexError"), ui.script.messages, strict=True):
        assert name in message
        assert name in folders.logs("curator.log").read_text()
    assert boxes(saved()[0]) == near([DOG])
    (log_file,) = logging.getLogger("curator").handlers
    log_file.close()
