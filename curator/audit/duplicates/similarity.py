"""How alike two images are, judged from their miniatures: 20×20 grey pixels each.

A descriptor holds a miniature's coarsest waves, and is enough to find candidates. `likeness` then lays one
miniature over the other, as a crop or a mirror would, and compares the detail.
"""

import numpy as np

from curator.arrays import Array, Ints, Mask

SIDE = 20
SAME = 0.94
"""The likeness from which two images are copies of one picture."""

_WAVES: Ints = np.array(sorted(np.ndindex(6, 6), key=lambda wave: np.hypot(*wave))[1:33])
MIRROR = np.where(_WAVES[:, 1] % 2, -1, 1).astype(np.float32)
"""Times a descriptor, that of the mirror image."""
WINDOWS = np.array(
    [[(0, 1), (0, 1)], [(0.06, 0.94), (0.06, 0.94)]]
    + [[rows, columns] for rows in ((0, 0.925), (0.075, 1)) for columns in ((0, 0.925), (0.075, 1))]
)
"""Top and bottom, left and right. Any crop of up to a tenth is close to one of these."""

_GRID = np.linspace(-1, 1, SIDE - 2, dtype=np.float32)
_REACH = (SIDE - 3) / 2
_SUBPIXELS = 32
_MAX_SHIFT = 0.15 * SIDE
_STEPS = (0.4, 0.62, 0.68)
"""For each step of alignment, the correlation below which a pair is given up."""
_BATCH = 512
_LEAST_FILLED = 0.125
_SAME_SHADING = 0.99
_SMOOTH_ALLOWANCE = 0.2
"""Compression wipes the faint detail off a smooth image, but leaves its shading just where it was."""


def _gaussian(positions: Array, size: int, sigma: float) -> Array:
    """A row of weights for each position, that samples a line of `size` pixels there."""
    weights = np.exp(-0.5 * ((positions[..., None] - np.arange(size)) / sigma) ** 2)
    weights[weights < 1e-6] = 0  # Denormal numbers are slow.
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True), np.float32)


def _projection(window: Array) -> Array:
    """From a miniature to the waves of one window. Finer waves are weaker in photographs, so weigh more."""
    along = (np.arange(4 * SIDE) + 0.5) / (4 * SIDE)
    waves = np.cos(np.pi * np.arange(_WAVES.max() + 1)[:, None] * along)
    rows, columns = (waves @ _gaussian((a + along * (b - a)) * SIDE - 0.5, SIDE, 0.6) for a, b in window)
    basis = rows[_WAVES[:, 0], :, None] * columns[_WAVES[:, 1], None, :]
    return np.asarray(basis.reshape(len(_WAVES), -1).T * np.hypot(*_WAVES.T), np.float32)


_PROJECTIONS = np.stack([_projection(window) for window in WINDOWS], axis=1)
_SAMPLERS = _gaussian(
    np.arange(-SIDE * _SUBPIXELS, 2 * SIDE * _SUBPIXELS).clip(0, (SIDE - 1) * _SUBPIXELS) / _SUBPIXELS,
    SIDE,
    0.6,
)
_BLUR = _gaussian(np.arange(len(_GRID)), len(_GRID), 1.5)
_SLOPE = np.asarray(np.gradient(np.eye(len(_GRID), dtype=np.float32), axis=0))


def descriptors(miniatures: Array, windows: slice = slice(0, 1)) -> Array:
    """Unit vectors, of shape (images, windows, waves). The first window is the whole image."""
    projections = _PROJECTIONS[:, windows]
    flat = projections.reshape(SIDE * SIDE, -1)
    found = np.empty((len(miniatures), *projections.shape[1:]), np.float32)
    for start in range(0, len(found), 8 * _BATCH):
        part = miniatures[start : start + 8 * _BATCH].reshape(-1, SIDE * SIDE).astype(np.float32)
        found[start : start + len(part)] = _unit((part @ flat).reshape(len(part), *found.shape[1:]))
    return found


def likeness(ones: Array, others: Array, small: Mask) -> Array:
    """For each pair of miniatures, up to 1.

    Small images are compared as they lie, and strictly: any two handwritten ones would match once aligned,
    and MTCNN's shifted and mirrored crops of a face are meant to be there.
    """
    scores = np.empty(len(ones), np.float32)
    for compare, rows in ((_as_they_lie, np.flatnonzero(small)), (_aligned, np.flatnonzero(~small))):
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            scores[batch] = compare(ones[batch].astype(np.float32), others[batch].astype(np.float32))
    return scores


