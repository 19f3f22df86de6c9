import codecs
import json

import numpy as np
import pytest

from curator.containers import write_tfrecord
from curator.document import Edit, Rename, SetFeatures
from curator.document.bulk_edits import edit_frames
from curator.document.edits_file import read_edits, write_edits
from curator.errors import CuratorError
from curator.layouts.image import image_edits
from curator.messages import Feature, first
from tests.support.datasets import datum, detection_record, write_examples, write_lmdb
from tests.support.documents import drop, recovered, setting, shown
from tests.support.messages import annotated_datum, event, png

LINES = [
    {"record": 0, "op": "move-box", "box": 1, "xyxy": [10, 20, 90, 120]},
    {"record": 0, "op": "add-box", "xyxy": [0, 0, 32, 32], "name": "dog"},
    {"record": 0, "op": "delete-box", "box": 0},
    {"record": 1, "op": "drop"},
    {"record": 2, "op": "move-landmark", "point": 7, "xy": [24.0, 30.5]},
    {"record": 2, "op": "set", "feature": "image/filename", "values": ["é.jpg"]},
]
TEXT = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in LINES)


@pytest.fixture
def document(tmp_path):
    with recovered(write_examples(tmp_path / "train", map(detection_record, range(3)))) as document:
        yield document


def apply(document, path, data):
    path.write_bytes(data)
    document.apply(read_edits(path, document.snapshot))


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n\r\n").encode(),
        TEXT.rstrip().encode("utf-16"),
        TEXT.encode("cp1252"),
    ],
    ids=["clean", "bom-crlf", "utf-16", "cp1252"],
)
@pytest.mark.filterwarnings("ignore:.* It was read as cp1252:curator.text.GuessedEncodingWarning")
def test_lines_apply_in_order_as_one_step(tmp_path, document, data):
    original = shown(document)
    apply(document, tmp_path / "edits.jsonl", data)
    boxed, pointed = document.snapshot.frame(0), document.snapshot.frame(2)
    np.testing.assert_allclose(boxed.annotation.boxes, [[10, 20, 90, 120], [0, 0, 32, 32]], atol=1e-3)
    assert boxed.annotation.classes == (2, 2)
    np.testing.assert_allclose(pointed.annotation.points[1, 2], [24, 30.5], atol=1e-3)
    assert first(pointed.record, "image/filename") == "é.jpg".encode()
    assert document.snapshot.dropped.tolist() == [1]
    document.undo()
    assert shown(document) == original


def assert_exported_edits_give_the_same_bytes(document, path):
    expected = shown(document)
    write_edits(path, document.snapshot)
    document.discard_edits()
    assert shown(document) != expected
    document.apply(read_edits(path, document.snapshot))
    assert shown(document) == expected


def test_exported_edits_give_the_same_bytes(tmp_path, document):
    apply(document, tmp_path / "in.jsonl", TEXT.encode())
    document.apply(setting(0, {"blob": b"\xff\0", "odd": [float("nan"), float("inf"), 0.1], "big": 2**62}))
    document.apply(Edit.on("Rename", [0, 2], Rename("image/format", "kind")))
    document.apply(Edit.on("Remove", 2, SetFeatures({"image/height": None})))
    document.apply(drop(1))
    assert_exported_edits_give_the_same_bytes(document, tmp_path / "out.jsonl")


@pytest.mark.parametrize("line", [LINES[1] | {"name": None, "label": 7}, LINES[2]], ids=["add", "delete"])
def test_exported_edits_resize_all_of_ssds_lists_at_once(tmp_path, line):
    with recovered(write_lmdb(tmp_path / "db", [annotated_datum()])) as document:
        apply(document, tmp_path / "in.jsonl", json.dumps(line).encode())
        assert_exported_edits_give_the_same_bytes(document, tmp_path / "out.jsonl")


def test_exported_edits_never_rename_a_fixed_field(tmp_path):
    with recovered(write_lmdb(tmp_path / "db", [datum(1)])) as document:
        document.apply(Edit.on("Set", 0, SetFeatures({"label": None, "encoded": Feature.of_ints([1])})))
        assert_exported_edits_give_the_same_bytes(document, tmp_path / "out.jsonl")


