"""Which boxes a detector gives reason to doubt.

The dataset itself shows how far to trust the detector. One logistic regression learns which predictions
have a label, and another which labels have a prediction. Where a partner is expected and absent, the
odds that it should be there are the doubt.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from curator.arrays import Floats, Ints, Mask
from curator.predictions.matching import (
    CONFIDENCE,
    UNMATCHED,
    Matches,
    match,
    match_leftovers,
    predictions_among,
)
from curator.predictions.pairing import Pairing

MISSING = "box-missing"
WRONG_CLASS = "box-wrong-class"
MISPLACED = "box-misplaced"
SPURIOUS = "box-spurious"
KINDS = (MISSING, WRONG_CLASS, MISPLACED, SPURIOUS)

_AGREEING_IOU = 0.6
_RELATED_IOU = 0.2
_SPURIOUS_WEIGHT = 0.05
"""A detector overlooks an object far more often than a person invents one."""
_USUAL_SIZE = 0.2
_PREDICTION_PRIOR = (0.0, 1.0, 0.0)
"""With no labels to learn from, a confidence is taken at its word."""
_LABEL_PRIOR = (1.5, 0.5, 0.0)
_NEWTON_STEPS = 15


@dataclass(frozen=True, eq=False)
class Calibration:
    """The weights of the two regressions."""

    of_predictions: Floats = field(default_factory=lambda: np.array(_PREDICTION_PRIOR))
    of_labels: Floats = field(default_factory=lambda: np.array(_LABEL_PRIOR))


@dataclass(frozen=True, eq=False)
class Doubts:
    """A row for each disagreement between the model and the labels."""

    kinds: Ints
    """Positions in `KINDS`."""
    records: Ints
    predictions: Ints
    labels: Ints
    """Rows of the pairing, or `UNMATCHED`."""
    scores: Floats
    """From 0 to 1. Higher is worse."""


def calibrate(pairing: Pairing) -> Calibration:
    """Learn from the records that have labels. Those without may only be waiting for theirs."""
    matches = match(pairing, _AGREEING_IOU)
    teaches = np.isin(pairing.predicted.records, pairing.truth.records)
    is_single = ~pairing.truth.is_crowd
    return Calibration(
        _fit(_prediction_traits(pairing)[teaches], matches.is_true[teaches], np.array(_PREDICTION_PRIOR)),
        _fit(_label_traits(pairing)[is_single], ~matches.is_missed[is_single], np.array(_LABEL_PRIOR)),
    )


def find_doubts(pairing: Pairing, calibration: Calibration, is_rejected: Mask) -> Doubts:
    """List every disagreement, however slight, but for those of the predictions that a person rejected."""
    overlaps = pairing.overlaps
    matches = match(pairing, _AGREEING_IOU)
    prediction_odds = np.exp(_prediction_traits(pairing) @ calibration.of_predictions)
    label_odds = np.exp(_label_traits(pairing) @ calibration.of_labels)

    is_open = matches.is_false & ~is_rejected & ~_are_explained(pairing, matches)
    is_related = overlaps.ious >= np.where(overlaps.is_same_class, _RELATED_IOU, _AGREEING_IOU)
    partners = match_leftovers(pairing, matches, is_related & is_open[overlaps.predictions])
    predictions = np.flatnonzero(is_open)
    labels = partners.labels[predictions]
    is_paired = labels != UNMATCHED
    odds = prediction_odds[predictions]
    odds[is_paired] *= 1 + label_odds[labels[is_paired]]
    is_same_class = (
        pairing.truth.classes[labels[is_paired]] == pairing.predicted.classes[predictions[is_paired]]
    )
    kinds = np.full(len(predictions), KINDS.index(MISSING))
    kinds[is_paired] = np.where(is_same_class, KINDS.index(MISPLACED), KINDS.index(WRONG_CLASS))

    is_alone = matches.is_missed.copy()
    is_alone[overlaps.labels[is_related]] = False
    alone = np.flatnonzero(is_alone)
    odds = np.concatenate([odds, _SPURIOUS_WEIGHT * label_odds[alone]])
    return Doubts(
        np.concatenate([kinds, np.full(len(alone), KINDS.index(SPURIOUS))]),
        np.concatenate([pairing.predicted.records[predictions], pairing.truth.records[alone]]),
        np.concatenate([predictions, np.full(len(alone), UNMATCHED)]),
        np.concatenate([labels, alone]),
        odds / (1 + odds),
    )


def worst_doubts(doubts: Doubts, count: int) -> Floats:
    """Give each of `count` records its worst doubt, or zero."""
    worst = np.zeros(count)
    np.maximum.at(worst, doubts.records, doubts.scores)
    return worst


def _are_explained(pairing: Pairing, matches: Matches) -> Mask:
    """Say which predictions lie in a crowd of their class, or repeat a label that is confirmed already."""
    overlaps = pairing.overlaps
    is_settled = ~matches.is_missed[overlaps.labels]
    least_iou = np.where(overlaps.is_crowd, 0.5, _AGREEING_IOU)
    return predictions_among(pairing, is_settled & overlaps.is_same_class & (overlaps.ious >= least_iou))


def _prediction_traits(pairing: Pairing) -> Floats:
    predicted = pairing.predicted
    scores = predicted.scores.clip(1e-4, 1 - 1e-4)
    neighbours = _count_in(predicted.records[predicted.scores > CONFIDENCE], predicted.records)
    return np.stack([np.ones(len(scores)), np.log(scores / (1 - scores)), np.log1p(neighbours)], 1)


def _label_traits(pairing: Pairing) -> Floats:
    truth = pairing.truth
    neighbours = _count_in(truth.records[~truth.is_crowd], truth.records)
    sizes = np.log(truth.sizes.clip(1e-3, 1) / _USUAL_SIZE)
    return np.stack([np.ones(len(truth)), sizes, np.log1p(neighbours)], 1)


def _count_in(ordered: Ints, numbers: Ints) -> Ints:
    return np.asarray(ordered.searchsorted(numbers, "right") - ordered.searchsorted(numbers))


def _fit(traits: Floats, outcomes: Mask, prior: Floats) -> Floats:
    """Fit a logistic regression by Newton's method, with a unit normal prior on each weight."""
    weights = np.zeros(len(prior))
    for _ in range(_NEWTON_STEPS):
        chances = (1 + np.tanh(traits @ weights / 2)) / 2
        gradient = traits.T @ (outcomes - chances) + prior - weights
        curvature = (traits.T * (chances * (1 - chances))) @ traits + np.eye(len(prior))
        weights += np.linalg.solve(curvature, gradient)
    return weights
