"""Which records hold the same image (twins), and which hold copies of one picture (a family)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from curator.arrays import Array, Ints, Mask
from curator.audit.duplicates.likeness import MIRROR, SAME, descriptors, likeness
from curator.audit.duplicates.neighbours import candidates
from curator.audit.signatures import SMALL_SIDE, Signatures
from curator.jobs import Progress

BLANK_CONTRAST = 4
NONE = -1

_MAX_STRETCH = 2.0
_ROUNDS = 40
_CHUNK = 1 << 14


@dataclass(frozen=True, eq=False)
class Families:
    """Dropped records are members like any other, so that restoring one needs no search."""

    twins: Ints
    """For each record, a number that it shares with those that hold the same image; or NONE."""
    kin: Ints
    """Likewise for copies of one picture. Twins are always kin."""
    near: bool
    """Whether copies were looked for. If not, only twins are kin."""

    @classmethod
    def of(cls, signatures: Signatures, near: bool, progress: Progress) -> Families:
        digests = signatures.facts["digest"]
        _, firsts, inverse = np.unique(digests, return_index=True, return_inverse=True)
        twins = np.where(digests == 0, NONE, firsts[inverse])
        if not near:
            return cls(twins, twins, near)
        rows = np.flatnonzero((twins == np.arange(len(twins))) & _has_detail(signatures.facts))
        leaders = _leaders(signatures, *_links(signatures, rows, signatures, None, progress), progress)
        return cls(twins, np.where(twins == NONE, NONE, leaders[twins]), near)

    def with_images(self, signatures: Signatures, changed: Ints, progress: Progress) -> Families:
        """After these few records got other images. Each joins the family of a copy, if there is one."""
        twins = self.twins.copy()
        kin = self.kin.copy()
        digests = signatures.facts["digest"]
        fresh = max(twins.max(), kin.max()) + 1 + np.arange(len(changed))
        twins[changed] = kin[changed] = np.where(digests[changed] == 0, NONE, fresh)
        changed = changed[digests[changed] != 0]
        detailed = _has_detail(signatures.facts)
        rest = np.setdiff1d(np.flatnonzero(detailed), changed, assume_unique=True)
        asking = changed[detailed[changed]]
        for filed in (None, rest) if self.near else ():
            ones, others = _links(signatures, asking, signatures, filed, progress)
            for one, other in zip(ones, others, strict=True):
                kin[kin == kin[one]] = kin[other]
        for number in changed:
            same = np.flatnonzero(digests == digests[number])
            twin = next(iter(np.setdiff1d(same, changed)), same[0])
            twins[number] = twins[twin]
            kin[number] = kin[twin]
        return Families(twins, kin, self.near)


def matches(signatures: Signatures, rows: Ints, other: Signatures, progress: Progress) -> Ints:
    """For each of `rows`, a row of `other` that holds the same image or a copy of it; or NONE."""
    found = np.full(len(signatures.facts), NONE)
    asking = rows[_has_detail(signatures.facts[rows])]
    filed = np.flatnonzero(_has_detail(other.facts))
    if not len(filed):
        return found[rows]
    ours, theirs = _links(signatures, asking, other, filed, progress.part(0, 0.5))
    found[ours] = theirs
    theirs, ours = _links(other, filed, signatures, asking, progress.part(0.5, 1))  # Ours may be the crop.
    found[ours] = theirs
    filed = filed[np.argsort(other.facts["digest"][filed], kind="stable")]
    digests = other.facts["digest"][filed]
    wanted = signatures.facts["digest"][asking]
    places = digests.searchsorted(wanted).clip(max=len(filed) - 1)
    same = digests[places] == wanted
    found[asking[same]] = filed[places[same]]
    return found[rows]


def by_likeness(signatures: Signatures, number: int) -> Ints:
    """All rows, the most like this one first: its twins, its copies, and then by shapes and colour."""
    facts = signatures.facts
    miniatures = signatures.miniatures
    own = descriptors(miniatures[[number]])[0, 0]
    known = descriptors(miniatures)[:, 0]
    colours = np.abs(facts["colour"].astype(np.float32) - facts["colour"][number]).mean(axis=1) / 255
    scores = np.maximum(known @ own, known @ (own * MIRROR)) - 2 * colours
    closest = np.argsort(-scores)[:500]
    alike = _likeness(signatures, np.full(len(closest), number), signatures, closest)
    scores[closest] = np.where(alike >= SAME, 1 + alike, scores[closest])
    scores[facts["digest"] == facts["digest"][number]] = 3
    scores[facts["digest"] == 0] = -np.inf
    scores[number] = np.inf
    return np.argsort(-scores, kind="stable")


def _has_detail(facts: Array) -> Mask:
    return np.asarray(facts["contrast"] > BLANK_CONTRAST)


def _links(
    ours: Signatures, asking: Ints, theirs: Signatures, filed: Ints | None, progress: Progress
) -> tuple[Ints, Ints]:
    """Pairs of copies: of a row in `asking` and one in `filed` or, without that, of two in `asking`."""
    known = None if filed is None else theirs.miniatures[filed]
    with threadpool_limits(1, "blas"):  # On a busy machine, its threads mostly wait for each other.
        ones, others = candidates(ours.miniatures[asking], known, progress.part(0, 0.7))
    ones = asking[ones]
    others = (asking if filed is None else filed)[others]
    same = np.zeros(len(ones), bool)
    for start, _ in progress.part(0.7, 1).parts(range(0, len(ones), _CHUNK)):
        chunk = slice(start, start + _CHUNK)
        same[chunk] = _likeness(ours, ones[chunk], theirs, others[chunk]) >= SAME
    return ones[same], others[same]


def _likeness(ours: Signatures, ones: Ints, theirs: Signatures, others: Ints) -> Array:
    sizes = [np.stack([f["width"], f["height"]]).clip(1) for f in (ours.facts[ones], theirs.facts[others])]
    small = np.maximum(*(size.max(axis=0) for size in sizes)) < SMALL_SIDE
    stretch = np.divide(*(size[0] / size[1] for size in sizes))
    with threadpool_limits(1, "blas"):
        scores = likeness(ours.miniatures[ones], theirs.miniatures[others], small)
    return np.asarray(scores * (np.maximum(stretch, 1 / stretch) <= _MAX_STRETCH))


def _leaders(signatures: Signatures, ones: Ints, others: Ints, progress: Progress) -> Ints:
    """For each row, the row that leads its family.

    Following links alone would make one family of a whole video, a frame at a time. So a row joins only a
    leader that it matches itself, and its other links pass to that leader, to be judged in the next round.
    """
    facts = signatures.facts
    leaders = np.arange(len(facts))
    by_rank = np.lexsort((facts["digest"], -facts["width"].astype(np.int64) * facts["height"]))
    rank = np.argsort(by_rank)
    for _ in range(_ROUNDS):
        progress.check()
        better = np.minimum(rank[ones], rank[others])
        worse = np.maximum(rank[ones], rank[others])
        worse, better = np.divmod(np.unique((worse * len(rank) + better)[better != worse]), max(len(rank), 1))
        if not len(worse):
            break
        offers = np.flatnonzero(~np.isin(better, worse))
        offers = offers[np.unique(worse[offers], return_index=True)[1]]
        ones = by_rank[worse]
        others = by_rank[better]
        accepted = offers[_likeness(signatures, ones[offers], signatures, others[offers]) >= SAME]
        leaders[ones[accepted]] = others[accepted]
        leaders = leaders[leaders]
        ones = leaders[np.delete(ones, offers)]
        others = leaders[np.delete(others, offers)]
    return leaders