def _as_they_lie(ones: Array, others: Array) -> Array:
    """`SAME` if no pixel differs by over 7% of the contrast. A speck on bare ground is not judged."""
    ground = np.median(ones, axis=(1, 2), keepdims=True)
    filled = (np.abs(ones - ground) > 16).mean(axis=(1, 2)) >= _LEAST_FILLED
    return np.asarray((1 - np.abs(ones - others).max(axis=(1, 2)) / 300) * filled)


def _aligned(ones: Array, others: Array) -> Array:
    """Lucas–Kanade over a shift and a stretch along each axis, from the best of the windows."""
    shading = _dot(*(_unit_images(each - each.mean(axis=(1, 2), keepdims=True)) for each in (ones, others)))
    others, warp = _first_guess(ones, others)
    scores = np.zeros(len(ones), np.float32)
    rows = np.arange(len(ones))
    for floor in _STEPS:
        one = _detail(ones[rows], warp / 2)
        other = _detail(others[rows], -warp / 2)
        hopeful = _dot(one, other) >= floor
        rows = rows[hopeful]
        warp = warp[hopeful] + _correction(one[hopeful], other[hopeful])
    one = _detail(ones[rows], warp / 2)
    other = _detail(others[rows], -warp / 2)
    within_reach = np.abs(warp).sum(axis=2).max(axis=1, initial=0) <= _MAX_SHIFT
    scores[rows] = _dot(_evened(one), _evened(other)) * within_reach
    return np.asarray(np.minimum(scores + _SMOOTH_ALLOWANCE * (shading >= _SAME_SHADING), 1))


def _first_guess(ones: Array, others: Array) -> tuple[Array, Array]:
    """`others`, mirrored where that fits better; and for each axis a shift and a stretch, in pixels."""
    one = descriptors(ones, slice(None))
    other = descriptors(others, slice(None))
    fits = [
        np.einsum("pwd,pd->pw", cropped, whole[:, 0])
        for turned in (other, other * MIRROR)
        for cropped, whole in ((one, turned), (turned, one))
    ]
    mirrored, of_other, window = np.unravel_index(np.hstack(fits).argmax(axis=1), (2, 2, len(WINDOWS)))
    low, high = np.moveaxis(WINDOWS[window], -1, 0)
    warp = np.stack([(low + high - 1) / 2 * SIDE, (high - low - 1) * _REACH], axis=-1)
    warp[of_other == 1] *= -1
    return np.where(mirrored[:, None, None], others[..., ::-1], others), warp.astype(np.float32)


def _detail(miniatures: Array, warp: Array) -> Array:
    """Resampled, without the broad shading that any two skies share, as unit vectors."""
    positions = (SIDE - 1) / 2 + _GRID * _REACH + warp[..., :1] + warp[..., 1:] * _GRID
    samplers = _SAMPLERS.take(np.rint((positions + SIDE) * _SUBPIXELS).astype(np.intp), axis=0, mode="clip")
    sampled = samplers[:, 0] @ miniatures @ np.ascontiguousarray(samplers[:, 1].swapaxes(1, 2))
    return _unit_images(sampled - _blurred(sampled))


def _correction(one: Array, other: Array) -> Array:
    mean = (one + other) / 2
    down = _SLOPE @ mean
    across = mean @ _SLOPE.T
    slopes = np.stack([down, down * _GRID[:, None], across, across * _GRID], axis=1)
    slopes = slopes.reshape(len(one), 4, len(_GRID) ** 2)
    normal = slopes @ slopes.swapaxes(1, 2) + 1e-3 * np.eye(4, dtype=np.float32)
    pull = slopes @ (other - one).reshape(len(one), len(_GRID) ** 2, 1)
    return np.asarray(np.linalg.solve(normal, pull).reshape(-1, 2, 2))


def _evened(detail: Array) -> Array:
    """With faint parts raised, so that one strong edge in common does not make a match."""
    return _unit_images(detail / np.sqrt(_blurred(detail**2) + 0.1 / len(_GRID) ** 2))


def _blurred(images: Array) -> Array:
    return np.asarray(_BLUR @ images @ _BLUR.T)


def _dot(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("pij,pij->p", one, other))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None] + 1e-6))


def _unit_images(images: Array) -> Array:
    return np.asarray(images / (np.sqrt(_dot(images, images))[:, None, None] + 1e-6))
