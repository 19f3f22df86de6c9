"""The status bar: where the user is, what is under the pointer, and what is running."""

import math
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from curator.arrays import Floats
from curator.errors import CuratorError
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text
from curator.gui.workers.job_queue import Job
from curator.messages.values import value_text
from curator.text import counted

_GAP = "   ·   "
_MESSAGE_MILLISECONDS = 6000
_PROGRESS_STEPS = 1000


class StatusBar(QStatusBar):
    """A line of text on the left, and on the right the foremost job and the count of unsaved edits."""

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._pixel_text = ""
        self._message = ""
        self._message_timer = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)

        self.place = plain_text.ElidedLabel()
        self.place.setContentsMargins(6, 0, 6, 0)
        self._job_title = plain_text.label(muted=True)
        self._progress = controls.named(QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False), "Progress")
        self._progress.setFixedSize(110, 8)
        self.cancel = controls.icon_button("close", "Cancel the job")
        self.cancel.setFixedSize(20, 20)
        self.unsaved = plain_text.label()
        self.addWidget(self.place, 1)
        for widget in (self._job_title, self._progress, self.cancel, self.unsaved):
            self.addPermanentWidget(widget)

        self._message_timer.timeout.connect(lambda: self._show_message(""))
        self.cancel.clicked.connect(self._cancel_job)
        session.status_message.connect(self._show_message)
        session.state_changed.connect(self._refresh)
        session.record_selection.moved.connect(lambda: self.show_pixel(None))
        session.record_selection.view_grew.connect(self._refresh)
        session.jobs.changed.connect(self._refresh_job)
        self._refresh_job()

    def show_pixel(self, at: Floats | None) -> None:
        """Show the values of the pixel at an image position, or of none."""
        shown = self._session.shown
        self._pixel_text = ""
        if at is not None and shown is not None:
            with suppress(CuratorError):
                self._pixel_text = _describe_pixel(shown, math.floor(at[0]), math.floor(at[1]))
        self._refresh()

    def _show_message(self, message: str) -> None:
        self._message = message
        if message:
            self._message_timer.start()
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        parts = [*self._position_parts(), *self._image_parts()] if session.is_open else []
        self.place.setText(_GAP.join(filter(None, [*parts, self._message])))
        count = session.document.history.unsaved_count if session.is_open else 0
        self.unsaved.setText(f"{counted(count, 'unsaved edit')} " if count else "")

    def _position_parts(self) -> list[str]:
        dataset = self._session.document.dataset
        selection = self._session.record_selection
        parts = []
        if selection.position is not None and selection.number is not None:
            total = f"{len(selection.view):,}{'' if dataset.indexed else '+'}"
            parts.append(f"Record {selection.number} ({selection.position + 1:,} of {total})")
            if key := self._session.snapshot.key(selection.number):
                parts.append(f"key {value_text(key, limit=40)}")
        if len(selection.selection) > 1:
            parts.append(f"{len(selection.selection):,} selected")
        return parts

    def _image_parts(self) -> list[str]:
        shown = self._session.shown
        if shown is None or shown.pixels is None:
            return []
        try:
            return [shown.frame.image.description(), self._pixel_text]
        except CuratorError:  # The pixels may be those from before an edit.
            return []

    def _foremost_job(self) -> Job | None:
        jobs = self._session.jobs
        return next(iter(jobs.writing or jobs.active), None)

    def _cancel_job(self) -> None:
        if job := self._foremost_job():
            job.cancel()

    def _refresh_job(self) -> None:
        job = self._foremost_job()
        for widget in (self._job_title, self._progress, self.cancel):
            widget.setVisible(job is not None)
        if job:
            self._job_title.setText(f"{job.title[:48]}  {job.progress_text}")
            self._progress.setValue(round(job.fraction * _PROGRESS_STEPS))
            self.cancel.setEnabled(job.can_cancel and not job.cancelled)


def _describe_pixel(shown: LoadedRecord, x: int, y: int) -> str:
    """Give a pixel's values: as stored for raw pixels, red first, and as displayed for an encoded image."""
    if shown.pixels is None:
        return ""
    height, width = shown.pixels.shape[:2]
    if not (0 <= x < width and 0 <= y < height):
        return ""
    image = shown.frame.image
    pixel = np.s_[y : y + 1, x : x + 1]
    values = (
        shown.pixels[pixel] if isinstance(image.content, bytes) else image.reordered(image.content[pixel])
    )
    channels = ", ".join(f"{value:.4g}" for value in values.ravel()[:4].tolist())
    return f"x {x}, y {y} = ({channels})"
