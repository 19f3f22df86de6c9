"""What runs in the background, and how earlier writes ended."""

from PySide6.QtCore import QModelIndex, QUrl
from PySide6.QtGui import QDesktopServices

from curator.gui.widgets import message_boxes, theme
from curator.gui.widgets.tables import Cell, ListTable, Panel, RowsModel
from curator.gui.workers.job_queue import Job, JobQueue, State

_RESULT = 2
_BUTTON = 3


def progress_text(job: Job) -> str:
    if job.state is not State.RUNNING:
        return str(job.state.value)
    if job.cancelled:
        return "Stopping…"
    if (left := job.seconds_left) is None:
        return f"{job.fraction:.0%}"
    return f"{job.fraction:.0%}, " + (f"{left + 1:.0f} s left" if left < 90 else f"{left / 60:.0f} min left")


class JobsPanel(Panel):
    def __init__(self, jobs: JobQueue) -> None:
        super().__init__(jobs.changed)
        self._jobs = jobs
        self._listed: list[Job] = []
        self._model = RowsModel("Job", "Progress", "Result", "")
        self.list = ListTable(
            self._model, "Jobs", "Saves, exports and scans appear here while they run.", stretched=_RESULT
        )
        for column, width in ((0, 240), (1, 120), (_BUTTON, 120)):
            self.list.setColumnWidth(column, width)
        self.column.addWidget(self.list)
        self.list.clicked.connect(self._on_chosen)
        self.list.activated.connect(self._on_chosen)

    def refresh(self) -> None:
        self._listed = self._jobs.all[::-1]
        self._model.show_rows([_row(job) for job in self._listed])

    def _on_chosen(self, index: QModelIndex) -> None:
        job = self._listed[index.row()]
        if index.column() == _RESULT and job.outcome:
            message_boxes.tell(self, job.title, job.outcome)
        elif index.column() == _BUTTON and job.is_active:
            job.cancel()
        elif index.column() == _BUTTON and job.folder:
            QDesktopServices.openUrl(QUrl.fromLocalFile(job.folder))


def _row(job: Job) -> list[Cell]:
    warning = theme.icon("error", theme.ERROR.name()) if job.state is State.FAILED else None
    button = Cell("Show Folder", theme.icon("folder")) if job.folder else Cell()
    if job.is_active and job.can_cancel:
        button = Cell("Cancel", theme.icon("close"))
    return [Cell(job.title), Cell(progress_text(job), warning), Cell(job.outcome), button]
