"""The check that every window test runs under can fail."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu

from tests.gui.leaks import forbid_leaks


def test_a_widget_without_a_parent_is_a_leak(qapp):
    with pytest.raises(AssertionError, match="Widgets were left behind"), forbid_leaks():
        menu = QMenu()
    menu.deleteLater()


def test_a_running_timer_is_a_leak(qapp):
    with pytest.raises(AssertionError, match=r"Timers were left running: \['60000 ms"), forbid_leaks():
        timer = QTimer(qapp)
        timer.start(60_000)
    timer.stop()
    timer.deleteLater()
