"""A linear classifier on embeddings, which scores each row as if it had been trained on all the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from curator.arrays import Array, Ints
from curator.embeddings.blockwise import map_blocks
from curator.embeddings.posterior import Beliefs, Calibration, require_better_than_chance, sample_of, softmax
from curator.embeddings.vectors import Embeddings, normalise
from curator.jobs import Progress

T = TypeVar("T")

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
        scores = probe.scores(sample)
        if round_ == 0:
            require_better_than_chance(scores, given[sample])
        calibration = calibration.fitted(scores, given[sample])

        beliefs = probe.beliefs(given, calibration.sharpness, share.part(0.4, 1))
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
        for sums in self._map(lambda part: embeddings.unit(rows[part]).sum(axis=0), progress.part(0, 0.2)):
            total += sums
        self._centre = (total / len(rows)).astype(np.float32)

        gram = _RIDGE * np.eye(width)
        for block_gram in self._map(self._gram, progress.part(0.2, 0.6)):
            gram += block_gram
        self._inverse = np.linalg.inv(gram)
        self._single_inverse = self._inverse.astype(np.float32)
        self._leverages = np.concatenate(list(self._map(self._leverages_of, progress.part(0.6, 1))))

    def fit(self, targets: _Targets, progress: Progress) -> None:
        self._targets = targets
        self._mean_target = targets.mean()
        products = np.zeros((len(self._centre), targets.class_count))
        for block_products in self._map(self._products, progress):
            products += block_products
        self._weights = (self._inverse @ products).astype(np.float32)

    def scores(self, part: Ints | slice) -> Array:
        """Score some rows for each class, without what the fit has learnt from each row itself."""
        leverages = self._leverages[part]
        own_share = self._centred_targets(part)
        own_share *= leverages
        scores: Array = self._inputs(part) @ self._weights
        scores -= own_share
        scores /= 1 - leverages
        return scores

    def beliefs(self, given: Ints, sharpness: float, progress: Progress) -> Beliefs:
        """Return every row's likeliest classes."""
        beliefs = Beliefs.empty(len(self._rows), self._targets.class_count)

        def fill(part: slice) -> None:
            beliefs.fill(part, softmax(sharpness * self.scores(part)), given[part])

        list(self._map(fill, progress))
        return beliefs

    def _inputs(self, part: Ints | slice) -> Array:
        return normalise(self._embeddings.unit(self._rows[part]) - self._centre)

    def _centred_targets(self, part: Ints | slice) -> Array:
        table = self._targets.dense(part)
        table -= self._mean_target
        return table

    def _gram(self, part: slice) -> Array:
        inputs = self._inputs(part)
        return inputs.T @ inputs

    def _leverages_of(self, part: slice) -> Array:
        inputs = self._inputs(part)
        return np.asarray(np.einsum("ij,ij->i", inputs @ self._single_inverse, inputs))[:, None]

    def _products(self, part: slice) -> Array:
        return self._inputs(part).T @ self._centred_targets(part)

    def _map(self, work: Callable[[slice], T], progress: Progress) -> Iterator[T]:
        return map_blocks(work, len(self._rows), progress)
