"""Which record of one version belongs to which of the other, and on what evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.compare.clues import annotation_digest, identities_of, pair_by_look
from curator.dataset.identities import UNMATCHED, Identity, match_identities
from curator.document import Snapshot
from curator.jobs import Progress


class Evidence(IntEnum):
    """Why two records are taken for one, the strongest first."""

    NONE = 0
    ALL_FEATURES = 1
    IMAGE = 2
    FILE_NAME = 3
    KEY = 4
    PIXELS = 5
    LOOK = 6
    POSITION = 7

    @property
    def title(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True, eq=False)
class Pairing:
    """Arrays with a row for each of our records. No record of theirs is given twice."""

    partners: Ints
    """Their record, or `UNMATCHED`."""
    evidence: Array
    guessed: Mask
    """Where another record fitted as well, or the evidence is weak."""

    @classmethod
    def empty(cls) -> Pairing:
        return cls(np.empty(0, np.int64), np.empty(0, np.uint8), np.empty(0, bool))

    def resized(self, count: int) -> Pairing:
        """Return a copy for `count` records. Further ones have no partner."""
        return Pairing(
            resize(self.partners, count, UNMATCHED),
            resize(self.evidence, count, Evidence.NONE),
            resize(self.guessed, count, False),
        )

    def free_among(self, theirs: Ints) -> Ints:
        """Pick those of their records that have no partner."""
        return theirs[~np.isin(theirs, self.partners)]


def resize(array: Array, count: int, filler: object) -> Array:
    """Return a copy of an array, cut or filled up to a length."""
    resized = np.full(count, filler, array.dtype)
    resized[: len(array)] = array[:count]
    return resized


def pair_records(
    ours: Snapshot, theirs: Snapshot, own: Ints, others: Ints, earlier: Pairing, progress: Progress
) -> Pairing:
    """Pair our records `own` with their records `others`, and add the pairs to `earlier`.

    Images are decoded only for the records that their stored identities leave over on both sides.
    """
    search = _Search(ours, theirs, own, others, earlier.resized(len(ours)))
    steps = (search.by_identity, search.by_pixels, search.by_look, search.by_place)
    for step, share in progress.parts(steps):
        if len(search.own) and len(search.others):
            step(share)
    return search.pairing


class _Search:
    """Tries one kind of evidence after another on the records that are still free."""

    def __init__(self, ours: Snapshot, theirs: Snapshot, own: Ints, others: Ints, pairing: Pairing) -> None:
        self._ours = ours
        self._theirs = theirs
        self.own = own
        self.others = pairing.free_among(others)
        self.pairing = pairing

    def by_identity(self, progress: Progress, decode_images: bool = False) -> None:
        """Pair by features, image, file name and key."""
        wanted = identities_of(self._ours, self.own, progress.part(0, 0.5), decode_images)
        found = identities_of(self._theirs, self.others, progress.part(0.5, 1), decode_images)
        rows, guessed = self._match(wanted, found, progress)
        evidence = np.array(
            [
                _evidence_of(each, found[row] if row >= 0 else None)
                for each, row in zip(wanted, rows, strict=True)
            ]
        )
        if decode_images:
            evidence[evidence == Evidence.IMAGE] = Evidence.PIXELS
        is_paired = evidence != Evidence.NONE
        self._accept(
            self.own[is_paired], self.others[rows[is_paired]], evidence[is_paired], guessed[is_paired]
        )

    def by_pixels(self, progress: Progress) -> None:
        """Pair images that are stored in two ways, as raw pixels and a PNG are."""
        if self._have_images:
            self.by_identity(progress, decode_images=True)

    def by_look(self, progress: Progress) -> None:
        """Pair images that were encoded again, resized or mirrored."""
        if self._have_images:
            own, others = pair_by_look(self._ours, self._theirs, self.own, self.others, progress)
            self._accept(own, others, Evidence.LOOK, guessed=True)

    def by_place(self, progress: Progress) -> None:
        """Pair by keys that only count; and records without images, by following their predecessors."""
        self._pair_counting_keys(progress)
        if self._ours.layout.has_image or self._theirs.layout.has_image:
            return
        partners = self.pairing.partners.copy()
        free = set(self.others.tolist())
        for number in progress.over(self.own.tolist()):
            before = partners[number - 1] if number else -1
            if (before >= 0 or not number) and before + 1 in free:
                partners[number] = before + 1
                free.remove(before + 1)
        own = self.own[partners[self.own] >= 0]
        self._accept(own, partners[own], Evidence.POSITION, guessed=True)

    @property
    def _have_images(self) -> bool:
        return self._ours.layout.has_image and self._theirs.layout.has_image

    def _pair_counting_keys(self, progress: Progress) -> None:
        """Trust keys such as 00000012 only if there are other pairs, and each of them has one key too."""
        paired = np.flatnonzero(self.pairing.partners >= 0).tolist()
        for number in progress.over(paired):
            key = self._ours.key(number)
            if key is None or key != self._theirs.key(int(self.pairing.partners[number])):
                return
        by_key = {self._theirs.key(number): number for number in self.others.tolist() if paired}
        by_key.pop(None, None)
        partners = np.array([by_key.pop(self._ours.key(number), UNMATCHED) for number in self.own.tolist()])
        self._accept(self.own[partners >= 0], partners[partners >= 0], Evidence.KEY, guessed=True)

    def _match(self, wanted: list[Identity], found: list[Identity], progress: Progress) -> tuple[Ints, Mask]:
        """Match identities. Where copies of one image leave a doubt, equal annotations settle it."""
        matching = match_identities(wanted, found)
        doubtful = {wanted[row].image for row in np.flatnonzero(matching.guessed)}
        doubtful &= {each.image for each in found} - {""}
        if doubtful:
            equal = {each.content for each in wanted} & {each.content for each in found}
            wanted = _by_annotation(self._ours, self.own, wanted, doubtful, equal, progress)
            found = _by_annotation(self._theirs, self.others, found, doubtful, equal, progress)
            matching = match_identities(wanted, found)
        return matching.numbers, matching.guessed

    def _accept(self, own: Ints, others: Ints, evidence: Array | Evidence, guessed: Mask | bool) -> None:
        self.pairing.partners[own] = others
        self.pairing.evidence[own] = evidence
        self.pairing.guessed[own] = guessed
        self.own = self.own[self.pairing.partners[self.own] < 0]
        self.others = self.pairing.free_among(self.others)


def _by_annotation(
    snapshot: Snapshot,
    numbers: Ints,
    identities: Sequence[Identity],
    images: set[str],
    equal: set[str],
    progress: Progress,
) -> list[Identity]:
    """Let the annotation stand for all the features, in the records that hold one of these `images`.

    Those whose content is among the `equal` ones, which both sides have, keep it.
    """
    changed = list(identities)
    for row, identity in enumerate(identities):
        if identity.image in images and identity.content not in equal:
            progress.check()
            digest = annotation_digest(snapshot, int(numbers[row]))
            changed[row] = identity._replace(content=f"{identity.image} {digest}")
    return changed


def _evidence_of(ours: Identity, theirs: Identity | None) -> Evidence:
    """Name the strongest thing that two matched identities share. A key that only counts is nothing."""
    if theirs is None or not (ours.content and theirs.content):
        return Evidence.NONE
    if ours.content == theirs.content and ours.image == theirs.image:
        return Evidence.ALL_FEATURES
    if ours.image and ours.image == theirs.image:
        return Evidence.IMAGE
    if ours.stem and ours.stem == theirs.stem:
        return Evidence.FILE_NAME
    if ours.content == theirs.content or (ours.name and ours.name == theirs.name):
        return Evidence.FILE_NAME  # The image is in a file of its own, which differs.
    return Evidence.NONE if ours.key.isdigit() else Evidence.KEY
