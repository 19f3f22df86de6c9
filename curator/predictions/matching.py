"""Matching predictions to labels one to one, by falling confidence, as COCO's evaluation does."""

from dataclasses import dataclass

import numpy as np

from curator.arrays import Floats, Ints, Mask
from curator.predictions.pairing import Pairing

CONFIDENCE = 0.5
"""From here on a prediction counts as a true or false positive, unless the user chooses otherwise."""
MATCHING_IOU = 0.5
UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Matches:
    """Which prediction goes with which label."""

    labels: Ints
    """For each prediction its label, or `UNMATCHED`."""
    ious: Floats
    """For each prediction its IoU with that label, or NaN."""
    is_in_crowd: Mask
    """For each prediction, whether it has only a crowd for a label. It is then neither right nor wrong."""
    is_missed: Mask
    """For each label, whether it is no crowd and has no prediction."""

    @property
    def is_true(self) -> Mask:
        return np.asarray(self.labels != UNMATCHED)

    @property
    def is_false(self) -> Mask:
        return ~self.is_true & ~self.is_in_crowd


def match(pairing: Pairing, least_iou: float = MATCHING_IOU) -> Matches:
    """Match within each class."""
    overlaps = pairing.overlaps
    return match_among(pairing, overlaps.is_same_class & (overlaps.ious >= least_iou))


def match_leftovers(pairing: Pairing, first: Matches, allowed: Mask) -> Matches:
    """Match what a first round has left over, among some of the overlaps."""
    overlaps = pairing.overlaps
    return match_among(
        pairing, allowed & first.is_false[overlaps.predictions] & first.is_missed[overlaps.labels]
    )


def match_among(pairing: Pairing, allowed: Mask) -> Matches:
    """Give each prediction in turn its closest free label, among some of the overlaps."""
    overlaps = pairing.overlaps
    candidates = np.flatnonzero(allowed & ~overlaps.is_crowd)
    chosen = []
    taken = set()
    last_matched = UNMATCHED
    pairs = zip(overlaps.predictions[candidates].tolist(), overlaps.labels[candidates].tolist(), strict=True)
    for position, (prediction, label) in enumerate(pairs):
        if prediction != last_matched and label not in taken:
            last_matched = prediction
            taken.add(label)
            chosen.append(position)
    rows = candidates[chosen]
    labels = np.full(len(pairing.predicted), UNMATCHED)
    labels[overlaps.predictions[rows]] = overlaps.labels[rows]
    ious = np.full(len(labels), np.nan)
    ious[overlaps.predictions[rows]] = overlaps.ious[rows]
    is_missed = ~pairing.truth.is_crowd
    is_missed[overlaps.labels[rows]] = False
    is_in_crowd = predictions_among(pairing, allowed & overlaps.is_crowd) & (labels == UNMATCHED)
    return Matches(labels, ious, is_in_crowd, is_missed)


def predictions_among(pairing: Pairing, chosen: Mask) -> Mask:
    """Say which predictions are part of any of the chosen overlaps."""
    found = np.zeros(len(pairing.predicted), bool)
    found[pairing.overlaps.predictions[chosen]] = True
    return found
