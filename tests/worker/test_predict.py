"""`curator predict` with a stand-in detector, which finds a dog, a tv and a doubtful cat everywhere."""

import json

import pytest

from curator.opening import open_document
from curator.predictions.reading import load_predictions
from tests.support.datasets import detection_record, write_examples
from tests.support.models import write_model


@pytest.fixture
def pets(tmp_path):
    records = [detection_record(seed) | {"image/source_id": str(70 + seed)} for seed in range(2)]
    return write_examples(tmp_path / "pets.tfrecord", records)


@pytest.fixture
def predict(curator, model, pets, tmp_path):
    def run(*options, status=0):
        out = tmp_path / "found.json"
        printed = curator("predict", pets, "--model", model, "-o", out, *options, status=status)
        return printed, None if status else json.loads(out.read_text())

    return run


def test_classes_take_the_datasets_ids_by_name(predict):
    printed, found = predict()
    assert [(each["image_id"], each["category_id"]) for each in found] == [(70, 2), (70, 1), (71, 2), (71, 1)]
    assert (found[0]["bbox"], found[0]["score"]) == ([160, 40, 120, 160], 0.99)
    assert "Left out 2 boxes of classes that the dataset lacks: tv" in printed
    printed, found = predict("--classes", "tv=cat", "--min-score", 0.5, "--where", "record = 1")
    assert [(each["category_id"], each["score"]) for each in found] == [(2, 0.99), (1, 0.9)]
    assert "1 from the cache" in printed


def test_a_model_with_other_classes_is_refused(predict, model):
    write_model(model, classes={17: "face"})
    assert "Say which is which (--classes)" in predict(status=2)[0]
    assert "The model has no class “tv”" in predict("--classes", "tv=cat", status=2)[0]
    assert "The dataset has no class “cow”" in predict("--classes", "face=cow", status=2)[0]
    assert "not a list of pairs" in predict("--classes", "face", status=2)[0]


def test_ids_alone_are_a_guess(predict, model):
    write_model(model, classes={id_: f"LABEL_{id_}" for id_ in range(80)})
    printed, found = predict()
    assert "That is a guess" in printed
    assert [each["category_id"] for each in found[:3]] == [18, 72, 17]


def test_records_that_were_left_out_are_not_judged(predict, pets, tmp_path):
    predict("--where", "record = 1")
    with open_document([pets]) as document:
        predictions = load_predictions(document, [tmp_path / "found.json"])
    assert predictions.covered.tolist() == [1]
    assert "not run on are not judged: 1" in predictions.notes[-1]
