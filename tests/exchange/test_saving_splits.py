"""Saving a changed split in place, for each way in which sets keep their splits."""

import csv
import json

import pytest
import yaml
from pycocotools.coco import COCO

from curator.dataset.splits import SPLIT
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.documents import setting
from tests.support.sets import BOX, LINE, NEW_LINE, ROWS, VOC, assert_refused, coco, edit, labelme, text


def move_first(document, split):
    edit(document, 0, "move_box", 0, BOX)
    document.apply(setting([0], {SPLIT: split}))
    save(document)


def splits_in(folder):
    with open_document([folder]) as document:
        document.dataset.index()
        return {photo.entry.image.stem: photo.entry.split for photo in document.dataset.sources[0].photos}


@pytest.mark.parametrize("split", ["valid", "test"])
@pytest.mark.parametrize("suffix", ["xml", "json"])
def test_voc_and_labelme_files_move_with_their_photos(make, folder, suffix, split):
    content = VOC if suffix == "xml" else labelme(("cat", "rectangle", [[1, 2], [30, 40]]))
    stems = ["train/a", "train/b", "valid/c"]
    move_first(make(" ".join(f"{s}.png" for s in stems), {f"{s}.{suffix}": content for s in stems}), split)
    assert splits_in(folder) == {"a": split, "b": "train", "c": "valid"}
    assert "50" in text(folder / split / f"a.{suffix}")
    assert sorted(path.stem for path in (folder / "train").iterdir()) == ["b", "b"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "test: images/test\r\n"),
        ("test:\r\n", "test: images/test\r\n"),
        ("test: # optional\r\n", "test: images/test # optional\r\n"),
        ("test: images/test\r\n", "test: images/test\r\n"),
    ],
)
def test_yolo_starts_a_folder(make, folder, before, after):
    description = "train: images/train  # mine\r\n{}names: [cat]\r\n"
    texts = {"labels/train/a.txt": LINE, "labels/train/b.txt": LINE, "data.yaml": description.format(before)}
    move_first(make("images/train/a.png images/train/b.png", texts), "test")
    assert text(folder / "data.yaml") == description.format(after)
    assert yaml.safe_load(text(folder / "data.yaml"))["test"] == "images/test"
    assert text(folder / "labels/test/a.txt") == f"0 {NEW_LINE}"
    assert splits_in(folder) == {"a": "test", "b": "train"}


def test_darknet_starts_a_list(make, folder):
    texts = {"a.txt": LINE, "b.txt": LINE, "train.txt": "a.png\nb.png\n", "obj.names": "cat\n"}
    move_first(make("a.png b.png", texts | {"obj.data": "train = train.txt\nnames = obj.names\n"}), "valid")
    assert text(folder / "obj.data") == "train = train.txt\nvalid = valid.txt\nnames = obj.names\n"
    assert (text(folder / "train.txt"), text(folder / "valid.txt")) == ("b.png\n", "a.png\n")


def test_coco_starts_a_file_with_the_same_categories_and_licences(make, folder):
    train = coco({"bbox": [1, 1, 9, 9], "mine": 1}) | {"licenses": [{"id": 4}]}
    train["images"].append({"id": 2, "file_name": "b.png"})
    move_first(
        make("train2017/a.png train2017/b.png", {"annotations/instances_train2017.json": train}), "val"
    )
    saved = COCO(folder / "annotations/instances_val.json")
    assert saved.anns[1] == {"id": 1, "image_id": 1, "category_id": 1, "bbox": [10, 20, 40, 40], "mine": 1}
    assert saved.dataset["licenses"] == [{"id": 4}] and saved.cats[1]["name"] == "cat"
    assert json.loads(text(folder / "annotations/instances_train2017.json"))["annotations"] == []
    assert (folder / "val/a.png").exists()


@pytest.mark.parametrize("headings", [ROWS, ""])
def test_csv_starts_a_file(make, folder, headings):
    row = "{}.png,cat,{}\n" if headings else "{}.png,{},cat\n"
    texts = {"train_labels.csv": headings + row.format("a", "1,2,30,40") + row.format("b", "1,2,30,40")}
    move_first(make("a.png b.png", texts), "test")
    assert text(folder / "test_labels.csv") == headings + row.format("a", "10,20,50,60")
    assert list(csv.reader(text(folder / "train_labels.csv").splitlines()))[-1][0] == "b.png"
    assert splits_in(folder) == {"a": "test", "b": "train"}


def test_class_folders_start_a_split(make, folder):
    document = make("train/cat/a.png train/dog/b.png test/dog/c.png")
    document.apply(setting([1], {SPLIT: "val"}))
    save(document)
    assert (folder / "val/cat/a.png").exists()


@pytest.mark.parametrize(
    ("name", "split", "words"),
    [
        ("ann.json", "val", "An export can start splits"),
        ("train.json", "../x", "needs a usual name"),
        ("train.json", "", "without a split"),
    ],
)
def test_a_split_that_has_no_place_is_refused(make, folder, name, split, words):
    document = make("a.png", {name: coco({"bbox": BOX})})
    document.apply(setting([0], {SPLIT: split}))
    assert_refused(document, folder, words)


def test_a_move_out_of_the_open_file_is_refused(make, folder):
    train = coco({"bbox": BOX})
    train["images"].append({"id": 2, "file_name": "b.png"})
    make("a.png b.png", {"train.json": train}).close()
    with open_document([folder / "train.json"]) as document:
        document.apply(setting([0], {SPLIT: "val"}))
        assert_refused(document, folder, "whole folder")
