"""Data that looks sound record by record, and still will not train."""

import io
import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from curator.audit import fix_all, run_audit, tensorflow_images
from curator.audit.coverage import not_checked
from curator.errors import CuratorError
from curator.layouts.image import pixels
from curator.messages.generated import caffe_bvlc_pb2
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, mtcnn_record, picture, write_examples, write_lmdb
from tests.support.photographs import jpeg

TFDS = Path(__file__).parents[1] / "data" / "tfds-boxes" / "1.0.0"
CLASS = "image/object/class/label"


def messages(check, *paths):
    with open_document(paths) as document:
        return [
            each.message for each in run_audit(document.snapshot, checks=[check]).findings.of_check(check)
        ]


def missing(*paths):
    return [message.split()[0] for message in messages("shard-missing", *paths)]


@pytest.fixture
def shards(tmp_path):
    names = ("train-00000-of-00003", "train-00002-of-00003", "val-00001-of-00002", "test-1-of-1")
    for seed, name in enumerate(names):
        write_examples(tmp_path / "set" / name, [mtcnn_record(seed, 12)])
    return tmp_path / "set"


def test_a_folder_a_glob_or_a_count_must_have_every_shard(shards):
    assert missing(shards) == ["train-00001-of-00003", "val-00000-of-00002"]
    assert missing(shards / "train@3") == missing(*shards.glob("train*")) == ["train-00001-of-00003"]
    assert missing(shards / "val*") == missing(shards / "val@2") == ["val-00000-of-00002"]


def test_one_shard_may_be_named_alone(shards):
    assert missing(shards / "val-00001-of-00002") == []
    assert missing(shards / "train-00000-of-00003", shards / ".." / "set" / "val-00001-of-00002") == []


def test_tensorflow_datasets_lists_its_own_shards(tmp_path):
    folder = shutil.copytree(TFDS, tmp_path / "faces" / "1.0.0")
    assert missing(folder) == []
    info = json.loads((folder / "dataset_info.json").read_text())
    info["splits"].append(info["splits"][0] | {"name": "test", "shardLengths": ["1"]})
    (folder / "dataset_info.json").write_text(json.dumps(info))
    (folder / "faces-train.tfrecord-00001").unlink()
    assert missing(folder.parent) == ["faces-train.tfrecord-00001", "faces-test.tfrecord-00000"]
    assert missing(folder / "*train*") == ["faces-train.tfrecord-00001"]
    assert missing(folder / "faces-train.tfrecord-00000") == []


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_an_empty_file_is_reported_alone_or_among_others(shards, compression):
    empty = write_examples(shards / "train-00001-of-00003", [], compression)
    expected = ["train-00001-of-00003 is empty: it holds no records."]
    assert messages("file-empty", shards) == messages("file-empty", empty) == expected


@pytest.mark.parametrize("name", ["ann.json", "a.xml", "list.txt", "boxes.csv"])
@pytest.mark.parametrize("content", [b"", b"\r\n \r\n", b"\xef\xbb\xbf"])
def test_an_empty_annotation_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CuratorError, match=f"{name} is empty"):
        open_document([tmp_path / name])


def test_raw_pixels_of_another_size(found, tmp_path):
    checks = ["image-raw-*"]
    sides = [24, 48, 48, 24, 48]
    crops = [mtcnn_record(seed, side) for seed, side in enumerate(sides)]
    assert found(crops, checks) == {"image-raw-size-mixed": [0, 3]}
    write_lmdb(tmp_path / "lmdb", [datum(seed, size=(side, 24)) for seed, side in enumerate(sides)])
    assert found(tmp_path / "lmdb", checks) == {"image-raw-size-mixed": [0, 3]}
    sized = [{"image_raw": picture(side, 24).tobytes(), "width": side, "height": 24} for side in sides]
    assert found(sized, checks) == {"image-raw-size-varies": [0, 3]}
    assert found([{"image": pixels.encode(picture(side, 24))} for side in sides], checks) == {}


def encoded(format_, mode="RGB", **options):
    out = io.BytesIO()
    Image.fromarray(picture(41, 30)).convert(mode).save(out, format_, **options)
    return out.getvalue()


