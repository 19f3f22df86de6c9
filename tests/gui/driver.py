"""Works a real window with the events that a mouse, a keyboard and a file manager would send."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from curator.gui.app.window import Window

LEFT = Qt.MouseButton.LeftButton
RIGHT = Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
CTRL = Qt.KeyboardModifier.ControlModifier
ALT = Qt.KeyboardModifier.AltModifier
_PATIENCE = 30
_QUIET_TURNS = 3
"""A result takes a few turns of the event loop to reach every panel."""
_Mouse = QTest.MouseAction


def drop_files(target, at, paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        try:
            event = kind(QPointF(at), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        except TypeError:  # Older versions of Qt begin a drag at whole pixels only.
            event = kind(at, Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(target, event)


class Driver:
    """Every step ends when the window is idle. Places on the canvas are in image pixels."""

    def __init__(self, script):
        self.script = script
        self.window = Window()
        self.session = self.window.session
        self.docks = self.window.docks
        self.window.resize(1360, 820)
        self.window.show()
        self.settle()

    @property
    def canvas(self):
        return self.window.canvas

    @property
    def is_closed(self):
        return self.window not in Window.all

    @property
    def annotation(self):
        return self.session.shown.frame.annotation

    @property
    def tool(self):
        """The tool in use in the editor."""
        return self.window.workspace.view.tools.current

    @property
    def status_text(self):
        return self.window.status.place.text()

    @property
    def last_message(self):
        """The text of the latest dialog."""
        return self.script.messages[-1]

    # Waiting

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while True:
            QApplication.processEvents()
            if self.script.failures:
                raise self.script.failures.pop(0)
            if condition():
                return
            assert time.monotonic() < deadline, "The window did not get there"
            time.sleep(0.001)

    def settle(self):
        turns = []

        def is_quiet():
            turns.append(self.is_closed or self.window.is_idle)
            return sum(turns[-_QUIET_TURNS:]) == _QUIET_TURNS

        self.wait_until(is_quiet)

    def answer(self, *answers):
        """For the dialogs that the next step opens, in turn: see `Script`."""
        self.script.answers += answers
        return self

    def crash(self):
        """Leave as a killed process does: no questions, and the journal as it stands."""
        self.window.hide()
        self.window.shut_down(discard=False)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    # Files

    def drop(self, *paths):
        drop_files(self.window.windowHandle(), self.window.rect().center(), paths)
        self.settle()

    def edit(self, *paths):
        """Open these in the editor."""
        self.drop(*paths)
        self.press("Ctrl+3")

    def save(self):
        self.press("Ctrl+S")
        assert not self.window.isWindowModified()

    # The keyboard

    def press(self, *keys, wait=True):
        """Each is written as in a menu, such as "Ctrl+Z"."""
        for key in keys:
            self._activate()
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.window.windowHandle(), combination.key(), combination.keyboardModifiers())
            if wait:
                self.settle()

    def type(self, text):
        self._activate()
        for character in text:
            QTest.keyClicks(QApplication.focusWidget(), character)
        self.settle()

    def choose(self, id_):
        """Pick the menu entry of this action."""
        assert self.window.commands[id_].isEnabled()
        self.window.commands[id_].trigger()
        self.settle()

    # The mouse

    def click(self, at, button=LEFT, held=PLAIN):
        self.click_on(self.canvas.viewport(), self.on_canvas(at), button, held)

    def click_on(self, widget, point=None, button=LEFT, held=PLAIN, double=False):
        point = widget.rect().center() if point is None else point
        self.mouse(_Mouse.MouseDClick if double else _Mouse.MouseClick, widget, point, button, held)
        self.settle()

    def click_cell(self, view, row, column=0, **how):
        """`row` is a number, or the text of the row's first cell."""
        index = view.model().index(row if isinstance(row, int) else self.column(view).index(row), column)
        view.scrollTo(index)
        area = view.visualRect(index)
        has_box = index.data(Qt.ItemDataRole.CheckStateRole) is not None
        point = QPoint(area.left() + 10, area.center().y()) if has_box else area.center()
        self.click_on(view.viewport(), point, **how)

    def click_record(self, number, **how):
        grid = self.window.pages.grid
        index = grid.records.index_at(self.session.record_selection.view.position(number))
        self.click_cell(grid, index.row(), index.column(), **how)

    def click_in_filmstrip(self, position, **how):
        self.click_cell(self.window.pages.editor.filmstrip, 0, position, **how)

    def set_slider(self, name, value):
        """Set the slider that a screen reader would call this, even inside a closed menu."""
        (slider,) = [each for each in self.window.findChildren(QSlider) if each.accessibleName() == name]
        slider.setValue(value)

    def hover(self, at):
        self.mouse(_Mouse.MouseMove, self.canvas.viewport(), self.on_canvas(at), Qt.MouseButton.NoButton)

    def drag(self, start, end, held=PLAIN, button=LEFT, midway=lambda: None):
        surface = self.canvas.viewport()
        points = [self.on_canvas(at) for at in np.linspace(start, end, 3)]
        self.mouse(_Mouse.MousePress, surface, points[0], button, held)
        self.mouse(_Mouse.MouseMove, surface, points[1], Qt.MouseButton.NoButton, held)
        midway()
        self.mouse(_Mouse.MouseMove, surface, points[2], Qt.MouseButton.NoButton, held)
        self.mouse(_Mouse.MouseRelease, surface, points[2], button, held)
        self.settle()

    def mouse(self, action, widget, point, button=LEFT, held=PLAIN):
        """Through the window, so that whatever lies on top gets the event."""
        self._activate()
        QTest.mouseEvent(action, self.window.windowHandle(), button, held, widget.mapTo(self.window, point))

    def on_canvas(self, at):
        point = QPointF(*self.canvas.placement.to_screen(np.array(at, float))).toPoint()
        assert self.canvas.rect().contains(point), f"{at} is out of sight"
        return point

    # Reading the screen

    def colour_at(self, at):
        """The colour that the canvas shows at a place in the image."""
        return self.canvas.grab().toImage().pixelColor(self.on_canvas(at))

    @property
    def page(self):
        """The name of the page on show."""
        return self.window.workspace.view.page.value

    @property
    def banners(self):
        """The text of each banner, by its topic."""
        return self.window.banners.texts

    @property
    def filter_text(self):
        return self.window.filter_bar.condition.text()

    @property
    def filter_count(self):
        return self.window.filter_bar.count.text()

    @property
    def filter_problem(self):
        return self.window.filter_bar.problem.text()

    @staticmethod
    def column(view, column=0):
        model = view.model()
        return [model.index(row, column).data() for row in range(model.rowCount())]

    def _activate(self):
        """Offscreen, nothing hands the focus back when a dialog closes, and one may come and go meanwhile."""

        def is_active():
            if QApplication.activeWindow() is not self.window and not QApplication.activeModalWidget():
                self.window.activateWindow()
            return QApplication.activeWindow() is self.window

        if not is_active():
            self.wait_until(is_active)
