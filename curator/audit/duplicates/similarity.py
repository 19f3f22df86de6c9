"""How alike two images are, judged from their thumbnails: 20×20 grey pixels each.

A descriptor holds a thumbnail's 32 lowest-frequency DCT coefficients, as a perceptual hash does, and is
enough to find candidates. `similarity` then aligns the two thumbnails by the Lucas–Kanade method, and takes
the normalised cross-correlation of what a high-pass filter leaves of them.

A *warp* has, for the vertical and then the horizontal axis, a shift and a stretch in pixels.
"""

import numpy as np

from curator.arrays import Array, Ints, Mask

THUMBNAIL_SIDE = 20
NEAR_DUPLICATE = 0.94
"""The similarity from which two images are copies of one picture."""

_FREQUENCIES: Ints = np.array(sorted(np.ndindex(6, 6), key=lambda frequency: np.hypot(*frequency))[1:33])
"""The vertical and horizontal frequency of each coefficient, the lowest first. The mean is left out."""
MIRROR_SIGNS = np.where(_FREQUENCIES[:, 1] % 2, -1, 1).astype(np.float32)
"""A descriptor times these is that of the mirror image."""
CROPS = np.array(
    [[(0, 1), (0, 1)], [(0.06, 0.94), (0.06, 0.94)]]
    + [[rows, columns] for rows in ((0, 0.925), (0.075, 1)) for columns in ((0, 0.925), (0.075, 1))]
)
"""The whole, the centre and four corners, as (top, bottom) and (left, right). Any crop of up to a tenth is
close to one of these."""

_GRID = np.linspace(-1, 1, THUMBNAIL_SIDE - 2, dtype=np.float32)
"""Where an aligned thumbnail is sampled along each axis. Its border is left out."""
_GRID_RADIUS = (THUMBNAIL_SIDE - 3) / 2
_SUBPIXELS = 32
_SAMPLING_SIGMA = 0.6
_MAX_SHIFT = 0.15 * THUMBNAIL_SIDE
_MIN_CORRELATIONS = (0.4, 0.62, 0.68)
"""For each iteration of the alignment, the correlation below which a pair is given up."""
_PAIRS_AT_ONCE = 512
_IMAGES_AT_ONCE = 4096
_MIN_FOREGROUND = 0.125
_SAME_SHADING = 0.99
_SAME_SHADING_BONUS = 0.2
"""Compression wipes the faint detail off a smooth image, but leaves its shading just where it was."""


def _gaussian_weights(positions: Array, size: int, sigma: float) -> Array:
    """Make a row of weights for each position, which samples a line of `size` pixels there."""
    weights = np.exp(-0.5 * ((positions[..., None] - np.arange(size)) / sigma) ** 2)
    weights[weights < 1e-6] = 0  # Denormal numbers are slow.
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True), np.float32)


def _cosine_basis(start: float, stop: float) -> Array:
    """Make a row of weights for each frequency, which takes the DCT of this part of a line of pixels."""
    steps = (np.arange(4 * THUMBNAIL_SIDE) + 0.5) / (4 * THUMBNAIL_SIDE)
    cosines = np.cos(np.pi * np.arange(_FREQUENCIES.max() + 1)[:, None] * steps)
    positions = (start + steps * (stop - start)) * THUMBNAIL_SIDE - 0.5
    return np.asarray(cosines @ _gaussian_weights(positions, THUMBNAIL_SIDE, _SAMPLING_SIGMA))


def _dct_matrix(crop: Array) -> Array:
    """Make the matrix from a thumbnail's pixels to the coefficients of one crop.

    Higher frequencies are weaker in photographs, so they are whitened: each is multiplied by its frequency.
    """
    vertical = _cosine_basis(*crop[0])
    horizontal = _cosine_basis(*crop[1])
    basis = vertical[_FREQUENCIES[:, 0], :, None] * horizontal[_FREQUENCIES[:, 1], None, :]
    return np.asarray(basis.reshape(len(_FREQUENCIES), -1).T * np.hypot(*_FREQUENCIES.T), np.float32)


