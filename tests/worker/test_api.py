"""Running stand-in models from the Python API."""

import numpy as np
import pytest

import curator
from curator.errors import CuratorError
from tests.support.datasets import detection_record, write_examples


@pytest.fixture
def pets(tmp_path):
    with curator.open(write_examples(tmp_path / "pets", map(detection_record, [0, 1, 2, 0]))) as records:
        yield records


def test_a_download_needs_consent_and_the_embeddings_are_used(pets, hub, tmp_path):
    with pytest.raises(CuratorError, match=r"88 MB.*download=True"):
        pets.embed()
    assert not hub.exists()
    pets.take([1]).drop()
    pets.embed(download=True, out=tmp_path / "own.npy")
    assert np.isnan(np.load(tmp_path / "own.npy")[:, 0]).tolist() == [False, True, False, False]
    assert pets.similar(0).numbers.tolist() == [0, 3, 2]


def test_predictions_reach_the_checks_for_the_records_that_were_seen(pets, model):
    with pets.edit(2) as editor:
        editor.delete([1])
    notes = pets.take([1, 2]).predict(model)
    assert notes[0].endswith("say which class is which (classes=).")
    assert [finding.record for finding in pets.check("box-missing")] == [2]


def test_a_file_of_some_records_predictions_says_nothing_of_the_rest(pets, model, tmp_path):
    pets.take([1, 2]).predict(model, out=tmp_path / "results.json")
    expected = pets.evaluate().map
    pets.use_predictions(tmp_path / "results.json")
    assert pets.evaluate().map == pytest.approx(expected)
