"""Checks of where boxes lie."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.audit.evidence import Evidence, baseline
from curator.audit.findings import Hits
from curator.audit.fixes.repairs import are_pixels

_TINY_PIXELS = 3
_EXTREME_ASPECT = 12
_SAME_PLACE = 0.01
"""Edges this close, as a share of the box's side, were not drawn separately."""
_NEIGHBOURS = 64


def reversed_corners(evidence: Evidence) -> Iterator[Hits]:
    boxes = evidence.boxes
    across, down = boxes.sides
    yield boxes.hits(across < 0, "Box {object} has its right edge left of its left edge.")
    yield boxes.hits((down < 0) & ~(across < 0), "Box {object} has its bottom above its top.")


def empty(evidence: Evidence) -> Iterator[Hits]:
    boxes = evidence.boxes
    flat = (boxes.sides == 0).any(axis=0) & ~_padding(evidence)
    yield boxes.hits(flat, "Box {object} has no area: it is {w:g}×{h:g}.", w=boxes.sides[0], h=boxes.sides[1])


def outside(evidence: Evidence) -> Iterator[Hits]:
    """Find boxes that reach outside the image. A face is meant to stick out of an MTCNN crop."""
    if evidence.holds_crops:
        return
    boxes = evidence.boxes
    overhangs = boxes.are_outside(boxes.corners[:2]) | boxes.are_outside(boxes.corners[2:])
    stray = np.flatnonzero(overhangs & ~_padding(evidence))
    corners = boxes.corners[:, stray].T
    sizes = boxes.sizes[:, stray].T
    in_pixels = are_pixels(evidence.layout, corners, sizes)
    yield boxes.hits(stray[in_pixels], "Box {object} seems to be stored in pixels, and not as fractions.")
    yield boxes.hits(
        stray[~in_pixels],
        "Box {object} reaches outside the image: it goes from ({x0:.5g}, {y0:.5g}) to ({x1:.5g}, {y1:.5g}).",
        **dict(zip(("x0", "y0", "x1", "y1"), boxes.corners, strict=True)),
    )


def duplicate(evidence: Evidence) -> Iterator[Hits]:
    """Find boxes that repeat an earlier one, by a sweep: each is compared with the next few to its right."""
    boxes = evidence.boxes
    classes = evidence.box_classes.codes
    frames = boxes.within["frame"]
    tolerance = np.abs(boxes.sides) * _SAME_PLACE
    order = _by_record_and_left_edge(boxes.records, boxes.corners[0])
    records = boxes.records[order]
    left = boxes.corners[0][order]
    furthest_left = left + tolerance[0][order]
    repeated = np.full(len(order), -1)
    active = np.flatnonzero((records[1:] == records[:-1]) & (left[1:] <= furthest_left[:-1]))
    for step in range(1, _NEIGHBOURS):
        active = active[active + step < len(order)]
        in_same_record = records[active + step] == records[active]
        active = active[in_same_record & (left[active + step] <= furthest_left[active])]
        earlier, later = np.sort([order[active], order[active + step]], axis=0)
        gaps = np.abs(boxes.corners[:, earlier] - boxes.corners[:, later])
        same = (gaps <= np.tile(tolerance[:, earlier], (2, 1))).all(axis=0)
        same &= (classes[earlier] == classes[later]) & (frames[earlier] == frames[later])
        repeated[later[same]] = boxes.within["object"][earlier[same]]
    yield boxes.hits((repeated >= 0) & ~_padding(evidence), "Box {object} repeats box {twin}.", twin=repeated)


def _by_record_and_left_edge(records: Ints, left: Array) -> Ints:
    """Sort as `np.lexsort` would, but by one key that is nearly in order already, which is far quicker.

    The key is the record's number plus the left edge, squashed by a softsign to less than ±0.5.
    """
    softsign = np.nan_to_num(left / (np.abs(left) + 1000)).astype(float)
    return np.argsort(records + 0.4 * softsign, kind="stable")


def tiny(evidence: Evidence) -> Iterator[Hits]:
    boxes = evidence.boxes
    shortest = boxes.sides.min(axis=0)
    yield boxes.hits(
        (shortest > 0) & (shortest < _TINY_PIXELS) & boxes.in_pixels,
        "Box {object} is only {w:.3g}×{h:.3g} pixels.",
        w=boxes.sides[0],
        h=boxes.sides[1],
        score=1 - shortest / _TINY_PIXELS,
    )


def extreme(evidence: Evidence) -> Iterator[Hits]:
    """Find very thin boxes. Lines of text are all long, so a box must also be far longer than is usual."""
    boxes = evidence.boxes
    aspects = _aspects(evidence)
    limit = max(_EXTREME_ASPECT, 5 * _usual_aspect(evidence))
    yield boxes.hits(
        (aspects > limit) & (boxes.sides.min(axis=0) >= _TINY_PIXELS),
        "Box {object} is {aspect:.0f} times as long as it is wide.",
        aspect=aspects,
        score=1 - 1 / aspects,
    )


def _aspects(evidence: Evidence) -> Array:
    ratio = np.abs(evidence.boxes.sides[0] / evidence.boxes.sides[1])
    return np.asarray(np.maximum(ratio, 1 / ratio))


@baseline
def _usual_aspect(evidence: Evidence) -> float:
    aspects = _aspects(evidence)
    aspects = aspects[np.isfinite(aspects)]
    return float(np.median(aspects[:: len(aspects) // 100_000 + 1])) if len(aspects) else 1.0


def _padding(evidence: Evidence) -> Mask:
    """Say which boxes only fill a list up to a fixed length."""
    return _is_point(evidence) if _is_padded(evidence) else np.zeros(len(evidence.boxes.records), bool)


def _is_point(evidence: Evidence) -> Mask:
    """Say which boxes are all zeros, or all -1."""
    return np.asarray((evidence.boxes.sides == 0).all(axis=0) & (evidence.boxes.corners[0] <= 0))


@baseline
def _is_padded(evidence: Evidence) -> bool:
    """Whether the writer filled every record up to one number of boxes."""
    counts = np.bincount(evidence.boxes.records)
    counts = counts[counts > 0]
    return len(counts) > 1 and counts.min() == counts.max() > 1 and bool(_is_point(evidence).mean() > 0.1)
