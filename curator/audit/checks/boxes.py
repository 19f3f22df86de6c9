"""Checks of where boxes lie."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline, memoised
from curator.audit.findings import Hits
from curator.audit.fixes.repairs import are_pixels
from curator.geometry import iou as intersection_over_union

TINY_PIXELS = 3
_ROUNDING = 1e-5


def reversed_corners(evidence: Evidence) -> Iterator[Hits]:
    boxes = evidence.boxes
    across, down = boxes.sides
    yield boxes.hits(across < 0, "Box {object} has its right edge left of its left edge.")
    yield boxes.hits((down < 0) & ~(across < 0), "Box {object} has its bottom above its top.")


def empty(evidence: Evidence) -> Iterator[Hits]:
    boxes = evidence.boxes
    flat = (boxes.sides == 0).any(axis=0) & ~padding(evidence)
    yield boxes.hits(flat, "Box {object} has no area: it is {w:g}×{h:g}.", w=boxes.sides[0], h=boxes.sides[1])


def outside(evidence: Evidence) -> Iterator[Hits]:
    """Find boxes that reach outside the image. A face is meant to stick out of an MTCNN crop."""
    if evidence.holds_crops:
        return
    boxes = evidence.boxes
    overhangs = boxes.are_outside(boxes.corners[:2]) | boxes.are_outside(boxes.corners[2:])
    stray = np.flatnonzero(overhangs & ~padding(evidence))
    corners = boxes.corners[:, stray].T
    sizes = boxes.sizes[:, stray].T
    in_pixels = are_pixels(evidence.layout, corners, sizes)
    yield boxes.hits(stray[in_pixels], "Box {object} seems to be stored in pixels, and not as fractions.")
    yield boxes.hits(
        stray[~in_pixels],
        "Box {object} reaches outside the image: it goes from ({x0:.5g}, {y0:.5g}) to ({x1:.5g}, {y1:.5g}).",
        **dict(zip(("x0", "y0", "x1", "y1"), boxes.corners, strict=True)),
    )


@tunable(iou=Threshold(0.8, 0.1, 1, "Two boxes of one class are one object from this IoU on"))
def duplicate(evidence: Evidence, iou: float) -> Iterator[Hits]:
    """Find boxes that repeat an earlier one, by a sweep from left to right.

    A box is compared only with those whose left edge is near enough to its own to give that overlap.
    """
    boxes = evidence.boxes
    classes = evidence.box_classes.codes
    frames = boxes.within["frame"]
    order = _by_record_and_left_edge(boxes.records, boxes.corners[0])
    records = boxes.records[order]
    left = boxes.corners[0][order]
    furthest_left = left + boxes.sides[0][order] * (1 - iou + _ROUNDING)
    twins = np.full(len(order), -1)
    overlaps = np.zeros(len(order), np.float32)
    active = np.flatnonzero((records[1:] == records[:-1]) & (left[1:] < furthest_left[:-1]))
    step = 1
    while len(active):
        earlier, later = np.sort([order[active], order[active + step]], axis=0)
        alike = (classes[earlier] == classes[later]) & (frames[earlier] == frames[later])
        earlier = earlier[alike]
        later = later[alike]
        overlap = intersection_over_union(boxes.corners[:, earlier].T, boxes.corners[:, later].T)
        same = (overlap >= iou - _ROUNDING) & (overlap > overlaps[later])
        twins[later[same]] = boxes.within["object"][earlier[same]]
        overlaps[later[same]] = overlap[same]
        step += 1
        active = active[(active + step < len(order)) & (overlaps[order[active]] < 1)]
        in_same_record = records[active + step] == records[active]
        active = active[in_same_record & (left[active + step] < furthest_left[active])]
    template = "Box {object} repeats box {twin}: they overlap by {score:.0%}."
    yield boxes.hits(twins >= 0, template, twin=twins, score=overlaps)


def _by_record_and_left_edge(records: Ints, left: Array) -> Ints:
    """Sort as `np.lexsort` would, but by one key that is nearly in order already, which is far quicker.

    The key is the record's number plus the left edge, squashed by a softsign to less than ±0.5.
    """
    softsign = np.nan_to_num(left / (np.abs(left) + 1000)).astype(float)
    return np.argsort(records + 0.4 * softsign, kind="stable")


@tunable(pixels=Threshold(TINY_PIXELS, 0, 10_000, "A side shorter than this many pixels is tiny"))
def tiny(evidence: Evidence, pixels: float) -> Iterator[Hits]:
    boxes = evidence.boxes
    shortest = boxes.sides.min(axis=0)
    yield boxes.hits(
        (shortest > 0) & (shortest < pixels) & boxes.in_pixels,
        "Box {object} is only {w:.3g}×{h:.3g} pixels.",
        w=boxes.sides[0],
        h=boxes.sides[1],
        score=1 - shortest / pixels,
    )


@tunable(
    aspect=Threshold(12, 1, 1000, "A box is thin if it is over this many times as long as it is wide"),
    factor=Threshold(5, 1, 1000, "Its aspect must also be this many times the median"),
)
def extreme(evidence: Evidence, aspect: float, factor: float) -> Iterator[Hits]:
    """Find very thin boxes. Lines of text are all long, so a box must also be far longer than is usual."""
    boxes = evidence.boxes
    aspects = _aspects(evidence)
    limit = max(aspect, factor * _usual_aspect(evidence))
    yield boxes.hits(
        (aspects > limit) & (boxes.sides.min(axis=0) >= TINY_PIXELS),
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


@memoised
def padding(evidence: Evidence) -> Mask:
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
