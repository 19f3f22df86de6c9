"""Every packed format as the target and the source of a conversion. It keeps all, or names the loss."""

import json

import pytest

import curator
from curator.errors import CuratorError
from curator.export.transforms import LossRefused
from curator.jobs.executors import Processes
from curator.layouts.skeletons import skeletons_in
from tests.gui.outlined import polygon_record
from tests.predictions.sets import CAT
from tests.predictions.sets import write_set as write_coco_set
from tests.support.datasets import detection_record, write_examples
from tests.support.packed import PACKED, RECORDS, annotation_differences, convert, packed_set, write_set
from tests.support.recordio import write_faces

KINDS = ("boxes", "landmarks", "labels")
UNPACKED = {
    "boxes": ("tfrecord", "lmdb", "coco"),
    "landmarks": ("tfrecord", "coco"),
    "labels": ("tfrecord", "lmdb"),
}
"""The other formats that can hold each kind."""
CANNOT_HOLD = {("recordio", "landmarks"): "Landmarks"}


def lost_annotations(source, folder, format_):
    """Convert, and return the losses other than plain features. Each loss must have been refused first."""
    try:
        out, report = convert(source, folder, format_)
        assert format_ == "coco" or not any(note.startswith("Lost") for note in report.notes)
    except LossRefused:
        assert not any(folder.glob("*"))
        out, report = convert(source, folder, format_, allow_loss=True)
        assert any(note.startswith("Lost") for note in report.notes)
    lost = [note for note in report.notes if note.startswith("Lost") and "The feature “" not in note]
    assert bool(annotation_differences(source, out)) == bool(lost), f"{source} to {format_}: {lost}"
    return " ".join(lost)


def require_expected(lost, format_, kind):
    expected = CANNOT_HOLD.get((format_, kind))
    assert expected in lost if expected else not lost, f"{kind} in {format_}"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("packed", PACKED)
def test_to_a_packed_format(tmp_path, packed, kind):
    records = write_set(tmp_path / "tfrecord", kind)
    for origin in UNPACKED[kind]:
        source = records
        if origin != "tfrecord":
            layout = "annotated-datum" if (origin, kind) == ("lmdb", "boxes") else None
            source, _ = convert(records, tmp_path / origin, origin, to_layout=layout)
        require_expected(lost_annotations(source, tmp_path / f"from-{origin}", packed), packed, kind)


@pytest.mark.parametrize(
    ("packed", "kind"), [(each, kind) for each in PACKED for kind in KINDS if (each, kind) not in CANNOT_HOLD]
)
def test_from_a_packed_format(tmp_path, packed, kind):
    source = packed_set(tmp_path, packed, kind)
    for target in (*UNPACKED[kind], *PACKED):
        if (packed, target, kind) != ("array_record", "lmdb", "boxes"):  # Examples become plain Datums.
            require_expected(lost_annotations(source, tmp_path / f"to-{target}", target), target, kind)


@pytest.mark.parametrize("packed", PACKED)
def test_transforms_give_what_they_give_in_a_tfrecord(tmp_path, packed):
    records = write_set(tmp_path / "records", "boxes")
    options = {"resize": "32x32", "mirror": True, "shuffle": True, "remap_classes": {"1": "2"}}
    expected, _ = convert(records, tmp_path / "expected", "tfrecord", **options)
    on_the_way, _ = convert(records, tmp_path / "on-the-way", packed, **options)
    afterwards, _ = convert(packed_set(tmp_path, packed, "boxes"), tmp_path / "afterwards", packed, **options)
    assert not annotation_differences(expected, on_the_way)
    assert not annotation_differences(expected, afterwards)


@pytest.mark.parametrize("format_", sorted(set(PACKED) - {"recordio"}))
def test_a_sets_own_skeleton_comes_along(tmp_path, format_):
    source = write_coco_set(tmp_path, [(1, 1, CAT)])
    data = json.loads(source.read_text())
    data["categories"] = [{"id": 1, "name": "cat", "keypoints": ["ear", "paw"], "skeleton": [[1, 2]]}]
    data["annotations"][0]["keypoints"] = [20, 20, 2, 30, 40, 1]
    source.write_text(json.dumps(data))
    with curator.open(convert(source, tmp_path / "out", format_, allow_loss=True)[0]) as records:
        assert skeletons_in(records.layout.landmarks)[0].points == ("ear", "paw")


@pytest.mark.parametrize("format_", sorted(set(PACKED) - {"recordio"}))
def test_an_images_label_is_told_from_the_class_of_its_only_box(tmp_path, format_):
    one_box = [(4, 6, 30, 40)]
    records = [detection_record(seed, one_box, (64, 48)) | {"image/class/label": 7} for seed in range(3)]
    out, _ = convert(write_examples(tmp_path / "in", records), tmp_path / "out", format_, allow_loss=True)
    with curator.open(out) as copy:
        assert (copy[0].label, copy[0].annotation.classes) == (7, (1,))


def test_a_samples_cls_is_its_label_whatever_else_is_called_one(tmp_path):
    out, _ = convert(write_faces(tmp_path / "train.rec", [0, 0, 2]), tmp_path, "webdataset", allow_loss=True)
    with curator.open(out) as copy:
        assert "more_labels" in copy[0].features
        assert [item.label for item in copy] == [0, 0, 2]


@pytest.mark.parametrize("format_", PACKED)
def test_polygons_come_along_or_are_a_named_loss(tmp_path, format_):
    source = write_examples(tmp_path / "in", map(polygon_record, range(2)))
    out, report = convert(source, tmp_path / "out", format_, allow_loss=True)
    with curator.open(out) as copy:
        assert len(copy[0].annotation.boxes)
        assert (copy.layout.polygons is None) == any("Lost: Polygons" in note for note in report.notes)


def test_shards_are_written_and_read_by_other_processes(tmp_path):
    executor = Processes(1)
    records = write_set(tmp_path / "records", "labels")
    source = records
    for packed in (*PACKED, "tfrecord"):
        _, report = convert(source, tmp_path / packed, packed, executor, shards=2, allow_loss=True)
        assert list(report.files.values()) == [RECORDS // 2] * 2
        source = tmp_path / packed
    assert not annotation_differences(records, source)


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"format_": "webdataset", "to_layout": "object-detection"}, "cannot hold the message"),
        ({"format_": "webdataset", "mtcnn_crops": 12}, "cannot hold the message"),
        ({"format_": "tfrecord", "to_layout": "webdataset-detection"}, "is for WebDataset"),
    ],
)
def test_a_layout_of_another_container_is_refused(tmp_path, options, refusal):
    with pytest.raises(CuratorError, match=refusal):
        convert(write_set(tmp_path, "boxes"), tmp_path / "out", **options)
