"""Saying in a file which records are meant, and finding them again in the same or in other data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from curator import schema
from curator.arrays import Ints, holds
from curator.dataset.identities import (
    UNMATCHED,
    Identity,
    content_digest,
    identity_of,
    match_identities,
    read_identities,
)
from curator.document.snapshot import Snapshot
from curator.errors import naming
from curator.jobs import SILENT, Progress

_FEWEST_WORTH_A_PASS = 1000
_NOT_COUNTED = 0


@dataclass(frozen=True)
class Fingerprint:
    """A record's identity as a file stores it."""

    key: str = ""
    name: str = ""
    image: str = ""
    content: str = ""
    edited: str = ""
    """The content once the file's edits are made. It tells that they have been made already."""
    copies: int = 1
    """Of a dropped record, how many equal records the data had. 0 if they were not counted."""


@dataclass(frozen=True)
class Reference:
    """A record as a file names it: its number where the file was written, and its identity."""

    record: int
    fingerprint: Fingerprint

    @classmethod
    def from_json(cls, record: int, stored: Any) -> Reference:
        with naming("“identity”"):
            return cls(record, schema.from_plain(Fingerprint, stored))

    @property
    def identity(self) -> Identity:
        stored = self.fingerprint
        return Identity(stored.key, stored.name, stored.image, stored.content)

    def fits(self, content: str) -> bool:
        """Whether this content is the record's, before or after the file's edits."""
        stored = self.fingerprint
        return content in (stored.content, stored.edited or stored.content)

    def __str__(self) -> str:
        title = self.identity.title
        return f"record {self.record} ({title:.80})" if title else f"record {self.record}"


@dataclass
class Placement:
    """Where a file's records are in the data at hand."""

    numbers: dict[Reference, int] = field(default_factory=dict)
    missing: dict[Reference, str] = field(default_factory=dict)
    """Why each of the others has no place, as the rest of a sentence about it."""

    def reject(self, reference: Reference, reason: str) -> None:
        self.numbers.pop(reference, None)
        self.missing[reference] = reason

    def describe_missing(self) -> list[str]:
        ordered = sorted(self.missing, key=lambda reference: reference.record)
        return [f"{reference} {self.missing[reference]}" for reference in ordered]


class RecordFinder:
    """Describes and finds the records of one snapshot. It reads them all only if it must, and then once."""

    def __init__(self, snapshot: Snapshot, progress: Progress = SILENT) -> None:
        self.snapshot = snapshot
        self._progress = progress
        self._read: dict[int, Identity] = {}

    def fingerprints(self, numbers: Ints) -> dict[int, Fingerprint]:
        """Describe these records, for a file that also holds the snapshot's edits."""
        snapshot = self.snapshot
        self._read_identities(numbers.tolist())
        described = {}
        for number in numbers.tolist():
            identity = self._read[number]
            edited = content_digest(snapshot.record(number)) if holds(snapshot.changed, number) else ""
            copies = 1
            if identity.content and snapshot.is_dropped(number):
                copies = _NOT_COUNTED if snapshot.dataset.is_remote else self._copies[identity.content]
            described[number] = Fingerprint(*identity, edited, copies)
        return described

    def find(self, references: Sequence[Reference]) -> Placement:
        """Find the records that show the same images, whatever has become of their annotations."""
        dataset = self.snapshot.dataset
        dataset.index(until=max((each.record for each in references), default=0) + 1)
        self._read_identities([each.record for each in references if 0 <= each.record < len(dataset)])
        placement = Placement()
        taken = set()
        for reference in references:
            if reference.record not in taken and self._is_in_place(reference):
                placement.numbers[reference] = reference.record
                taken.add(reference.record)
        moved = [reference for reference in references if reference not in placement.numbers]
        if moved:
            self._search(moved, taken, placement)
        return placement

    def has_changed(self, reference: Reference, number: int) -> bool:
        """Whether a record that `find` gave is neither as the file knew it, nor as the file makes it."""
        return not reference.fits(self._read[number].content)

    def current_content(self, number: int) -> str:
        """Return the digest of a record that `find` gave, with its unsaved edits."""
        if holds(self.snapshot.history.touched, number) and self._read[number].content:
            return content_digest(self.snapshot.record(number))
        return self._read[number].content

    def has_same_copies(self, reference: Reference, number: int) -> bool:
        """Whether dropping this record leaves as many equal ones as the file's writer meant to keep."""
        copies = reference.fingerprint.copies
        if copies == _NOT_COUNTED:
            return number == reference.record
        return copies == 1 or self._copies[reference.fingerprint.content] == copies

    def _is_in_place(self, reference: Reference) -> bool:
        found = self._read.get(reference.record)
        if found is None or not reference.fits(found.content):
            return False
        wanted_key = reference.fingerprint.key
        return found.key == wanted_key or not (found.key and wanted_key)

    def _search(self, references: Sequence[Reference], taken: set[int], placement: Placement) -> None:
        """Look among all the records that are not taken."""
        free = [Identity() if number in taken else each for number, each in enumerate(self.identities)]
        matching = match_identities([reference.identity for reference in references], free)
        for reference, number, is_guessed in zip(
            references, matching.numbers.tolist(), matching.guessed, strict=True
        ):
            if number == UNMATCHED or not _is_same_record(reference, free[number]):
                placement.reject(reference, "is not there")
            elif is_guessed:
                placement.reject(reference, "cannot be told from other records")
            else:
                placement.numbers[reference] = number
                self._read[number] = free[number]

    def _read_identities(self, numbers: Iterable[int]) -> None:
        due = sorted(set(numbers) - self._read.keys())
        dataset = self.snapshot.dataset
        if len(due) > max(_FEWEST_WORTH_A_PASS, len(dataset) // 10):
            self._read.update((number, self.identities[number]) for number in due)
            return
        for number in self._progress.part(0, 0.1).over(due):
            self._read[number] = identity_of(dataset, self.snapshot.layout, number)

    @cached_property
    def identities(self) -> list[Identity]:
        """Those of all the records on disk."""
        return read_identities(self.snapshot.dataset, self.snapshot.layout, self._progress.part(0.1, 1))

    @cached_property
    def _copies(self) -> Counter[str]:
        return Counter(identity.content for identity in self.identities)


def _is_same_record(reference: Reference, found: Identity) -> bool:
    """Refuse a pair that shares only a name, as 0001.jpg of two datasets do, or only a copied image."""
    wanted = reference.identity
    if wanted.name and found.name and wanted.stem != found.stem:
        return False
    return wanted.image == found.image or reference.fits(found.content)
