"""Sampling and splitting, on arrays with an item for each record. Classes are numbered from 0."""

import numpy as np

from curator.arrays import Ints, Mask
from curator.export.ordering.draws import Purpose, draws, fractions
from curator.export.plan import Plan

NO_CLASS = 0


def sample(numbers: Ints, classes: Ints, plan: Plan) -> Mask:
    """Choose which records to keep of each class.

    Records with no class are limited like any class, but do not set the level of a balance.
    """
    counts = np.bincount(classes)
    quotas = counts
    if plan.sample is not None:  # Random rounding keeps the total true when classes are tiny.
        offsets = fractions(plan.seed, Purpose.ROUNDING, np.arange(len(counts)))
        quotas = np.floor(counts * plan.sample + offsets).astype(np.int64)
    of_classes = quotas[NO_CLASS + 1 :]
    if plan.balance and of_classes.any():
        quotas = np.minimum(quotas, of_classes[of_classes > 0].min())
    if plan.per_class is not None:
        quotas = np.minimum(quotas, min(plan.per_class, len(numbers)))
    order = np.lexsort((draws(plan.seed, Purpose.SAMPLE, numbers), classes))
    ranks = np.empty(len(numbers), np.int64)
    ranks[order] = np.arange(len(numbers)) - (counts.cumsum() - counts)[classes[order]]
    return ranks < quotas[classes]


def assign_splits(numbers: Ints, classes: Ints | None, leaders: Ints | None, plan: Plan) -> Ints:
    """The position in `plan.split` of each record's split. Records with one leader stay together.

    Each class is laid along a line in random order, and the line is cut in the plan's ratios.
    """
    if leaders is None:
        units = numbers
        members = np.arange(len(numbers))
        weights = np.ones(len(numbers), np.int64)
    else:
        units, members, weights = np.unique(leaders, return_inverse=True, return_counts=True)
    strata = np.zeros(len(units), np.int64) if classes is None else rarest(members, classes, len(units))
    order = np.argsort(draws(plan.seed, Purpose.SPLIT, units))
    order = order[np.argsort(strata[order], kind="stable")]
    strata = strata[order]
    weights = weights[order]
    totals = np.bincount(strata, weights)
    offsets = np.array([0.5])
    if classes is not None:
        offsets = fractions(plan.seed, Purpose.ROUNDING, np.arange(len(totals)))
    before = weights.cumsum() - weights - (totals.cumsum() - totals)[strata]
    shares = np.cumsum(list(plan.split.values()))
    splits = np.empty(len(units), np.int64)
    along_line = (before + offsets[strata] * weights) / totals[strata]
    splits[order] = np.searchsorted(shares[:-1] / shares[-1], along_line)
    return splits[members]


def rarest(owners: Ints, classes: Ints, count: int) -> Ints:
    """For each of `count` owners, the rarest of its classes, which a random split would most likely miss."""
    frequencies = np.bincount(classes, minlength=1)
    frequencies[NO_CLASS] = len(classes) + 1
    by_rarity = np.argsort(frequencies, kind="stable")
    best = np.full(count, len(by_rarity) - 1)
    np.minimum.at(best, owners, np.argsort(by_rarity)[classes])
    return np.asarray(by_rarity[best])
