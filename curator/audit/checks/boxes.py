"""Checks of where boxes lie."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array, Mask
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline, memoised
from curator.audit.findings import Hits
from curator.audit.fixes.repairs import are_pixels
from curator.geometry.overlaps import overlapping_pairs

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
    """Find boxes that repeat an earlier one of their class."""
    boxes = evidence.boxes
    classes = evidence.box_classes.codes
    frames = boxes.within["frame"]
    least = iou - _ROUNDING
    twins = np.full(len(classes), -1)
    closest = np.zeros(len(classes))
    for ones, others, overlaps in overlapping_pairs(boxes.corners.T, boxes.records, least):
        alike = (overlaps >= least) & (classes[ones] == classes[others]) & (frames[ones] == frames[others])
        earlier, later = np.sort([ones[alike], others[alike]], axis=0)
        np.maximum.at(closest, later, overlaps[alike])
        is_closest = overlaps[alike] == closest[later]
        twins[later[is_closest]] = boxes.within["object"][earlier[is_closest]]
    template = "Box {object} repeats box {twin}: they overlap by {score:.0%}."
    yield boxes.hits(twins >= 0, template, twin=twins, score=closest)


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
