"""The batch export dialog: a queue of datasets, one plan, and a preview of what it would write."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QTextBrowser, QVBoxLayout, QWidget

from curator.batch.command_line import command_for
from curator.batch.jobs import Order, Queued, orders, suffix_for
from curator.errors import CuratorError
from curator.exchange import WRITERS
from curator.export import Plan, presets
from curator.export.dry_run import Preview
from curator.gui.dialogs.export.form import PlanForm
from curator.gui.dialogs.export.preview import failures_html, preview_html, refusal_html
from curator.gui.dialogs.export.queue import QueueEditor
from curator.gui.widgets import controls, plain_text, prompts
from curator.gui.widgets import file_dialogs as choosers
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask
from curator.jobs import Progress
from curator.remote import locate


def _preview_each(entered: list[Order], progress: Progress) -> tuple[list[Preview], list[str]]:
    """The previews of a batch, and why any of its jobs would fail. Raises if all would."""
    previews = []
    refusals = []
    for order in entered:
        try:
            previews.append(order.preview(progress))
        except CuratorError as error:
            refusals.append(str(error))
    if not previews:
        raise CuratorError(" ".join(dict.fromkeys(refusals)))
    return previews, refusals


class ExportDialog(FormDialog):
    def __init__(
        self, parent: QWidget, first: Queued | None, features: list[str], where: str, last: Plan | None
    ) -> None:
        """`where` is the window's filter, which other datasets can go through. `last` is its last plan."""
        super().__init__(parent, "Export", "Export", width=1040)
        self.orders: list[Order] = []
        self._previews: list[Preview] = []
        self._suggested = ""
        self._last = last
        self._tasks = LatestTask(self, "preview")
        self._pause = QTimer(self, singleShot=True, interval=200)
        self.queue = QueueEditor(first, where)
        self.merge = QCheckBox("Merge them into one output")
        self.target = controls.named(QLineEdit(), "Write to")
        self.preset = controls.choice("Preset", {})
        self._delete = controls.push_button("Delete", self._delete_preset)
        self.fields = PlanForm(features)
        self.preview = controls.named(QTextBrowser(), "Preview")
        self._arrange()
        self._list_presets()
        self._pause.timeout.connect(self._start_preview)
        for signal in (self.queue.changed, self.merge.toggled, self.fields.edited, self.target.textChanged):
            signal.connect(self._on_changed)
        self.queue.refused.connect(self.complain)
        self.preset.activated.connect(self._on_preset_chosen)
        self.finished.connect(self._stop)
        self._on_changed()

    @property
    def is_idle(self) -> bool:
        return not (self._pause.isActive() or len(self._tasks) or len(self.queue.tasks))

    def gather(self) -> None:
        self.orders = self._entered()
        plan = self.orders[0].plan
        if not plan.overwrite and (there := [path for each in self._previews for path in each.overwrites]):
            raise CuratorError(
                f"{there[0].name} exists already. Choose another name, or tick “Overwrite existing files”."
            )
        if not plan.allow_loss and plan.format not in WRITERS and any(each.losses for each in self._previews):
            raise CuratorError("Something would be lost. Choose another target, or tick “Accept the losses”.")

    def _arrange(self) -> None:
        left = QVBoxLayout()
        right = QVBoxLayout()
        left.addWidget(self.queue)
        left.addWidget(self.merge)
        presets_row = controls.row(
            plain_text.label("Preset"),
            self.preset,
            controls.push_button("Save…", self._save_preset),
            self._delete,
            stretched=1,
        )
        left.addWidget(presets_row)
        left.addWidget(self.fields, 1)
        right.addWidget(
            controls.row(
                plain_text.label("Write to"),
                self.target,
                controls.push_button("Browse…", self._browse),
                stretched=1,
            )
        )
        right.addWidget(self.preview, 1)
        for consent in self.fields.consents.values():
            right.addWidget(consent.widget)
        both = QHBoxLayout()
        both.setSpacing(16)
        both.addLayout(left, 1)
        both.addLayout(right, 1)
        self.column.insertLayout(0, both, 1)
        self.buttons.addButton(
            controls.push_button("Copy as a Command", self._copy_command), self.buttons.ButtonRole.ResetRole
        )

    def _entered(self) -> list[Order]:
        if not self.queue.entries:
            raise CuratorError("Add a dataset to the queue.")
        if not (target := self.target.text().strip()):
            raise CuratorError("Say where to write.")
        out = choosers.folder_beside(self.queue.entries[0].paths[0]) / locate(target)
        return orders(self.queue.entries, out, self.fields.entered_plan(), self.merge.isChecked())

    def _on_changed(self) -> None:
        self._tasks.forget()
        self._previews = []
        self.merge.setEnabled(len(self.queue.entries) > 1)
        self._pause.start()

    def _suggest_target(self) -> None:
        """The name follows the format, until the user types one."""
        if self.target.text() != self._suggested or not self.queue.entries:
            return
        first = self.queue.entries[0]
        plan = self.fields.entered_plan()
        apiece = len(self.queue.entries) > 1 and not self.merge.isChecked()
        several_files = plan.split or plan.shards > 1 or plan.shard_size
        suffix = suffix_for(first.snapshot, plan)
        ending = "" if several_files and suffix == ".tfrecord" else suffix
        name = "" if apiece else first.stem.removesuffix(ending) + ending
        self._suggested = str(choosers.folder_beside(first.paths[0]) / "export" / name)
        self.target.setText(self._suggested)
        self._pause.stop()

    def _start_preview(self) -> None:
        try:
            self._suggest_target()
            entered = self._entered()
        except CuratorError as error:
            self._on_refusal(error)
            return
        self.complain("")
        self.ok.setEnabled(True)
        self.preview.setPlainText("Working out what would be written…")
        self._tasks.start(lambda progress: _preview_each(entered, progress), self._show, self._on_refusal)

    def _on_refusal(self, error: CuratorError) -> None:
        self.preview.setHtml(refusal_html(str(error)))
        self.ok.setEnabled(False)

    def _show(self, result: tuple[list[Preview], list[str]]) -> None:
        previews, refusals = result
        self._previews = previews
        self.preview.setHtml(failures_html(refusals) + preview_html(previews))

    def _browse(self) -> None:
        if len(self.queue.entries) > 1 and not self.merge.isChecked():
            path = choosers.folder(self, "Export To")
        else:
            path = choosers.new_file(self, "Export To", self.target.text(), confirm=False)
        if path:
            self.target.setText(str(path))

    def _list_presets(self, chosen: str | None = None) -> None:
        self.preset.clear()
        self.preset.addItem("None", None)
        if self._last:
            self.preset.addItem("As the last export", "")
        for name in presets.load_presets():
            self.preset.addItem(name, name)
        controls.choose(self.preset, chosen)
        self._delete.setEnabled(bool(chosen))

    def _on_preset_chosen(self) -> None:
        name = self.preset.currentData()
        self._delete.setEnabled(bool(name))
        self.fields.show_plan((self._last if name == "" else presets.load_presets().get(name)) or Plan())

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
            commands = [command_for(order) for order in self._entered()]
        except CuratorError as error:
            self.complain(f"Nothing was copied. {error}")
            return
        QGuiApplication.clipboard().setText("\n".join(commands))
        self.complain("")

    def _stop(self) -> None:
        self._pause.stop()
        self._tasks.stop()
        self.queue.tasks.stop()
