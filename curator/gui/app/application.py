"""Starting and ending the process that shows windows."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from curator.gui.app import crash_dialog, runtime_tuning
from curator.gui.app.preloading import Preloader
from curator.gui.app.window import Window
from curator.gui.commands import documents, file_drop
from curator.gui.state.settings import Settings
from curator.gui.widgets import theme
from curator.version import VERSION


class Application(QApplication):
    """The Qt application, with its theme and its runtime settings."""

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setApplicationName("Curator")
        self.setApplicationVersion(VERSION)
        self.setDesktopFileName("curator")
        self._follow_theme()
        self.styleHints().colorSchemeChanged.connect(self._follow_theme)
        runtime_tuning.collect_from_timer(self)
        # A painting call gives up the GIL many times, and each time waits this long behind a busy worker.
        sys.setswitchinterval(0.0002)

    def event(self, event: QEvent) -> bool:
        """Open a file that macOS passes on from Finder."""
        if isinstance(event, QFileOpenEvent) and Window.all:
            file_drop.open_dropped(Window.all[-1].context, [Path(event.file())])
            return True
        return super().event(event)

    def _follow_theme(self) -> None:
        theme.apply_theme(Settings().get("theme", "system"))


def run(paths: Sequence[str], layout: str | None = None, label_map: Path | None = None) -> int:
    """Show a window on these paths, and return the exit status once all windows are closed."""
    runtime_tuning.share_one_heap()
    application = Application()
    crash_dialog.install()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Edits are in the journal, so Ctrl+C may end us at once.
    window = Window()
    if paths:
        documents.open_paths(window.context, paths, layout, label_map)
    window.show()
    preloader = Preloader(window)
    gc.freeze()  # What was imported lives for ever, and would make each full collection a stall.
    status = application.exec()
    preloader.stop()
    for window in list(Window.all):
        window.shut_down(discard=False)
    return status