def _sampling_weights() -> Array:
    """Make the weights for every subpixel position, from one side before the thumbnail to one after it."""
    subpixels = np.arange(-THUMBNAIL_SIDE * _SUBPIXELS, 2 * THUMBNAIL_SIDE * _SUBPIXELS)
    positions = subpixels.clip(0, (THUMBNAIL_SIDE - 1) * _SUBPIXELS) / _SUBPIXELS
    return _gaussian_weights(positions, THUMBNAIL_SIDE, _SAMPLING_SIGMA)


_DCT_MATRICES = np.stack([_dct_matrix(crop) for crop in CROPS], axis=1)
_SAMPLING_WEIGHTS = _sampling_weights()
_BLUR = _gaussian_weights(np.arange(len(_GRID)), len(_GRID), 1.5)
_GRADIENT = np.asarray(np.gradient(np.eye(len(_GRID), dtype=np.float32), axis=0))


def descriptors(thumbnails: Array, crops: slice = slice(0, 1)) -> Array:
    """Compute unit vectors, of shape (images, crops, coefficients). The first crop is the whole image."""
    matrices = _DCT_MATRICES[:, crops]
    matrix = matrices.reshape(THUMBNAIL_SIDE**2, -1)
    result = np.empty((len(thumbnails), *matrices.shape[1:]), np.float32)
    for start in range(0, len(result), _IMAGES_AT_ONCE):
        pixels = thumbnails[start : start + _IMAGES_AT_ONCE].reshape(-1, THUMBNAIL_SIDE**2).astype(np.float32)
        coefficients = (pixels @ matrix).reshape(len(pixels), *result.shape[1:])
        result[start : start + len(pixels)] = _normalise_vectors(coefficients)
    return result


def similarity(ones: Array, others: Array, are_small: Mask) -> Array:
    """Score each pair of thumbnails, up to 1.

    Small images are compared without alignment, and strictly: any two handwritten ones would match once
    aligned, and MTCNN's shifted and mirrored crops of a face are meant to be there.
    """
    scores = np.empty(len(ones), np.float32)
    for compare, chosen in ((_compare_pixels, are_small), (_compare_aligned, ~are_small)):
        rows = np.flatnonzero(chosen)
        for start in range(0, len(rows), _PAIRS_AT_ONCE):
            batch = rows[start : start + _PAIRS_AT_ONCE]
            scores[batch] = compare(ones[batch].astype(np.float32), others[batch].astype(np.float32))
    return scores


def _compare_pixels(ones: Array, others: Array) -> Array:
    """Score by the largest difference: 7% of the contrast gives `NEAR_DUPLICATE`.

    An image that is only a speck on a bare background scores 0.
    """
    background = np.median(ones, axis=(1, 2), keepdims=True)
    foreground = (np.abs(ones - background) > 16).mean(axis=(1, 2))
    largest_difference = np.abs(ones - others).max(axis=(1, 2))
    return np.asarray((1 - largest_difference / 300) * (foreground >= _MIN_FOREGROUND))


def _compare_aligned(ones: Array, others: Array) -> Array:
    """Score by correlation, after each image of a pair has been warped half way towards the other."""
    shading = _correlate(_standardise(ones), _standardise(others))
    others, warp = _initial_alignment(ones, others)
    scores = np.zeros(len(ones), np.float32)
    rows = np.arange(len(ones))
    for min_correlation in _MIN_CORRELATIONS:
        one = _warp_and_high_pass(ones[rows], warp / 2)
        other = _warp_and_high_pass(others[rows], -warp / 2)
        is_promising = _correlate(one, other) >= min_correlation
        rows = rows[is_promising]
        warp = warp[is_promising] + _lucas_kanade_step(one[is_promising], other[is_promising])
    one = _warp_and_high_pass(ones[rows], warp / 2)
    other = _warp_and_high_pass(others[rows], -warp / 2)
    is_slight = np.abs(warp).sum(axis=2).max(axis=1, initial=0) <= _MAX_SHIFT
    scores[rows] = _correlate(_normalise_local_contrast(one), _normalise_local_contrast(other)) * is_slight
    return np.asarray(np.minimum(scores + _SAME_SHADING_BONUS * (shading >= _SAME_SHADING), 1))


