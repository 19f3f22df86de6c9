"""A linear classifier on embeddings, which scores each row as if it had been trained on all the others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from curator.arrays import Array, Ints
from curator.embeddings.posterior import Beliefs, Calibration, require_better_than_chance, sample_of, softmax
from curator.embeddings.vectors import Embeddings, normalise
from curator.jobs import Progress

_RIDGE = 1.5
_ROUNDS = 3
_FIRST_SHARPNESS = 8.0


def cross_validate(
    embeddings: Embeddings, rows: Ints, given: Ints, class_count: int, progress: Progress
) -> tuple[Beliefs, Calibration]:
    """Judge each row by the others. Later rounds learn half from the labels, and half from the last round."""
    probe = _Probe(embeddings, rows, progress.part(0, 0.1))
    sample = sample_of(len(rows), class_count)
    calibration = Calibration.first_guess(class_count, _FIRST_SHARPNESS)
    targets = _Targets(given[:, None], np.ones((len(rows), 1), np.float32), class_count)
    for round_, share in progress.part(0.1, 1).parts(range(_ROUNDS)):
        probe.fit(targets, share.part(0, 0.3))
        scores = probe.scores(sample, probe.inputs(sample), targets)
        if round_ == 0:
            require_better_than_chance(scores, given[sample])
        calibration = calibration.fitted(scores, given[sample])

        beliefs = Beliefs.empty(len(rows), class_count)
        for part, inputs in probe.blocks(share.part(0.4, 1)):
            chances = softmax(calibration.sharpness * probe.scores(part, inputs, targets))
            beliefs.fill(part, chances, given[part])
        weights = beliefs.posterior(given, calibration.confusion)[0] / 2
        weights[:, 0] += 0.5  # The first of the kept classes is the given one.
        targets = _Targets(beliefs.classes, weights, class_count)
    return beliefs, calibration


@dataclass(frozen=True, eq=False)
class _Targets:
    """What to learn: a weight for each of a few classes in each row."""

    classes: Array
    weights: Array
    class_count: int

    def dense(self, part: Ints | slice) -> Array:
        classes = self.classes[part]
        table = np.zeros((len(classes), self.class_count), np.float32)
        np.put_along_axis(table, classes, self.weights[part], axis=1)
        return table

    def mean(self) -> Array:
        sums = np.bincount(self.classes.ravel(), self.weights.ravel(), self.class_count)
        return (sums / len(self.classes)).astype(np.float32)


class _Probe:
    """Ridge regression, whose leave-one-out scores have a closed form. It reads a block at a time."""

    def __init__(self, embeddings: Embeddings, rows: Ints, progress: Progress) -> None:
        self._embeddings = embeddings
        self._rows = rows
        width = embeddings.vectors.shape[1]
        total = np.zeros(width)
        for _, block in embeddings.blocks(rows, progress.part(0, 0.2)):
            total += block.sum(axis=0)
        self._centre = (total / len(rows)).astype(np.float32)

        gram = _RIDGE * np.eye(width)
        for _, inputs in self.blocks(progress.part(0.2, 0.6)):
            gram += inputs.T @ inputs
        self._inverse = np.linalg.inv(gram)

        inverse = self._inverse.astype(np.float32)
        self._leverages = np.empty((len(rows), 1), np.float32)
        for part, inputs in self.blocks(progress.part(0.6, 1)):
            self._leverages[part, 0] = np.einsum("ij,ij->i", inputs @ inverse, inputs)

    def inputs(self, positions: Ints) -> Array:
        return normalise(self._embeddings.unit(self._rows[positions]) - self._centre)

    def blocks(self, progress: Progress) -> Iterator[tuple[slice, Array]]:
        for part, block in self._embeddings.blocks(self._rows, progress):
            yield part, normalise(block - self._centre)

    def fit(self, targets: _Targets, progress: Progress) -> None:
        self._mean_target = targets.mean()
        products = np.zeros((len(self._centre), targets.class_count))
        for part, inputs in self.blocks(progress):
            products += inputs.T @ (targets.dense(part) - self._mean_target)
        self._weights = (self._inverse @ products).astype(np.float32)

    def scores(self, part: Ints | slice, inputs: Array, targets: _Targets) -> Array:
        """Score some rows for each class, without what the fit has learnt from each row itself."""
        leverages = self._leverages[part]
        own_share = leverages * (targets.dense(part) - self._mean_target)
        return np.asarray((inputs @ self._weights - own_share) / (1 - leverages))
