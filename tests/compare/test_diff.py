"""Pairing records, finding what differs, and taking the other side."""

import numpy as np
import pytest

import curator
from curator.charts import derived_charts
from curator.compare.columns import side_table
from curator.compare.comparison import Status, compare
from curator.compare.taking import take_theirs
from curator.document.query import Query, query_for
from curator.layouts.image import pixels
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, picture, write_examples, write_lmdb

CAT, DOG = (20.3, 20, 120, 140), (160, 40, 280, 200)


def counts(diff):
    return diff.same, diff.changed, diff.added, diff.removed


@pytest.fixture
def write(tmp_path, user_folders):
    return lambda name, records: write_examples(tmp_path / name / "data.tfrecord", records)


def nameless(record):
    return {name: value for name, value in record.items() if name != "image/filename"}


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ({"image/object/bbox/xmin": [0.1, 0.5]}, ("boxes",)),
        ({"image/object/keypoint/visibility": [1] + [2] * 9}, ("landmarks",)),
        ({"image/object/class/text": ["dog", "dog"], "image/object/class/label": [2, 2]}, ("classes",)),
        ({"image/encoded": pixels.encode(picture(320, 240, 77), "jpeg")}, ("image",)),
        ({"image/object/difficult": [1, 0]}, ("features",)),
    ],
)
def test_each_part_is_told_apart_in_any_order(write, change, parts):
    records = [detection_record(seed) for seed in range(4)]
    later = [detection_record(9), records[3], records[1] | change, records[0]]
    diff = curator.diff(write("a", records), write("b", later))
    assert counts(diff) == (2, 1, 1, 1)
    assert [(each.a, each.b, each.parts) for each in diff.records] == [
        (1, 2, parts),
        (2, None, ()),
        (None, 0, ()),
    ]


@pytest.mark.parametrize("format_", ["coco", "voc", "yolo"])
def test_an_export_has_the_same_annotations_with_copies_of_one_image(write, tmp_path, format_):
    records = [nameless(detection_record(0, boxes, keypoints=False)) for boxes in ([CAT, DOG], [DOG], [CAT])]
    with curator.open(write("a", records)) as dataset:
        dataset.export(tmp_path / "set", format=format_)
    diff = curator.diff(write("b", records[::-1]), tmp_path / "set", annotations_only=True)
    assert counts(diff) == (3, 0, 0, 0)


def test_an_image_that_was_encoded_again_is_a_guessed_pair(write):
    records = [nameless(detection_record(seed)) for seed in range(3)]
    same_pixels = pixels.encode(pixels.decode(records[0]["image/encoded"]), "png")
    smaller = nameless(detection_record(1, np.divide([[20, 20, 120, 140], DOG], 2), size=(160, 120)))
    later = [records[2], smaller, records[0] | {"image/encoded": same_pixels}]
    diff = curator.diff(write("a", records), write("b", later), annotations_only=True)
    assert counts(diff) == (2, 1, 0, 0)
    assert diff.paired_by == {"all features": 1, "pixels": 1, "look": 1}
    assert (diff.records[0].guessed, diff.records[0].parts) == (True, ("image",))


def test_keys_that_were_renumbered_pair_nothing(tmp_path, user_folders):
    a = write_lmdb(tmp_path / "a", map(datum, [0, 1, 2]))
    b = write_lmdb(tmp_path / "b", map(datum, [7, 2, 1]))
    assert counts(curator.diff(a, b)) == (2, 0, 1, 1)


def test_edits_and_filters_count(write):
    path = write("a", [detection_record(seed) for seed in range(3)])
    with curator.open(path) as dataset:
        with dataset.edit(0) as editor:
            editor.delete([0])
        diff = curator.diff(dataset.take([0, 1]), path)
    assert counts(diff) == (1, 1, 1, 0)
    assert diff.records[0].parts == ("boxes",)


def test_taking_across_formats_keeps_our_ids_and_attributes(write, tmp_path):
    theirs = [detection_record(0, [DOG, (22, 20, 120, 140), (0, 0, 9, 9)], keypoints=False)]
    with curator.open(write("b", theirs)) as dataset:
        dataset.export(tmp_path / "set", format="yolo")
    path = write("a", [detection_record(0, keypoints=False)])
    with open_document([path]) as ours, open_document([tmp_path / "set"]) as other:
        comparison = compare(ours.snapshot, other.snapshot, annotations_only=True)
        ours.apply(take_theirs(comparison, np.array([0])))
        assert comparison.updated(ours.snapshot, np.array([0])).counts[Status.SAME] == 1
        record = ours.snapshot.record(0)
    assert record["image/object/class/label"].values.tolist() == [2, 1, 1]
    assert record["image/object/track"].values.tolist()[:2] == [70, 71]


def test_records_without_images_pair_by_position_as_a_guess(write):
    rows = [{"price": [float(number)], "name": f"row {number}"} for number in range(4)]
    diff = curator.diff(write("a", rows), write("b", [*rows[:2], rows[2] | {"price": [9.5]}, rows[3]]))
    (record,) = diff.records
    assert (record.paired_by, record.guessed) == ("position", True)
    assert [(each.subject, each.b) for each in record.differences] == [("price", "9.5")]


def test_a_damaged_record_is_never_the_same(write):
    records = [detection_record(seed) for seed in range(3)]
    damaged = write("b", records)
    data = bytearray(damaged.read_bytes())
    data[-100] ^= 1
    damaged.write_bytes(data)
    diff = curator.diff(write("a", records), damaged)
    assert counts(diff) == (2, 0, 1, 1)
    assert "1 damaged record" in " ".join(diff.notes)


def test_the_columns_can_be_sorted_and_charted(write):
    ours = write("a", [detection_record(seed, [DOG]) for seed in range(3)])
    theirs = write("b", [detection_record(0, [DOG]), detection_record(1, [(170, 40, 280, 200)])])
    with open_document([ours]) as a, open_document([theirs]) as b:
        plain = query_for(a.snapshot)
        tables = {"diff": side_table(compare(a.snapshot, b.snapshot))}
        query = Query(plain.on_disk, plain.snapshot, side_tables=tables)
        assert query.select(order_by="diff.iou").tolist() == [1, 0, 2]
        charts = {title: measure(query, "") for title, measure in derived_charts(query).items()}
    assert sorted(charts["diff.status"].titles) == ["changed", "removed", "same"]
    assert charts["diff.shift"].totals.sum() == 2
