"""Finding landmarks in a new crop from crops that have them, by comparing their patches.

Each landmark is sought near its place in the mean shape. Those matches are noisy, so the mean shape is then
warped smoothly towards them. Places are fractions of the box, and a crop is the box with a margin.
"""

from collections.abc import Sequence

import numpy as np

from curator.arrays import Array, Floats

MARGIN = 0.2
"""What a crop shows on each side of its box, as a share of the box."""
_TEMPERATURE = 0.04
"""A patch that is less alike by this cosine counts for 1/e."""
_REACH = 0.15
"""How far from the mean shape a landmark is expected to lie."""
_BEND_WIDTH = 0.3
"""Landmarks nearer to each other than this move together."""
_MATCH_NOISE = 1.0
_PLACED_NOISE = 0.01


def match_landmarks(patches: Array, examples: Sequence[tuple[Array, Floats]], mean: Floats) -> Floats:
    """Find each landmark on its own. An example is its patches and its landmarks, NaN if unlabelled.

    A landmark that no example shows is NaN.
    """
    side = len(patches)
    steps = (np.arange(side) + 0.5) / side * (1 + 2 * MARGIN) - MARGIN
    centres = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    looks = np.sum([_vectors_at(*example) for example in examples], axis=0)
    lengths = np.linalg.norm(looks, axis=1, keepdims=True)
    likeness = (looks / np.maximum(lengths, 1e-9)) @ patches.reshape(side * side, -1).T
    distances = np.linalg.norm(mean[:, None] - centres, axis=2)
    scores = likeness / _TEMPERATURE - (distances / _REACH) ** 2 / 2
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    matches = weights @ centres / weights.sum(axis=1, keepdims=True)
    return np.where(lengths > 0, matches, np.nan)


def warp_towards(mean: Floats, matches: Floats, placed: Floats) -> Floats:
    """Bend the mean shape towards the matches, and through the landmarks that a person has `placed`.

    This is kernel ridge regression of the offsets, with an affine part and a local one.
    """
    is_placed = np.asarray(np.isfinite(placed).all(axis=1))
    targets = np.where(is_placed[:, None], placed, matches)
    known = np.flatnonzero(np.isfinite(targets).all(axis=1))
    centred = mean - mean.mean(axis=0)
    distances = np.linalg.norm(mean[:, None] - mean, axis=2)
    kernel = 1 + centred @ centred.T + np.exp(-((distances / _BEND_WIDTH) ** 2) / 2)
    noise = np.diag(np.where(is_placed, _PLACED_NOISE, _MATCH_NOISE)[known])
    pulls = np.linalg.solve(kernel[np.ix_(known, known)] + noise, (targets - mean)[known])
    return np.asarray(mean + kernel[:, known] @ pulls)


def _vectors_at(patches: Array, points: Floats) -> Floats:
    """Interpolate the patches at each point. One that is unlabelled, or outside the crop, gives zeros."""
    side = len(patches)
    fractions = (points + MARGIN) / (1 + 2 * MARGIN)
    is_seen = np.asarray(((fractions >= 0) & (fractions <= 1)).all(axis=1))
    cells = (np.where(is_seen[:, None], fractions, 0) * side - 0.5).clip(0, side - 1)
    weights = np.maximum(1 - np.abs(cells[:, :, None] - np.arange(side)), 0)
    vectors = np.einsum("pc,pr,rcv->pv", weights[:, 0], weights[:, 1], patches, optimize=True)
    return np.asarray(vectors * is_seen[:, None])
