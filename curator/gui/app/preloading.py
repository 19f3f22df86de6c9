"""Loading what the launch has put off, after the first thumbnails and before the user needs it."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from functools import partial

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QObject, QTimer

import curator.gui
from curator.gui.app.window import Window
from curator.gui.workers.tasks import Tasks

_AT_ONCE = 0
_SOON = 20
"""Milliseconds until the next step."""
_OTHER_QT_MODULES = ("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "PySide6.QtTest")
"""The rest of what pyqtgraph imports."""
_FOR_COMMANDS = (
    "curator.batch.jobs",
    "curator.export.handover",
    "curator.save.in_place",
    "curator.save.interrupted",
)


class Preloader(QObject):
    """Works in steps that are too short to be felt, and imports on another thread."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self.is_done = False
        self._window = window
        self._tasks = Tasks(self, "preload")
        self._steps = self._load()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._step)
        self._timer.start(_SOON)

    def stop(self) -> None:
        self._timer.stop()
        self._tasks.stop()

    def _step(self) -> None:
        delay = next(self._steps, None) if self._window in Window.all else None
        if delay is None:
            self.is_done = True
        else:
            self._timer.start(delay)

    def _load(self) -> Iterator[int]:
        window = self._window
        while not (window.pages.is_filled and (window.session.is_open or window.is_idle)):
            yield _SOON
        yield from _make_qt_classes()
        yield from self._import(["curator.gui.pages.editor"])
        window.pages.editor.ensurePolished()
        # Jobs import some of the rest, and two threads that import one package can deadlock.
        while not window.is_idle:
            yield _SOON
        yield from self._import(_FOR_COMMANDS)
        yield from self._import(_modules_of_window())

    def _import(self, names: Iterable[str]) -> Iterator[int]:
        for name in names:
            self._tasks.submit(partial(importlib.import_module, name), lambda module: None)
            yield _AT_ONCE
        while len(self._tasks):
            yield _SOON


def _make_qt_classes() -> Iterator[int]:
    """PySide makes a class when it is first named, and pyqtgraph names them all. Keep that on this thread."""
    modules = [QtCore, QtGui, QtWidgets]
    for name in _OTHER_QT_MODULES:
        modules.append(importlib.import_module(name))
        yield _AT_ONCE
    for module in modules:
        for name in dir(module):
            getattr(module, name)
            yield _AT_ONCE


def _modules_of_window() -> Iterator[str]:
    return (each.name for each in pkgutil.walk_packages(curator.gui.__path__, "curator.gui."))