def image_files():
    modes = {"JPEG": "L CMYK", "PNG": "RGBA LA 1 P", "BMP": "RGBA L 1 P", "GIF": "L", "WEBP": "RGBA"}
    for format_ in (*modes, "TIFF", "PPM", "JPEG2000"):
        whole = encoded(format_)
        yield from (whole, whole + bytes(7), whole[:-1], whole[:-2], whole[:-12])
        yield from (encoded(format_, mode) for mode in modes.get(format_, "L").split())
    for format_ in ("GIF", "WEBP", "PNG", "MPO"):
        yield encoded(format_, save_all=True, append_images=[Image.fromarray(picture(41, 30, 1))])
    yield encoded("JPEG", progressive=True)
    png = encoded("PNG")
    yield png[:-13] + bytes([png[-13] ^ 1]) + png[-12:]


def test_what_pillow_shows_is_refused_just_when_tensorflow_refuses_it(tf):
    judged = 0
    for data in image_files():
        try:
            pixels.decode(data)
        except CuratorError:
            continue
        try:
            tf.io.decode_image(data, channels=3, expand_animations=False)
            is_refused = False
        except tf.errors.InvalidArgumentError:
            is_refused = True
        assert bool(tensorflow_images.refusal(data)) == is_refused, (data[:16], len(data))
        judged += 1
    assert judged > 35


def test_a_tiff_is_an_error_for_tensorflow_but_not_for_caffe(found, tmp_path):
    files = [encoded("JPEG"), encoded("TIFF"), encoded("PNG")]
    assert found([{"image": data} for data in files], ["image-uns*"]) == {"image-unsupported": [1]}
    datums = [caffe_bvlc_pb2.Datum(data=data, encoded=True, label=1).SerializeToString() for data in files]
    write_lmdb(tmp_path / "lmdb", datums)
    assert found(tmp_path / "lmdb", ["image-uns*"]) == {}


def test_class_0_in_object_detection_records(found):
    records = [detection_record(seed) for seed in range(3)]
    records[1][CLASS] = [1, 0]
    assert found(records, ["class-zero*"]) == {"class-zero": [1]}
    assert found([{"image": encoded("PNG"), "label": 0}], ["class-zero*"]) == {}


def test_class_0_in_ssd_records(found, tmp_path):
    def annotated(class_):
        message = caffe_bvlc_pb2.AnnotatedDatum(datum=caffe_bvlc_pb2.Datum.FromString(datum()), type=0)
        box = message.annotation_group.add(group_label=class_).annotation.add().bbox
        box.xmin = box.ymin = 0.1
        box.xmax = box.ymax = 0.9
        return message.SerializeToString()

    write_lmdb(tmp_path / "lmdb", map(annotated, (1, 2, 0)))
    assert found(tmp_path / "lmdb", ["class-zero*"]) == {"class-zero": [2]}


@pytest.mark.parametrize(("name", "count"), [("pets", 1), ("background", 0)])
def test_a_label_map_keeps_id_0_for_the_background(tmp_path, name, count):
    path = write_examples(tmp_path / "train.record", [detection_record()])
    items = (f'item {{ id: {id_} name: "{each}" }}' for id_, each in enumerate((name, "cat", "dog")))
    path.with_name("label_map.pbtxt").write_text("\n".join(items))
    assert len(messages("class-zero", path)) == count


def test_fixing_everything_keeps_copies_that_disagree(opened):
    image = Image.fromarray(picture(160, 120))
    recoded = [{"image": jpeg(image), "label": 1}, {"image": pixels.encode(image), "label": 2}]
    boxed = [detection_record(), detection_record() | {CLASS: [2, 2], "image/object/class/text": ["dog"] * 2}]
    boxed[0] |= {CLASS: [1, 1], "image/object/class/text": ["cat"] * 2}
    for records, check in ((recoded, "duplicate-near"), (boxed, "duplicate-exact")):
        snapshot = opened(records)
        audit = run_audit(snapshot, checks=["duplicate-*"])
        assert audit.findings.counts() == {check: 2}
        assert fix_all(snapshot, audit) == []


def test_what_was_not_checked_is_said(opened):
    def gaps(records, checks=None):
        snapshot = opened(records)
        return " ".join(not_checked(snapshot, run_audit(snapshot, checks=checks).findings))

    detections = [detection_record(seed) for seed in range(30)]
    assert gaps(detections) == ""
    assert "absent classes (under 30 records)" in gaps(detections[:29])
    assert "checks were not run" in gaps(detections, ["box-*"])
    assert "takes 10 images" in gaps(detections[:2])
    assert "no images or duplicates were checked" in gaps([{"weight": 1.5}])
    assert "there is no label map" in gaps([{"image": encoded("PNG"), "label": 1}])
