"""Saving and exporting WebDatasets, with their own library as the judge."""

import gzip
import tarfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import curator
from curator.errors import CuratorError
from tests.support.datasets import datum, detection_record, write_examples, write_lmdb
from tests.support.sources import survey
from tests.support.tar_shards import (
    entry,
    face_members,
    library_samples,
    photo,
    sample_payload,
    tar_contents,
    write_faces,
    write_tar,
)

BOX = [0.25, 0.25, 0.5, 0.75]


@pytest.fixture
def downloaded(tmp_path):
    """img2dataset's folder. The table is in another order than the shard, and lists a failed download."""
    members = [member for number in (1, 0, 3) for member in face_members(number)] + face_members(4, [])
    shard = write_tar(tmp_path / "set" / "00000.tar", members)
    rows = [face_members(number, [] if number == 4 else [BOX])[1][1] for number in range(5)]
    rows[2] |= {"error_message": "HTTP Error 404", "width": None, "height": None}
    table = pa.Table.from_pylist(rows)
    pq.write_table(
        table.cast(table.schema.set(4, pa.field("width", pa.int32()))), shard.with_suffix(".parquet")
    )
    shard.with_name("00000_stats.json").write_text('{"count": 5}')
    return shard


def errors(records):
    return [finding for finding in records.check() if finding.severity == "error"]


def test_edits_reach_the_shard_and_its_table(downloaded, tmp_path):
    table = downloaded.with_suffix(".parquet")
    before = pq.read_table(table)
    (tmp_path / "new.jpg").write_bytes(photo(9))
    with curator.open(downloaded.parent) as records:
        assert not errors(records)
        with records.edit(0) as editor:
            editor.move_box(0, [0, 0, 32, 24])
        with records.edit(3) as editor:
            editor.add_box([16, 12, 32, 36])
        records.take([2]).drop()
        records.add(tmp_path / "new.jpg", allow_loss=True)
        assert records.save() == []
    samples = library_samples(downloaded)
    assert [each["json"]["face_bboxes"] for each in samples] == [[[0, 0, 0.5, 0.5]], [BOX], [BOX], []]
    after = pq.read_table(table)
    assert after.schema == before.schema
    rows = {row["key"]: row for row in after.to_pylist()}
    assert rows.pop("000000002") == before.to_pylist()[2]
    assert rows == {each["__key__"]: each["json"] | {"key": each["__key__"]} for each in samples}


def test_a_table_that_cannot_hold_an_edit_is_named_and_left_alone(downloaded):
    table = downloaded.with_suffix(".parquet")
    before = table.read_bytes()
    with curator.open(downloaded) as records:
        with records.edit(0) as editor:
            editor.set({"width": curator.messages.Feature.of_floats([1.5])})
        (warning,) = records.save()
    assert warning.startswith("00000.parquet is now out of date")
    assert table.read_bytes() == before


def test_an_index_of_another_tool_is_warned_of(downloaded):
    (downloaded.parent / ".nv-meta").mkdir()
    with curator.open(downloaded) as records:
        records.take([0]).set("txt", "longer " * 100)
        assert [warning.split()[0] for warning in records.save()] == [".nv-meta"]


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("zeros", [1024, None])
def test_undo_across_a_save_restores_every_byte(tmp_path, compress, zeros):
    members = [("d", entry(tarfile.DIRTYPE)), *face_members(0), ("LICENSE", b"MIT"), *face_members(1)]
    members += [*face_members(2), ("link", entry(tarfile.SYMTYPE, "LICENSE"))]
    path = write_tar(tmp_path / "a.tar", members)
    original = sample_payload(members) + bytes(zeros) if zeros else path.read_bytes()
    path.write_bytes(compress(original))
    with curator.open(path) as records:
        with records.edit(1) as editor:
            editor.delete([0])
        records.save()
        assert library_samples(path)[1]["json"]["face_bboxes"] == []
        records.undo()
        records.save()
    assert (path.read_bytes() if compress is bytes else gzip.decompress(path.read_bytes())) == original


def test_other_files_outlive_their_neighbours_and_are_a_loss_in_an_export(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("LICENSE", b"MIT"), *face_members(0), *face_members(1)])
    with curator.open(path) as records:
        with pytest.raises(CuratorError, match="LICENSE"):
            records.export(tmp_path / "copy.tar")
        records.take([0]).drop()
        records.save()
    assert [name for name, _ in tar_contents(path)] == ["LICENSE", *dict(face_members(1))]


def test_a_shard_can_be_emptied(tmp_path):
    path = write_faces(tmp_path / "00000.tar", [0])
    with curator.open(path) as records:
        records.drop()
        records.save()
    assert survey(path) == ([], [])
    assert library_samples(path) == []


def test_samples_with_one_key_never_become_neighbours(tmp_path):
    path = write_faces(tmp_path / "a.tar", [0, 1, 0])
    before = path.read_bytes()
    with curator.open(path) as records:
        records.export(tmp_path / "mirrored.tar", mirror=True, allow_loss=True)
        records.take([1]).drop()
        with pytest.raises(CuratorError, match="would be neighbours"):
            records.save()
        records.export(tmp_path / "copy.tar")
    assert path.read_bytes() == before
    assert [each["__key__"] for each in library_samples(tmp_path / "copy.tar")] == [
        "000000000",
        "000000000_1",
    ]
    mirrored = library_samples(tmp_path / "mirrored.tar")
    assert [each["json"]["face_bboxes"] for each in mirrored] == [[BOX], [[0.5, 0.25, 0.75, 0.75]]] * 3


