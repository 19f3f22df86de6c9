"""All that an audit knows of the images: their signatures, and which are copies of which."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.audit.duplicates.families import Families, matches
from curator.audit.signature_pass import sign_dataset, sign_records, with_edited_images
from curator.audit.signatures import Signatures
from curator.document import Snapshot
from curator.jobs import Progress
from curator.jobs.executors import Executor

_REGROUP_FROM = 200
"""With this many new images, grouping afresh is quicker than placing each."""


@dataclass(frozen=True, eq=False)
class Leaks:
    name: str
    """Of the other dataset."""
    signatures: Signatures
    matches: Ints
    """For each of our records, the other dataset's record with the same picture; or NONE."""


@dataclass(frozen=True, eq=False)
class Pictures:
    signatures: Signatures
    edited: Ints
    """The records whose signatures may not be those on disk."""
    families: Families | None = None
    leaks: Leaks | None = None

    @classmethod
    def none(cls) -> Pictures:
        return cls(Signatures.empty(0), NO_INTS)

    @classmethod
    def of(cls, snapshot: Snapshot, progress: Progress, executor: Executor | None) -> Pictures:
        return cls(sign_dataset(snapshot, progress, executor), with_edited_images(snapshot))

    def grouped(self, near: bool, progress: Progress) -> Pictures:
        return replace(self, families=Families.of(self.signatures, near, progress))

    def against(self, other: Snapshot, progress: Progress, executor: Executor | None) -> Pictures:
        theirs = sign_dataset(other, progress.part(0, 0.7), executor)
        theirs = theirs.with_rows(other.dropped, Signatures.empty(len(other.dropped)))
        found = matches(self.signatures, np.arange(len(self.signatures.facts)), theirs, progress.part(0.7, 1))
        return replace(self, leaks=Leaks(other.dataset.name, theirs, found))

    def after_edit(self, snapshot: Snapshot, records: Ints, progress: Progress) -> Pictures:
        edited = distinct(self.edited, with_edited_images(snapshot))
        due = np.intersect1d(records, edited[edited < len(self.signatures.facts)], assume_unique=True)
        signatures = self.signatures.with_rows(due, sign_records(snapshot, due, progress.part(0, 0.5)))
        changed = due[signatures.facts["digest"][due] != self.signatures.facts["digest"][due]]
        families = self.families
        leaks = self.leaks
        rest = progress.part(0.5, 1)
        if families and len(changed) >= _REGROUP_FROM:
            families = Families.of(signatures, families.near, rest)
        elif families and len(changed):
            families = families.with_images(signatures, changed, rest)
        if leaks and len(changed):
            leaks = replace(leaks, matches=leaks.matches.copy())
            leaks.matches[changed] = matches(signatures, changed, leaks.signatures, rest.part(1, 1))
        return Pictures(signatures, edited, families, leaks)
