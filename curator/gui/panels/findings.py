"""What the checks found, grouped by check. Clicking a check filters the records to its findings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QAction, QHideEvent

from curator.gui.state.audit_state import AuditState
from curator.gui.state.finding_selection import FindingSelection
from curator.gui.state.remedies import explain
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.flow_layout import FlowLayout
from curator.gui.widgets.folded_text import FoldedText
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.severity import severity_icon
from curator.gui.widgets.tables import Cell, ListTable, RowsModel

if TYPE_CHECKING:
    from curator.audit import Check, Finding

_HOW_TO_BEGIN = "Press Check (F7) to look for what would crash training or teach it wrong."
_HOW_TO_GO_ON = "Click a check to see its records, or press J for the next finding."


class FindingsPanel(Panel):
    """The checks that found something, above the chosen check's findings."""

    finding_chosen = Signal(object)
    """The user wants to go to this finding."""

    def __init__(self, session: Session, audit_state: AuditState, selection: FindingSelection) -> None:
        super().__init__(audit_state.changed, selection.check_changed)
        self._session = session
        self._audit_state = audit_state
        self._selection = selection
        self._checks: list[Check] = []
        self._findings: Sequence[Finding] = ()

        self._check_rows = RowsModel("Check", "Count")
        self.checks = ListTable(self._check_rows, "Checks", "")
        self.checks.setColumnWidth(1, 56)
        self._finding_rows = RowsModel("Record", "Finding")
        self.list = ListTable(self._finding_rows, "Findings", "", stretched=1)
        self.list.setColumnWidth(0, self.fontMetrics().horizontalAdvance("#000000") + 8)
        self.list.setWordWrap(True)
        self.list.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 7)
        self.why = plain_text.label(muted=True, wrap=True)
        self.why.setContentsMargins(6, 3, 6, 3)
        self.not_checked = FoldedText("What was not checked")
        self._found_nothing = False
        self._buttons = FlowLayout()
        self._arrange()

        self.checks.clicked.connect(self._on_check_chosen)
        self.checks.activated.connect(self._on_check_chosen)
        self.list.clicked.connect(self._on_finding_chosen)
        self.list.activated.connect(self._on_finding_chosen)
        self.list.selectionModel().selectionChanged.connect(self._report_selected)
        selection.check_changed.connect(self.list.clearSelection)
        self.not_checked.heading.toggled.connect(
            lambda is_open: self.column.setStretchFactor(self.not_checked, 2 if is_open else 0)
        )

    def add_buttons(self, usual: list[QAction], occasional: list[QAction]) -> None:
        """Offer actions under the lists. The `occasional` ones are there only while they can be taken."""
        for action in usual:
            self._buttons.addWidget(controls.action_button(action))
        for action in occasional:
            button = controls.action_button(action)
            self._buttons.addWidget(button)
            button.setVisible(action.isEnabled())
            action.enabledChanged.connect(button.setVisible)

    def refresh(self) -> None:
        self._list_checks()
        self._list_findings()
        self._set_empty_texts()
        self._show_what_was_not_checked()

    def hideEvent(self, event: QHideEvent) -> None:
        """Let go of the selected finding, so that no command acts on one that is out of sight."""
        self._selection.set_listed(None)

    def _arrange(self) -> None:
        self._buttons.setContentsMargins(6, 4, 6, 4)
        self._buttons.setSpacing(4)
        self.column.addWidget(self.checks, 1)
        self.column.addWidget(self.why)
        self.column.addWidget(self.list, 1)
        self.column.addWidget(self.not_checked)
        self.column.addLayout(self._buttons)
        for table in (self.checks, self.list):
            table.horizontalHeader().hide()
            table.setMinimumHeight(70)

    def _list_checks(self) -> None:
        counts = []
        if self._session.findings is not None:
            from curator.audit.report import errors_first

            counts = errors_first(self._session.findings)
        self._checks = [check for check, _ in counts]
        self._check_rows.show_rows([_check_row(check, count) for check, count in counts])
        chosen = self._selection.check
        if chosen is not None and chosen in self._checks:
            self.checks.selectRow(self._checks.index(chosen))
        else:
            self.checks.clearSelection()

    def _list_findings(self) -> None:
        check = self._selection.check
        findings = self._session.findings
        listed = findings.of_check(check.name) if check and findings else ()
        self._findings = listed
        self.why.setText(check.why if check else "")
        self.why.setVisible(check is not None)
        self._finding_rows.show(len(listed), lambda row: _finding_row(listed[row]))
        self._report_selected()

    def _set_empty_texts(self) -> None:
        is_first_run = self._audit_state.is_running and self._audit_state.audit is None
        if is_first_run or self._session.findings:
            self.checks.set_empty_text("Checking…" if is_first_run else "Nothing found.")
            self.list.set_empty_text(_HOW_TO_GO_ON if self._checks else "")
        else:
            self.checks.set_empty_text("Not checked yet.")
            self.list.set_empty_text(_HOW_TO_BEGIN)

    def _show_what_was_not_checked(self) -> None:
        gaps = []
        thresholds = []
        audit = self._audit_state.audit
        if audit:
            from curator.audit.coverage import not_checked

            gaps = [explain(gap) for gap in not_checked(audit.snapshot, audit.findings)]
            if audit.thresholds:
                values = ", ".join(f"{name} = {value:g}" for name, value in audit.thresholds.items())
                thresholds = [f"Your thresholds: {values}."]
        title = "Not everything was checked" if gaps else "Checked with your thresholds"
        self.not_checked.show_text(title, "\n".join(gaps + thresholds))
        found_nothing = audit is not None and not self._checks
        if found_nothing != self._found_nothing:  # "Nothing found" must not stand without its limits.
            self._found_nothing = found_nothing
            self.not_checked.heading.setChecked(found_nothing)
        self.list.setVisible(not found_nothing)

    def _on_check_chosen(self, index: QModelIndex) -> None:
        self._selection.choose_check(self._checks[index.row()])

    def _on_finding_chosen(self, index: QModelIndex) -> None:
        self.finding_chosen.emit(self._findings[index.row()])

    def _report_selected(self) -> None:
        rows = [index.row() for index in self.list.selectionModel().selectedRows()]
        is_listed = bool(rows) and rows[0] < len(self._findings)
        self._selection.set_listed(self._findings[rows[0]] if is_listed else None)


def _check_row(check: Check, count: int) -> list[Cell]:
    return [Cell(check.title, severity_icon(check.severity), check.name), Cell.count(count)]


def _finding_row(finding: Finding) -> list[Cell]:
    place = "Dataset" if finding.record is None else f"#{finding.record}"
    return [Cell(place, muted=True), Cell(explain(finding.message))]
