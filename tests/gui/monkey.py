"""python -m tests.gui.monkey [--actions N] [--stay N] [--seed N]

Works the window at random, with real events, and reports exceptions, leaked threads and memory.
"""

import argparse
import contextlib
import gc
import itertools
import os
import random
import sys
import tempfile
import threading
import traceback
from pathlib import Path

_NOT_AT_RANDOM = ("quit", "window.new", "help.desktop", "open.url", "settings")
"""They end the run, or reach outside its own folder."""
_NEVER_PRESSED = ("Show Details...", "New Window", "Download")
_KEYS = ("D", "D", "A", "Tab", "Down", "Right", "Shift+Down", "Return", "Ctrl+Z", "R", "P", "Ctrl+3", "End")
_KEYS += ("B", "E", "Shift+B", "Shift+F", "]")
_KEYS += ("G", "O", "V", "Del", "Ctrl+Right")
_KEYS += ("F7", "J", "Y", "Shift+Y", "W", "Z", "Ctrl+6")
_SEARCHES = ("zoom in", "mirror", "undo", "polygon", "brush", "nothing like it")
_CONDITIONS = ("label = 1", "boxes > 1", "box.width < 90", "edited", "not dropped", "nonsense(", "")


class Monkey:
    def __init__(self, ui, subjects, seed):
        self.ui, self.subjects, self.random = ui, subjects, random.Random(seed)
        self.pages, self.tools = set(), set()
        """The names of those that it has been in."""
        self._turns = itertools.cycle(subjects)
        ui.script.otherwise = self._answer

    def move_on(self):
        """Open the next dataset, with what belongs to it."""
        from tests.gui.dialogs import form

        ui, subject = self.ui, next(self._turns)
        while ui.session.is_open:  # The answer to its question may be Cancel.
            ui.settle()
            ui.choose("close")
        ui.drop(subject.path)
        if subject.model_results:
            ui.drop(subject.model_results)
            ui.press("Ctrl+6")
        if subject.other_version and ui.session.is_open:
            ui.answer(form({"Dataset": str(subject.other_version)})).choose("diff")

    def act(self):
        """One action. Now and then the next one does not wait for it."""
        if not self.ui.session.is_open:
            self.move_on()
            return
        self.pages.add(self.ui.page)
        if self.ui.page == "editor":
            self.tools.add(type(self.ui.tool).__name__)
        actions = [self._command, self._key, self._drag, self._click_list, self._filter, self._drop]
        actions += [self._drag_outline, self._search_commands]
        self.random.choices(actions, [30, 25, 25, 16, 3, 1, 8, 1])[0]()

    def _command(self):
        commands = self.ui.window.commands
        usable = [id_ for id_ in commands.specs if commands[id_].isEnabled() and id_ not in _NOT_AT_RANDOM]
        rare = ("open", "close", "theme", "export", "layout", "help")
        (id_,) = self.random.choices(usable, [0.1 if id_.startswith(rare) else 1 for id_ in usable])
        commands[id_].trigger()
        if self.random.random() < 0.8:
            self.ui.settle()

    def _search_commands(self):
        from PySide6.QtCore import Qt
        from PySide6.QtTest import QTest

        def search(dialog):
            QTest.keyClicks(dialog.focusWidget(), self.random.choice(_SEARCHES))
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
            if dialog.isVisible():
                dialog.reject()

        self.ui.settle()
        self.ui.answer(search).choose("help.commands")

    def _key(self):
        self.ui.press(self.random.choice(_KEYS), wait=self.random.random() < 0.8)

    def _drag(self):
        from PySide6.QtCore import QPoint, Qt
        from PySide6.QtTest import QTest

        from curator.gui.state.view_state import Dock

        ui, mouse = self.ui, QTest.MouseAction
        areas = [ui.canvas if ui.canvas.isVisible() else ui.window.pages.page]
        areas += (
            [ui.docks.charts.view]
            if ui.docks.is_shown(Dock.CHARTS) and ui.docks.charts.view.isVisible()
            else []
        )
        area = self.random.choice(areas)
        start, end = (
            QPoint(self.random.randrange(area.width()), self.random.randrange(area.height())) for _ in "ab"
        )
        held = self.random.choice([Qt.KeyboardModifier.NoModifier] * 4 + [Qt.KeyboardModifier.ShiftModifier])
        end = end if self.random.random() < 0.6 else start
        ui.mouse(mouse.MousePress, area, start, held=held)
        corner = QPoint(start.x(), end.y())  # So that a lasso encloses something.
        for place in (corner, end):
            ui.mouse(mouse.MouseMove, area, place, Qt.MouseButton.NoButton, held)
        ui.mouse(mouse.MouseRelease, area, end, held=held)
        ui.settle()

    def _drag_outline(self):
        """Grab a vertex or the middle of a side, which a random place would seldom hit."""
        from PySide6.QtCore import QPointF

        from curator.geometry.conversions import outline_of

        ui = self.ui
        if ui.session.shown is None or not ui.canvas.isVisible():
            return
        shapes = [shape for each in ui.annotation.other_shapes.values() for shape in each]
        if rings := [ring for shape in shapes for ring in outline_of(shape).rings]:
            ring = self.random.choice(rings)
            number = self.random.randrange(len(ring))
            start = (ring[number] + ring[number - self.random.randrange(2)]) / 2
            end = start + self.random.choice([0, -9, 14])
            on_screen = [QPointF(*ui.canvas.placement.to_screen(place)).toPoint() for place in (start, end)]
            if all(map(ui.canvas.rect().adjusted(1, 1, -1, -1).contains, on_screen)):
                ui.drag(start, end)

    def _click_list(self):
        from PySide6.QtCore import Qt
        from PySide6.QtWidgets import QAbstractItemView, QHeaderView

        shown = [dock for name, dock in self.ui.docks.all.items() if self.ui.docks.is_shown(name)]
        views = [view for dock in shown for view in dock.findChildren(QAbstractItemView) if view.isVisible()]
        if views := [view for view in views if not isinstance(view, QHeaderView) and view.model().rowCount()]:
            view = self.random.choice(views)
            row, column = (
                self.random.randrange(count()) for count in (view.model().rowCount, view.model().columnCount)
            )
            # That cell would start a file manager.
            if view.model().index(row, column).data(Qt.ItemDataRole.AccessibleTextRole) != "Show Folder":
                self.ui.click_cell(view, row, column, double=self.random.random() < 0.2)

    def _filter(self):
        self.ui.window.filter_bar.apply(self.random.choice(_CONDITIONS))
        self.ui.settle()

    def _drop(self):
        self.ui.drop(self.random.choice(self.subjects).path)

    def _answer(self, dialog):
        from PySide6.QtWidgets import QLineEdit, QMessageBox

        from curator.gui.widgets.form_dialog import FormDialog

        if isinstance(dialog, QMessageBox):
            self.random.choice([b for b in dialog.buttons() if b.text() not in _NEVER_PRESSED]).click()
        elif isinstance(dialog, FormDialog):
            if isinstance(field := dialog.focusWidget(), QLineEdit):
                field.setText(self.random.choice(["cat", "7", "<b>odd</b>", ""]))
            self.ui.wait_until(lambda: getattr(dialog, "is_idle", True))
            dialog.ok.click()
        if dialog.isVisible():
            dialog.reject()


