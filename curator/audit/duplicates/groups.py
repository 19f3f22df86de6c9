"""Groups of exact duplicates, which hold the same bytes, and of near ones, which show the same picture."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from curator.arrays import Array, Ints, Mask
from curator.audit.duplicates.neighbours import candidate_pairs
from curator.audit.duplicates.similarity import MIRROR_SIGNS, NEAR_DUPLICATE, descriptors, similarity
from curator.audit.signatures import BLANK_CONTRAST, SMALL_SIDE, Signatures
from curator.jobs import Progress

NONE = -1
"""In place of a group or a match."""

_MAX_ASPECT_CHANGE = 2.0
_MAX_CLUSTERING_ROUNDS = 40
_PAIRS_AT_ONCE = 1 << 14
_VERIFIED_WHEN_SORTING = 500


@dataclass(frozen=True, eq=False)
class DuplicateGroups:
    """Each record's groups. Dropped records are members too, so that restoring one needs no search."""

    exact: Ints
    """For each record, a number that it shares with those that hold the same image; or NONE."""
    near: Ints
    """Likewise for copies of one picture. Exact duplicates are always near duplicates too."""
    includes_near: bool
    """Whether near duplicates were looked for. If not, `near` is the same as `exact`."""

    @classmethod
    def find(cls, signatures: Signatures, includes_near: bool, progress: Progress) -> DuplicateGroups:
        """Group all the images. Of each set of exact duplicates, only the first is searched for."""
        digests = signatures.facts["digest"]
        _, firsts, inverse = np.unique(digests, return_index=True, return_inverse=True)
        exact = np.where(digests == 0, NONE, firsts[inverse])
        if not includes_near:
            return cls(exact, exact, includes_near)
        is_first = exact == np.arange(len(exact))
        rows = np.flatnonzero(is_first & _is_not_blank(signatures.facts))
        ones, others = _verified_pairs(signatures, rows, signatures, None, progress)
        leaders = _cluster_by_leader(signatures, ones, others, progress)
        return cls(exact, np.where(exact == NONE, NONE, leaders[exact]), includes_near)

    def with_images(self, signatures: Signatures, changed: Ints, progress: Progress) -> DuplicateGroups:
        """Return the groups after a few records got other images. Each joins the group of any copy."""
        exact = self.exact.copy()
        near = self.near.copy()
        digests = signatures.facts["digest"]
        unused_numbers = max(exact.max(), near.max()) + 1 + np.arange(len(changed))
        exact[changed] = np.where(digests[changed] == 0, NONE, unused_numbers)
        near[changed] = exact[changed]
        changed = changed[digests[changed] != 0]
        if self.includes_near:
            is_not_blank = _is_not_blank(signatures.facts)
            queries = changed[is_not_blank[changed]]
            unchanged = np.setdiff1d(np.flatnonzero(is_not_blank), changed, assume_unique=True)
            for indexed in (None, unchanged):  # First among themselves.
                ones, others = _verified_pairs(signatures, queries, signatures, indexed, progress)
                for one, other in zip(ones, others, strict=True):
                    near[near == near[one]] = near[other]
        for number in changed:
            identical = np.flatnonzero(digests == digests[number])
            already_grouped = np.setdiff1d(identical, changed)
            original = already_grouped[0] if len(already_grouped) else identical[0]
            exact[number] = exact[original]
            near[number] = near[original]
        return DuplicateGroups(exact, near, self.includes_near)


def find_matches(ours: Signatures, rows: Ints, theirs: Signatures, progress: Progress) -> Ints:
    """Find, for each of our `rows`, a row of `theirs` that is an exact or near duplicate; or NONE."""
    matches = np.full(len(ours.facts), NONE)
    our_rows = rows[_is_not_blank(ours.facts[rows])]
    their_rows = np.flatnonzero(_is_not_blank(theirs.facts))
    if not len(their_rows):
        return matches[rows]
    # Only a query is cropped, and either image may be the crop of the other. So both sides are queries once.
    ours_found, theirs_found = _verified_pairs(ours, our_rows, theirs, their_rows, progress.part(0, 0.5))
    matches[ours_found] = theirs_found
    theirs_found, ours_found = _verified_pairs(theirs, their_rows, ours, our_rows, progress.part(0.5, 1))
    matches[ours_found] = theirs_found

    by_digest = their_rows[np.argsort(theirs.facts["digest"][their_rows], kind="stable")]
    their_digests = theirs.facts["digest"][by_digest]
    our_digests = ours.facts["digest"][our_rows]
    positions = their_digests.searchsorted(our_digests).clip(max=len(by_digest) - 1)
    is_exact = their_digests[positions] == our_digests
    matches[our_rows[is_exact]] = by_digest[positions[is_exact]]
    return matches[rows]


