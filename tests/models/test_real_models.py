"""DINOv2 and DETR on scikit-image's photographs, and what the worker refuses to load."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from skimage import data

from curator.document.query import query_for
from curator.errors import CuratorError
from curator.layouts.image.pixels import encode
from curator.messages import Feature
from curator.models.catalogue import DETECTOR, EMBEDDER, Download, Model, find_model
from curator.models.detection import detect
from curator.models.embedding import embed
from curator.models.runner import Runner
from curator.models.worker import Worker
from curator.opening import open_document
from tests.support.datasets import write_examples

CAT, ASTRONAUT = data.chelsea()[:, 75:375], data.astronaut()[:300, 70:370]


def record(image, boxes=((0, 0, 1, 1),)):
    sides = zip(["xmin", "ymin", "xmax", "ymax"], np.array(boxes, float).T.tolist(), strict=True)
    return {
        "image/encoded": encode(image),
        **{f"image/object/bbox/{side}": values for side, values in sides},
        "image/object/class/label": Feature.of_ints([5, 6][: len(boxes)]),
        "image/object/class/text": ["person", "cat"][: len(boxes)],
    }


@pytest.fixture
def photos(tmp_path):
    """A cat, an astronaut, the cat mirrored in grey, and the astronaut beside the cat with a box each."""
    both = record(np.hstack([ASTRONAUT, CAT]), [(0, 0, 0.5, 1), (0.5, 0, 1, 1)])
    records = [record(CAT), record(ASTRONAUT), record(CAT[:, ::-1, 1]), both]
    return write_examples(tmp_path / "photos.tfrecord", records)


@pytest.fixture
def snapshot(photos):
    with open_document([photos]) as document:
        document.dataset.index()
        yield document.snapshot


def test_embeddings_tell_a_cat_from_an_astronaut(worker, fetch, snapshot):
    runner = Runner(worker, fetch(EMBEDDER))
    images = embed(runner, snapshot, np.arange(3)).embeddings.vectors.astype(float)
    cat, astronaut, grey_cat = images
    assert images.shape == (3, 384)
    assert cat @ grey_cat > 0.7 > 0.3 > cat @ astronaut
    boxes = embed(runner, snapshot, np.array([3]), objects=True).embeddings.vectors
    np.testing.assert_allclose(boxes, [astronaut, cat], atol=2e-3)


def test_the_command_gives_what_transformers_gives(fetch, photos, tmp_path):
    judge = """
import sys, numpy, transformers, PIL.Image
image = PIL.Image.open(sys.argv[2]).resize((224, 224), PIL.Image.Resampling.BICUBIC)
processor = transformers.AutoImageProcessor.from_pretrained(sys.argv[1])
inputs = processor(image, do_resize=False, do_center_crop=False, return_tensors="pt")
print(transformers.AutoModel.from_pretrained(sys.argv[1])(**inputs).last_hidden_state[0, 0].tolist())
"""
    (tmp_path / "cat.png").write_bytes(encode(CAT))
    words = [sys.executable, "-c", judge, fetch(EMBEDDER).folder, tmp_path / "cat.png"]
    expected = np.array(json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout))
    words = ["embed", photos, "--where", "record = 0", "-o", tmp_path / "own.npy"]
    subprocess.run([sys.executable, "-m", "curator", *words], check=True)
    np.testing.assert_allclose(
        np.load(tmp_path / "own.npy")[0], expected / np.linalg.norm(expected), atol=2e-3
    )


def test_the_detector_finds_the_astronaut_under_the_datasets_id(worker, fetch, snapshot):
    found = detect(Runner(worker, fetch(DETECTOR)), query_for(snapshot), np.array([1]), min_score=0.9)
    assert found.predictions.classes == ((5, "person"),)
    left, top, right, bottom = found.predictions.detections.corners[0]
    assert left < 60 and top < 40 and 230 < right <= 300 and 280 < bottom <= 300


def test_an_embedder_is_no_detector(worker, fetch):
    with pytest.raises(CuratorError, match="not an object detector"):
        worker.call("detection.detect", folder=fetch(EMBEDDER).folder, pictures=[], min_score=0.5)


def test_the_size_is_known_before_anything_is_fetched(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with Worker() as newcomer:
        found = find_model(newcomer, EMBEDDER)
    assert isinstance(found, Download)
    assert "88 MB" in str(found)
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_fetched_model_needs_no_network(fetch, monkeypatch):
    model = fetch(EMBEDDER)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with Worker() as offline:
        assert find_model(offline, EMBEDDER) == model
        with pytest.raises(CuratorError, match="Cannot fetch nobody/nothing"):
            find_model(offline, "nobody/nothing")


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "code of its own"),
        ({"attn_implementation": "someone/kernel"}, "kernels from elsewhere"),
        ({"transformers_weights": "adapter_model.bin"}, "other weights"),
        ({"num_hidden_layers": 13}, "lacks 18 weights"),
    ],
)
def test_a_model_that_is_not_just_its_weights_is_refused(
    worker, fetch, snapshot, tmp_path, settings, refusal
):
    folder = Path(shutil.copytree(fetch(EMBEDDER).folder, tmp_path / "model"))
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | settings))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(CuratorError, match=refusal):
        embed(Runner(worker, Model("model", str(folder))), snapshot, np.arange(1))
    assert not (tmp_path / "ran").exists()
