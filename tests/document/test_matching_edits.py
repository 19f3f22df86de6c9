"""An edits file that Curator wrote reaches the records that it means, or none."""

import json

import pytest

from curator.document import Edit, SetFeatures
from curator.document.edits_file import read_edits, write_edits
from curator.errors import CuratorError, Remedy
from curator.messages import Feature
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.datasets import datum, detection_record, mtcnn_record, write_examples, write_lmdb
from tests.support.documents import drop, relabel, setting
from tests.support.refusals import refused_with


def crops(path, seeds):
    return write_examples(path, [mtcnn_record(seed, side=12) for seed in seeds])


def written(data, *edits):
    path = data.with_name("edits.jsonl")
    with open_document([data]) as document:
        document.dataset.index()
        for edit in edits:
            document.apply(edit)
        write_edits(path, document.snapshot)
    return path


def outcome(path, data, **options):
    """The records that the file changes and drops, and what it says."""
    remarks = []
    with open_document([data]) as document:
        document.apply(read_edits(path, document.snapshot, notify=remarks.append, **options))
        return document.snapshot.changed.tolist(), document.snapshot.dropped.tolist(), " ".join(remarks)


@pytest.fixture
def edits(tmp_path):
    return written(crops(tmp_path / "a", range(6)), relabel(1, 7), drop(4))


def test_the_same_data_needs_no_remark(tmp_path, edits):
    assert outcome(edits, tmp_path / "a") == ([1], [4], "")


def test_records_are_followed_into_another_order(tmp_path, edits):
    changed, dropped, remarks = outcome(edits, crops(tmp_path / "b", [4, 9, 1]))
    assert (changed, dropped) == ([2], [0])
    assert "2 records were matched" in remarks


def test_a_missing_record_is_named_and_refuses_the_file_unless_it_is_skipped(tmp_path, edits):
    other = crops(tmp_path / "b", [0, 2, 3, 4, 5])
    with refused_with(Remedy.SKIP_UNMATCHED, "record 1 is not there"):
        outcome(edits, other)
    changed, dropped, remarks = outcome(edits, other, skip_unmatched=True)
    assert (changed, dropped) == ([], [3])
    assert "record 1 is not there" in remarks


def test_the_same_file_names_with_other_images_are_other_records(tmp_path):
    path = written(write_examples(tmp_path / "a", [detection_record(0)]), drop(0))
    other = write_examples(tmp_path / "b", [detection_record(1) | {"image/filename": "0.jpg"}])
    with pytest.raises(CuratorError, match=r"record 0 \(0.jpg\) is not there"):
        outcome(path, other)


def test_a_record_that_changed_since_is_not_overwritten(tmp_path, edits):
    records = [mtcnn_record(1, side=12) | {"image/label": 5}, mtcnn_record(4, side=12)]
    with pytest.raises(CuratorError, match="record 1 has changed since"):
        outcome(edits, write_examples(tmp_path / "b", records))


def test_unsaved_edits_are_neither_overwritten_nor_made_twice(tmp_path, edits):
    remarks = []
    with open_document([tmp_path / "a"]) as document:
        document.apply(read_edits(edits, document.snapshot))
        assert not read_edits(edits, document.snapshot, notify=remarks.append).rewrites
        document.apply(setting(1, {"mine": 1}))
        with pytest.raises(CuratorError, match="record 1 has other unsaved edits"):
            read_edits(edits, document.snapshot)
    assert "made already" in remarks[0]


@pytest.mark.parametrize("seeds", [[0, 0, 1], [0, 0, 0, 1]])
def test_dropping_a_copy_twice_does_not_take_the_one_that_was_kept(tmp_path, seeds):
    data = crops(tmp_path / "a", seeds)
    path = written(data, drop(1))
    with open_document([data]) as document:
        document.apply(read_edits(path, document.snapshot))
        save(document)
    with pytest.raises(CuratorError, match="cannot be told from its copies"):
        outcome(path, data)


def test_a_renumbered_database_is_matched_by_content(tmp_path):
    edit = Edit.on("Set", 2, SetFeatures({"label": Feature.of_ints([9])}))
    path = written(write_lmdb(tmp_path / "a", map(datum, range(4))), edit)
    assert outcome(path, write_lmdb(tmp_path / "b", map(datum, range(1, 4))))[0] == [1]


def test_a_line_added_by_number_is_refused_on_other_data(tmp_path, edits):
    edits.write_text(edits.read_text() + json.dumps({"record": 0, "op": "drop"}))
    assert outcome(edits, tmp_path / "a")[1] == [0, 4]
    with pytest.raises(CuratorError, match="record 0 has no “identity”"):
        outcome(edits, crops(tmp_path / "b", [4, 1]))


def test_a_key_that_means_nothing_is_named(tmp_path, edits):
    edits.write_text('{"version": 1}\n{"record": 0, "op": "drop", "comment": "blurred"}')
    _, dropped, remarks = outcome(edits, tmp_path / "a")
    assert dropped == [0]
    assert "line 2: “comment”" in remarks
