"""Checks of where landmarks lie. A point is a complex number here, so that a rotation is a product."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Ints
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline, memoised
from curator.audit.findings import Hits

_SAMPLE = 20_000
_CHUNK = 1 << 14
FEWEST_SETS = 20
_ODD = 0.3


class _Distances(NamedTuple):
    """Each set's Procrustes distance from the mean shape and from its mirror image: 0 to 1, or NaN."""

    as_it_is: Array
    mirrored: Array


def outside(evidence: Evidence) -> Iterator[Hits]:
    stray = _points_outside(evidence)
    template = "Landmark {point} of object {object} is outside the image."
    if stray.size:
        yield evidence.landmarks.hits(np.flatnonzero(stray.any(axis=0)), template, point=stray.argmax(axis=0))


@tunable(lengths=Threshold(0.5, 0, 100, "A point may lie this many box lengths outside its box"))
def far_from_box(evidence: Evidence, lengths: float) -> Iterator[Hits]:
    sets = evidence.landmarks
    if not sets.points.size:
        return
    low = np.minimum(sets.boxes[:2], sets.boxes[2:])
    high = np.maximum(sets.boxes[:2], sets.boxes[2:])
    gaps = np.maximum(low - np.fmin.reduce(sets.points, axis=1), np.fmax.reduce(sets.points, axis=1) - high)
    distance = gaps.max(axis=0) / (high - low).max(axis=0)
    yield sets.hits(
        (distance > lengths) & np.isfinite(distance) & ~_points_outside(evidence).any(axis=0),
        "A landmark of object {object} is {score:.1f} box lengths outside its box.",
        score=distance,
    )


def mirrored(evidence: Evidence) -> Iterator[Hits]:
    """Find sets whose left and right are exchanged.

    A body seen from behind is rightly mirrored, so sets other than faces must nearly all agree.
    """
    agreed = _mirrored_share(evidence) < 0.05
    is_judged = np.zeros(len(evidence.landmarks.records), bool)
    for skeleton, is_own in evidence.landmarks.skeletons:
        if skeleton.pairs and (agreed or skeleton.name.startswith("face")):
            is_judged |= is_own
    template = "The left and right landmarks of object {object} have changed places."
    yield evidence.landmarks.hits(_are_mirrored(evidence) & is_judged, template)


@tunable(
    distance=Threshold(_ODD, 0, 1, "A set is odd beyond this Procrustes distance from the mean shape"),
    factor=Threshold(2.5, 0, 100, "It must also be this many times as far as nine sets in ten"),
)
def odd_shape(evidence: Evidence, distance: float, factor: float) -> Iterator[Hits]:
    """Find sets that are far from the mean shape, either way round."""
    distances = np.minimum(*_procrustes_distances(evidence))
    template = "The landmarks of object {object} are far from the dataset's mean shape."
    limit = np.maximum(distance, factor * _usual_distance(evidence))
    yield evidence.landmarks.hits(distances > limit, template, score=distances)


@memoised
def _points_outside(evidence: Evidence) -> Array:
    return evidence.landmarks.are_outside(evidence.landmarks.points)


def _are_mirrored(evidence: Evidence) -> Array:
    distances = _procrustes_distances(evidence)
    return np.asarray((distances.as_it_is > _ODD) & (distances.mirrored < distances.as_it_is / 2))


@baseline
def _mirrored_share(evidence: Evidence) -> float:
    return float(_are_mirrored(evidence).sum() / max(len(evidence.landmarks.records), 1))


@baseline
def _usual_distance(evidence: Evidence) -> float:
    """Find the distance that nine sets in ten are within. It is NaN if there are too few to tell."""
    distances = np.minimum(*_procrustes_distances(evidence))
    distances = distances[np.isfinite(distances)]
    return float(np.quantile(distances, 0.9)) if len(distances) >= FEWEST_SETS else np.nan


@baseline
def _mean_shapes(evidence: Evidence) -> list[Array]:
    sets = evidence.landmarks
    return [_mean_shape(sets.points, np.flatnonzero(is_own)) for _, is_own in sets.skeletons]


def _mean_shape(points: Array, rows: Ints) -> Array:
    """Take the median of each point, which a minority of mirrored sets does not move. It may be empty."""
    sample = points[..., rows[:: len(rows) // _SAMPLE + 1]]
    used = np.isfinite(sample[0]).any(axis=1)
    sample = sample[..., np.isfinite(sample[:, used]).all(axis=(0, 1))]
    if not sample.size or not used.any():
        return np.empty(0, np.complex64)
    shapes = _normalise(sample[0] + 1j * sample[1], used[:, None])
    return np.asarray(np.median(shapes.real, axis=1) + 1j * np.median(shapes.imag, axis=1))


@memoised
def _procrustes_distances(evidence: Evidence) -> _Distances:
    """Compare each set with its skeleton's mean shape, once it is moved, scaled and rotated onto that.

    Sets with a point outside the image, or with under four labelled ones, are not judged.
    """
    points = evidence.landmarks.points
    fits = np.full((2, points.shape[2]), np.nan, np.float32)
    for mean, (_, is_own) in zip(_mean_shapes(evidence), evidence.landmarks.skeletons, strict=True):
        rows = slice(None) if is_own.all() else is_own
        fits[:, rows] = _fits(points[..., rows], mean)
    fits[:, _points_outside(evidence).any(axis=0)] = np.nan
    return _Distances(*np.sqrt(1 - fits.clip(max=1) ** 2))


def _fits(points: Array, mean: Array) -> Array:
    """Say how well each set fits a shape, and its mirror image: 0 to 1, or NaN."""
    fits = np.full((2, points.shape[2]), np.nan, np.float32)
    for start in range(0, points.shape[2] if len(mean) == points.shape[1] else 0, _CHUNK):
        x, y = points[..., start : start + _CHUNK]
        labelled = np.isfinite(x + y)
        shapes = _normalise(x + 1j * y, labelled)
        means = _normalise(mean[:, None], labelled)
        both = np.abs([(shapes * means.conj()).sum(axis=0), (shapes * means).sum(axis=0)])
        fits[:, start : start + _CHUNK] = np.where(labelled.sum(axis=0) >= 4, both, np.nan)
    return fits


def _normalise(shapes: Array, labelled: Array) -> Array:
    """Centre shapes and scale them to unit size, with 0 for each unlabelled point. A column is a set."""
    shapes = np.where(labelled, shapes, 0)
    shapes = (shapes - shapes.sum(axis=0) / labelled.sum(axis=0, dtype=np.float32)) * labelled
    return np.asarray(shapes * (1 / (np.sqrt((shapes.real**2 + shapes.imag**2).sum(axis=0)) + 1e-9)))
