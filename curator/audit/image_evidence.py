"""The providers of what an audit knows of the images: their signatures, and which are copies of which."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.audit.duplicates.groups import DuplicateGroups, find_matches
from curator.audit.providers import AuditRequest, Change, Provided, Provider
from curator.audit.signature_pass import (
    records_with_edited_images,
    signatures_of_dataset,
    signatures_of_records,
)
from curator.audit.signatures import Signatures
from curator.jobs import Progress

EXACT_CHECK = "duplicate-exact"
NEAR_CHECK = "duplicate-near"
LEAK_CHECK = "duplicate-leak"
_REGROUP_FROM = 200
"""With this many new images, grouping afresh is quicker than placing each."""


@dataclass(frozen=True, eq=False)
class Images:
    """The signature of every record's image."""

    signatures: Signatures
    edited: Ints
    """The records whose signatures may not be those on disk."""
    just_changed: Ints
    """The records that got other images in the last update."""


@dataclass(frozen=True, eq=False)
class Leaks:
    """The images that another dataset holds too."""

    name: str
    signatures: Signatures
    """Like `name`, of the other dataset."""
    matches: Ints
    """For each of our records, the other dataset's record with the same picture; or NONE."""
    image_counts: tuple[int, int]
    """How many of our images could be compared, and how many of theirs."""


class _ImageProvider(Provider[Images]):
    cost = 7
    decodes_images = True

    def compute(self, request: AuditRequest, provided: Provided, progress: Progress) -> Images:
        signatures = signatures_of_dataset(request.snapshot, progress, request.executor)
        return Images(signatures, records_with_edited_images(request.snapshot), NO_INTS)

    def update(self, old: Images, change: Change, provided: Provided, progress: Progress) -> Images:
        edited = distinct(old.edited, records_with_edited_images(change.snapshot))
        known = edited[edited < len(old.signatures.facts)]
        due = np.intersect1d(change.records, known, assume_unique=True)
        signatures = old.signatures.with_rows(due, signatures_of_records(change.snapshot, due, progress))
        differs = signatures.facts["digest"][due] != old.signatures.facts["digest"][due]
        return Images(signatures, edited, due[differs])


class _DuplicateProvider(Provider[DuplicateGroups]):
    cost = 2

    def compute(self, request: AuditRequest, provided: Provided, progress: Progress) -> DuplicateGroups:
        seeks_leaks = LEAK_CHECK in request.checks and request.other is None
        includes_near = NEAR_CHECK in request.checks or (seeks_leaks and EXACT_CHECK not in request.checks)
        return DuplicateGroups.find(provided[IMAGES].signatures, includes_near, progress)

    def update(
        self, old: DuplicateGroups, change: Change, provided: Provided, progress: Progress
    ) -> DuplicateGroups:
        images = provided[IMAGES]
        if not len(images.just_changed):
            return old
        if len(images.just_changed) >= _REGROUP_FROM:
            return DuplicateGroups.find(images.signatures, old.includes_near, progress)
        return old.with_images(images.signatures, images.just_changed, progress)


class _LeakProvider(Provider[Leaks]):
    cost = 7
    decodes_images = True
    needs_other_dataset = True

    def compute(self, request: AuditRequest, provided: Provided, progress: Progress) -> Leaks:
        other = request.other
        assert other is not None
        ours = provided[IMAGES].signatures
        theirs = signatures_of_dataset(other, progress.part(0, 0.7), request.executor)
        theirs = theirs.with_rows(other.dropped, Signatures.empty(len(other.dropped)))
        matches = find_matches(ours, np.arange(len(ours.facts)), theirs, progress.part(0.7, 1))
        counts = (_count_decoded(ours), _count_decoded(theirs))
        return Leaks(other.dataset.name, theirs, matches, counts)

    def update(self, old: Leaks, change: Change, provided: Provided, progress: Progress) -> Leaks:
        images = provided[IMAGES]
        changed = images.just_changed
        if not len(changed):
            return old
        matches = old.matches.copy()
        matches[changed] = find_matches(images.signatures, changed, old.signatures, progress)
        return replace(old, matches=matches)


def _count_decoded(signatures: Signatures) -> int:
    return int(np.count_nonzero(signatures.facts["digest"]))


IMAGES = _ImageProvider()
DUPLICATES = _DuplicateProvider()
LEAKS = _LeakProvider()
