"""The export queue and the charts, through the Python API."""

import shlex
import subprocess
import sys

import numpy as np
import pytest

import curator
from tests.support.datasets import detection_record, mtcnn_record, payloads, write_examples

WIDE, TINY = (20, 20, 220, 120), (200, 150, 206, 200)


def animals_at(path, seeds):
    """Every record has a wide box. Those with an odd seed have a tiny one too."""
    return write_examples(path, [detection_record(seed, [WIDE, TINY][: 1 + seed % 2]) for seed in seeds])


@pytest.fixture
def one(tmp_path):
    with curator.open(animals_at(tmp_path / "a" / "train.tfrecord", range(4))) as data:
        yield data


@pytest.fixture
def other(tmp_path):
    with curator.open(animals_at(tmp_path / "b" / "Train.tfrecord", range(4, 7))) as data:
        yield data


def test_each_dataset_gets_an_output_of_its_own(one, other, tmp_path):
    reports = curator.export_all([one, other.filter("boxes = 2")], tmp_path / "out")
    written = {path.name: count for report in reports for path, count in report.files.items()}
    assert written == {"train.tfrecord": 4, "Train-2.tfrecord": 1}
    assert payloads(tmp_path / "out" / "Train-2.tfrecord") == payloads(tmp_path / "b" / "Train.tfrecord")[1:2]
    assert one[0].image.size, "the datasets stay open"


def test_a_merge_keeps_the_first_datasets_edits(one, other, tmp_path):
    one.take([0]).drop()
    curator.export_all([one, other.take([2])], tmp_path / "all.tfrecord", merge=True)
    expected = (
        payloads(tmp_path / "a" / "train.tfrecord")[1:] + payloads(tmp_path / "b" / "Train.tfrecord")[2:]
    )
    assert payloads(tmp_path / "all.tfrecord") == expected


def test_a_merge_that_would_lose_edits_is_refused(one, other, tmp_path):
    other.take([0]).drop()
    with pytest.raises(curator.CuratorError, match=r"Train\.tfrecord has unsaved edits"):
        curator.export_all([one, other], tmp_path / "all.tfrecord", merge=True)
    assert not (tmp_path / "all.tfrecord").exists()


def test_the_command_writes_what_export_does(one, tmp_path):
    chosen = one.filter("boxes = 2")
    chosen.export(tmp_path / "api.tfrecord", shuffle=True, seed=3)
    command = chosen.export_command(tmp_path / "shell.tfrecord", shuffle=True, seed=3)
    subprocess.run([sys.executable, "-m", *shlex.split(command)], check=True, capture_output=True)
    assert payloads(tmp_path / "shell.tfrecord") == payloads(tmp_path / "api.tfrecord")


def test_bars_count_these_records_against_the_whole(one):
    bars = one.take([0, 1, 2]).chart("Objects per image")
    assert (bars.titles, bars.totals.tolist(), bars.matching.tolist()) == (["1", "2"], [2, 2], [2, 1])
    assert bars.describe(2.0, 0.0) == "2: 1 of 2 records"
    assert one.filter(bars.condition(1, 1)).numbers.tolist() == [1, 3]


def test_a_chart_follows_pending_edits(one):
    assert one.chart("Class balance").totals.tolist() == [4, 2]
    with one.edit(1) as editor:
        editor.delete([1])
    one.take([0]).drop()
    assert one.chart("Class balance").totals.tolist() == [3, 1]


def test_a_part_of_a_density_selects_its_records(one):
    sizes = one.chart("Box sizes")
    assert sizes.counts.sum() == 6
    around_tiny = np.array([5.0, 49.0, 7.0, 51.0])
    assert one.filter(sizes.select(around_tiny, np.zeros(2))).numbers.tolist() == [1, 3]
    assert one.filter("boxes = 9").chart("Box sizes") is None


def test_every_listed_chart_can_be_made(tmp_path):
    path = write_examples(tmp_path / "data" / "crops.tfrecord", [mtcnn_record(seed) for seed in range(8)])
    with curator.open(path) as data:
        charts = {title: data.chart(title) for title in data.charts()}
        assert {"Label balance", "Landmarks", "image/label"} <= set(charts)
        assert charts["Landmarks"].records.tolist() == [1] * 5 + [5] * 5
        with pytest.raises(curator.CuratorError, match="Label balance"):
            data.chart("Labels")
