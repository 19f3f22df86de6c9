"""Stand-ins for models, which run in the real worker process and need no PyTorch."""

import json

import pytest

from curator.extras import Extra

COCO_CLASSES = {0: "N/A", 17: "cat", 18: "Dog", 72: "tv"}


def write_model(folder, weights=b"weights", classes=COCO_CLASSES):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"id2label": classes}))
    (folder / "model.safetensors").write_bytes(weights)
    return folder


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The extra seems installed. Gives the folder that downloads go to."""
    monkeypatch.setattr("curator.models.worker.TASKS", "tests.support.model_tasks")
    monkeypatch.setattr("curator.models.extra.EXTRA", Extra("models", ()))
    monkeypatch.setenv("STAND_IN_HUB", str(tmp_path / "hub"))
    return tmp_path / "hub"


@pytest.fixture
def model(hub, tmp_path):
    return write_model(tmp_path / "model")


@pytest.fixture
def without_extra(monkeypatch):
    monkeypatch.setattr("curator.models.extra.EXTRA", Extra("models", ("a_library_that_is_not_installed",)))
