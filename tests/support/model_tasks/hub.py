"""A hub with one model, whose cache is the folder that STAND_IN_HUB names."""

import os
from pathlib import Path

from tests.support.models import write_model


def find(progress, name):
    folder = Path(os.environ["STAND_IN_HUB"], name)
    if folder.exists():
        return {"folder": str(folder)}
    return {"files": ["model.safetensors"], "size": 88_250_943, "host": "hub.test"}


def download(progress, name, files, size):
    return {"folder": str(write_model(Path(os.environ["STAND_IN_HUB"], name)))}
