"""The checks in the window: run in the background, and kept true as records are edited."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from curator.arrays import NO_INTS, Ints, distinct
from curator.dataset import Dataset
from curator.document import DISMISSED, Document
from curator.errors import CuratorError
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.workers.job_queue import Job
from curator.jobs import Progress
from curator.jobs.cluster import cluster_at
from curator.layouts import Layout
from curator.opening import open_document

if TYPE_CHECKING:  # The checks are imported when they are first run.
    from curator.audit import Audit, Findings


class AuditState(QObject):
    """Runs the checks, and hands what they find to the session."""

    changed = Signal()
    _reported = Signal(object, object)

    def __init__(self, session: Session, query_state: QueryState, settings: Settings) -> None:
        super().__init__(session)
        self.audit: Audit | None = None
        self.against: Sequence[Path] = ()
        """The other dataset that leaks are sought in."""
        self._session = session
        self._query_state = query_state
        self._settings = settings
        self._document: Document | None = None
        """The one that the user has asked to have checked."""
        self._subject: tuple[Dataset, Layout] | None = None
        self._job: Job | None = None
        self._outdated: Ints = NO_INTS
        self._waiting: list[Callable[[], object]] = []
        self._awaited_checks: dict[Callable[[], object], str] = {}
        """Those of the waiting calls that need only one check, with its name."""
        self._timer = QTimer(self, singleShot=True, interval=60)
        self._timer.timeout.connect(self._recheck)
        self._reported.connect(self._on_reported, Qt.ConnectionType.QueuedConnection)
        session.replaced.connect(self._on_replaced)
        session.attached.connect(self._on_attached)
        session.edited.connect(self.check_again)
        session.findings_changed.connect(self.changed)

    @property
    def is_running(self) -> bool:
        return self._job is not None and self._job.is_active

    @property
    def is_idle(self) -> bool:
        return not self._timer.isActive()

    @property
    def thresholds(self) -> dict[str, float]:
        """Those that the user has set. Any that this version would refuse are passed over."""
        from curator.audit import read_thresholds

        values: dict[str, float] = {}
        for name, value in self._settings.get("thresholds", dict[str, object]()).items():
            with suppress(CuratorError):
                values |= read_thresholds({name: value})
        return values

    def set_thresholds(self, thresholds: Mapping[str, float]) -> None:
        """Remember the thresholds, and run the checks again if they ran with others."""
        self._settings.set("thresholds", dict(thresholds))
        if self.is_running or (self.audit is not None and self.audit.thresholds != thresholds):
            self.run(self.against)

    def run(self, against: Sequence[Path] = (), then: Callable[[], object] | None = None) -> None:
        """Run every check afresh, and call `then`. With `against`, also look for leaks from that dataset."""
        session = self._session
        if not session.downloads.permit("Checking", lambda: self.run(against, then)):
            return
        self._forget()
        self._document = session.document
        self.against = against
        self._waiting = [then] if then else []
        thresholds = self.thresholds
        snapshot = session.snapshot
        subject = (snapshot.dataset, snapshot.layout)
        self._subject = subject
        query = self._query_state.query if self._query_state.query_snapshot is snapshot else None
        scheduler = self._settings.scheduler

        def work(progress: Progress) -> Audit:
            from curator.audit import run_audit

            def report(findings: Findings) -> None:
                self._reported.emit(subject, findings)

            cluster = cluster_at(scheduler)
            if not against:
                return run_audit(
                    query or snapshot, progress, executor=cluster, report=report, thresholds=thresholds
                )
            with open_document(against, progress=progress.part(0, 0.1)) as other:
                return run_audit(
                    query or snapshot,
                    progress.part(0.1, 1),
                    against=other.snapshot,
                    executor=cluster,
                    report=report,
                    thresholds=thresholds,
                )

        self._job = session.jobs.start("Checking", work, self._adopt, self._on_stopped)
        self.changed.emit()

    def when_current(self, then: Callable[[], object]) -> None:
        """Call `then` once the audit covers every edit, running the checks first if need be."""
        if not self._session.downloads.permit("Checking", lambda: self.when_current(then)):
            return
        if self.audit is None and not self.is_running:
            self.run()
        self._waiting.append(then)
        self._recheck()

    def when_reported(self, check: str, then: Callable[[], object], record: int | None = None) -> None:
        """Call `then` once one check's findings are in, though slower checks may still be running.

        If `record` has been edited since the check saw it, this waits for them all, as `when_current` does.
        """
        findings = self._session.findings
        is_in = self.audit is None and findings is not None and check in findings.listings
        if is_in and (record is None or record not in self._outdated):
            then()
        else:
            self._awaited_checks[then] = check
            self.when_current(then)

    def dismiss(self, check: str, records: Ints) -> None:
        """Dismiss a check's findings in these records. The journal keeps this, like a tag."""
        self._session.mark(DISMISSED + check, records, on=True)

    def restore_dismissed(self) -> None:
        """Bring back every finding that was dismissed."""
        for check, records in self._session.dismissed.items():
            self._session.mark(DISMISSED + check, records, on=False)

    def _forget(self) -> None:
        if self._job:
            self._job.cancel()
        self.audit = None
        self._job = None
        self._subject = None
        self._outdated = NO_INTS
        self._waiting = []
        self._session.set_findings(None)
        self.changed.emit()

    def _on_replaced(self) -> None:
        """After a save or a change of layout, what was checked is checked again."""
        session = self._session
        if not session.is_open or session.document is not self._document:
            self._document = None
            self.against = ()
            self._forget()
        elif self._subject != (session.document.dataset, session.layout):
            is_same_data = self._subject is not None and self._subject[0] is session.document.dataset
            waiting = self._waiting if is_same_data else []
            self.run(self.against)
            self._waiting = waiting

    def _on_attached(self) -> None:
        if self._subject is not None:
            waiting = self._waiting
            self.run(self.against)
            self._waiting = waiting

    def check_again(self, records: Ints) -> None:
        if self._subject is not None:
            self._outdated = distinct(self._outdated, records)
            self._timer.start()

    def _recheck(self) -> None:
        """Check the edited records again; if there are none, call what was waiting for that."""
        audit = self.audit
        if self.is_running or audit is None or self._session.is_paused:
            return
        if len(self._outdated):
            snapshot = self._session.snapshot
            records = self._outdated
            self._outdated = NO_INTS
            self._job = self._session.jobs.start(
                "Checking again",
                lambda progress: audit.rechecked(snapshot, records, progress),
                self._adopt,
                self._on_stopped,
            )
            return
        self._call(self._waiting)

    def _call(self, ready: list[Callable[[], object]]) -> None:
        self._waiting = [then for then in self._waiting if then not in ready]
        for then in ready:
            self._awaited_checks.pop(then, None)
            with self._session.reporting_errors():
                then()

    def _adopt(self, audit: Audit) -> None:
        if self.against and not audit.has_other_dataset:  # Added records made it start afresh.
            waiting = self._waiting
            self.run(self.against)
            self._waiting = waiting
            return
        if self._subject is not None:  # The checks confirm the layout, even if the scan was cancelled.
            dataset, sampled = self._subject
            self._subject = dataset, audit.snapshot.layout
            self._session.adopt_layout(sampled, audit.snapshot.layout)
        self.audit = audit
        self._session.set_findings(audit.findings)
        self._recheck()

    def _on_stopped(self, error: BaseException) -> None:
        """Forget the findings: if they cannot be kept true, they would mislead."""
        if not self.is_running:
            if not self._session.is_saving:  # After a save, the checks run again.
                self._document = None
            self._forget()

    def _on_reported(self, subject: object, findings: Findings) -> None:
        if subject is self._subject and self.audit is None:
            self._session.set_findings(findings)
            if not len(self._outdated):
                self._call(
                    [then for then in self._waiting if self._awaited_checks.get(then) in findings.listings]
                )
