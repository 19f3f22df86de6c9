"""Each check fires on its fault, stays quiet on the sound records beside it, and is cleared by its fix."""

import hashlib
import json

import numpy as np
import pytest
from PIL import Image, ImageFilter

from curator import sample
from curator.audit import CHECKS, fix, run_audit
from curator.layouts.image import pixels
from curator.messages import Feature
from curator.messages.generated import caffe_bvlc_pb2
from tests.support.datasets import (
    FACE,
    datum,
    detection_record,
    mtcnn_record,
    picture,
    write_examples,
    write_lmdb,
)
from tests.support.photographs import jpeg

BOX, POINT, CLASS = "image/object/bbox/", "image/object/keypoint/", "image/object/class/"
SIZE = (160, 120)
BOXES = ((10, 10, 60, 70), (80, 20, 140, 100))
FAULTY = 7


def scene(seed):
    """Smooth colours, with a hard edge."""
    image = Image.fromarray(picture(*SIZE, seed))
    image.paste("black", (4, 4, 10, 10))
    image.paste("white", (10, 4, 16, 10))
    return image


def with_image(data):
    return {"image/encoded": data, "image/key/sha256": hashlib.sha256(data).hexdigest()}


def sound(seed, boxes=BOXES, keypoints=True):
    record = detection_record(seed, boxes, SIZE, keypoints)
    return record | with_image(jpeg(scene(seed))) | {"image/channels": 3}


def with_face(points):
    """The first object's landmarks, as fractions of its box."""
    corners = np.array(BOXES).reshape(2, 2, 2) / SIZE
    both = corners[:, :1] + np.array([points, FACE]) * (corners[:, 1:] - corners[:, :1])
    return {POINT + "x": both[..., 0].ravel().tolist(), POINT + "y": both[..., 1].ravel().tolist()}


def with_box(corners):
    record = sound(FAULTY, (corners, BOXES[1]))
    return record | {name: [np.nan] * 5 + record[name][5:] for name in (POINT + "x", POINT + "y")}


def turned(code):
    exif = Image.Exif()
    exif[0x0112] = code
    return with_image(jpeg(scene(FAULTY), exif=exif))