def _resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=5000)
    parser.add_argument("--stay", type=int, default=150, help="the actions on one dataset")
    parser.add_argument("--seed", type=int, default=1)
    arguments, faults = parser.parse_args(), []
    # Dialogs suggest the working folder, and the monkey accepts.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ |= {
            f"XDG_{kind}_HOME": f"{folder}/home/{kind}" for kind in ("CACHE", "CONFIG", "DATA", "STATE")
        }
        from PySide6.QtCore import QEvent, Qt, qInstallMessageHandler

        from curator.gui.app.application import Application
        from tests.gui.dialogs import Script
        from tests.gui.driver import Driver
        from tests.gui.monkey_sets import write_subjects

        application = Application()
        application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        qInstallMessageHandler(lambda kind, context, text: None if "This plugin" in text else print(text))
        sys.excepthook = lambda *fault: (faults.append(fault), traceback.print_exception(*fault))
        monkey = Monkey(ui := Driver(Script()), write_subjects(Path(folder)), arguments.seed)
        for done in range(1, arguments.actions + 1):
            monkey.act()
            if done % arguments.stay == 0:
                monkey.move_on()
            application.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # As a running event loop would.
            if done % 500 == 0:
                gc.collect()
                print(
                    f"{done} steps: {_resident_megabytes():.0f} MB, {len(application.allWidgets())} widgets",
                    flush=True,
                )
        ui.settle()
        ui.crash()
    leaked = [
        thread.name
        for thread in threading.enumerate()
        if not thread.daemon and thread is not threading.main_thread()
    ]
    print("Pages:", *sorted(monkey.pages))
    print("Tools:", *sorted(monkey.tools))
    print(f"{len(faults)} exceptions, {len(leaked)} leaked threads {leaked or ''}")
    return bool(faults or leaked)


if __name__ == "__main__":
    sys.exit(main())