def sort_by_similarity(signatures: Signatures, number: int) -> Ints:
    """Sort all rows: this one, its exact duplicates, its near ones, and the rest by shape and colour."""
    facts = signatures.facts
    own = descriptors(signatures.thumbnails[[number]])[0, 0]
    every = descriptors(signatures.thumbnails)[:, 0]
    cosines = np.maximum(every @ own, every @ (own * MIRROR_SIGNS))
    colour_distances = np.abs(facts["colour"].astype(np.float32) - facts["colour"][number]).mean(axis=1) / 255
    scores = cosines - 2 * colour_distances  # At most 1.
    closest = np.argsort(-scores)[:_VERIFIED_WHEN_SORTING]
    verified = _similarity_of_rows(signatures, np.full(len(closest), number), signatures, closest)
    scores[closest] = np.where(verified >= NEAR_DUPLICATE, 1 + verified, scores[closest])
    scores[facts["digest"] == facts["digest"][number]] = 3
    scores[facts["digest"] == 0] = -np.inf
    scores[number] = np.inf
    return np.argsort(-scores, kind="stable")


def _is_not_blank(facts: Array) -> Mask:
    return np.asarray(facts["contrast"] > BLANK_CONTRAST)


def _verified_pairs(
    ours: Signatures, queries: Ints, theirs: Signatures, indexed: Ints | None, progress: Progress
) -> tuple[Ints, Ints]:
    """Find near duplicates: a row in `queries` with one in `indexed` or, without that, two in `queries`."""
    indexed_thumbnails = None if indexed is None else theirs.thumbnails[indexed]
    with threadpool_limits(1, "blas"):  # On a busy machine, its threads mostly wait for each other.
        ones, others = candidate_pairs(ours.thumbnails[queries], indexed_thumbnails, progress.part(0, 0.7))
    ones = queries[ones]
    others = (queries if indexed is None else indexed)[others]
    is_duplicate = np.zeros(len(ones), bool)
    for start, _ in progress.part(0.7, 1).parts(range(0, len(ones), _PAIRS_AT_ONCE)):
        chunk = slice(start, start + _PAIRS_AT_ONCE)
        is_duplicate[chunk] = _similarity_of_rows(ours, ones[chunk], theirs, others[chunk]) >= NEAR_DUPLICATE
    return ones[is_duplicate], others[is_duplicate]


def _similarity_of_rows(ours: Signatures, ones: Ints, theirs: Signatures, others: Ints) -> Array:
    """Score pairs of rows. Thumbnails are square, so a pair of very different aspects is ruled out here."""
    our_sizes = _sizes(ours.facts[ones])
    their_sizes = _sizes(theirs.facts[others])
    are_small = np.maximum(our_sizes.max(axis=0), their_sizes.max(axis=0)) < SMALL_SIDE
    aspect_change = (our_sizes[0] / our_sizes[1]) / (their_sizes[0] / their_sizes[1])
    aspects_agree = np.maximum(aspect_change, 1 / aspect_change) <= _MAX_ASPECT_CHANGE
    with threadpool_limits(1, "blas"):
        scores = similarity(ours.thumbnails[ones], theirs.thumbnails[others], are_small)
    return np.asarray(scores * aspects_agree)


def _sizes(facts: Array) -> Array:
    return np.stack([facts["width"], facts["height"]]).clip(1)


def _cluster_by_leader(signatures: Signatures, ones: Ints, others: Ints, progress: Progress) -> Ints:
    """Return each row's leader, by leader clustering of these pairs. Larger images lead.

    Connected components would make one group of a whole video, a frame at a time. So a row joins only a
    leader that it matches itself, and its other pairs pass to that leader, to be judged in the next round.
    """
    facts = signatures.facts
    leaders = np.arange(len(facts))
    areas = facts["width"].astype(np.int64) * facts["height"]
    by_rank = np.lexsort((facts["digest"], -areas))
    ranks = np.argsort(by_rank)
    for _ in range(_MAX_CLUSTERING_ROUNDS):
        progress.check()
        worse, better = _distinct_pairs(ranks[ones], ranks[others], len(ranks))
        if not len(worse):
            break
        ones = by_rank[worse]
        others = by_rank[better]
        # Each row tries its best partner among those that have no better partner themselves.
        tried = np.flatnonzero(~np.isin(better, worse))
        tried = tried[np.unique(worse[tried], return_index=True)[1]]
        scores = _similarity_of_rows(signatures, ones[tried], signatures, others[tried])
        accepted = tried[scores >= NEAR_DUPLICATE]
        leaders[ones[accepted]] = others[accepted]
        leaders = leaders[leaders]
        ones = leaders[np.delete(ones, tried)]
        others = leaders[np.delete(others, tried)]
    return leaders


def _distinct_pairs(ones: Ints, others: Ints, limit: int) -> tuple[Ints, Ints]:
    """Sort pairs of numbers below `limit`, the greater of each first. Repeats and loops are left out."""
    greater = np.maximum(ones, others)
    lesser = np.minimum(ones, others)
    keys = np.unique((greater * limit + lesser)[greater != lesser])
    return np.divmod(keys, max(limit, 1))
