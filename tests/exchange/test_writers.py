import csv
import io

import numpy as np
import pytest
import yaml
from PIL import Image, ImageOps
from pyarrow import parquet
from pycocotools.coco import COCO

from curator.exchange import WRITERS
from curator.layouts.image import pixels
from tests.support.datasets import detection_record, features, mtcnn_record, picture, write_examples
from tests.support.documents import tree
from tests.support.exchange import opened, write_set

NAMES = {1: "no", 2: "crème & <brûlée>", 5: "traffic light", 90: "007"}
OBJECT = "image/object/"


def random_record(random, number, points, orientation=1):
    (width, height), count = random.integers(20, 90, 2), random.integers(1 if number == 0 else 0, 4)
    (exif := Image.Exif())[0x0112] = orientation
    Image.fromarray(picture(width, height, number)).save(image := io.BytesIO(), "jpeg", exif=exif)
    (xmin, xmax), (ymin, ymax) = np.sort(random.random((2, 2, count)), axis=1)
    ids, states = random.choice(list(NAMES), count), random.integers(0, 3, count * points)
    lists = {"bbox/xmin": xmin, "bbox/ymin": ymin, "bbox/xmax": xmax, "bbox/ymax": ymax, "class/label": ids}
    if points:
        xs, ys = random.random((2, count * points))
        lists |= {"keypoint/x": xs, "keypoint/y": ys, "keypoint/visibility": states}
    values = {OBJECT + name: each.tolist() for name, each in lists.items()}
    values[OBJECT + "class/text"] = [NAMES[id_] for id_ in ids]
    return features({"image/encoded": image.getvalue(), "image/filename": f"{number}.jpg", **values})


def source_of(tmp_path, records):
    write_examples(tmp_path / "source.tfrecord", records)
    return tmp_path / "source.tfrecord"


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("name", "tolerance"), [("coco", 0.002), ("voc", 0.5), ("yolo", 0.001)])
def test_a_round_trip_keeps_objects_and_image_bytes(tmp_path, name, tolerance, seed):
    random, points = np.random.default_rng(seed), [0, 5, 17, 3][seed % 4]
    source = source_of(tmp_path, [random_record(random, n, points, orientation=seed + 1) for n in range(6)])
    write_set(
        name, source, tmp_path / "out", {"train": range(4), "val": [4], "voting": [5]} if seed % 3 else None
    )
    for before, after in zip(opened(source)[0], opened(tmp_path / "out")[0], strict=True):
        old, new = before.annotation, after.annotation
        assert after.image.content == before.image.content
        assert (new.classes, new.names) == (old.classes, old.names)
        np.testing.assert_allclose(new.boxes, old.boxes, atol=tolerance)
        np.testing.assert_allclose(new.points.ravel(), old.points.ravel(), atol=0.002)
        assert new.visibility.tolist() == old.visibility.tolist()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_yolo_boxes_are_those_of_the_upright_picture(tmp_path, orientation):
    image, exif = Image.new("L", (80, 40)), Image.Exif()
    image.paste(255, (8, 8, 32, 16))
    exif[0x0112] = orientation
    image.save(data := io.BytesIO(), "jpeg", exif=exif, quality=100)
    record = detection_record(boxes=[(8, 8, 32, 16)], size=(80, 40), keypoints=False)
    write_set(
        "yolo", source_of(tmp_path, [record | features({"image/encoded": data.getvalue()})]), tmp_path / "out"
    )
    _, x, y, width, height = map(float, next((tmp_path / "out/labels/train").iterdir()).read_text().split())
    upright = ImageOps.exif_transpose(Image.open(data))
    box = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2]) * (upright.size * 2)
    assert tuple(box.round()) == upright.point(lambda value: 255 * (value > 128)).getbbox()


