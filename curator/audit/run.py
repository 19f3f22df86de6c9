"""Running the checks, and keeping their findings true as the document is edited."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Ints, distinct, holds
from curator.audit.checks import CHECKS, Check, Stage, choose_checks
from curator.audit.duplicates.families import by_likeness
from curator.audit.evidence import Evidence, Norms
from curator.audit.findings import WHOLE_DATASET, Findings, Listing
from curator.audit.pictures import Pictures
from curator.dataset.columns import Columns
from curator.document import Snapshot
from curator.document.query import Query, query_for
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor

_EXACT = "duplicate-exact"
_NEAR = "duplicate-near"


@dataclass(frozen=True, eq=False)
class Audit:
    """Findings, with what is needed to bring them up to date. It never changes."""

    findings: Findings
    snapshot: Snapshot
    _on_disk: Columns
    _norms: Norms
    _pictures: Pictures

    def rechecked(self, subject: Snapshot | Query, records: ArrayLike, progress: Progress = SILENT) -> Audit:
        """After these records were edited, dropped or restored.

        If the layout or the number of records has changed, every check runs afresh, but for the one against
        another dataset.
        """
        snapshot = subject.snapshot if isinstance(subject, Query) else subject
        if snapshot.layout != self.snapshot.layout or len(snapshot) != len(self._on_disk):
            return run_audit(subject, progress, self.findings.listings)
        if isinstance(subject, Snapshot) and subject.dataset is self.snapshot.dataset:
            subject = Query(self._on_disk, subject)
        query = _query(subject, progress.part(0, 0.2), None)
        numbers = distinct(np.atleast_1d(np.asarray(records, np.int64)))
        columns = query.current(progress.part(0.2, 0.4))
        pictures = self._pictures.after_edit(snapshot, numbers, progress.part(0.4, 0.8))
        evidence = Evidence(snapshot, columns, _kept(snapshot, numbers), dict(self._norms), pictures)
        listings = {
            name: _rechecked(CHECKS[name], listing, evidence, numbers)
            for (name, listing), _ in progress.part(0.8, 1).parts(list(self.findings.listings.items()))
        }
        return replace(
            self, findings=Findings(listings), snapshot=snapshot, _on_disk=query.on_disk, _pictures=pictures
        )

    def similar_to(self, number: int) -> Ints:
        """Every record, dropped or not: this one first, and then by how alike their images are."""
        digests = self._pictures.signatures.facts["digest"]
        if not 0 <= number < len(digests) or not digests[number]:
            raise CuratorError(f"Record {number} has no image that the checks have decoded.")
        return by_likeness(self._pictures.signatures, number)


def run_audit(
    subject: Snapshot | Query,
    progress: Progress = SILENT,
    checks: Iterable[str] | None = None,
    against: Snapshot | Query | None = None,
    executor: Executor | None = None,
    report: Callable[[Findings], None] = lambda findings: None,
) -> Audit:
    """Run the named checks, or all. `report` gets the findings so far after each stage."""
    names = list(CHECKS if checks is None else checks)
    chosen = [CHECKS[name] for name in (choose_checks(names) if names else ())]
    chosen = [check for check in chosen if against is not None or check.stage is not Stage.LEAKS]
    stages = {check.stage for check in chosen}
    scanned = 0.1 if max(stages, default=0) >= Stage.IMAGES else 1.0
    query = _query(subject, progress.part(0, 0.7 * scanned), executor)
    snapshot = query.snapshot
    columns = query.current(progress.part(0.7 * scanned, 0.8 * scanned))
    evidence = Evidence(snapshot, columns, _kept(snapshot, np.arange(len(columns))), {})
    evidence.progress = progress.part(0.8 * scanned, scanned)
    listings: dict[str, Listing] = {}

    def findings() -> Findings:
        return Findings({name: listings[name] for name in CHECKS if name in listings})

    def run(done: float, *wanted: Stage) -> None:
        for check in chosen:
            if check.stage in wanted:
                progress.update(done)
                listings[check.name] = check.run(evidence)
        report(findings())

    run(scanned, Stage.COLUMNS, Stage.DATASET)
    own = progress.part(scanned, 0.6 if Stage.LEAKS in stages else 1)
    if scanned < 1:
        pictures = Pictures.of(snapshot, own.part(0, 0.8), executor)
        evidence = Evidence(snapshot, columns, evidence.asked, evidence.norms, pictures)
        run(own.part(0, 0.8).end, Stage.IMAGES)
    if Stage.GROUPS in stages:
        evidence.pictures = evidence.pictures.grouped(CHECKS[_NEAR] in chosen, own.part(0.8, 1))
        run(own.end, Stage.GROUPS)
    if against is not None and Stage.LEAKS in stages:
        other = against.snapshot if isinstance(against, Query) else against
        evidence.pictures = evidence.pictures.against(other, progress.part(0.6, 1), executor)
        run(1, Stage.LEAKS)
    return Audit(findings(), snapshot, query.on_disk, evidence.norms, evidence.pictures)


def duplicate_groups(
    snapshot: Snapshot, progress: Progress = SILENT, executor: Executor | None = None
) -> list[Ints]:
    """The kept records that hold one picture, exactly or nearly. No record is in two groups."""
    findings = run_audit(snapshot, progress, [_EXACT, _NEAR], executor=executor).findings
    near = findings.records(_NEAR)
    return [
        *findings.groups(_NEAR),
        *(group for group in findings.groups(_EXACT) if not holds(near, group[0])),
    ]


def _query(subject: Snapshot | Query, progress: Progress, executor: Executor | None) -> Query:
    if isinstance(subject, Query):
        return subject
    return query_for(subject, progress, executor)


def _kept(snapshot: Snapshot, numbers: Ints) -> Ints:
    return np.setdiff1d(numbers, snapshot.dropped, assume_unique=True)


def _rechecked(check: Check, listing: Listing, evidence: Evidence, numbers: Ints) -> Listing:
    if check.stage is Stage.DATASET:
        return listing
    if check.stage is Stage.GROUPS:
        return check.run(evidence)
    return check.run(evidence, listing.without(numbers).without(np.array([WHOLE_DATASET])))
