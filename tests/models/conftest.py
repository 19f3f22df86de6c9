"""Tests with real models, which `make test-models` runs. The first run downloads them."""

import os
from pathlib import Path

import pytest

from curator.models.catalogue import Download, download_model, find_model
from curator.models.worker import Worker

# Each test has a cache folder of its own, which must not take Hugging Face's with it.
_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
os.environ.setdefault("HF_HOME", str(_USER_CACHE / "huggingface"))


@pytest.fixture(scope="session")
def worker():
    """One for all the tests, since importing PyTorch takes seconds."""
    with Worker() as worker:
        yield worker


@pytest.fixture(scope="session")
def fetch(worker):
    """Gives the `Model` of a name."""

    def fetch(name):
        found = find_model(worker, name)
        return download_model(worker, found) if isinstance(found, Download) else found

    return fetch
