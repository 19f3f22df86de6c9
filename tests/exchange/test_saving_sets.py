"""What each format of annotation set saves in place, and what it refuses."""

import json
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import yaml
from PIL import Image

from curator.document.class_renaming import rename_class
from curator.errors import CuratorError
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.documents import drop, setting
from tests.support.sets import (
    BOX,
    LINE,
    NEW_LINE,
    ROWS,
    SIDES,
    VOC,
    assert_refused,
    coco,
    edit,
    labelme,
    text,
)

DIE_AT_RENAME = """
import os, pathlib, sys
from curator.cli import main
left = iter(range(int(sys.argv.pop())))
rename = pathlib.Path.replace
def replace(path, target):
    if target.suffix in (".png", ".txt") and next(left, None) is None:
        os._exit(9)
    return rename(path, target)
pathlib.Path.replace = replace
main()
"""


# Outlines


def test_a_coco_outline_and_its_area_stay_when_the_box_moves(make, folder):
    outlined = {"bbox": [5, 5, 9, 9], "segmentation": [[5, 5, 14, 5, 14, 14]], "area": 40.5}
    document = make("a.png", {"ann.json": coco({"bbox": [5, 5, 9, 8], "area": 72}, outlined)})
    edit(document, 0, "move_box", 1, BOX)
    edit(document, 0, "delete", [0])
    assert "outline" in save(document)[0]
    saved = json.loads(text(folder / "ann.json"))["annotations"]
    assert saved == [{"id": 2, "image_id": 1, "category_id": 1, **outlined, "bbox": [10, 20, 40, 40]}]


@pytest.mark.parametrize(
    "texts",
    [
        {"a.txt": "0 0.1 0.1 0.3 0.1 0.3 0.3\n"},
        {"a.json": labelme(("cat", "polygon", [[1, 1], [9, 1], [9, 9]]))},
    ],
)
def test_a_box_around_an_outline_is_not_saved(make, folder, texts):
    document = make("a.png", texts)
    edit(document, 0, "move_box", 0, BOX)
    assert_refused(document, folder, "extent of an outline")


def test_among_yolo_outlines_a_new_box_is_an_outline(make, folder):
    document = make("a.png", {"a.txt": "0 0.1 0.1 0.3 0.1 0.3 0.3"})
    edit(document, 0, "set_class", [0], 1)
    edit(document, 0, "add_box", BOX, 0)
    save(document)
    assert text(folder / "a.txt") == "1 0.1 0.1 0.3 0.1 0.3 0.3\n0 0.1 0.25 0.5 0.25 0.5 0.75 0.1 0.75"


# Landmarks and attributes


def put_points(document):
    points = np.array([[11, 12], [np.nan, np.nan], [30, 40]])
    edit(document, 0, "set_points", 0, points, np.array([HIDDEN, UNLABELLED, VISIBLE]))


def test_coco_landmarks_and_crowds(make, folder):
    posed = {"bbox": BOX, "keypoints": [11, 12, 2, 20.125, 20, 2, 0, 0, 0], "num_keypoints": 2}
    document = make("a.png", {"ann.json": coco(posed)})
    put_points(document)
    edit(document, 0, "set_value", "image/object/is_crowd", 0, 1)
    save(document)
    wanted = posed | {"keypoints": [11, 12, 1, 0, 0, 0, 30, 40, 2], "iscrowd": 1}
    assert text(folder / "ann.json") == json.dumps(coco(wanted))


def test_yolo_landmarks(make, folder):
    description = "train: .\nnames: [cat]\nkpt_shape: [3, 3]\n"
    document = make("a.png", {"data.yaml": description, "a.txt": "0 .5 .5 .2 .2 .110 .150 2 .2 .2 2 0 0 0\n"})
    put_points(document)
    edit(document, 0, "add_box", BOX, 0)
    save(document)
    blank = " 0.0 0.0 0" * 3
    assert (
        text(folder / "a.txt") == f"0 .5 .5 .2 .2 .110 .150 1 0.0 0.0 0 0.3 0.5 2\n0 {NEW_LINE[:-1]}{blank}\n"
    )


def test_voc_landmarks_and_flags(make, folder):
    points = "<keypoints><keypoint x='11.0' y='12'/><keypoint name='b' x='1' y='2'/><keypoint/></keypoints>"
    document = make("a.png", {"a.xml": VOC.replace("</object>", f"{points}</object>")})
    put_points(document)
    edit(document, 0, "set_value", "image/object/difficult", 0, 1)
    save(document)
    assert text(folder / "a.xml") == (
        f"<annotation><object><name>cat</name><difficult>1</difficult>{SIDES}<keypoints>"
        """<keypoint x='11.0' y='12' visible="0"/><keypoint name='b'/><keypoint x="30" y="40" visible="1"/>"""
        "</keypoints></object></annotation>"
    )