def _initial_alignment(ones: Array, others: Array) -> tuple[Array, Array]:
    """Try every crop of either image, mirrored and not. Return `others` the best way round, and the warp."""
    one = descriptors(ones, slice(None))
    other = descriptors(others, slice(None))
    cosines = [
        np.einsum("pcd,pd->pc", cropped, whole[:, 0])
        for either_way in (other, other * MIRROR_SIGNS)
        for cropped, whole in ((one, either_way), (either_way, one))
    ]
    best = np.hstack(cosines).argmax(axis=1)
    is_mirrored, other_is_cropped, crop = np.unravel_index(best, (2, 2, len(CROPS)))
    start, stop = np.moveaxis(CROPS[crop], -1, 0)
    shift = (start + stop - 1) / 2 * THUMBNAIL_SIDE
    stretch = (stop - start - 1) * _GRID_RADIUS
    warp = np.stack([shift, stretch], axis=-1)
    warp[other_is_cropped == 1] *= -1
    return np.where(is_mirrored[:, None, None], others[..., ::-1], others), warp.astype(np.float32)


def _warp_and_high_pass(thumbnails: Array, warp: Array) -> Array:
    """Resample thumbnails, take away the broad shading that any two skies share, and normalise them."""
    shift = warp[..., :1]
    stretch = warp[..., 1:]
    positions = (THUMBNAIL_SIDE - 1) / 2 + _GRID * _GRID_RADIUS + shift + stretch * _GRID
    subpixels = np.rint((positions + THUMBNAIL_SIDE) * _SUBPIXELS).astype(np.intp)
    weights = _SAMPLING_WEIGHTS.take(subpixels, axis=0, mode="clip")
    sampled = weights[:, 0] @ thumbnails @ np.ascontiguousarray(weights[:, 1].swapaxes(1, 2))
    return _normalise_images(sampled - _blur(sampled))


def _lucas_kanade_step(one: Array, other: Array) -> Array:
    """Solve the damped normal equations for the change of warp that best explains each difference."""
    mean = (one + other) / 2
    down = _GRADIENT @ mean
    across = mean @ _GRADIENT.T
    jacobian = np.stack([down, down * _GRID[:, None], across, across * _GRID], axis=1)
    jacobian = jacobian.reshape(len(one), 4, len(_GRID) ** 2)
    hessian = jacobian @ jacobian.swapaxes(1, 2) + 1e-3 * np.eye(4, dtype=np.float32)
    residual = (other - one).reshape(len(one), len(_GRID) ** 2, 1)
    return np.asarray(np.linalg.solve(hessian, jacobian @ residual).reshape(-1, 2, 2))


def _normalise_local_contrast(images: Array) -> Array:
    """Raise the faint parts, so that one strong edge in common does not make a match."""
    return _normalise_images(images / np.sqrt(_blur(images**2) + 0.1 / len(_GRID) ** 2))


def _blur(images: Array) -> Array:
    return np.asarray(_BLUR @ images @ _BLUR.T)


def _correlate(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("pij,pij->p", one, other))


def _standardise(images: Array) -> Array:
    return _normalise_images(images - images.mean(axis=(1, 2), keepdims=True))


def _normalise_vectors(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return np.asarray(vectors / (lengths[..., None] + 1e-6))


def _normalise_images(images: Array) -> Array:
    lengths = np.sqrt(_correlate(images, images))
    return np.asarray(images / (lengths[:, None, None] + 1e-6))
