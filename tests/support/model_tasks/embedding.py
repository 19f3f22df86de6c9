"""An embedding is the mean colour. The file `lives` says how many batches the model survives."""

import os
from pathlib import Path

import numpy as np

from curator.layouts.image.pixels import Undecodable
from curator.models.pictures import Picture


def embed(progress, folder, pictures):
    lives = Path(folder, "lives")
    if lives.exists():
        left = int(lives.read_text())
        if not left:
            os._exit(9)
        lives.write_text(str(left - 1))
    return {"answers": [_answer(Picture(**each)) for each in pictures]}


def _answer(picture):
    try:
        pixels = picture.rgb()
    except Undecodable as error:
        return {"problem": str(error)}
    parts = [pixels[box[1] : box[3], box[0] : box[2]] if box else pixels for box in picture.regions]
    return {"results": [part.mean((0, 1)).astype(np.float16) for part in parts]}