FAULTS = {
    "feature-missing": {"image/encoded": None},
    "feature-type-mismatch": {"image/filename": 7},
    "lists-misaligned": {"image/object/difficult": [0, 0, 0]},
    "value-not-finite": {BOX + "ymin": [np.nan, 0.2]},
    "image-undecodable": with_image(jpeg(scene(FAULTY))[:1500]),
    "image-exif-rotated": turned(6),
    "image-cmyk": with_image(jpeg(scene(FAULTY).convert("CMYK"))),
    "image-size-mismatch": {"image/width": 161},
    "image-channels-mismatch": {"image/channels": 1},
    "image-format-mismatch": {"image/format": "png"},
    "image-digest-stale": {"image/key/sha256": "0" * 64},
    "image-blank": with_image(jpeg(Image.new("RGB", SIZE, "teal"))),
    "image-blurred": with_image(jpeg(scene(FAULTY).filter(ImageFilter.GaussianBlur(4)))),
    "image-dark": with_image(jpeg(scene(FAULTY).point(lambda level: level // 8))),
    "image-overexposed": with_image(jpeg(scene(FAULTY).point(lambda level: 200 + level // 5))),
    "image-odd-size": with_image(jpeg(scene(FAULTY).resize((800, 600), 0)))
    | {"image/width": 800, "image/height": 600},
    "box-reversed": with_box((60, 10, 10, 70)),
    "box-outside": with_box((10, 10, 60, 130)),
    "box-empty": with_box((10, 10, 10, 70)),
    "box-duplicate": sound(FAULTY, (*BOXES, BOXES[0])),
    "box-tiny": with_box((10, 10, 12, 12)),
    "box-extreme": with_box((10, 10, 150, 14)),
    "landmark-outside": with_face(np.array([[-0.21, 0.3], *FACE[1:]])),
    "landmarks-mirrored": with_face(FACE[[1, 0, 2, 4, 3]]),
    "landmark-far-from-box": with_face(FACE + np.array([1.2, 0])),
    "landmarks-odd-shape": with_face(FACE[[0, 1, 3, 2, 4]] + [[0, 0.5], [0, 0], [0, 0], [0, 0], [0, 0]]),
    "label-text-mismatch": {CLASS + "text": ["dog", "dog"]},
    "label-unknown": {CLASS + "label": [9, 2], CLASS + "text": ["cow", "dog"]},
}
ALSO = {"label-unknown": {"class-rare"}}
SOUND = [sound(seed) for seed in range(24)]


def spoiled(changes):
    record = {name: value for name, value in (SOUND[FAULTY] | changes).items() if value is not None}
    return [*SOUND[:FAULTY], record, *SOUND[FAULTY + 1 :]]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_by_its_check_alone_and_cleared_by_its_fix(opened, name):
    snapshot = opened(spoiled(FAULTS[name]))
    audit = run_audit(snapshot)
    assert audit.findings.counts() == dict.fromkeys({name, *ALSO.get(name, ())}, 1)
    [finding] = audit.findings.of_check(name)
    assert (finding.record, finding.severity) == (FAULTY, CHECKS[name].severity)
    if CHECKS[name].fixes:
        edit = fix(snapshot, audit.findings, name)
        fixed = snapshot.plus(edit)
        assert not audit.rechecked(fixed, edit.records).findings.of_check(name)
        assert not run_audit(fixed).findings.of_check(name)
        if not fixed.is_dropped(FAULTY) and "re-encodes" not in edit.title:
            assert fixed.record(FAULTY)["image/encoded"] == snapshot.record(FAULTY)["image/encoded"]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        sound(FAULTY, ()),
        dict.fromkeys(name for name in SOUND[0] if name.startswith("image/object/")),
        sound(FAULTY, ((0, 0, *SIZE),)),
        sound(FAULTY, (BOXES[0], BOXES[0])),
        with_face([[np.nan, np.nan], *FACE[1:]]),
        with_face(1 - FACE),
        {"image/format": "JPG"},
        {"image/object/difficult": Feature.of_ints([])},
        turned(1),
    ],
    ids=[
        *("clean", "no boxes", "no lists", "box fills image", "two classes in one place", "unlabelled point"),
        *("face upside down", "format spelt otherwise", "optional list empty", "upright by EXIF"),
    ],
)
def test_sound_records_raise_nothing(found, changes):
    assert found(spoiled(changes)) == {}


def test_mtcnn_crops_are_sound(found):
    records = sorted((mtcnn_record(seed) for seed in range(80)), key=lambda record: record["image/label"])
    close = {"image/roi": [0.0625, -0.0625, -0.125, 0.0625]}
    assert found([record | close if record["image/label"] == 1 else record for record in records]) == {}


def test_tfds_labels_count_from_zero(found, request):
    assert (
        found(request.config.rootpath / "tests/data/tfds-boxes", ["label-unknown", "side-file-stale"]) == {}
    )


def test_padding_is_not_an_empty_box(found):
    assert found([sound(seed, (BOXES[0], (0, 0, 0, 0)), keypoints=False) for seed in range(4)]) == {}


def test_the_sample_has_just_its_listed_faults(found, tmp_path):
    reported = found(sample.write_sample(tmp_path))
    assert sorted((number, name) for name in reported for number in reported[name]) == sorted(
        sample.FAULTS.items()
    )


def test_damage_is_reported_once(opened, tmp_path):
    path = write_examples(tmp_path / "train.record", SOUND[:3])
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data + data[:40])
    findings = run_audit(opened(path)).findings
    assert findings.counts() == {"record-damaged": 2}
    assert [finding.record for finding in findings.of_check("record-damaged")] == [None, 1]


def test_ranked_findings_come_worst_first(opened):
    dim = [sound(n) | with_image(jpeg(scene(n).point(lambda level, n=n: level // n))) for n in (30, 50, 40)]
    findings = run_audit(opened([*SOUND, *dim])).findings
    assert [finding.record for finding in findings.of_check("image-dark")] == [25, 26, 24]


def labelled(labels):
    return [
        {"image/encoded": pixels.encode(picture(16, 16, n)), "label": label} for n, label in enumerate(labels)
    ]


def test_classes_across_the_dataset(found):
    assert found(labelled([0, 1] * 30)) == {}
    assert found(labelled([0] * 30 + [1] * 30)) == {"labels-sorted": []}
    assert found(labelled([0, 1] * 30 + [2])) == {"class-rare": [60]}


def test_one_image_under_two_labels(found):
    records = labelled([0, 1, 0])
    assert found([*records, records[0], records[1] | {"label": 0}]) == {
        "duplicate-exact": [0, 1, 3, 4],
        "labels-conflict": [1, 4],
    }


@pytest.mark.parametrize("extra", [0, 1])
@pytest.mark.parametrize("name", ["dataset_info.json", "set-train.tfrecord-00000-of-00001.idx"])
def test_side_files(found, tmp_path, name, extra):
    path = write_examples(tmp_path / "set-train.tfrecord-00000-of-00001", labelled([0]))
    info = {"name": "set", "splits": [{"name": "train", "shardLengths": [str(1 + extra)]}]}
    text = json.dumps(info) if name.endswith("json") else f"0 {path.stat().st_size + extra}\r\n"
    path.with_name(name).write_text(text, "utf-8-sig")
    assert list(found(path)) == ["side-file-stale"] * extra


@pytest.mark.parametrize("extra", [0, 1])
def test_mean_file(found, tmp_path, extra):
    mean = caffe_bvlc_pb2.BlobProto(num=1, channels=3, height=24 + extra, width=32)
    mean.data.extend([0.5] * 3 * 32 * mean.height)
    (tmp_path / "mean.binaryproto").write_bytes(mean.SerializeToString())
    assert (
        list(found(write_lmdb(tmp_path / "train", map(datum, range(3))))) == ["mean-shape-mismatch"] * extra
    )


def test_pixels_among_fractions_are_renormalised_and_not_clipped(opened):
    snapshot = opened(spoiled(with_box(np.multiply(BOXES[0], SIZE * 2))))
    findings = run_audit(snapshot).findings
    assert "stored in pixels" in findings.of_check("box-outside")[0].message
    fixed = snapshot.plus(fix(snapshot, findings, "box-outside", 1))
    np.testing.assert_allclose(fixed.frame(FAULTY).annotation.boxes, BOXES, atol=1e-3)


@pytest.mark.parametrize("code", range(2, 9))
def test_objects_stay_on_their_pixels_when_a_rotation_is_baked_in(opened, code):
    snapshot = opened([sound(FAULTY, ((10, 4, 16, 10),)) | turned(code)])
    audit = run_audit(snapshot)
    fixed = snapshot.plus(fix(snapshot, audit.findings, "image-exif-rotated"))
    frame = fixed.frame(0)
    left, top, right, bottom = np.rint(frame.annotation.boxes[0]).astype(int)
    assert frame.image.pixels()[top:bottom, left:right].mean() > 230
    assert frame.image.size == (SIZE if code < 5 else SIZE[::-1])
    assert not audit.rechecked(fixed, [0]).findings.counts()


@pytest.mark.parametrize("value", [0.5, np.nan])
def test_float_pixels(found, value):
    pixels_ = [*np.linspace(0, 1, 28 * 28 - 1).tolist(), value]
    assert found([{"image": pixels_, "label": 1}]) == ({} if value == 0.5 else {"image-not-finite": [0]})


@pytest.mark.parametrize(
    ("present", "expected"),
    [(0, {"image-files-missing": []}), (2, {"image-undecodable": [2]}), (3, {})],
)
def test_images_in_other_files(found, tmp_path, present, expected):
    for number in range(present):
        scene(number).save(tmp_path / f"{number}.png")
    records = [{"image/path": f"{number}.png", "label": 0} for number in range(3)]
    assert found(write_examples(tmp_path / "train.record", records)) == expected


def test_labels_and_counts_among_bare_images_are_sound(found, tmp_path):
    entries = [*(jpeg(scene(seed)) for seed in range(6)), b"cat", b"6"]
    assert found(write_lmdb(tmp_path / "words", entries)) == {}
