"""SAM and DINOv2 themselves, on scenes whose answers are known."""

import numpy as np
from PIL import Image, ImageDraw

from curator.geometry import Box
from curator.layouts.mean_shapes import shape_in_box
from curator.models.catalogue import EMBEDDER, SEGMENTER
from curator.models.landmark_proposals import find_examples, propose_landmarks
from curator.models.outlining import Click, Outliner, Prompt
from curator.opening import open_document
from tests.support.datasets import write_examples
from tests.support.drawn_scenes import dotted_face


def test_sam_outlines_from_a_click_or_a_box_and_takes_corrections(worker, fetch):
    image = Image.new("RGB", (600, 300), "gray")
    ImageDraw.Draw(image).ellipse((60, 60, 240, 220), "red")
    ImageDraw.Draw(image).polygon([(380, 250), (460, 60), (560, 250)], "blue")
    pixels = np.asarray(image)
    disc, triangle = pixels[..., 0] == 255, pixels[..., 2] == 255
    outliner = Outliner(worker, fetch(SEGMENTER), pixels)

    def overlap(prompt, truth):
        found = outliner.mask(prompt).in_image(image.size)
        return (found & truth).sum() / (found | truth).sum()

    assert overlap(Prompt(clicks=(Click(150, 140),)), disc) > 0.95
    assert overlap(Prompt(Box(365, 45, 575, 265)), triangle) > 0.95
    assert overlap(Prompt(Box(50, 50, 570, 260), (Click(460, 180), Click(150, 140, False))), triangle) > 0.9


def test_proposed_landmarks_beat_the_mean_shape(worker, fetch, tmp_path):
    new, truth = dotted_face((12, -9), has_points=False)
    with open_document([write_examples(tmp_path / "faces.tfrecord", [dotted_face()[0], new])]) as document:
        frame = document.snapshot.frame(1)
        examples = find_examples(document.snapshot, 1, frame, 0, 5)
        guess = propose_landmarks(worker, fetch(EMBEDDER), frame, 0, examples)
    errors = np.linalg.norm(shape_in_box(frame.annotation, 0, guess.shape) - truth, axis=1)
    assert errors.mean() < 8  # The mean shape is 15 off.
