"""Checks of MTCNN's training crops."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence
from curator.audit.findings import Hits
from curator.geometry import iou
from curator.layouts.mtcnn_labels import PART, PART_FROM, POSITIVE, POSITIVE_FROM


@tunable(
    positive=Threshold(POSITIVE_FROM, 0, 1, "A positive crop overlaps its face by at least this IoU"),
    part=Threshold(PART_FROM, 0, 1, "A part crop overlaps its face by at least this IoU"),
    slack=Threshold(0.05, 0, 1, "An overlap may be off by this much, since scripts round the offsets"),
)
def overlap_mismatch(evidence: Evidence, positive: float, part: float, slack: float) -> Iterator[Hits]:
    """Find positive and part crops whose face overlaps them too little or too much for that label."""
    if not evidence.layout.traits.mtcnn_labels:
        return
    boxes = evidence.boxes
    overlaps = _overlaps(evidence)
    rows = evidence.numbers.searchsorted(boxes.records)
    for label, name, least, most in ((POSITIVE, "positive", positive, 1), (PART, "part", part, positive)):
        gaps = np.maximum(least - overlaps, overlaps - most)
        yield boxes.hits(
            evidence.labels.have_id(label)[rows] & (gaps > slack) & (boxes.sides > 0).all(axis=0),
            f"The face overlaps the crop by {{overlap:.2f}}, and a {name} crop has {least:g} to {most:g}.",
            overlap=overlaps,
            fits_other_label=overlaps >= part,
            score=gaps,
        )


def _overlaps(evidence: Evidence) -> Array:
    """Compute the IoU of each box with its whole image."""
    boxes = evidence.boxes
    fractions = boxes.corners / np.tile(boxes.sizes, (2, 1))
    return iou(fractions.T, np.array([0, 0, 1, 1], np.float32))
