"""An object is the pixels of one colour: that under each click, or in the middle of the box.

The process dies at a prompt if the file `dies` is there, and waits while `waits` is.
"""

import os
import time
from pathlib import Path

import numpy as np

_images = {}


def embed(progress, folder, key, pixels):
    _images[key] = pixels
    with Path(folder, "embedded").open("a") as log:
        print(key, file=log)
    return {}


def segment(progress, folder, key, points, labels, box):
    while Path(folder, "waits").exists():
        time.sleep(0.01)
    if Path(folder, "dies").exists():
        os._exit(9)
    if key not in _images:
        return {}
    pixels = _images[key]
    clicks = list(zip(points, labels, strict=True))
    if box is not None:
        clicks.insert(0, (box.reshape(2, 2).mean(axis=0), 1))
    logits = np.full(pixels.shape[:2], -1, np.float32)
    for place, includes in clicks:
        x, y = (place * pixels.shape[1::-1]).astype(int)
        if pixels[y, x].any():
            logits[(pixels == pixels[y, x]).all(axis=2)] = 1 if includes else -1
    return {"logits": logits}
