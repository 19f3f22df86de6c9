"""`--embeddings`, `--probabilities` and `--scores`."""

import csv
import json

import numpy as np

from tests.support.datasets import payloads
from tests.support.embedded import COUNT, TRUTH, WRONG, write_labelled


def test_check_finds_wrong_labels_and_scores_every_record(curator, tmp_path):
    path, vectors = write_labelled(tmp_path)
    scores = tmp_path / "scores.csv"
    printed = curator("check", path, "--embeddings", vectors, "--no-pixels", "--json", "--scores", scores)
    assert json.loads(printed)["counts"] == {"label-suspect": len(WRONG)}
    rows = list(csv.DictReader(scores.read_text().splitlines()))
    assert [int(row["record"]) for row in rows] == list(range(COUNT))
    doubted = {
        int(row["record"]): int(row["suggested_label"]) for row in rows if float(row["label_doubt"]) > 0.5
    }
    assert doubted == {number: TRUTH[number] for number in WRONG}


def test_check_takes_probabilities_and_never_relabels_unseen(curator, tmp_path):
    path, _ = write_labelled(tmp_path)
    np.save(tmp_path / "p.npy", np.eye(3)[TRUTH])
    options = ("--probabilities", tmp_path / "p.npy", "--no-pixels", "--fix-edits", tmp_path / "e.jsonl")
    printed = curator("check", path, *options)
    assert "label-suspect: 3 warnings" in printed and "changes 0 records" in printed


def test_refusals_name_the_cause(curator, tmp_path):
    path, vectors = write_labelled(tmp_path)
    assert "neither a file nor a feature" in curator("check", path, "--embeddings", "vectr", status=2)
    assert "list of floats" in curator("check", path, "--embeddings", "image/encoded", status=2)
    assert "--embeddings" in curator("check", path, "--only", "label-suspect", status=2)
    assert "--embeddings" in curator("check", path, "--scores", tmp_path / "s.csv", status=2)
    assert vectors.name in curator("check", path, "--embeddings", vectors, "--scores", vectors, status=2)


def test_export_takes_a_diverse_sample(curator, tmp_path):
    path, vectors = write_labelled(tmp_path)
    curator("export", path, "-o", tmp_path / "few.tfrecord", "--embeddings", vectors, "--diverse", 3)
    everything = payloads(path)
    assert sorted(TRUTH[everything.index(each)] for each in payloads(tmp_path / "few.tfrecord")) == [0, 1, 2]
