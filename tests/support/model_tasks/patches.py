"""A patch is described by its hue. All black ones are alike."""

import numpy as np
from PIL import Image


def describe(progress, folder, crop):
    colours = np.asarray(Image.fromarray(crop).resize((16, 16), Image.Resampling.BOX), np.float32)
    patches = np.dstack([colours, np.full((16, 16), 30, np.float32)])
    return {"patches": patches / np.linalg.norm(patches, axis=2, keepdims=True)}
