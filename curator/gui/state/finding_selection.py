"""Which check and which finding the user is working on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.gui.state.query_state import QueryState, Subset
from curator.gui.state.session import Session
from curator.gui.state.view_state import Page

if TYPE_CHECKING:  # The checks are imported when they are first run.
    from curator.audit import Check, Finding

LEAK_CHECK = "duplicate-leak"


class FindingSelection(QObject):
    """The chosen check, which filters the records, and the finding that Fix and Dismiss act on."""

    changed = Signal()
    check_changed = Signal()

    def __init__(self, session: Session, query_state: QueryState) -> None:
        super().__init__(session)
        self._session = session
        self._query_state = query_state
        self._subset: Subset | None = None
        """The part of the filter that came with the chosen check."""
        self.check: Check | None = None
        self.listed: Finding | None = None
        """The finding that is selected in the Findings panel."""
        self.visited: Finding | None = None
        """The finding that the user last went to."""
        self.check_changed.connect(self.changed)
        query_state.filtered.connect(self._follow_filter)
        session.findings_changed.connect(self._follow_findings)

    @property
    def of_current_record(self) -> list[Finding]:
        """The current record's findings: those of the chosen check, if it has any, or else all."""
        findings = self._session.findings
        number = self._session.record_selection.number
        if findings is None or number is None:
            return []
        found = findings.of_record(number)
        if self.check is None:
            return found
        of_check = [finding for finding in found if finding.check == self.check.name]
        return of_check or found

    @property
    def current(self) -> Finding | None:
        """The finding that Fix and Dismiss act on."""
        if self.listed is not None and self.listed.record is None:
            return self.listed
        here = self.of_current_record
        if self.visited in here:
            return self.visited
        return next(iter(here), None)

    def current_check(self, page: Page) -> Check | None:
        """Return the chosen check or that of the current finding, which comes first where it is on show."""
        finding = self.current
        if finding is None or (self.check is not None and page is not Page.EDITOR):
            return self.check
        from curator.audit import CHECKS

        return CHECKS[finding.check]

    @property
    def grouping_check(self) -> str | None:
        """The name of the check whose groups or leaks Compare would show."""
        findings = self._session.findings
        if self.check and findings:
            listed = findings.of_check(self.check.name)
            if len(listed):
                return self.check.name if _has_copies(listed[0]) else None
        grouped = (finding for finding in self.of_current_record if _has_copies(finding))
        return next((finding.check for finding in grouped), None)

    def choose_check(self, check: Check) -> None:
        """Choose a check, and show only the records that it found, worst first."""
        findings = self._session.findings
        listing = findings.listings[check.name] if findings else None
        self._subset = None
        if listing and len(listing.ranked):
            self._subset = Subset(check.title, listing.ranked, listing.order_name)
        self._set_check(check)
        self._query_state.refine(where="", order_by=None, descending=False, subset=self._subset)

    def set_listed(self, finding: Finding | None) -> None:
        """Record which finding is selected in the Findings panel."""
        if finding != self.listed:
            self.listed = finding
            self.changed.emit()

    def visit(self, finding: Finding) -> None:
        """Record that the user has gone to a finding."""
        self.visited = finding
        self.changed.emit()

    def _set_check(self, check: Check | None) -> None:
        self.check = check
        self.listed = None
        self.check_changed.emit()

    def _follow_filter(self) -> None:
        """Let go of the check when the filter no longer shows its records."""
        filter_ = self._query_state.wanted or self._query_state.filter
        if self.check and self._subset is not None and filter_.subset is not self._subset:
            self._set_check(None)

    def _follow_findings(self) -> None:
        """Let go of the check when it has no findings left."""
        findings = self._session.findings
        if self.check and (findings is None or not len(findings.of_check(self.check.name))):
            self._set_check(None)


def _has_copies(finding: Finding) -> bool:
    return finding.group is not None or finding.check == LEAK_CHECK