def test_exported_edits_leave_out_what_an_event_derives(tmp_path):
    write_tfrecord(tmp_path / "events", [event(tag="input", image={"encoded_image_string": png()})])
    with recovered(tmp_path / "events") as document:
        document.apply(setting(0, {"summary/value[0]/tag": "output"}))
        assert_exported_edits_give_the_same_bytes(document, tmp_path / "out.jsonl")


def test_lines_that_leave_ssds_lists_unequal_are_refused_together(tmp_path):
    lines = [{"record": 0, "op": "set", "feature": f"object/{x}", "values": [0]} for x in ("xmin", "xmax")]
    with (
        recovered(write_lmdb(tmp_path / "db", [annotated_datum()])) as document,
        pytest.raises(CuratorError, match=r"lines 1 to 2: .*one value for each object"),
    ):
        apply(document, tmp_path / "in.jsonl", "\n".join(map(json.dumps, lines)).encode())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{record: 0}", "not JSON"),
        ("[1]", "one object"),
        ("[" * 100_000, "not JSON"),
        ('{"version": 3}', "version 3"),
        ('{"record": 0, "op": "drop", "box": 1}', "takes no “box”"),
        ('{"record": 0, "op": "delete-box", "box": 0, "frme": 1}', "takes no “frme”"),
        ('{"record": 0, "op": "drop", "identity": 5}', "identity"),
        ('{"op": "drop"}', "“record” is missing"),
        ('{"record": true, "op": "drop"}', "whole number"),
        ('{"record": 3, "op": "drop"}', "no record 3"),
        ('{"record": -1, "op": "drop"}', "no record -1"),
        ('{"record": 0, "op": "explode"}', "is no op"),
        ('{"record": 0, "op": "delete-box", "box": 2}', "no box 2"),
        ('{"record": 0, "op": "delete-box", "box": 0, "frame": -5}', "no frame -5"),
        ('{"record": 0, "op": "move-box", "box": 0, "xyxy": [1, 2, 3, NaN]}', "4 numbers"),
        ('{"record": 0, "op": "add-box", "xyxy": [1, 2, 3, 4], "name": "\\ud800"}', "not valid text"),
        ('{"record": 0, "op": "set", "feature": "image/width", "values": ["wide"]}', "int64"),
        ('{"record": 0, "op": "set", "feature": "image/width", "values": [1e30]}', "image/width"),
        ('{"record": 0, "op": "set", "feature": "image/object/bbox/xmin", "values": [[1]]}', "float"),
        ('{"record": 0, "op": "remove", "feature": "absent"}', "no feature"),
        ('{"record": 0, "op": "rename", "feature": "image/width", "to": "image/height"}', "already has"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_is_refused_by_number_with_nothing_applied(tmp_path, document, line, cause):
    with pytest.raises(CuratorError, match=f"edits.jsonl, line 3: .*{cause}"):
        apply(document, tmp_path / "edits.jsonl", f'{{"record": 1, "op": "drop"}}\n\n{line}\n'.encode())
    assert not document.history.edits


def test_an_empty_file_is_refused(tmp_path, document):
    with pytest.raises(CuratorError, match="is empty"):
        apply(document, tmp_path / "edits.jsonl", b"\n")


def test_a_mirrored_record_is_exported_without_its_image(tmp_path, document):
    def mirror_and_move(editor, number):
        image_edits.mirror(editor)
        editor.move_box(0, [1, 2, 30, 40])

    document.apply(edit_frames("Mirror", document.snapshot, {1: None}, mirror_and_move))
    path = tmp_path / "edits.jsonl"
    assert_exported_edits_give_the_same_bytes(document, path)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert lines[1] == {"record": 1, "op": "mirror", "identity": lines[2]["identity"]}
    assert "image/encoded" not in [line.get("feature") for line in lines]


def test_the_layout_is_asked_for_only_by_lines_that_edit_objects(tmp_path, document):
    asked = []

    def layout():
        asked.append(True)
        return document.layout

    path = tmp_path / "edits.jsonl"
    path.write_text(json.dumps(LINES[-1]))
    read_edits(path, document.snapshot, layout=layout)
    assert not asked
    path.write_text(TEXT, "utf-8")
    read_edits(path, document.snapshot, layout=layout)
    assert asked == [True]
