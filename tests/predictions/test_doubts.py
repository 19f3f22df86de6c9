"""Findings and columns from predictions, and accepting them."""

import csv
import json
import subprocess
import sys

import curator
from curator.predictions.doubts import KINDS
from tests.predictions.sets import CAT, DOG, write_faulty, write_results, write_set


def test_the_command_finds_each_fault_and_ranks_spurious_boxes_last(tmp_path):
    truth, predictions = write_faulty(tmp_path)
    options = ["--predictions", predictions, "--no-pixels", "--json", "--scores", tmp_path / "scores.csv"]
    done = subprocess.run([sys.executable, "-m", "curator", "check", truth, *options], capture_output=True)
    findings = json.loads(done.stdout)["findings"]
    assert [(each["record"], each["check"]) for each in findings if each["check"] in KINDS] == list(
        enumerate(KINDS)
    )
    rows = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    doubts = [float(row["box_doubt"]) for row in rows]
    assert min(doubts[:3]) > doubts[3] > max(doubts[4:])


def test_columns_follow_edits_and_saves(tmp_path):
    truth, predictions = write_faulty(tmp_path)
    with curator.open(truth) as records:
        records.use_predictions(predictions)
        assert records.filter("eval.misses > 0").numbers.tolist() == [1, 2, 3]
        assert records.filter("prediction.outcome = 'false' and prediction.iou > 0.2").numbers.tolist() == [2]
        with records.edit(1) as editor:
            editor.set_class([1], "dog")
        assert records.filter("eval.false_positives > 0").numbers.tolist() == [0, 2]
        records.take(0).drop()
        records.save()
        assert records.filter("eval.false_positives > 0").numbers.tolist() == [1]
        assert records.evaluate().records == 11


def test_accepting_all_annotates_an_empty_set_once(tmp_path):
    results = [
        (1, 1, CAT, 0.9),
        (1, 1, [11, 11, 60, 50], 0.8),
        (1, 2, DOG, 0.3),
        (2, 2, [150, 100, 55, 60], 0.9),
    ]
    with curator.open(write_set(tmp_path, [], [1, 2, 3])) as records:
        records.use_predictions(write_results(tmp_path, results))
        assert records.evaluate().map is None
        assert records.filter("eval.doubt > 0.85").numbers.tolist() == [0, 1]
        assert records.accept_predictions(0.5) == 2
        assert records.accept_predictions(0.5) == 0
        assert [item.annotation.names for item in records] == [("cat",), ("dog",), ()]
        assert records[1].annotation.boxes.round().tolist() == [[150, 100, 200, 160]]
        records.export_review(tmp_path / "review.json")
    assert (tmp_path / "review.json").read_text().count("model-labelled") == 2
