"""Describing each patch of an image with a vision transformer, so that places can be matched."""

import math
from typing import Any

import numpy as np
import torch
import transformers

from curator.arrays import Pixels
from curator.jobs import Progress
from curator.jobs.protocol import Values
from curator.models.tasks.loading import imagenet_batch, kept, load_model


@kept
def _load(folder: str) -> Any:
    return load_model(transformers.AutoModel, folder)


def describe(progress: Progress, folder: str, crop: Pixels) -> Values:
    """Give a unit vector for each patch of a square image, as rows × columns × length."""
    with torch.inference_mode():
        tokens = _load(folder)(pixel_values=imagenet_batch(crop[None])).last_hidden_state[0]
        side = math.isqrt(len(tokens))
        patches = torch.nn.functional.normalize(tokens[-side * side :], dim=1)  # The class token is first.
    return {"patches": np.asarray(patches.reshape(side, side, -1).cpu())}
