"""An unexpected exception goes to a log file and a dialog, and the window stays up."""

import logging
import sys
import threading
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from curator import folders
from curator.errors import CuratorError
from curator.gui.state.remedies import explain
from curator.gui.widgets import message_boxes

_log = logging.getLogger("curator")


class _Reporter(QObject):
    raised = Signal(object)

    def __init__(self) -> None:
        super().__init__(QApplication.instance())
        self._seen: set[str] = set()
        self._is_showing = False
        self.raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        _log.error("Unexpected exception", exc_info=(kind, error, trace))
        self.raised.emit(error)

    def _show(self, error: BaseException) -> None:
        """Show a fault, but each only once: one in painting comes again with every repaint."""
        details = "".join(traceback.format_exception(error))
        if self._is_showing or details in self._seen:
            return
        self._is_showing = True
        if isinstance(error, CuratorError):
            message_boxes.tell(QApplication.activeWindow(), explain(error))
        else:
            self._seen.add(details)
            log = folders.logs("curator.log")
            advice = f"{type(error).__name__}: {error}\n\nYour edits are kept. The details are in {log}."
            message_boxes.tell(QApplication.activeWindow(), "Curator ran into a fault", advice, details)
        self._is_showing = False


def install() -> None:
    """Report every uncaught exception, from any thread."""
    with suppress(OSError):  # With no log, there is still the dialog.
        folders.logs().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            folders.logs("curator.log"), maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        _log.addHandler(handler)
    reporter = _Reporter()
    sys.excepthook = reporter.report
    threading.excepthook = lambda fault: reporter.report(
        fault.exc_type, fault.exc_value or fault.exc_type(), fault.exc_traceback
    )
