"""Checks of MTCNN's training crops."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from curator.arrays import Array
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence
from curator.audit.findings import Hits
from curator.dataset.columns import arrow, features
from curator.geometry import iou
from curator.layouts.mtcnn_labels import NEGATIVE, NEGATIVE_BELOW, PART, PART_FROM, POSITIVE, POSITIVE_FROM
from curator.layouts.shapes.box_conventions import to_corners
from curator.messages import Kind

_WHOLE_CROP = np.array([0, 0, 1, 1], np.float32)


@tunable(
    positive=Threshold(POSITIVE_FROM, 0, 1, "A positive crop overlaps its face by at least this IoU"),
    part=Threshold(PART_FROM, 0, 1, "A part crop overlaps its face by at least this IoU"),
    negative=Threshold(NEGATIVE_BELOW, 0, 1, "A negative crop overlaps a face by less than this IoU"),
    slack=Threshold(0.05, 0, 1, "An overlap may be off by this much, since scripts round the offsets"),
)
def overlap_mismatch(
    evidence: Evidence, positive: float, part: float, negative: float, slack: float
) -> Iterator[Hits]:
    """Find crops whose face overlaps them too little or too much for that label."""
    if not evidence.layout.traits.mtcnn_labels:
        return
    yield from _negatives_on_faces(evidence, negative, slack)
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
    return iou(fractions.T, _WHOLE_CROP)


def _negatives_on_faces(evidence: Evidence, most: float, slack: float) -> Iterator[Hits]:
    """Find negatives that store a face's offsets. They have no box, so the feature itself is read."""
    spec = evidence.layout.boxes
    if spec is None or spec.units != "fractions" or spec.features[0] not in evidence.columns.feature_counts:
        return
    name = spec.features[0]
    table = evidence.columns.feature(name)
    column = features.lists_by_kind(table, name).get(Kind.FLOAT)
    if column is None:
        return
    records = arrow.numbers(table["record"])
    is_negative = evidence.labels.have_id(NEGATIVE)[evidence.numbers.searchsorted(records)]
    judged = is_negative & (arrow.list_lengths(column) == 4)
    stored = arrow.numbers(pc.list_flatten(column.filter(judged))).reshape(-1, 4)
    filled = stored.any(axis=1)  # Zeros stand for no face.
    overlaps = iou(to_corners(spec, stored[filled], (1, 1)), _WHOLE_CROP)
    yield Hits.at(
        overlaps > most + slack,
        records[judged][filled],
        f"The stored face overlaps the crop by {{overlap:.2f}}, and a negative crop has under {most:g}.",
        overlap=overlaps,
        fits_other_label=False,
        score=overlaps - most,
    )
