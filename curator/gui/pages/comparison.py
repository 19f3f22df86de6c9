"""The comparison page: counts that filter, the list of records, and the current one in both versions."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSplitter, QStackedWidget, QToolButton

from curator.compare.changes import Part
from curator.compare.comparison import Status
from curator.gui.pages.comparison_detail import ComparisonDetail
from curator.gui.pages.comparison_list import ComparisonList
from curator.gui.state.comparison_state import PREFIX, status_condition
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.panel import Panel

_TIPS = {
    Status.SAME: "Equal in both versions",
    Status.CHANGED: "In both versions, and different",
    Status.ADDED: "Only in the other version",
    Status.REMOVED: "Only in this version",
}
_WORDS = {Status.ADDED: "only theirs", Status.REMOVED: "only ours"}
"""Either version may be the earlier one, so "added" and "removed" would mislead half the time."""
_PART_TITLES = {Part.FEATURES: "Other features"}


class ComparisonPage(Panel):
    """Its buttons set the window's own filter, so the grid and the editor go through the same records."""

    def __init__(self, workspace: Workspace, actions: Sequence[QAction]) -> None:
        session = workspace.session
        state = workspace.comparison_state
        super().__init__(state.changed, workspace.query_state.filtered, session.shown_changed)
        self._workspace = workspace
        self._state = state
        self._shown: object = None
        self.counts = {status: self._count_button(status) for status in Status}
        self.part = controls.choice("What changed", {"Any change": status_condition(Status.CHANGED)})
        for part in Part:
            self.part.addItem("", _part_condition(part))
        self.part.setMinimumContentsLength(14)
        self.annotations_only = controls.named(QCheckBox("Annotations only"), "Annotations only")
        self.annotations_only.setToolTip("Compare only images, classes and shapes")
        self.evidence = plain_text.ElidedLabel(muted=True)
        self.evidence.setContentsMargins(8, 0, 8, 4)
        self.our_list = ComparisonList(session, state, lists_added=False)
        self.added_list = ComparisonList(session, state, lists_added=True)
        self.detail = ComparisonDetail()
        self._lists = QStackedWidget()
        self._arrange(actions)
        self.part.activated.connect(lambda: self._filter(self.part.currentData()))
        self.annotations_only.clicked.connect(state.set_annotations_only)

    @property
    def is_idle(self) -> bool:
        are_filled = self.our_list.rows.names.is_idle and self.added_list.rows.names.is_idle
        return are_filled and not len(self.detail.task)

    def stop(self) -> None:
        """Wait for the threads to end."""
        for worker in (self.our_list.rows.names, self.added_list.rows.names, self.detail.task):
            worker.stop()

    def refresh(self) -> None:
        comparison = self._state.comparison
        where = self._workspace.query_state.filter.where
        for status, button in self.counts.items():
            count = f"{comparison.counts[status]:,}" if comparison else "…"
            button.setText(f"{count} {_WORDS.get(status, status)}")
            button.setChecked(where == status_condition(status))
        for row, part in enumerate(Part, 1):
            count = f"{comparison.differs_in(part).sum():,}" if comparison else "…"
            self.part.setItemText(row, f"{_PART_TITLES.get(part, part.names[0].title())} ({count})")
        controls.choose(self.part, where)
        self.annotations_only.setChecked(self._state.annotations_only)
        explanation = (
            " ".join([f"Theirs is {comparison.title}.", *comparison.explain()]) if comparison else ""
        )
        self.evidence.setText(explanation or "Comparing…")
        self._show_current()

    def _show_current(self) -> None:
        is_added = self._state.lists_added
        listing = self.added_list if is_added else self.our_list
        if self._lists.currentWidget() is not listing:
            had_focus = self.our_list.hasFocus() or self.added_list.hasFocus()
            self._lists.setCurrentWidget(listing)
            self.setFocusProxy(listing)
            if had_focus:
                listing.setFocus()
        frame = self._workspace.session.frame_number
        shown = (self._state.comparison, listing.record_selection.number, frame, is_added)
        if shown != self._shown:
            self._shown = shown
            self.detail.show_record(*shown)

    def _count_button(self, status: Status) -> QToolButton:
        button = controls.named(QToolButton(), status.title())
        button.setCheckable(True)
        button.setToolTip(_TIPS[status])
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(partial(self._toggle, status))
        return button

    def _toggle(self, status: Status, _checked: bool = False) -> None:
        self._filter(status_condition(status) if self.counts[status].isChecked() else "")

    def _filter(self, where: str) -> None:
        self._workspace.query_state.refine(where=where, subset=None)
        self.setFocus()

    def _arrange(self, actions: Sequence[QAction]) -> None:
        top = QHBoxLayout()
        top.setContentsMargins(6, 2, 6, 2)
        for widget in (*self.counts.values(), self.part):
            top.addWidget(widget)
        top.addStretch()
        bottom = QHBoxLayout()
        bottom.setContentsMargins(6, 4, 6, 4)
        bottom.setSpacing(6)
        bottom.addWidget(self.annotations_only)
        bottom.addStretch()
        for action in actions:
            bottom.addWidget(controls.action_button(action))
        self._lists.addWidget(self.our_list)
        self._lists.addWidget(self.added_list)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self._lists)
        splitter.addWidget(self.detail)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([280, 520])
        self.column.addLayout(top)
        self.column.addWidget(self.evidence)
        self.column.addWidget(splitter, 1)
        self.column.addLayout(bottom)
        self.setFocusProxy(self.our_list)


def _part_condition(part: Part) -> str:
    return f"{PREFIX}.{part.names[0]}"
