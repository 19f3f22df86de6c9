"""Unsaved edits and tags follow their records, and a journal's loss is reported."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from curator import folders
from curator.save.in_place import save
from curator.save.staging import RenameRefused
from tests.support.datasets import datum, mtcnn_record, payloads, write_examples, write_lmdb
from tests.support.documents import drop, journalled, on_disk, recovered, relabel, shown, write_shards
from tests.support.faults import in_use

SHARDS = [f"train-{shard:05d}-of-00003" for shard in range(3)]


@pytest.fixture
def data(tmp_path):
    return write_shards(tmp_path / "set" / "train")


@pytest.fixture
def edited(data):
    """The payloads after one saved edit and two unsaved ones. Records 1 and 9 have a tag."""
    with recovered(data) as document:
        document.apply(relabel([2, 10], -1))
        save(document)
        document.apply(relabel([0, 5], -2))
        document.apply(drop(11))
        document.mark("odd", np.array([1, 9]))
        return shown(document)


def journal_file():
    (path,) = folders.data("journals").glob("*.sqlite")
    return path


def move_to_another_drive(old, new):
    shutil.copytree(old, new, copy_function=shutil.copyfile)
    shutil.rmtree(old)


@pytest.mark.parametrize("move", [os.rename, move_to_another_drive])
def test_edits_and_tags_follow_a_moved_dataset(tmp_path, data, edited, move):
    move(data, tmp_path / "moved")
    document, recovery = journalled(tmp_path / "moved")
    with document:
        assert str(data) in recovery.made_on and not recovery.sources_changed
        assert str(data) in document.journal_notice
    with recovered(tmp_path / "moved") as document:
        assert shown(document) == edited
        assert document.marks["odd"].tolist() == [1, 9]
        assert document.journal_notice is None
    assert journal_file()


@pytest.mark.parametrize(
    ("name", "first", "tagged"), [("a", 0, [4, 12]), (SHARDS[0] + "b", 4, [1, 12]), ("z", 11, [1, 9])]
)
def test_record_numbers_follow_when_a_shard_is_gained(data, edited, name, first, tagged):
    new = payloads(write_examples(data / name, [mtcnn_record(seed, side=12) for seed in (50, 51, 52)]))
    with recovered(data) as document:
        assert shown(document) == edited[:first] + new + edited[first:]
        assert document.marks["odd"].tolist() == tagged
        while document.undo():
            pass
        original = on_disk(write_shards(data.parent / "fresh"))
        assert [payload for payload in shown(document) if payload not in new] == original


def test_shards_that_exchange_names_keep_their_edits(data, edited):
    (data / SHARDS[0]).rename(data / "spare")
    (data / SHARDS[2]).rename(data / SHARDS[0])
    (data / "spare").rename(data / SHARDS[2])
    for _ in range(2):
        with recovered(data) as document:
            assert shown(document) == edited[8:] + edited[4:8] + edited[:4]


def test_a_renamed_database_keeps_its_edits(tmp_path):
    with recovered(write_lmdb(tmp_path / "db", map(datum, range(5)))) as document:
        document.apply(drop(3))
    move_to_another_drive(tmp_path / "db", tmp_path / "other")
    with recovered(tmp_path / "other") as document:
        assert document.snapshot.dropped.tolist() == [3]


def test_tags_follow_a_half_done_save_that_is_finished_elsewhere(data, edited):
    with recovered(data) as document, in_use(data / SHARDS[2]), pytest.raises(RenameRefused):
        save(document)
    document, recovery = journalled(data.rename(data.with_name("other")))
    with document:
        assert recovery is None and shown(document) == edited
        assert document.marks["odd"].tolist() == [1, 9]


def test_neither_a_copy_nor_other_data_takes_the_edits(tmp_path, data, edited):
    copy = shutil.copytree(data, tmp_path / "copy")
    document, recovery = journalled(copy)
    with document:
        assert (recovery, document.marks, document.journal_notice) == (None, {}, None)
    data.rename(tmp_path / "away")
    other = write_shards(tmp_path / "other", each=5)
    document, recovery = journalled(other)
    with document:
        assert (recovery, document.marks) == (None, {})
    with recovered(tmp_path / "away") as document:
        assert shown(document) == edited


def test_a_window_that_is_still_open_keeps_its_journal(tmp_path, data, edited):
    with recovered(data):
        document, recovery = journalled(data.rename(tmp_path / "moved"))
        document.close()
        assert recovery is None
    with recovered(tmp_path / "moved") as document:
        assert shown(document) == edited


def test_edits_that_need_a_missing_shard_are_kept_and_named(tmp_path, data, edited):
    (data / SHARDS[0]).rename(tmp_path / "aside")
    document, recovery = journalled(data)
    with document:
        assert recovery is None and "are kept" in document.journal_notice
    (tmp_path / "aside").rename(data / SHARDS[0])
    with recovered(data) as document:
        assert shown(document) == edited


def test_a_rewrite_that_keeps_size_time_and_inode_is_noticed(tmp_path):
    path = write_examples(tmp_path / "data", [{"id": 1}, {"id": 2}])
    with recovered(path) as document:
        document.apply(drop(0))
        document.mark("odd", np.array([1]))
    status = path.stat()
    path.write_bytes(write_examples(tmp_path / "other", [{"id": 2}, {"id": 1}]).read_bytes())
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    document, recovery = journalled(path)
    with document:
        assert recovery.sources_changed and "other records" in document.journal_notice


@pytest.mark.parametrize(
    "lose", [os.remove, lambda path: path.write_bytes(b""), lambda _: shutil.rmtree(folders.data())]
)
def test_a_vanished_journal_is_reported_once(data, edited, lose):
    lose(journal_file())
    with recovered(data) as document:
        assert "cannot be restored" in document.journal_notice
    with recovered(data) as document:
        assert document.journal_notice is None


def test_a_journal_that_lacks_its_latest_writes_is_reported(data, edited):
    earlier = journal_file().read_bytes()
    with recovered(data) as document:
        document.apply(drop(0))
    journal_file().write_bytes(earlier)
    with recovered(data) as document:
        assert "incomplete" in document.journal_notice and shown(document) == edited


def test_an_edit_that_is_damaged_but_still_parses_is_not_applied(data, edited):
    with closing(sqlite3.connect(journal_file())) as database, database:
        database.execute("UPDATE edits SET edit = replace(edit, '[11]', '[10]')")
    document, recovery = journalled(data)
    with document:
        assert recovery is None and "corrupt" in document.journal_notice


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file be removed")
@pytest.mark.parametrize("edits_again", [True, False])
def test_a_journal_that_vanishes_in_use_is_written_again(data, edited, edits_again):
    with recovered(data) as document:
        shutil.rmtree(folders.data("journals"))
        if edits_again:
            document.apply(drop(0))
            assert "removed while in use" in document.journal_notice
        expected = shown(document)
    with recovered(data) as document:
        assert shown(document) == expected and document.journal_notice is None


def test_a_match_by_samples_alone_is_named_as_such(tmp_path, monkeypatch):
    monkeypatch.setattr("curator.containers.source.CHECKSUM_BYTES", 1 << 15)
    with recovered(write_shards(tmp_path / "large", each=80)) as document:
        document.apply(drop(3))
    move_to_another_drive(tmp_path / "large", tmp_path / "moved")
    with recovered(tmp_path / "moved") as document:
        assert document.snapshot.dropped.tolist() == [3] and "only samples" in document.journal_notice


@pytest.mark.parametrize("move", [os.rename, move_to_another_drive])
def test_edits_and_tags_follow_a_moved_annotation_set(tmp_path, move):
    coco = shutil.copytree(Path(__file__).parents[1] / "data/release-0.1/sets/coco", tmp_path / "coco")
    with recovered(coco / "instances.json") as document:
        document.apply(drop(2))
        document.mark("odd", np.array([1]))
    move(coco, tmp_path / "moved")
    with recovered(tmp_path / "moved" / "instances.json") as document:
        assert document.snapshot.dropped.tolist() == [2] and document.marks["odd"].tolist() == [1]