def test_labelme_points_go_with_their_box(make, folder):
    first = [("cat", "rectangle", [[1, 1], [9, 9]], 1), ("eye", "point", [[5, 5]], 1)]
    second = [("dog", "rectangle", [[20, 20], [40, 40]], 2), ("eye", "point", [[25, 25]], 2)]
    document = make("a.png", {"a.json": labelme(*first, *second)})
    edit(document, 0, "delete", [0])
    edit(document, 0, "move_landmark", 0, [26, 25])
    save(document)
    assert text(folder / "a.json") == json.dumps(labelme(second[0], ("eye", "point", [[26, 25]], 2)))
    edit(document, 0, "set_points", 0, np.array([[26, 25]]), np.array([HIDDEN]))
    assert_refused(document, folder, "hidden")


def test_the_first_box_of_a_turned_photo_is_saved_upright(make, folder):
    exif = Image.Exif()
    exif[0x0112] = 6
    document = make("a.jpg b.jpg", {"b.txt": LINE}, exif)
    edit(document, 0, "add_box", BOX, 0)
    save(document)
    assert text(folder / "a.txt") == "0 0.5 0.3 0.5 0.4\n"
    assert document.snapshot.frame(0).annotation.boxes[0] == pytest.approx(BOX, abs=1e-3)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"image/encoded": b"x"}, "the image itself"),
        ({"image/object/difficult": [1]}, "an object's “difficult”"),
        ({"image/class/label": 1}, "image/class/label"),
        ({"image/object/bbox/xmin": [0.1, 0.2]}, "differ in length"),
        ({"image/split": "test"}, "cannot move to “test”"),
    ],
)
def test_what_the_format_cannot_hold_is_named(make, folder, values, words):
    document = make("a.png", {"a.txt": LINE})
    document.apply(setting([0], values))
    assert_refused(document, folder, words)


# Classes


def rename_and_add(document, new_id):
    document.apply(rename_class(document.snapshot, "cat", "no", of_labels=False))
    edit(document, 0, "add_box", BOX, new_id, "it's")
    save(document)
    assert document.snapshot.frame(0).annotation.names == ("no", "it's")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("nc: 1\nnames: ['cat']  # mine\n", "nc: 2\nnames: ['no', 'it''s']  # mine\n"),
        ("names:\n  0: cat  # mine\nx: 1\n", 'names:\n  0: "no"  # mine\n  1: "it\'s"\nx: 1\n'),
        ("names:\n- cat", 'names:\n- "no"\n- "it\'s"'),
    ],
)
def test_yolo_classes(make, folder, old, new):
    rename_and_add(make("a.png", {"a.txt": LINE, "data.yaml": f"train: .\n{old}"}), 1)
    assert text(folder / "data.yaml") == f"train: .\n{new}"
    assert yaml.safe_load(new)["names"][0] == "no"


def test_darknet_classes(make, folder):
    texts = {"a.txt": LINE, "obj.names": "cat\n", "train.txt": "a.png\n"}
    rename_and_add(
        make("a.png", texts | {"obj.data": "classes = 1\ntrain = train.txt\nnames = obj.names\n"}), 1
    )
    assert text(folder / "obj.names") == "no\nit's\n"
    assert text(folder / "obj.data").startswith("classes = 2\n")


def test_coco_classes(make, folder):
    rename_and_add(make("a.png", {"ann.json": coco({"bbox": BOX})}), 7)
    assert json.loads(text(folder / "ann.json"))["categories"] == [
        {"id": 1, "name": "no"},
        {"id": 7, "name": "it's"},
    ]


@pytest.mark.parametrize("texts", [{"a.xml": VOC}, {"a.csv": f"{ROWS}a.png,cat,1,2,30,40"}])
def test_classes_that_have_only_names(make, texts):
    rename_and_add(make("a.png", texts), 2)


def test_relabelling_moves_a_photo_to_a_free_name(make, folder):
    document = make("train/cat/a.png train/dog/a.png train/dog/b.png val/dog/c.png val/owl/d.png")
    edit(document, 0, "set_label", "dog")
    document.apply(setting([2], {"image/split": "val"}))
    assert "a-2.png" in save(document)[0]
    photos = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.png"))
    assert photos == [
        "train/dog/a-2.png",
        "train/dog/a.png",
        "val/dog/b.png",
        "val/dog/c.png",
        "val/owl/d.png",
    ]
    assert not (folder / "train/cat").exists()


# Splits and drops


def move_first_to_val(document):
    edit(document, 0, "move_box", 0, BOX)
    document.apply(setting([0], {"image/split": "val"}))
    save(document)


def test_a_yolo_photo_moves_with_its_labels(make, folder):
    texts = {"labels/train/a.txt": LINE, "labels/val/b.txt": LINE}
    texts["data.yaml"] = "train: images/train\nval: images/val\nnames: [cat]\n"
    move_first_to_val(make("images/train/a.png images/val/b.png", texts))
    assert text(folder / "labels/val/a.txt") == f"0 {NEW_LINE}"
    assert (folder / "images/val/a.png").exists() and not (folder / "labels/train/a.txt").exists()


