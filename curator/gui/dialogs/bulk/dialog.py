"""Choosing a change for many records, and seeing it on the first of them."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from curator.arrays import Ints
from curator.document import Edit, Snapshot
from curator.document.bulk_changes import BulkChange
from curator.errors import CuratorError
from curator.gui.dialogs.bulk.forms import FORMS, Offer
from curator.gui.dialogs.edit_preview import RECORDS_SHOWN, EditPreview
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.condition_edit import ConditionEdit
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask
from curator.jobs import Progress
from curator.layouts import Layout
from curator.layouts.skeletons import skeleton_of
from curator.text import counted

_TYPING_PAUSE_MS = 200
_WIDTH = 1090
_SETTINGS_WIDTH = 340


class _Trial(NamedTuple):
    """A change as made to the first records."""

    change: BulkChange
    edit: Edit
    tried: int
    after: Snapshot


class BulkDialog(FormDialog):
    """Gathers a `change`, and the `records` of one of some scopes, which are given by title."""

    def __init__(self, parent: QWidget, snapshot: Snapshot, offer: Offer, scopes: Mapping[str, Ints]) -> None:
        super().__init__(parent, "Change Many Records", "Apply", _WIDTH)
        self.change: BulkChange | None = None
        self._snapshot = snapshot
        self._scopes = scopes
        self._task = LatestTask(self, "bulk preview")
        self._names_task = LatestTask(self, "bulk names")
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._forms = [form(offer) for form in FORMS if form.suits(offer.layout)]
        self.kind = controls.choice("Change", {form.title: form.title for form in self._forms})
        self.scope = controls.choice("For", {title: title for title in scopes})
        self._stack = QStackedWidget()
        for form in self._forms:
            self._stack.addWidget(form)
            form.edited.connect(self._preview_soon)
        self.preview = EditPreview()
        self.summary = plain_text.label(wrap=True)
        self._arrange()

        self.kind.currentIndexChanged.connect(self._stack.setCurrentIndex)
        self.kind.currentIndexChanged.connect(self._preview_soon)
        self.scope.currentIndexChanged.connect(self._preview_soon)
        self._timer.timeout.connect(self._start_preview)
        for worker in (self._timer, self._task, self._names_task, self.preview):
            self.finished.connect(worker.stop)
        if query := offer.query:
            self._names_task.start(lambda _: query.names(), self._offer_names, self._show_refusal)
        self.ok.setEnabled(False)
        self.kind.setFocus()
        self._start_preview()

    @property
    def records(self) -> Ints:
        return self._scopes[self.scope.currentData()]

    @property
    def is_idle(self) -> bool:
        """Whether the preview is complete."""
        return not (self._timer.isActive() or len(self._task)) and self.preview.is_idle

    def _arrange(self) -> None:
        choices = QFormLayout()
        choices.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        choices.addRow("Change", self.kind)
        choices.addRow("For", self.scope)
        settings = QWidget()
        settings.setFixedWidth(_SETTINGS_WIDTH)
        column = QVBoxLayout(settings)
        column.setContentsMargins(0, 0, 12, 0)
        column.setSpacing(16)
        column.addLayout(choices)
        column.addWidget(self._stack, 1)
        both = QHBoxLayout()
        both.addWidget(settings)
        both.addWidget(self.preview, 1)
        self.form.addRow(both)
        self.form.addRow(self.summary)

    def _offer_names(self, names: list[str]) -> None:
        for field in self.findChildren(ConditionEdit):
            field.names.setStringList(names)

    def _preview_soon(self) -> None:
        self.change = None
        self.ok.setEnabled(False)
        self._task.forget()
        self._timer.start()

    def _start_preview(self) -> None:
        try:
            change = self._forms[self.kind.currentIndex()].entered_change()
        except CuratorError as error:
            self._show_refusal(error)
            return
        snapshot = self._snapshot
        records = self.records

        def try_change(progress: Progress) -> _Trial:
            edit, tried = change.sample(snapshot, records, progress)
            return _Trial(change, edit, tried, snapshot.plus(edit))

        self.summary.setText("Working it out…")
        self._task.start(try_change, self._show_trial, self._show_refusal)

    def _show_refusal(self, error: CuratorError) -> None:
        self.preview.clear()
        self.summary.setText(explain(error))

    def _show_trial(self, trial: _Trial) -> None:
        total = len(self.records)
        changed = len(trial.edit.records)
        shown = trial.edit.records[:RECORDS_SHOWN].tolist()
        self.preview.show_edit(trial.edit, self._snapshot, trial.after, shown)
        if trial.tried < total:
            text = f"This changes {changed:,} of the first {trial.tried:,}. All {total:,} are one undo step."
        elif trial.edit.is_empty:
            self.summary.setText("This changes nothing.")
            return
        else:
            text = f"This changes {counted(changed, 'record')}, as one undo step."
        self.summary.setText(text + _describe_skeleton(trial.edit.layout))
        self.change = trial.change
        self.ok.setEnabled(True)


def _describe_skeleton(layout: Layout | None) -> str:
    """Say what an edit's new layout has for landmarks, in a sentence that follows another."""
    if layout is None or layout.landmarks is None:
        return ""
    skeleton = skeleton_of(layout.landmarks, layout.landmarks.count)
    name = skeleton.name or counted(len(skeleton.points), "unnamed point")
    return f" The skeleton becomes {name}. Once saved, points that are not listed are gone from the files."
