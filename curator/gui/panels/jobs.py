"""What runs in the background, and how earlier writes ended."""

from PySide6.QtCore import QModelIndex, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QHeaderView

from curator.gui.widgets import message_boxes, theme
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.severity import severity_icon
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.gui.workers.job_queue import Job, JobQueue, State

_TEXT, _BUTTON = range(2)


class JobsPanel(Panel):
    """A row for each job, the newest first. Its last cell cancels it, or shows its output."""

    def __init__(self, jobs: JobQueue) -> None:
        super().__init__(jobs.changed)
        self._jobs = jobs
        self._listed: list[Job] = []
        self._model = RowsModel("Job", "")
        empty_text = "Saves, exports and scans appear here while they run."
        self.list = ListTable(self._model, "Jobs", empty_text, stretched=_TEXT)
        self.list.setColumnWidth(_BUTTON, 30)
        self.list.setWordWrap(True)
        self.list.horizontalHeader().hide()
        self.list.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.column.addWidget(self.list)
        self.list.clicked.connect(self._on_chosen)
        self.list.activated.connect(self._on_chosen)

    def refresh(self) -> None:
        self._listed = self._jobs.all[::-1]
        self._model.show_rows([_row(job) for job in self._listed])

    def _on_chosen(self, index: QModelIndex) -> None:
        job = self._listed[index.row()]
        if index.column() == _TEXT and job.outcome:
            message_boxes.tell(self, job.title, job.outcome)
        elif index.column() == _BUTTON and job.is_active:
            job.cancel()
        elif index.column() == _BUTTON and job.folder:
            QDesktopServices.openUrl(QUrl.fromLocalFile(job.folder))


def _row(job: Job) -> list[Cell]:
    icon = severity_icon("error") if job.state is State.FAILED else None
    return [Cell(f"{job.title}: {job.progress_text}\n{job.outcome}".strip(), icon), _button(job)]


def _button(job: Job) -> Cell:
    if job.is_active and job.can_cancel:
        return Cell(icon=theme.icon("close"), tip="Cancel")
    if job.folder:
        return Cell(icon=theme.icon("folder"), tip="Show Folder")
    return Cell()
