"""The status bar: where the user is, what is under the pointer, and what is running."""

import math
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from curator.arrays import Floats
from curator.errors import CuratorError
from curator.gui.panels.jobs import progress_text
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text
from curator.gui.workers.job_queue import Job
from curator.messages.values import value_text
from curator.text import counted

_GAP = "   ·   "


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._readout = self._news = ""
        self.place = plain_text.ElidedLabel()
        self.unsaved = plain_text.label()
        self._job = plain_text.label(muted=True)
        self.place.setContentsMargins(6, 0, 6, 0)
        self._bar = controls.named(QProgressBar(maximum=1000, textVisible=False), "Progress")
        self._bar.setFixedSize(110, 8)
        self.cancel = controls.icon_button("close", "Cancel the job")
        self.cancel.setFixedSize(20, 20)
        self.addWidget(self.place, 1)
        for widget in (self._job, self._bar, self.cancel, self.unsaved):
            self.addPermanentWidget(widget)
        self._news_timer = QTimer(self, singleShot=True, interval=6000)
        self._news_timer.timeout.connect(lambda: self.say(""))
        self.cancel.clicked.connect(lambda: job.cancel() if (job := self._foremost) else None)
        session.status_message.connect(self.say)
        session.state_changed.connect(self._refresh)
        session.record_selection.moved.connect(lambda: self.show_pixel(None))
        session.record_selection.view_grew.connect(self._refresh)
        session.jobs.changed.connect(self._refresh_job)
        self._refresh_job()

    def say(self, news: str) -> None:
        self._news = news
        if news:
            self._news_timer.start()
        self._refresh()

    def show_pixel(self, at: Floats | None) -> None:
        shown = self._session.shown
        self._readout = ""
        if at is not None and shown is not None:
            with suppress(CuratorError):
                self._readout = _pixel_text(shown, math.floor(at[0]), math.floor(at[1]))
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        parts = []
        if session.is_open:
            record_selection = session.record_selection
            shown = session.shown
            total = f"{len(record_selection.view):,}{'' if session.document.dataset.indexed else '+'}"
            if record_selection.position is not None:
                place = f"{record_selection.position + 1:,} of {total}"
                parts.append(f"Record {record_selection.number} ({place})")
                if record_selection.number is not None and (
                    key := session.document.dataset.key(record_selection.number)
                ):
                    parts.append(f"key {value_text(key, limit=40)}")
            if len(record_selection.selection) > 1:
                parts.append(f"{len(record_selection.selection):,} selected")
            if shown is not None and shown.pixels is not None:
                with suppress(CuratorError):  # The pixels may be those from before an edit.
                    parts += [shown.frame.image.description(), self._readout]
        self.place.setText(_GAP.join(filter(None, [*parts, self._news])))
        count = session.document.history.unsaved_count if session.is_open else 0
        self.unsaved.setText(counted(count, "unsaved edit") + " " if count else "")

    @property
    def _foremost(self) -> Job | None:
        jobs = self._session.jobs
        return next(iter(jobs.writing or jobs.active), None)

    def _refresh_job(self) -> None:
        job = self._foremost
        for widget in (self._job, self._bar, self.cancel):
            widget.setVisible(job is not None)
        if job:
            self._job.setText(f"{job.title[:48]}  {progress_text(job)}")
            self._bar.setValue(round(job.fraction * 1000))
            self.cancel.setEnabled(job.can_cancel and not job.cancelled)


def _pixel_text(shown: LoadedRecord, x: int, y: int) -> str:
    """Raw pixels are given as stored, red first; those of an encoded image as displayed."""
    if shown.pixels is None or not (0 <= y < shown.pixels.shape[0] and 0 <= x < shown.pixels.shape[1]):
        return ""
    image = shown.frame.image
    spot = np.s_[y : y + 1, x : x + 1]
    values = shown.pixels[spot] if isinstance(image.content, bytes) else image.reordered(image.content[spot])
    return f"x {x}, y {y} = ({', '.join(f'{value:.4g}' for value in values.ravel()[:4].tolist())})"