def test_yolo_lists_follow_a_move_and_the_drop_of_a_leak(make, folder):
    texts = {"a.txt": LINE, "b.txt": LINE, "train.txt": "./a.png\n./b.png\n", "val.txt": "./c.png\n./b.png\n"}
    document = make(
        "a.png b.png c.png", texts | {"data.yaml": "train: train.txt\nval: val.txt\nnames: [cat]\n"}
    )
    document.apply(drop([3]))
    move_first_to_val(document)
    assert (text(folder / "train.txt"), text(folder / "val.txt")) == ("./b.png\n", "./c.png\n./a.png\n")
    assert (folder / "b.png").exists() and (folder / "b.txt").exists()


def test_all_of_vocs_lists_follow(make, folder):
    lists = {
        "train": "a\nb\n",
        "val": "c\n",
        "trainval": "a\nb\nc\n",
        "cat_train": "a  1\nb -1\n",
        "cat_val": "",
    }
    texts = {f"ImageSets/Main/{name}.txt": lines for name, lines in lists.items()}
    document = make("a.png b.png c.png", texts | {f"Annotations/{stem}.xml": VOC for stem in "abc"})
    document.apply(drop([1]))
    move_first_to_val(document)
    saved = {name: text(folder / f"ImageSets/Main/{name}.txt") for name in lists}
    assert saved == {"train": "", "val": "c\na\n", "trainval": "a\nc\n", "cat_train": "", "cat_val": "a  1\n"}


def test_a_coco_image_takes_free_ids_and_the_classes_of_its_new_file(make, folder):
    val = partial(coco, categories=[{"id": 1, "name": "dog"}, {"id": 2, "name": "cat"}], image="b.png")
    train = coco({"bbox": [1, 1, 9, 9], "mine": 1})
    texts = {"train/_annotations.coco.json": train, "val/_annotations.coco.json": val({"bbox": BOX})}
    move_first_to_val(make("train/a.png val/b.png", texts))
    saved = json.loads(text(folder / "val/_annotations.coco.json"))
    assert saved["images"][1] == {"id": 2, "file_name": "a.png"}
    assert saved["annotations"][1] == {
        "id": 2,
        "image_id": 2,
        "category_id": 2,
        "bbox": [10, 20, 40, 40],
        "mine": 1,
    }
    assert (folder / "val/a.png").exists()


def test_csv_rows_move_and_an_image_without_boxes_keeps_one(make, folder):
    texts = {
        "train.csv": f"{ROWS}a.png,cat,1,2,30,40\nb.png,cat,1,2,30,40\n",
        "val.csv": f"{ROWS}c.png,cat,1,2,3,4",
    }
    document = make("a.png b.png c.png", texts)
    edit(document, 1, "delete", [0])
    move_first_to_val(document)
    assert text(folder / "train.csv") == f"{ROWS}b.png,,,,,\n"
    assert text(folder / "val.csv") == f"{ROWS}c.png,cat,1,2,3,4\na.png,cat,10,20,50,60"


# Bare photos, and kills


@pytest.mark.parametrize("format_", ["coco", "yolo", "voc", "labelme"])
def test_bare_photos_start_a_format_once(make, folder, format_):
    document = make("a.png b.png")
    edit(document, 0, "add_box", BOX, 1, "cat")
    with pytest.raises(CuratorError, match="Choose their format"):
        save(document)
    save(document, start_format=format_)
    edit(document, 1, "add_box", BOX, "cat")
    save(document)
    with open_document([folder]) as again:
        assert format_ in again.imported.title.lower()
        for annotation in (again.snapshot.frame(number).annotation for number in range(2)):
            assert annotation.names == ("cat",) and annotation.boxes[0] == pytest.approx(BOX, abs=1e-3)


@pytest.mark.parametrize("renames", [0, 1, 3])
def test_a_killed_apply_is_whole_or_absent(make, folder, tmp_path, renames):
    make("images/a.png images/b.png images/c.png", {f"labels/{stem}.txt": LINE for stem in "abc"}).close()
    lines = [{"record": number, "op": "move-box", "box": 0, "xyxy": BOX} for number in range(2)]
    edits = tmp_path / "edits.jsonl"
    edits.write_text("\n".join(map(json.dumps, [*lines, {"record": 2, "op": "drop"}])))
    command = [sys.executable, "-c", DIE_AT_RENAME, "apply", folder, "--edits", edits, str(renames)]
    assert subprocess.run(command, check=False).returncode == 9
    open_document([folder]).close()
    labels = {name: text(folder / "labels" / name) for name in os.listdir(folder / "labels")}  # noqa: PTH208
    assert labels == dict.fromkeys(["a.txt", "b.txt"], f"0 {NEW_LINE}")
    assert (tmp_path / ".set-dropped/images/c.png").exists()
