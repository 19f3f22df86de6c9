"""An export to a set's own format keeps what records do not hold. Any other export names it."""

from xml.etree import ElementTree

import pytest
import yaml
from pycocotools.coco import COCO

from curator.export import Plan, export, preview
from tests.support.documents import drop
from tests.support.sets import BOX, LINE, NEW_LINE, SIDES, coco, edit, text

OUTLINE = [[1, 1, 9, 1, 9, 9]]
SHAPE = {"label": "cat", "shape_type": "rectangle", "points": [[1, 2], [9, 9]], "description": "asleep"}
VOC = (
    "<annotation>\r\n <folder>old</folder>\r\n <filename>old.png</filename>\r\n <owner>me</owner>\r\n"
    f" <object><name>cat</name>{SIDES}<part><name>head</name></part><actions>nap</actions></object>\r\n"
    "</annotation>\r\n"
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def rich_coco(image="a.png", category=1):
    rows = [{"id": 70, "bbox": [1, 1, 8, 8], "mine": {"k": 1}}, {"id": 71, "bbox": [1, 1, 8, 8], "area": 32}]
    rows[1]["segmentation"] = OUTLINE
    rows.append({"id": 72, "caption": "no box"})
    categories = [{"id": category, "name": "cat", "supercategory": "pet"}]
    data = coco(*(row | {"category_id": category} for row in rows), categories=categories, image=image)
    data["images"][0]["license"] = 4
    return data | {"info": {"year": 2020}, "licenses": [{"id": 4}]}


def test_coco_keeps_ids_outlines_and_unknown_keys(make, out):
    document = make("a.png", {"ann.json": rich_coco()})
    edit(document, 0, "move_box", 0, BOX)
    assert preview(document.snapshot, out, Plan("coco")).losses == ()
    assert not any("left out" in note for note in export(document.snapshot, out, Plan("coco")).notes)
    saved = COCO(out / "annotations.json")
    assert saved.anns[70]["bbox"] == [10, 20, 40, 40] and saved.anns[70]["mine"] == {"k": 1}
    assert (saved.anns[71]["segmentation"], saved.anns[71]["area"]) == (OUTLINE, 32)
    assert saved.anns[72]["caption"] == "no box" and saved.cats[1]["supercategory"] == "pet"
    assert saved.imgs[1] == {"id": 1, "file_name": "a.png", "license": 4, "width": 100, "height": 80}
    assert (saved.dataset["info"], saved.dataset["licenses"]) == ({"year": 2020}, [{"id": 4}])


def test_joined_coco_files_get_distinct_ids_and_one_list_of_classes(make, out):
    texts = {"train/_annotations.coco.json": rich_coco(), "val/_annotations.coco.json": rich_coco(category=7)}
    document = make("train/a.png val/a.png", texts)
    export(document.snapshot, out, Plan("coco", keep_splits=False))
    saved = COCO(out / "annotations.json")
    assert [image["file_name"] for image in saved.imgs.values()] == ["a.png", "a-2.png"]
    assert len(saved.anns) == 6 and [len(rows) for rows in saved.imgToAnns.values()] == [3, 3]
    assert list(saved.cats) == list(saved.catToImgs) == [1]


def test_voc_keeps_its_text_through_a_new_split(make, out):
    texts = {f"Annotations/{stem}.xml": VOC for stem in ("a b", "c", "d")}
    document = make("c.png d.png", texts | {"ImageSets/Main/cat_train.txt": "c 1\n", "a b.png": ""})
    document.apply(drop([len(document.snapshot) - 1]))
    number = len(document.snapshot) - 2
    edit(document, number, "move_box", 0, BOX)
    notes = export(document.snapshot, out, Plan("voc", split={"train": 1})).notes
    assert any("cat_train.txt" in note for note in notes) and not any("“part”" in note for note in notes)
    assert [path.name for path in (out / "Annotations").iterdir()] == ["c.xml"]
    root = ElementTree.parse(out / "Annotations/c.xml").getroot()
    tags = ("folder", "filename", "owner", "size/width", "object/part/name", "object/bndbox/xmax")
    assert [root.findtext(tag) for tag in tags] == ["out", "c.png", "me", "100", "head", "50"]


def test_yolo_keeps_digits_and_other_keys(make, out):
    exact = "0 0.123456789 0.5 0.2 0.2\n"
    texts = {"labels/train/a.txt": LINE + exact, "labels/val/a.txt": exact}
    texts["data.yaml"] = "path: /old\ntrain: images/train\nval: images/val\nnames: [cat]\nmine: {v: 2}\n"
    document = make("images/train/a.png images/val/a.png", texts)
    edit(document, 0, "move_box", 0, BOX)
    export(document.snapshot, out, Plan("yolo", keep_splits=False))
    assert [text(out / f"labels/train/{stem}.txt") for stem in ("a", "a-2")] == [
        f"0 {NEW_LINE}{exact}",
        exact,
    ]
    description = yaml.safe_load(text(out / "data.yaml"))
    assert description["mine"] == {"v": 2} and "path" not in description


@pytest.mark.parametrize(
    ("texts", "parts"),
    [
        (
            {"ann.json": rich_coco()},
            ["mine", "info", "licenses", "images/license", "categories/supercategory"],
        ),
        (
            {"a.json": {"shapes": [SHAPE], "imagePath": "a.png", "camera": 2}},
            ["camera", "shapes/description"],
        ),
        ({"a.xml": VOC}, ["part", "owner", "object/actions"]),
        ({"a.txt": LINE, "data.yaml": "train: .\nnames: [cat]\nmine: 1\n"}, ["mine"]),
    ],
)
@pytest.mark.parametrize(
    "plan", [Plan("tfrecord"), *(Plan(name, resize="50") for name in ("coco", "voc", "yolo"))]
)
def test_what_is_not_carried_is_named_before_and_after(make, out, texts, parts, plan):
    snapshot = make("a.png", texts).snapshot
    for said in (preview(snapshot, out, plan).losses, export(snapshot, out, plan).notes):
        assert [part for part in parts if part not in " ".join(said)] == []
