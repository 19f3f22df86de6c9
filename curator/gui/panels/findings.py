"""What the checks found, grouped by check. Clicking a check filters the records to its findings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from curator.arrays import NO_INTS
from curator.gui.state.audit_state import AuditState
from curator.gui.state.query_state import QueryState, Subset
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text, theme
from curator.gui.widgets.tables import Cell, ListTable, Panel, RowsModel

if TYPE_CHECKING:
    from curator.audit import Check, Finding

_HOW_TO_BEGIN = "Press Check (F7) to look for what would crash training or teach it wrong."
_HOW_TO_GO_ON = "Click a check to see its records, or press J for the next finding."


def severity_icon(severity: str) -> QIcon:
    return theme.icon(severity, (theme.ERROR if severity == "error" else theme.WARNING).name())


class FindingsPanel(Panel):
    chosen_changed = Signal()
    finding_chosen = Signal(object)

    def __init__(self, session: Session, query_state: QueryState, audit_state: AuditState) -> None:
        super().__init__(audit_state.changed)
        self._session = session
        self._query_state = query_state
        self._audit_state = audit_state
        self.check: Check | None = None
        self._checks: list[Check] = []
        self._findings: Sequence[Finding] = ()
        self._check_rows = RowsModel("Check", "Count")
        self._finding_rows = RowsModel("Record", "Finding")
        self.checks = ListTable(self._check_rows, "Checks", "")
        self.checks.setFixedWidth(290)
        self.checks.setColumnWidth(1, 64)
        self.list = ListTable(self._finding_rows, "Findings", "", stretched=1)
        self.list.setColumnWidth(0, 80)
        self.why = plain_text.label(muted=True, wrap=True)
        self.why.setContentsMargins(6, 3, 6, 3)
        self.not_checked = plain_text.label(muted=True, wrap=True)
        self.not_checked.setContentsMargins(6, 3, 6, 0)
        self._buttons = QHBoxLayout()
        self._buttons.setContentsMargins(6, 4, 6, 4)
        self._buttons.setSpacing(6)
        self._arrange()
        for signal in (self.checks.clicked, self.checks.activated):
            signal.connect(lambda index: self._choose(self._checks[index.row()]))
        for signal in (self.list.clicked, self.list.activated):
            signal.connect(lambda index: self.finding_chosen.emit(self._findings[index.row()]))
        self.list.selectionModel().selectionChanged.connect(self.chosen_changed)
        query_state.filtered.connect(self._follow_filter)

    @property
    def finding(self) -> Finding | None:
        rows = self.list.selectionModel().selectedRows() if self.isVisible() else []
        return self._findings[rows[0].row()] if rows and rows[0].row() < len(self._findings) else None

    def add_buttons(self, left: list[QAction], right: list[QAction]) -> None:
        for group in (left, right):
            for action in group:
                self._buttons.addWidget(controls.action_button(action))
            if group is left:
                self._buttons.addStretch()

    def refresh(self) -> None:
        findings = self._session.findings
        counted = []
        if findings is not None:
            from curator.audit.report import errors_first

            counted = errors_first(findings)
        self._checks = [check for check, _ in counted]
        self.check = self.check if self.check in self._checks else None
        self._check_rows.show_rows(
            [
                [Cell(check.title, severity_icon(check.severity), check.name), Cell.count(count)]
                for check, count in counted
            ]
        )
        running = self._audit_state.is_running and self._audit_state.audit is None
        if running or findings:
            self.checks.set_empty_text("Checking…" if running else "Nothing found.")
            self.list.set_empty_text(_HOW_TO_GO_ON if counted else "")
        else:
            self.checks.set_empty_text("Not checked yet.")
            self.list.set_empty_text(_HOW_TO_BEGIN)
        self._show_gaps()
        self._show_chosen()

    def _show_gaps(self) -> None:
        gaps = []
        if audit := self._audit_state.audit:
            from curator.audit.coverage import not_checked

            gaps = not_checked(audit.snapshot, audit.findings)
        self.not_checked.setText(" ".join(gaps))
        self.not_checked.setVisible(bool(gaps))

    def _arrange(self) -> None:
        right = QVBoxLayout()
        both = QHBoxLayout()
        right.addWidget(self.why)
        right.addWidget(self.list, 1)
        both.setSpacing(1)
        both.addWidget(self.checks)
        both.addLayout(right, 1)
        self.column.addLayout(both, 1)
        self.column.addWidget(self.not_checked)
        self.column.addLayout(self._buttons)
        for table in (self.checks, self.list):
            table.horizontalHeader().hide()
            table.setMinimumHeight(110)

    def _show_chosen(self) -> None:
        check = self.check
        findings = self._session.findings
        listed = self._findings = findings.of_check(check.name) if check and findings else ()
        self.why.setText(check.why if check else "")
        self.why.setVisible(check is not None)
        if check:
            self.checks.selectRow(self._checks.index(check))
        else:
            self.checks.clearSelection()
        self._finding_rows.show(len(listed), lambda at: _row(listed[at]))
        self.chosen_changed.emit()

    def _choose(self, check: Check) -> None:
        self.check, findings = check, self._session.findings
        self.list.clearSelection()
        self._show_chosen()
        records = findings.listings[check.name].ranked if findings else NO_INTS
        self._query_state.refine(
            where="",
            order_by=None,
            descending=False,
            subset=Subset(check.title, records) if len(records) else None,
        )

    def _follow_filter(self) -> None:
        subset = (self._query_state.wanted or self._query_state.filter).subset
        has_records = (
            self.check and self._session.findings and len(self._session.findings.records(self.check.name))
        )
        if self.check and has_records and (subset is None or subset.title != self.check.title):
            self.check = None
            self._show_chosen()


def _row(finding: Finding) -> list[Cell]:
    return [
        Cell("Dataset" if finding.record is None else f"#{finding.record}", muted=True),
        Cell(finding.message),
    ]
