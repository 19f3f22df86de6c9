"""Fails a test that leaves a widget, a running timer or a thread behind."""

import gc
import threading
from contextlib import contextmanager

import shiboken6
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication


@contextmanager
def forbid_leaks():
    """Whatever the block starts or shows must be gone once it ends."""
    old_threads = set(threading.enumerate())
    old_widgets = QApplication.topLevelWidgets()
    gc.disable()  # As in the application: a collection on a worker would destroy Qt objects there.
    try:
        yield
        for _ in range(2):  # Deleting a window can put off the deletion of what it owned.
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        timers = _running_timers()
        gc.collect(0)
    finally:
        gc.enable()
    widgets = [widget for widget in QApplication.topLevelWidgets() if widget not in old_widgets]
    threads = [thread.name for thread in set(threading.enumerate()) - old_threads if not thread.daemon]
    assert not widgets, f"Widgets were left behind: {widgets}"
    assert not timers, f"Timers were left running: {timers}"
    assert not threads, f"Threads were left running: {threads}"


def _running_timers():
    """Describe the active timers made since collection stopped, which are all in the youngest generation."""
    timers = [each for each in gc.get_objects(0) if type(each) is QTimer and shiboken6.isValid(each)]
    return [f"{timer.interval()} ms, of {timer.parent()}" for timer in timers if timer.isActive()]