def test_pycocotools_reads_our_coco(tmp_path):
    source = source_of(tmp_path, [random_record(np.random.default_rng(n), n, 17) for n in range(3)])
    assert write_set("coco", source, tmp_path / "out") == []
    coco, frames = COCO(tmp_path / "out/annotations.json"), opened(source)[0]
    for image, frame in zip(coco.loadImgs(coco.getImgIds()), frames, strict=True):
        assert (tmp_path / "out/images" / image["file_name"]).read_bytes() == frame.image.content
        found, expected = coco.loadAnns(coco.getAnnIds(image["id"])), frame.annotation
        assert tuple(coco.cats[each["category_id"]]["name"] for each in found) == expected.names
        for each, box, states in zip(found, expected.boxes, expected.visibility, strict=True):
            assert each["bbox"] == pytest.approx([*box[:2], *(box[2:] - box[:2])], abs=0.001)
            assert each["keypoints"][2::3] == states.tolist()
            assert coco.cats[each["category_id"]]["keypoints"][0] == "nose"


@pytest.mark.parametrize("name", WRITERS)
def test_output_is_deterministic_and_the_preview_is_true(tmp_path, name):
    source = source_of(tmp_path, [mtcnn_record(seed) | features({"extra": 1}) for seed in range(4)])
    for run in ("first", "second"):
        (tmp_path / run).mkdir()
        left_out = write_set(name, source, tmp_path / run / "out")
    assert sorted(filter(None, tree(tmp_path / "first").values())) == sorted(
        filter(None, tree(tmp_path / "second").values())
    )
    frames, document = opened(source)
    preview = WRITERS[name].leaves_out(document.layout, list(frames[0].record))
    assert preview == left_out[: len(preview)]
    assert any("“extra”" in sentence for sentence in preview) == WRITERS[name].is_folder


@pytest.mark.parametrize("name", ["coco", "voc", "yolo", "folders"])
def test_names_from_the_data_stay_inside_and_apart(tmp_path, name):
    names = [
        "../../x.png",
        "C:\\X.PNG",
        "x.jpg",
        "x-2.png",
        "NUL.png",
        "..",
        "é.png",
        "e\u0301.png",
        "y" * 400,
    ]
    image = {
        "image/encoded": pixels.encode(picture(8, 8)),
        "image/class/label": 1,
        "image/class/text": "../up",
    }
    source = source_of(tmp_path, [features({**image, "image/filename": each}) for each in names])
    (tmp_path / "a/b").mkdir(parents=True)
    write_set(name, source, out := tmp_path / "a/b/out", {"../train": range(len(names))})
    written = [path for path in tmp_path.rglob("*") if path.suffix.lower() == ".png"]
    assert all(path.is_relative_to(out) for path in written)
    stems = {path.stem.lower().replace("e\u0301", "é") for path in written}
    assert len(stems) == len(names)
    assert "nul" not in stems


def test_class_folders_keep_ids_and_raw_pixels(tmp_path):
    source = source_of(tmp_path, [mtcnn_record(seed) for seed in range(4)])
    write_set("folders", source, tmp_path / "out")
    before, after = (
        {frame.annotation.label: frame.image.pixels().tobytes() for frame in opened(path)[0]}
        for path in (source, tmp_path / "out")
    )
    assert after == before


def test_yolo_says_when_it_must_change_an_id(tmp_path):
    record = detection_record(keypoints=False) | features({OBJECT + "class/label": [2, -1]})
    left_out = write_set("yolo", source_of(tmp_path, [record]), tmp_path / "out")
    assert any(sentence.startswith("Class -1 became 3") for sentence in left_out)
    assert list(yaml.safe_load((tmp_path / "out/data.yaml").read_text())["names"]) == [0, 1, 2, 3]


def test_tables_hold_every_feature_and_no_formula(tmp_path):
    extras = [{"=name": "=1+1", "blob": b"\xff\0", "mixed": -1}, {"mixed": "one", "late": [0.1, 0.2]}]
    source = source_of(tmp_path, [detection_record() | features(each) for each in extras])
    write_set("csv", source, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        one, two = csv.DictReader(file)
    assert (one["'=name"], one["blob"], one["mixed"], two["late"]) == (
        "'=1+1",
        "base64:/wA=",
        "-1",
        "[0.1, 0.2]",
    )
    write_set("parquet", source, tmp_path / "out.parquet", {"train": [0], "val": [1]})
    one, two = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert (one["=name"], one["blob"], two["mixed (2)"], two["split"]) == ("=1+1", b"\xff\0", "one", "val")
    assert one["boxes"][:4] == pytest.approx([20, 20, 120, 140])
    assert "image/encoded" not in one
