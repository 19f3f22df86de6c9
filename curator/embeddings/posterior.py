"""How likely each given label is to be wrong, by Bayes' rule over a model's scores and annotators' habits."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from curator.arrays import Array, Ints
from curator.errors import CuratorError

KEPT_CLASSES = 8
_SAMPLE_SCORES = 8_000_000
_MOST_SAMPLE_ROWS = 50_000
_FITTING_STEPS = 15
_PRIOR_ROWS = 100
"""The weight of the belief that annotators confuse all classes alike, in rows of each class."""
_LEAST_NOISE = 1e-3
_MOST_SHARPNESS = 1e3
_LEAST_Z = 3
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Calibration:
    """What turns scores and a given label into probabilities."""

    sharpness: float
    """The inverse of the softmax's temperature."""
    confusion: Array
    """For each given label, the chance of its being given to an example of each true class."""

    @classmethod
    def first_guess(cls, class_count: int, sharpness: float) -> Calibration:
        return cls(sharpness, _even_confusion(class_count, 0.3 * (1 - 1 / class_count)))

    def fitted(self, scores: Array, given: Ints) -> Calibration:
        """Improve both by expectation and maximisation, on a sample."""
        order = np.argsort(given, kind="stable")
        scores = scores[order]
        given = given[order]
        labels, starts = np.unique(given, return_index=True)
        sharpness = self.sharpness
        confusion = self.confusion
        for _ in range(_FITTING_STEPS):
            prior = softmax(sharpness * scores)
            posterior = prior * confusion[given]
            posterior /= posterior.sum(axis=1, keepdims=True)

            noise = max(1 - float(posterior[np.arange(len(given)), given].mean()), _LEAST_NOISE)
            confusion = _PRIOR_ROWS * _even_confusion(len(confusion), noise)
            confusion[labels] += [rows.sum(axis=0) for rows in np.split(posterior, starts[1:])]
            confusion /= confusion.sum(axis=0)
            sharpness = _newton_step(sharpness, scores, prior, posterior)
        return Calibration(sharpness, confusion)


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Each row's few likeliest classes, judged without its label. The others share what is left."""

    classes: Array
    chances: Array

    @classmethod
    def empty(cls, count: int, class_count: int) -> Beliefs:
        shape = (count, min(KEPT_CLASSES, class_count))
        return cls(np.zeros(shape, np.int32), np.zeros(shape, np.float32))

    def __getitem__(self, rows: Ints | slice) -> Beliefs:
        return Beliefs(self.classes[rows], self.chances[rows])

    def fill(self, part: slice, chances: Array, given: Ints) -> None:
        """Keep the given class and the likeliest others of some rows. `chances` is used up."""
        rows = np.arange(len(given))
        for column in range(self.classes.shape[1]):
            chosen = chances.argmax(axis=1) if column else given
            self.classes[part, column] = chosen
            self.chances[part, column] = chances[rows, chosen]
            chances[rows, chosen] = -1

    def posterior(self, given: Ints, confusion: Array) -> tuple[Array, Array]:
        """Return the chance of each kept class once the label is known, and that of the label being wrong."""
        other_count = len(confusion) - self.classes.shape[1]
        each_other = np.maximum(1 - self.chances.sum(axis=1), 0) / max(other_count, 1)
        is_given = self.classes == given[:, None]
        likelihoods = confusion[given[:, None], self.classes]
        kept = self.chances * likelihoods

        unkept_given = np.where(is_given.any(axis=1), 0, confusion[given, given])
        unkept_wrong = np.maximum(confusion.sum(axis=1)[given] - likelihoods.sum(axis=1) - unkept_given, 0)
        wrong = kept.sum(axis=1, where=~is_given) + each_other * unkept_wrong
        right = kept.sum(axis=1, where=is_given) + each_other * unkept_given
        total = np.maximum(wrong + right, _TINY)
        return kept / total[:, None], wrong / total

    def verdicts(self, given: Ints, confusion: Array) -> tuple[Array, Ints]:
        """Return the doubt of each label, and the likeliest other class."""
        posterior, doubts = self.posterior(given, confusion)
        posterior[self.classes == given[:, None]] = -1
        return doubts, self.classes[np.arange(len(given)), posterior.argmax(axis=1)]


def softmax(scores: Array) -> Array:
    powers = scores - scores.max(axis=1, keepdims=True)
    np.maximum(powers, -40, out=powers)  # Denormal numbers are very slow.
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=1, keepdims=True)
    return np.asarray(powers)


def sample_of(count: int, class_count: int) -> Ints:
    """Choose the rows on which to calibrate."""
    size = min(count, _SAMPLE_SCORES // class_count, _MOST_SAMPLE_ROWS)
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


def require_better_than_chance(scores: Array, given: Ints) -> None:
    """Refuse scores that have nothing to do with the labels: every finding would be noise."""
    leads = scores[np.arange(len(given)), given] - scores.mean(axis=0)[given]
    if leads.mean() <= _LEAST_Z * leads.std() / np.sqrt(len(leads)):
        raise CuratorError(
            "Its rows tell the classes apart no better than chance. "
            "They may be in another order, or of another dataset, or too few."
        )


def _even_confusion(class_count: int, noise: float) -> Array:
    confusion = np.full((class_count, class_count), noise / (class_count - 1), np.float32)
    np.fill_diagonal(confusion, 1 - noise)
    return confusion


def _newton_step(sharpness: float, scores: Array, prior: Array, posterior: Array) -> float:
    """Move towards the sharpness that explains the posterior best, by a factor of two at most."""
    centred = scores - np.einsum("ij,ij->i", prior, scores)[:, None]
    slope = float(np.einsum("ij,ij->i", posterior, centred).sum())
    curvature = float(np.einsum("ij,ij,ij->i", prior, centred, centred).sum())
    stepped = sharpness + slope / max(curvature, _TINY)
    return min(max(stepped, sharpness / 2), sharpness * 2, _MOST_SHARPNESS)
