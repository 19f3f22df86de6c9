"""Annotations that begin after the sampled records."""

import json
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest

import curator
from curator.dataset import columns
from curator.document.confirmation import confirmed
from curator.document.query import query_for
from curator.layouts.image import pixels
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.datasets import FACE, detection_record, mtcnn_record, picture, write_examples
from tests.support.documents import setting

XMIN = "image/object/bbox/xmin"
SMALL = {"boxes": [(0, 0, 8, 8)], "size": (32, 24)}
BOXED = detection_record(**SMALL, keypoints=False)
MARKED = detection_record(**SMALL)
BARE = {name: value for name, value in BOXED.items() if "/object/" not in name}
EMPTY = detection_record(boxes=[], size=(32, 24))
IN_PIXELS = BOXED | {"image/object/bbox/xmax": [8.0], "image/object/bbox/ymax": [8.0]}
PLAIN = {"image": BARE["image/encoded"]}
MASK = pixels.encode(picture(32, 24)[..., :1] // 128)
NEGATIVE = mtcnn_record(3, side=12)

LATE = {
    "boxes": (BARE, BOXED, lambda layout: layout.name == "object-detection"),
    "keypoints": (BOXED, MARKED, lambda layout: layout.landmarks.skeleton == "face-5"),
    "keypoints after empty lists": (EMPTY, MARKED, lambda layout: layout.landmarks.count == 5),
    "pixels after empty lists": (EMPTY, IN_PIXELS, lambda layout: layout.boxes.units == "pixels"),
    "masks": (BOXED, BOXED | {"image/object/mask": [MASK]}, lambda layout: layout.masks.instances),
    "class masks": (PLAIN, PLAIN | {"segmentation": MASK}, lambda layout: layout.masks.classes),
    "labels": (PLAIN, PLAIN | {"label": 3}, lambda layout: layout.label.feature == "label"),
    "images": ({"label": 1}, PLAIN | {"label": 1}, lambda layout: layout.has_image),
    "home-made boxes": (
        PLAIN,
        PLAIN | {"boxes": [1.0, 2.0, 9.0, 9.0] * 2, "classes": [1, 2]},
        lambda layout: layout.boxes.label == "classes",
    ),
    "second boxes": (
        PLAIN | {"bbox": [1.0, 2.0, 9.0, 9.0]},
        PLAIN | {"bbox": [1.0, 2.0, 9.0, 9.0] * 2},
        lambda layout: not layout.boxes.single,
    ),
    "lists": (
        PLAIN | {"boxes": [1.0, 2.0, 9.0, 9.0] * 2},
        PLAIN | {"boxes": [1.0, 2.0, 9.0, 9.0] * 2, "difficult": [0, 1]},
        lambda layout: "difficult" in [each.feature for each in layout.objects.lists],
    ),
    "corners after zeros": (
        NEGATIVE,
        NEGATIVE | {"image/label": 1, "image/roi": [2.0, 2.0, 9.0, 9.0]},
        lambda layout: layout.name == "roi-pixels",
    ),
}


@pytest.fixture
def late(tmp_path):
    return write_examples(tmp_path / "late.tfrecord", [BARE] * 250 + [BOXED] + [BARE] * 5)


@pytest.fixture
def scans(monkeypatch):
    made, scan = [], columns.scan_columns
    monkeypatch.setattr(columns, "scan_columns", lambda *given: made.append(given) or scan(*given))
    return made


def run(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "curator", *map(str, arguments)], capture_output=True, text=True
    )


@pytest.mark.parametrize("case", LATE)
def test_one_record_in_the_middle_widens_the_layout(tmp_path, case):
    usual, rare, is_covered = LATE[case]
    path = write_examples(tmp_path / "d", [usual] * 200 + [rare] + [usual] * 3)
    with open_document([path]) as document:
        assert is_covered(confirmed(document.snapshot).layout)


def test_a_shard_that_was_not_sampled_widens_the_layout(tmp_path):
    for shard in range(7):
        write_examples(tmp_path / "set" / f"t-{shard}", [MARKED if shard == 3 else BARE] * 2)
    with curator.open(tmp_path / "set") as data:
        assert data[6].annotation.points[0] == pytest.approx(FACE * 8)
        assert data.filter("boxes > 0").numbers.tolist() == [6, 7]


def test_late_boxes_are_found_among_many_rare_features(tmp_path):
    records = [BARE | {f"note{number}": 1} for number in range(500)]
    with curator.open(write_examples(tmp_path / "d", [*records, BOXED])) as data:
        assert data.layout.boxes


