"""A fix before it is made: some of its records before and after, and which records it should cover."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QWidget

from curator.arrays import Ints
from curator.document import Edit, Snapshot
from curator.gui.dialogs.edit_preview import RECORDS_SHOWN, EditPreview
from curator.gui.dialogs.fix_list import FixList
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask
from curator.jobs import Progress
from curator.text import counted

Unticked = Mapping[str, Ints]
"""The records that a fix is to leave alone, by check."""
MakeEdits = Callable[[Ints | None, Unticked, Progress], Sequence[tuple[str, Edit]]]
"""Works out a fix for some records, or for all that it applies to. Each edit comes with its check."""


@dataclass(frozen=True)
class _Outcome:
    parts: Sequence[tuple[str, Edit]]
    edit: Edit
    """All the parts as one."""
    after: Snapshot


class FixDialog(FormDialog):
    """Gathers the `edit` that one of some fixes makes for one of some scopes. Both are given by title."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        snapshot: Snapshot,
        fixes: Mapping[str, MakeEdits],
        scopes: Mapping[str, Ints | None],
    ) -> None:
        super().__init__(parent, title, "Apply")
        self.edit: Edit | None = None
        self._snapshot = snapshot
        self._fixes = fixes
        self._scopes = scopes
        self._task = LatestTask(self, "fix")
        self._outcome: _Outcome | None = None
        self._page: list[int] = []
        """The records whose pictures are on show."""

        self.fix = controls.choice("Fix", {name: name for name in fixes})
        self.scope = controls.choice("For", {name: name for name in scopes})
        for choice in (self.fix, self.scope):
            field = choice if choice.count() > 1 else plain_text.label(choice.currentText())
            self.form.addRow(choice.accessibleName(), field)
            choice.currentIndexChanged.connect(self._start_afresh)
        self._preview = EditPreview()
        self.singles = FixList()
        self.singles.ticks_changed.connect(self._start_preview)
        self.singles.row_changed.connect(self._turn_page)
        self.form.addRow(self._arrange())
        self.summary = plain_text.label(wrap=True)
        self.form.addRow(self.summary)

        self.finished.connect(self._task.stop)
        self.finished.connect(self._preview.stop)
        self._start_preview()

    @property
    def is_idle(self) -> bool:
        """Whether the preview is complete."""
        return not len(self._task) and self._preview.is_idle

    def _arrange(self) -> QHBoxLayout:
        both = QHBoxLayout()
        both.addWidget(self.singles)
        both.addWidget(self._preview, 1)
        return both

    def _start_afresh(self) -> None:
        self.singles.clear()
        self._preview.clear()
        self._start_preview()

    def _start_preview(self) -> None:
        title = self.fix.currentData()
        make_edits = self._fixes[title]
        records = self._scopes[self.scope.currentData()]
        unticked = self.singles.unticked
        snapshot = self._snapshot
        self.edit = None
        self._outcome = None
        self.ok.setEnabled(False)
        self.summary.setText("Working it out…")
        self._task.start(
            lambda progress: _try_edits(title, snapshot, make_edits(records, unticked, progress)),
            self._show_outcome,
            lambda error: self.summary.setText(explain(error)),
        )

    def _show_outcome(self, outcome: _Outcome) -> None:
        self._outcome = outcome
        self.singles.show_edits(outcome.parts)
        self._page = []
        self._turn_page()
        drops = len(outcome.after.dropped) - len(self._snapshot.dropped)
        counts = {"changes": len(outcome.edit.records) - drops, "drops": drops}
        effects = [f"{verb} {counted(count, 'record')}" for verb, count in counts.items() if count]
        if not effects:
            self.summary.setText("Nothing is ticked.")
            return
        self.edit = outcome.edit
        self.summary.setText(
            f"This {' and '.join(effects)}, as one undo step. Untick what should stay as it is."
        )
        self.ok.setEnabled(True)
        if not self.singles.table.hasFocus():
            self.ok.setFocus()

    def _turn_page(self) -> None:
        """Show the records around the list's current row."""
        outcome = self._outcome
        page = self.singles.records_on_page(RECORDS_SHOWN)
        if outcome is None or page == self._page:
            return
        self._page = page
        shown = outcome.edit.without(np.setdiff1d(outcome.edit.records, page))
        self._preview.show_edit(shown, self._snapshot, outcome.after, page)


def _try_edits(title: str, before: Snapshot, parts: Sequence[tuple[str, Edit]]) -> _Outcome:
    """Join the edits, and apply them to a copy of the snapshot."""
    edit = Edit(title, tuple(step for _, part in parts for step in part.steps))
    return _Outcome(parts, edit, before if edit.is_empty else before.plus(edit))
