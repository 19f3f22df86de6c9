"""Running the checks, and keeping their findings true as the document is edited."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Ints, distinct, holds
from curator.audit.checks import CHECKS, Check, choose_checks, read_thresholds
from curator.audit.checks.stages import Recheck
from curator.audit.duplicates.groups import sort_by_similarity
from curator.audit.evidence import Evidence, Memo
from curator.audit.findings import WHOLE_DATASET, Findings, Listing
from curator.audit.image_evidence import EXACT_CHECK, IMAGES, LEAKS, NEAR_CHECK, Leaks
from curator.audit.providers import AuditRequest, Change, Provided, Provider
from curator.audit.signatures import Signatures
from curator.dataset.columns import Columns
from curator.document import Snapshot
from curator.document.query import Query, query_for
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor


@dataclass(frozen=True, eq=False)
class Audit:
    """Findings, with what is needed to bring them up to date. It never changes."""

    findings: Findings
    snapshot: Snapshot
    thresholds: Mapping[str, float]
    """Those that the user has set."""
    _on_disk: Columns
    _baselines: Memo
    _provided: Provided

    def rechecked(self, subject: Snapshot | Query, records: ArrayLike, progress: Progress = SILENT) -> Audit:
        """Return the audit after these records were edited, dropped or restored.

        If the layout or the number of records has changed, every check runs afresh, and no longer against
        another dataset.
        """
        snapshot = _snapshot_of(subject)
        has_same_additions = snapshot.history.unsaved_additions == self.snapshot.history.unsaved_additions
        has_same_records = has_same_additions and len(snapshot.dataset) == len(self._on_disk)
        if snapshot.layout != self.snapshot.layout or not has_same_records:
            return run_audit(subject, progress, self.findings.listings, thresholds=self.thresholds)
        if isinstance(subject, Snapshot) and subject.dataset is self.snapshot.dataset:
            subject = Query(self._on_disk, subject)
        query = _query_of(subject, progress.part(0, 0.2), None)
        numbers = distinct(np.atleast_1d(np.asarray(records, np.int64)))
        numbers = numbers[numbers < len(snapshot)]
        columns = query.current(progress.part(0.2, 0.4))
        provided = self._provided.after(Change(snapshot, numbers), progress.part(0.4, 0.8))
        asked = _not_dropped(snapshot, numbers)
        baselines = dict(self._baselines)
        evidence = Evidence(snapshot, columns, asked, baselines, provided, thresholds=self.thresholds)
        listings = {}
        for name, listing in progress.part(0.8, 1).over(list(self.findings.listings.items())):
            listings[name] = _run_again(CHECKS[name], listing, evidence, numbers)
        return Audit(Findings(listings), snapshot, self.thresholds, query.on_disk, self._baselines, provided)

    @property
    def has_other_dataset(self) -> bool:
        return LEAKS in self._provided

    @property
    def leaks(self) -> Leaks:
        """What was found in the other dataset. The audit must have been run against one."""
        return self._provided[LEAKS]

    def similar_to(self, number: int) -> Ints:
        """Sort all records, dropped or not, by how alike their images are to this one's, which is first."""
        signatures = self._provided[IMAGES].signatures if IMAGES in self._provided else Signatures.empty(0)
        digests = signatures.facts["digest"]
        if not 0 <= number < len(digests) or not digests[number]:
            raise CuratorError(f"Record {number} has no image that the checks have decoded.")
        return sort_by_similarity(signatures, number)


def run_audit(
    subject: Snapshot | Query,
    progress: Progress = SILENT,
    checks: Iterable[str] | None = None,
    against: Snapshot | Query | None = None,
    executor: Executor | None = None,
    report: Callable[[Findings], None] = lambda findings: None,
    thresholds: Mapping[str, object] | None = None,
) -> Audit:
    """Run the named checks, or all. Each runs once its evidence is there, and `report` gets the findings."""
    values = read_thresholds(thresholds or {})
    names = list(CHECKS if checks is None else checks)
    chosen = [CHECKS[name] for name in choose_checks(names)] if names else []
    chosen = [check for check in chosen if check.can_run(_snapshot_of(subject))]
    providers = list(dict.fromkeys(provider for check in chosen for provider in check.stage.providers))
    providers = [each for each in providers if against is not None or not each.needs_other_dataset]
    scanning, *shares = _divide_progress(progress, providers)

    query = _query_of(subject, scanning.part(0, 0.7), executor)
    snapshot = query.snapshot
    columns = query.current(scanning.part(0.7, 0.8))
    asked = _not_dropped(snapshot, np.arange(len(columns)))
    baselines: Memo = {}
    listings: dict[str, Listing] = {}

    def run_ready_checks(provided: Provided, share: Progress) -> None:
        evidence = Evidence(snapshot, columns, asked, baselines, provided, share, values)
        for check in chosen:
            awaited = [each for each in check.stage.providers if each in providers and each not in provided]
            if check.name not in listings and not awaited:
                share.check()
                listings[check.name] = check.run(evidence)
        share.update(1)
        report(_in_registry_order(listings))

    provided = Provided()
    run_ready_checks(provided, scanning.part(0.8, 1))
    other = None if against is None else _snapshot_of(against)
    request = AuditRequest(snapshot, [check.name for check in chosen], other, executor)
    for provider, share in zip(providers, shares, strict=True):
        provided = provided.plus(provider, provider.compute(request, provided, share))
        run_ready_checks(provided, share.part(1, 1))
    return Audit(_in_registry_order(listings), snapshot, values, query.on_disk, baselines, provided)


def duplicate_groups(
    snapshot: Snapshot, progress: Progress = SILENT, executor: Executor | None = None
) -> list[Ints]:
    """Group the kept records that hold one picture, exactly or nearly. No record is in two groups."""
    findings = run_audit(snapshot, progress, [EXACT_CHECK, NEAR_CHECK], executor=executor).findings
    in_near_groups = findings.records(NEAR_CHECK)
    only_exact = [group for group in findings.groups(EXACT_CHECK) if not holds(in_near_groups, group[0])]
    return [*findings.groups(NEAR_CHECK), *only_exact]


def _divide_progress(progress: Progress, providers: Sequence[Provider[Any]]) -> Iterator[Progress]:
    """Yield a share of the progress for scanning, and one for each provider."""
    costs = [1, *(provider.cost for provider in providers)]
    done = 0.0
    for cost in costs:
        yield progress.part(done / sum(costs), (done + cost) / sum(costs))
        done += cost


def _in_registry_order(listings: dict[str, Listing]) -> Findings:
    return Findings({name: listings[name] for name in CHECKS if name in listings})


def _snapshot_of(subject: Snapshot | Query) -> Snapshot:
    return subject.snapshot if isinstance(subject, Query) else subject


def _query_of(subject: Snapshot | Query, progress: Progress, executor: Executor | None) -> Query:
    return subject if isinstance(subject, Query) else query_for(subject, progress, executor)


def _not_dropped(snapshot: Snapshot, numbers: Ints) -> Ints:
    return np.setdiff1d(numbers, snapshot.dropped, assume_unique=True)


def _run_again(check: Check, listing: Listing, evidence: Evidence, edited: Ints) -> Listing:
    if check.stage.recheck is Recheck.NONE:
        return listing
    if check.stage.recheck is Recheck.ALL:
        return check.run(evidence)
    return check.run(evidence, listing.without(edited).without(np.array([WHOLE_DATASET])))
