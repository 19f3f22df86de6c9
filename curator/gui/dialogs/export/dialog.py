"""The batch export dialog: a queue of datasets, one plan, and a preview of what it would write."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QTextBrowser, QVBoxLayout, QWidget

from curator.batch.command_line import command_for, needs_review
from curator.batch.jobs import ExportJob, output_name, plan_jobs
from curator.batch.queue import QueuedDataset
from curator.errors import CuratorError
from curator.exchange import WRITERS
from curator.export import Plan, presets
from curator.export.dry_run import Preview
from curator.gui.dialogs import file_dialogs
from curator.gui.dialogs.export.form import PlanForm
from curator.gui.dialogs.export.preview import failures_html, preview_html, refusal_html
from curator.gui.dialogs.export.queue import QueueEditor
from curator.gui.state.last_export import LastExport
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text, prompts
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask, Tasks
from curator.jobs import Progress
from curator.remote import locate

_LAST_PLAN = ""
"""Stands among the presets' names for the plan of the last export."""


def _preview_each(jobs: list[ExportJob], progress: Progress) -> tuple[list[Preview], list[str]]:
    """Return the previews of a batch, and why any of its jobs would fail. Raises if all would."""
    previews = []
    refusals = []
    for job in jobs:
        try:
            previews.append(job.preview(progress))
        except CuratorError as error:
            refusals.append(explain(error))
    if not previews:
        raise CuratorError(" ".join(dict.fromkeys(refusals)))
    return previews, refusals