def test_objects_in_a_list_are_added_and_deleted_whole(tmp_path):
    cat = {"bbox": [1, 2, 30, 40], "category_id": 1, "note": "sleeps"}
    dog = {"bbox": [5, 6, 20.5, 30], "category_id": 2, "note": None}
    lists = [[cat, dog], [], [cat]]
    members = [
        pair
        for at, each in enumerate(lists)
        for pair in [(f"{at}.png", photo(at, "png")), (f"{at}.json", {"annotations": each})]
    ]
    path = write_tar(tmp_path / "a.tar", members)
    with curator.open(path) as records:
        assert not errors(records)
        with records.edit(0) as editor:
            editor.delete([0])
        with records.edit(1) as editor:
            editor.add_box([3, 4, 10, 12], 2)
        records.save()
    new = {"bbox": [3, 4, 10, 12], "category_id": 2, "note": ""}
    assert [each["json"]["annotations"] for each in library_samples(path)] == [[dog], [new], [cat]]


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_detections_go_there_and_back(tmp_path, compression):
    examples = [
        detection_record(0),
        detection_record(1, boxes=[(8, 8, 40, 64)]),
        detection_record(2, boxes=[]),
    ]
    source = write_examples(tmp_path / "a.tfrecord", examples)
    shard = tmp_path / "out" / "a.tar"
    with curator.open(source) as records:
        records.export(shard, format="webdataset", compression=compression)
        wanted = [item.annotation for item in records]
    samples = library_samples(shard)
    assert [each["jpg"] for each in samples] == [each["image/encoded"] for each in examples]
    assert samples[1]["json"]["file_name"] == "1.jpg"
    objects = samples[1]["json"]["objects"]
    assert np.allclose(objects["bbox_xyxy"], [[8, 8, 40, 64]])
    assert (objects["label"], objects["name"], objects["track"]) == ([1], ["cat"], [70])
    with curator.open(shard) as records:
        assert records.layout.name == "webdataset-detection"
        assert not errors(records)
        records.export(tmp_path / "back.tfrecord", format="tfrecord")
    with curator.open(tmp_path / "back.tfrecord") as records:
        assert records[1].features["image/object/track"].tolist() == [70]
        for item, annotation in zip(records, wanted, strict=True):
            assert np.allclose(item.annotation.boxes, annotation.boxes, atol=1e-3)
            assert np.allclose(item.annotation.points, annotation.points, atol=1e-3)
            assert item.annotation.names == annotation.names


def test_a_caffe_database_becomes_pictures_and_classes(tmp_path):
    write_lmdb(tmp_path / "db", [datum(number) for number in range(3)])
    with curator.open(tmp_path / "db") as records:
        records.export(tmp_path / "a.tar", format="webdataset")
        wanted = [(item.label, item.image.tobytes()) for item in records]
    assert [each["cls"] for each in library_samples(tmp_path / "a.tar")] == [label for label, _ in wanted]
    with curator.open(tmp_path / "a.tar") as records:
        assert [(item.label, item.image.tobytes()) for item in records] == wanted


def test_landmarks_without_boxes_pass_the_checks(tmp_path):
    example = {
        "image/encoded": photo(),
        "landmarks": [10.0, 12.0, 30.0, 12.0, 20.0, 20.0, 12.0, 30.0, 28.0, 30.0],
    }
    with curator.open(write_examples(tmp_path / "a.tfrecord", [example])) as records:
        records.export(tmp_path / "a.tar", format="webdataset")
    with curator.open(tmp_path / "a.tar") as records:
        assert records[0].annotation.points.ravel().tolist() == example["landmarks"]
        assert not errors(records)


def test_crops_and_chosen_features_keep_their_keys(tmp_path):
    path = write_tar(tmp_path / "a.tar", face_members(0, [BOX, [0.5, 0.5, 1, 1]]))
    with curator.open(path) as records:
        records.export(tmp_path / "crops.tar", crop_objects=True, allow_loss=True)
        records.export(tmp_path / "bare.tar", keep_features=["image"])
    crops = library_samples(tmp_path / "crops.tar")
    assert [(each["__key__"], each["json"]["width"]) for each in crops] == [
        ("000000000", 16),
        ("000000000_1", 32),
    ]
    assert library_samples(tmp_path / "bare.tar") == [{"__key__": "000000000", "jpg": photo(), "json": {}}]


def test_json_that_does_not_parse_is_an_error_and_can_be_mended(tmp_path):
    texts = [b'{"boxes": [[1, 2, 30, 40]]}', b'{"boxes": [[1, 2, 30, 40]],}']
    members = [
        pair for at, text in enumerate(texts) for pair in [(f"{at}.jpg", photo(at)), (f"{at}.json", text)]
    ]
    with curator.open(write_tar(tmp_path / "a.tar", members)) as records:
        assert [(finding.check, finding.record) for finding in errors(records)] == [("record-damaged", 1)]
        records.take([1]).set("json (not JSON)", texts[0])
        assert records[1].annotation.boxes.tolist() == [[1, 2, 30, 40]]
        assert not errors(records)
