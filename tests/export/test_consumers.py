"""What an export writes is what its trainer loads."""

import re
from xml.etree import ElementTree

import pytest

from curator.errors import Remedy
from tests.support.small_sets import (
    ON_PLATE,
    PLATE,
    read_description,
    write_coco,
    write_photo,
    write_split_set,
)

BOX = {"bbox": [10, 10, 20, 20]}
CAT = {"id": 1, "name": "cat"}


def label_map_beside(path):
    (found,) = path.parent.glob("*.pbtxt")
    return {int(id_): name for name, id_ in re.findall(r'name: "(.*)"\s+id: (\d+)', found.read_text())}


def lines_in(folder):
    (label,) = folder.glob("labels/train/*.txt")
    return [line.split() for line in label.read_text().splitlines()]


def test_renumbering_leaves_yolo_no_phantom_classes(exported, tmp_path):
    categories = [CAT, {"id": 18, "name": "dog"}, {"id": 90, "name": "brush"}]
    source = write_coco(tmp_path / "in", [BOX | {"category_id": 90}, BOX], categories)
    exported(source, tmp_path / "out", format="yolo", renumber_classes=True)
    assert read_description(tmp_path / "out")["names"] == {0: "cat", 1: "dog", 2: "brush"}
    assert [line[0] for line in lines_in(tmp_path / "out")] == ["2", "0"]
    exported(source, tmp_path / "merged", format="yolo", renumber_classes=True, remap_classes={"dog": "cat"})
    assert read_description(tmp_path / "merged")["names"] == {0: "cat", 1: "brush"}


def test_renumbering_frees_id_0_for_the_object_detection_api(exported, frames, tmp_path):
    source = write_split_set(tmp_path / "in")
    (warning,) = [note for note in exported(source).notes if "“cat” has id 0" in note]
    assert warning.remedy is Remedy.RENUMBER_CLASSES
    report = exported(source, renumber_classes=True)
    (path,) = report.files
    assert label_map_beside(path) == {1: "cat", 2: "dog"}
    assert [frame.annotation.classes for frame in frames(path)] == [(1,), (2,), (), (2,), (1,)]
    assert not any("id 0" in note for note in report.notes)


def test_an_unused_parent_category_stays_out_of_the_label_map(exported, tmp_path):
    categories = [{"id": 0, "name": "pets"}, CAT | {"supercategory": "pets"}]
    (path,) = exported(write_coco(tmp_path / "in", [BOX], categories)).files
    assert label_map_beside(path) == {1: "cat"}


def test_a_crowd_region_is_no_yolo_box(exported, tmp_path):
    source = write_coco(tmp_path / "in", [{"bbox": [0, 0, 90, 70], "iscrowd": 1}, BOX], [CAT])
    notes = exported(source, tmp_path / "out", format="yolo").notes
    (line,) = lines_in(tmp_path / "out")
    assert float(line[3]) == pytest.approx(0.2)
    assert any("Crowd regions were left out" in note for note in notes)


def test_yolo_gets_no_file_or_point_that_makes_ultralytics_discard_the_image(exported, tmp_path):
    stray = ON_PLATE | {"keypoints": [108, 10, 2, *ON_PLATE["keypoints"][3:]]}
    source = write_coco(tmp_path / "in", [stray], [PLATE], photo="a.gif")
    notes = " ".join(exported(source, tmp_path / "out", format="yolo").notes)
    assert [path.name for path in tmp_path.glob("out/images/train/*")] == ["a.png"]
    assert lines_in(tmp_path / "out")[0][5:8] == ["0", "0", "0"]
    assert "became PNGs" in notes
    assert "outside the image became unlabelled" in notes


def test_an_image_too_small_for_ultralytics_is_named(exported, tmp_path):
    write_photo(tmp_path / "in" / "dot.png", size=(8, 8))
    assert any("under 10 pixels" in note for note in exported(tmp_path / "in", format="yolo").notes)


def test_voc_lies_where_the_object_detection_api_looks(exported, tmp_path):
    out = tmp_path / "VOC2012"
    exported(write_coco(tmp_path / "in", [BOX], [CAT]), out, format="voc")
    (stem,) = (out / "ImageSets/Main/trainval.txt").read_text().split()
    root = ElementTree.parse(out / "Annotations" / f"{stem}.xml")
    assert (tmp_path / root.findtext("folder") / "JPEGImages" / root.findtext("filename")).is_file()
