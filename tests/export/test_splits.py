"""A dataset's own splits: read, filtered, checked, and kept or replaced by an export."""

import shutil
from pathlib import Path

import pytest

import curator
from curator.errors import CuratorError
from tests.support.datasets import detection_record, write_examples
from tests.support.small_sets import (
    DOG_LINE,
    read_description,
    write_coco,
    write_photo,
    write_split_set,
    write_yolo,
)

SPLITS = {"a": "train", "b": "train", "c": "train", "d": "val", "e": "val"}


@pytest.fixture
def source(tmp_path):
    return write_split_set(tmp_path / "in")


def splits_in(*paths):
    with curator.open(*paths) as data:
        return {Path(item.features["image/filename"][0].decode()).stem: item.split for item in data}


@pytest.mark.parametrize("format_", ["coco", "voc", "yolo"])
def test_annotation_sets_keep_the_splits(source, exported, tmp_path, format_):
    report = exported(source, tmp_path / "out", format=format_)
    assert splits_in(tmp_path / "out") == SPLITS
    assert not any("split" in note for note in report.notes)


def test_records_state_their_split_and_become_shards_on_request(source, exported):
    report = exported(source)
    assert splits_in(*report.files) == SPLITS
    assert any("splits are written together" in note for note in report.notes)
    files = exported(source, keep_splits=True).files
    assert {path.name: count for path, count in files.items()} == {
        "set-train-00000-of-00001": 3,
        "set-val-00000-of-00001": 2,
    }


def test_a_new_split_replaces_the_old_one_in_the_records(source, exported):
    (merged,) = exported(source).files
    for path in exported(merged, split={"fit": 3, "held": 2}).files:
        assert set(splits_in(path).values()) == {path.name.split("-")[1]}


def test_merging_the_splits_is_named_as_a_loss(source, exported, tmp_path):
    report = exported(source, tmp_path / "out", format="yolo", keep_splits=False)
    assert len(list((tmp_path / "out/images/train").iterdir())) == 5
    assert any("image/split" in note for note in report.notes)


def test_a_lone_split_is_kept_on_request_and_otherwise_named(exported, tmp_path):
    source = write_yolo(tmp_path / "in", {"val/a": DOG_LINE})
    assert any("only split, “val”" in note for note in exported(source, format="coco").notes)
    exported(source, tmp_path / "out", format="coco", keep_splits=True)
    assert (tmp_path / "out/annotations/val.json").exists()


def test_keeping_is_refused_without_splits_or_with_new_ones(source, exported, tmp_path):
    with pytest.raises(CuratorError, match="no splits to keep"):
        exported(write_examples(tmp_path / "pets.record", [detection_record()]), keep_splits=True)
    with pytest.raises(CuratorError, match="not both"):
        exported(source, keep_splits=True, split={"train": 1})


def test_moved_records_are_filtered_and_exported_by_their_new_split(source, tmp_path):
    with curator.open(source) as data:
        data.take([0]).move_to_split("test")
        assert data.filter("split = 'test'").numbers.tolist() == [0]
        assert data.filter("split = 'train'").numbers.tolist() == [1, 2]
        data.export(tmp_path / "out", format="yolo")
    assert splits_in(tmp_path / "out") == SPLITS | {"a": "test"}


def test_a_split_s_name_cannot_lead_out_of_the_export(source, tmp_path):
    with curator.open(source) as data:
        data.take([0]).move_to_split("../../up")
        notes = data.export(tmp_path / "out", format="yolo").notes
    (moved,) = tmp_path.glob("out/images/*/a.jpg")
    assert any(f"is called “{moved.parent.name}”" in note for note in notes)


def test_splits_that_only_file_names_suggest_are_said_to_be_guessed(exported, tmp_path):
    for seed, name in enumerate(["pets_train.tfrecord", "pets_val2017.tfrecord"]):
        write_examples(tmp_path / "in" / name, [detection_record(seed)])
    report = exported(tmp_path / "in", tmp_path / "out", format="yolo")
    assert read_description(tmp_path / "out")["val"] == "images/val2017"
    assert any("splits were guessed" in note for note in report.notes)


def test_class_folders_keep_their_splits(exported, tmp_path):
    for seed, name in enumerate(["train/cat/a", "train/dog/b", "val/cat/c"]):
        write_photo(tmp_path / "in" / f"{name}.jpg", seed)
    exported(tmp_path / "in", tmp_path / "out", format="folders")
    assert splits_in(tmp_path / "out") == {"a": "train", "b": "train", "c": "val"}


def test_splits_that_number_their_classes_differently_are_matched_by_name(tmp_path):
    for split, names in {"train": ["plane", "ship"], "val": ["ship", "plane"]}.items():
        categories = [{"id": id_, "name": name} for id_, name in enumerate(names, 1)]
        write_coco(tmp_path / "in" / split, [{"bbox": [10, 10, 20, 20]}], categories, f"{split}.jpg")
    with curator.open(tmp_path / "in") as data:
        found = [(item.split, *item.annotation.classes, *item.annotation.names) for item in data]
    assert found == [("train", 1, "plane"), ("val", 2, "ship")]


def leaks_in(path):
    with curator.open(path) as data:
        return [(each.record, each.message) for each in data.check() if each.check == "duplicate-leak"]


def test_a_copy_is_a_leak_only_in_another_split(source):
    images = source.parent / "images"
    shutil.copy(images / "train/a.jpg", images / "train/b.jpg")
    assert leaks_in(source) == []
    shutil.copy(images / "train/c.jpg", images / "val/e.jpg")
    (first, _), (second, message) = sorted(leaks_in(source))
    assert (first, second) == (2, 4)
    assert "“val”" in message


def test_a_photo_in_two_lists_is_a_leak(tmp_path):
    source = write_yolo(tmp_path, {"train/a": "", "train/b": ""}, train="train.txt", val="val.txt")
    (tmp_path / "train.txt").write_text("./images/train/a.jpg\n./images/train/b.jpg\n")
    (tmp_path / "val.txt").write_text("./images/train/b.jpg\n")
    assert len(leaks_in(source)) == 2