class ExportDialog(FormDialog):
    """Gathers the `jobs` of an export. It starts none of them."""

    def __init__(
        self,
        parent: QWidget,
        first: QueuedDataset | None,
        features: list[str],
        where: str,
        last: LastExport | None,
    ) -> None:
        """`where` is the window's filter, which other datasets can go through. It begins as `last`."""
        super().__init__(parent, "Export", "Export", width=1040)
        self.jobs: list[ExportJob] = []
        self._previews: list[Preview] = []
        self._suggested = ""
        """The target that the dialog last filled in by itself."""
        self._last = last
        self._copying = Tasks(self, "command")
        self._tasks = LatestTask(self, "preview")
        self._preview_timer = QTimer(self, singleShot=True, interval=200)
        self.queue = QueueEditor(first, where)
        self.merge = QCheckBox("Merge them into one output")
        self.target = controls.named(QLineEdit(), "Write to")
        self.preset = controls.choice("Preset", {})
        self._delete = controls.push_button("Delete", self._delete_preset)
        self.fields = PlanForm(features)
        self.preview = controls.named(QTextBrowser(), "Preview")
        self._arrange()
        self._list_presets(_LAST_PLAN if last and first and last.was_of(first.paths) else None)
        if last:
            self.fields.show_plan(last.plan_for(first.paths if first else ()))
        self._preview_timer.timeout.connect(self._start_preview)
        for signal in (self.queue.changed, self.merge.toggled, self.fields.edited, self.target.textChanged):
            signal.connect(self._on_changed)
        self.queue.refused.connect(self.complain)
        self.preset.activated.connect(self._on_preset_chosen)
        self.finished.connect(self._stop)
        self._on_changed()

    @property
    def is_idle(self) -> bool:
        return not (self._preview_timer.isActive() or len(self._tasks) or len(self.queue.tasks))

    def gather(self) -> None:
        self.jobs = self._entered_jobs()
        plan = self.jobs[0].plan
        existing = [path for preview in self._previews for path in preview.overwrites]
        if existing and not plan.overwrite:
            raise CuratorError(
                f"{existing[0].name} exists already. Choose another name, or tick “Overwrite existing files”."
            )
        may_lose = plan.allow_loss or plan.format in WRITERS
        if not may_lose and any(preview.losses for preview in self._previews):
            raise CuratorError("Something would be lost. Choose another target, or tick “Accept the losses”.")

    @property
    def folder(self) -> Path:
        """Where the jobs write."""
        return self.jobs[0].out.parent

    @property
    def _writes_folder(self) -> bool:
        """Whether the target is a folder, with an output in it for each dataset."""
        return len(self.queue.entries) > 1 and not self.merge.isChecked()

    def _arrange(self) -> None:
        save_preset = controls.push_button("Save…", self._save_preset)
        left = QVBoxLayout()
        left.addWidget(self.queue)
        left.addWidget(self.merge)
        left.addWidget(
            controls.row(plain_text.label("Preset"), self.preset, save_preset, self._delete, stretched=1)
        )
        left.addWidget(self.fields, 1)

        browse = controls.push_button("Browse…", self._browse)
        right = QVBoxLayout()
        right.addWidget(controls.row(plain_text.label("Write to"), self.target, browse, stretched=1))
        right.addWidget(self.preview, 1)
        for consent in self.fields.consents.values():
            right.addWidget(consent.widget)

        both = QHBoxLayout()
        both.setSpacing(16)
        both.addLayout(left, 1)
        both.addLayout(right, 1)
        self.column.insertLayout(0, both, 1)
        copy = controls.push_button("Copy as a Command", self._copy_command)
        self.buttons.addButton(copy, self.buttons.ButtonRole.ResetRole)

    def _entered_jobs(self) -> list[ExportJob]:
        if not self.queue.entries:
            raise CuratorError("Add a dataset to the queue.")
        target = self.target.text().strip()
        if not target:
            raise CuratorError("Say where to write.")
        out = file_dialogs.folder_beside(self.queue.entries[0].paths[0]) / locate(target)
        return plan_jobs(self.queue.entries, out, self.fields.entered_plan(), merge=not self._writes_folder)

    def _on_changed(self) -> None:
        self._tasks.forget()
        self._previews = []
        self.fields.fit_to_format([entry.snapshot for entry in self.queue.entries])
        self.merge.setEnabled(len(self.queue.entries) > 1)
        self._preview_timer.start()

    def _suggest_target(self) -> None:
        """Fill in a target that follows the format, until the user types one."""
        if self.target.text() != self._suggested or not self.queue.entries:
            return
        first = self.queue.entries[0]
        folder = file_dialogs.folder_beside(first.paths[0]) / "export"
        if self._last and self._last.was_of(first.paths):
            folder = locate(self._last.folder)
        plan = self.fields.entered_plan()
        self._suggested = str(folder if self._writes_folder else folder / output_name(first, plan))
        self.target.setText(self._suggested)
        self._preview_timer.stop()

    def _start_preview(self) -> None:
        try:
            self._suggest_target()
            jobs = self._entered_jobs()
        except CuratorError as error:
            self._on_refusal(error)
            return
        self.complain("")
        self.ok.setEnabled(True)
        self.preview.setPlainText("Working out what would be written…")
        self._tasks.start(
            lambda progress: _preview_each(jobs, progress), self._show_previews, self._on_refusal
        )

    def _on_refusal(self, error: CuratorError) -> None:
        self.preview.setHtml(refusal_html(explain(error)))
        self.ok.setEnabled(False)

    def _show_previews(self, result: tuple[list[Preview], list[str]]) -> None:
        previews, refusals = result
        self._previews = previews
        self.preview.setHtml(failures_html(refusals) + preview_html(previews))

    def _browse(self) -> None:
        if self._writes_folder:
            path = file_dialogs.folder(self, "Export To")
        else:
            path = file_dialogs.new_file(self, "Export To", self.target.text(), confirm=False)
        if path:
            self.target.setText(str(path))

    def _list_presets(self, chosen: str | None = None) -> None:
        self.preset.clear()
        self.preset.addItem("None", None)
        if self._last:
            self.preset.addItem("As the last export", _LAST_PLAN)
        for name in presets.load_presets():
            self.preset.addItem(name, name)
        controls.choose(self.preset, chosen)
        self._delete.setEnabled(bool(chosen))

    def _on_preset_chosen(self) -> None:
        name = self.preset.currentData()
        self._delete.setEnabled(bool(name))
        plan = self._last.plan if self._last and name == _LAST_PLAN else presets.load_presets().get(name)
        self.fields.show_plan(plan or Plan())

    def _save_preset(self) -> None:
        with self.complaining():
            plan = self.fields.entered_plan()
            if name := prompts.ask_text(self, "Save a Preset", "Name", self.preset.currentData() or ""):
                presets.save_preset(name, plan)
                self._list_presets(name)

    def _delete_preset(self) -> None:
        with self.complaining():
            if name := self.preset.currentData():
                presets.delete_preset(name)
                self._list_presets()

    def _copy_command(self) -> None:
        try:
            jobs = self._entered_jobs()
            if any(map(needs_review, jobs)):
                self.complain("Writing a review file for the command…")
                self._copying.submit(lambda: list(map(command_for, jobs)), self._copy, self._refuse_copy)
            else:
                self._copy(list(map(command_for, jobs)))
        except CuratorError as error:
            self._refuse_copy(error)

    def _copy(self, commands: list[str]) -> None:
        QGuiApplication.clipboard().setText("\n".join(commands))
        self.complain("")

    def _refuse_copy(self, error: BaseException) -> None:
        if not isinstance(error, CuratorError):
            raise error
        self.complain(f"Nothing was copied. {explain(error)}")

    def _stop(self) -> None:
        self._preview_timer.stop()
        self._tasks.stop()
        self._copying.finish()
        self.queue.tasks.stop()