def test_an_odd_record_takes_nothing_from_the_layout(tmp_path):
    records = [PLAIN | {"label": 1}] * 200 + [PLAIN | {"label": [1, 2]}]
    with curator.open(write_examples(tmp_path / "d", records)) as data:
        assert data.layout.label.feature == "label"


def test_late_boxes_are_mirrored_and_cropped(late, tmp_path):
    with curator.open(late) as data:
        data.take([250]).export(tmp_path / "mirrored", mirror=True)
    with curator.open(late) as data:
        assert sum(data.export(tmp_path / "crops", crop_objects=True).files.values()) == 1
    with curator.open(tmp_path / "mirrored") as data:
        assert data[1].features[XMIN].tolist() == [0.75]


def test_late_boxes_are_shown_counted_checked_and_edited(tmp_path):
    reversed_box = BOXED | {XMIN: [0.5]}
    path = write_examples(tmp_path / "d", [BARE] * 200 + [BOXED] * 5 + [reversed_box])
    assert json.loads(run("show", path, "--index", 200, "--json").stdout)["boxes"][0]["name"] == "cat"
    assert json.loads(run("stats", path, "--json").stdout)["boxes"] == 6
    assert json.loads(run("check", path, "--json", "--no-pixels").stdout)["counts"]["box-reversed"] == 1
    (edits := tmp_path / "e.jsonl").write_text('{"record": 200, "op": "delete-box", "box": 0}')
    assert run("export", path, "-o", tmp_path / "out", "--edits", edits).returncode == 0
    with curator.open(tmp_path / "out") as data:
        assert not len(data[200].features[XMIN])


def test_editing_an_early_record_starts_no_uneven_lists(tmp_path):
    path = write_examples(tmp_path / "d", [BOXED] * 200 + [MARKED | {"image/object/pose": [3]}] * 2)
    with curator.open(path) as data:
        with data.edit(0) as editor:
            editor.add_box([1, 1, 5, 5], 1)
        assert len(data[0].annotation.boxes) == 2
        assert len(data[0].features.get("image/object/pose", ())) in (0, 2)


@pytest.mark.parametrize("kept", ["label", "text"])
def test_classes_are_read_by_their_kind_under_either_key(tmp_path, kept):
    record = {name: value for name, value in BOXED.items() if "/class/" not in name}
    record[f"image/object/class/{kept}"] = ["square"] if kept == "label" else [4]
    with curator.open(write_examples(tmp_path / "d", [record])) as data:
        assert data[0].annotation.caption(0) == ("square" if kept == "label" else "4")


def test_a_worker_process_gets_the_widened_layout(late):
    with curator.open(late) as data, pickle.loads(pickle.dumps(data)) as copy:
        assert np.allclose(copy[250].annotation.boxes, [[0, 0, 8, 8]])


def test_a_chosen_layout_is_kept_and_its_gaps_are_named(late, tmp_path):
    with curator.open(late, layout="classification") as data:
        assert data.layout.boxes is None
        assert XMIN in data.export(tmp_path / "out", reencode="png").notes[0]
    assert XMIN in run("stats", late, "--layout", "classification").stderr


def test_a_chosen_layout_may_fit_later_records_only(late):
    with curator.open(late, layout="object-detection") as data:
        assert data[250].annotation.names == ("cat",)


def test_a_sample_that_was_right_costs_one_scan(tmp_path, scans):
    with open_document([write_examples(tmp_path / "d", [BOXED] * 200 + [BOXED | {"id": 7}])]) as document:
        assert not scans
        assert query_for(confirmed(document.snapshot)).snapshot is document.snapshot
    assert len(scans) == 1


def test_a_plain_export_does_not_scan(late, tmp_path, scans):
    with curator.open([late, write_examples(tmp_path / "more", [BARE])]) as data:
        data.export(tmp_path / "out", shuffle=True, shards=2)
    assert not scans


def test_a_save_frees_the_columns_of_the_files_that_it_replaced(tmp_path):
    with open_document([write_examples(tmp_path / "d", [BOXED] * 3)]) as document:
        replaced = document.dataset
        scanned = weakref.ref(query_for(document.snapshot).on_disk)
        document.apply(setting([0], {XMIN: [0.1]}))
        save(document)
        assert document.dataset is not replaced
        assert scanned() is None
