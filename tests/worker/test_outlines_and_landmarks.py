"""The arithmetic around the drawing models."""

import numpy as np
import pytest
from PIL import Image

from curator.geometry import Mask, Polygon, outlines
from curator.geometry.filling import fill
from curator.models.landmark_matching import match_landmarks, warp_towards
from curator.models.outlining import Click, Prompt, mask_of, shape_of
from tests.support.datasets import FACE

NOWHERE = np.full_like(FACE, np.nan)


@pytest.mark.parametrize("seed", range(20))
def test_a_window_is_enlarged_as_the_whole_map_would_be(seed):
    random = np.random.default_rng(seed)
    size = tuple(random.integers(40, 900, 2).tolist())
    offsets = np.indices((32, 32)) - random.uniform(0, 32, (2, 1, 1))
    logits = (random.uniform(2, 12) - np.hypot(*offsets)).astype(np.float32)
    whole = np.asarray(Image.fromarray(logits).resize(size, Image.Resampling.BILINEAR)) > 0
    mask = mask_of(logits, size, Prompt())
    assert (mask.in_image(size) != whole).sum() <= 2
    polygon = shape_of(mask, Polygon, size)
    assert len(polygon.vertices) < 60
    assert not outlines.crosses_itself(polygon)
    assert (fill(polygon, size).in_image(size) != whole).sum() < 0.05 * whole.sum() + 30


def test_a_speck_goes_unless_it_was_clicked():
    logits = np.full((32, 32), -1, np.float32)
    logits[2:12, 2:12] = logits[30, 30] = 1
    assert mask_of(logits, (32, 32), Prompt()).bounds() == (2, 2, 12, 12)
    assert mask_of(logits, (32, 32), Prompt(clicks=(Click(30.5, 30.5),))).bounds() == (2, 2, 31, 31)


def test_one_pixel_makes_a_polygon():
    assert shape_of(Mask(np.ones((1, 1), bool), 3, 4), Polygon, (9, 9)).area() > 0


def test_placed_landmarks_pull_the_others_along():
    placed = NOWHERE.copy()
    placed[:2] = FACE[:2] + 0.1
    warped = warp_towards(FACE, NOWHERE, placed)
    assert warped[:2] == pytest.approx(placed[:2], abs=0.002)
    assert (warped - FACE > 0.05).all()


def test_a_landmark_that_no_example_shows_is_not_matched_but_still_placed():
    patches = np.random.default_rng(0).normal(size=(16, 16, 200))
    patches /= np.linalg.norm(patches, axis=2, keepdims=True)
    example = FACE.copy()
    example[0], example[1] = np.nan, 5
    matches = match_landmarks(patches, [(patches, example)], FACE)
    assert np.isnan(matches[:2]).all()
    assert matches[2:] == pytest.approx(FACE[2:], abs=0.05)
    assert warp_towards(FACE, matches, NOWHERE) == pytest.approx(FACE, abs=0.05)
