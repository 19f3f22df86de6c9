"""The rules of saving in place, each against a real fault."""

import itertools
import os
import stat
import subprocess
import sys

import pytest

from curator.containers import DamagedRecord
from curator.document.locks import Locked
from curator.document.pending import revert
from curator.errors import Cancelled, CuratorError
from curator.export import Plan, export
from curator.jobs import Progress
from curator.save.in_place import SaveAsOnly, save, stage_save
from curator.save.staging import RenameRefused
from tests.support.datasets import datum, mtcnn_record, payloads, write_examples, write_lmdb
from tests.support.documents import (
    LABEL,
    drop,
    journalled,
    on_disk,
    recovered,
    relabel,
    setting,
    shown,
    tree,
    write_shards,
)
from tests.support.faults import full_disk, in_use
from tests.support.systems import IS_WINDOWS, needs_posix, needs_symlinks, replace_open_file

FIRST, SECOND, LAST = (f"train-{shard:05d}-of-00003" for shard in range(3))


@pytest.fixture
def data(tmp_path):
    return write_shards(tmp_path / "data")


@pytest.fixture
def document(data):
    """With unsaved edits in the first and last shards."""
    with recovered(data) as document:
        document.apply(relabel([0, 8], 0))
        yield document


def assert_survives(document, data, expected):
    """The document can still be read, and so can the next one."""
    assert shown(document) == expected
    document.close()
    with recovered(data) as again:
        assert shown(again) == expected


def staged_and_expected(document):
    staged = stage_save(document.begin_save())
    document.expect(staged.receipt)
    return staged


def test_only_edited_shards_are_rewritten_and_nothing_is_left(tmp_path, data, document):
    untouched, expected, names = (data / SECOND).stat(), shown(document), tree(tmp_path).keys()
    assert save(document) == []
    assert on_disk(data) == shown(document) == expected
    assert (data / SECOND).stat().st_ino == untouched.st_ino
    assert tree(tmp_path).keys() == names
    assert not document.history.is_modified


def test_opening_editing_and_staging_write_nothing_in_the_folder(tmp_path):
    before = tree(data := write_shards(tmp_path / "data"))
    with recovered(data) as document:
        document.apply(relabel(0, 0))
        staged = stage_save(document.begin_save())
        assert tree(data) == before
        staged.discard()
    assert list(tmp_path.iterdir()) == [data]


@needs_posix("read-only folders")
def test_a_read_only_parent_moves_staging_inside_the_folder(tmp_path, data, document):
    expected, names = shown(document), tree(tmp_path).keys()
    tmp_path.chmod(0o555)
    staged = staged_and_expected(document)
    assert list(data.glob(".curator-*"))
    document.mark_saved(staged.receipt, staged.commit())
    assert (on_disk(data), tree(tmp_path).keys()) == (expected, names)


@pytest.mark.parametrize("compression", ["none", "gzip", "zlib"])
def test_tensorflow_reads_the_save_in_its_own_compression(tf, tmp_path, compression):
    data = write_shards(tmp_path / "data", compression=compression)
    with recovered(data) as document:
        document.apply(relabel(0, -1))
        document.apply(drop(1))
        save(document)
        kind = "" if compression == "none" else compression.upper()
        read = list(tf.data.TFRecordDataset(sorted(map(str, data.iterdir())), kind).as_numpy_iterator())
        assert read == shown(document)
    assert len(read) == 11
    assert tf.train.Example.FromString(read[0]).features.feature[LABEL].int64_list.value == [-1]


@pytest.mark.parametrize("name", [pytest.param("", marks=needs_posix("read-only folders")), LAST])
def test_a_read_only_folder_or_file_is_refused(tmp_path, data, document, name):
    before, expected = tree(tmp_path), shown(document)
    (data / name).chmod(0o555)
    with pytest.raises(CuratorError, match="read-only"):
        save(document)
    assert tree(tmp_path) == before
    assert_survives(document, data, expected)


@pytest.mark.parametrize("container", ["tfrecord", "lmdb"])
def test_a_full_disk_changes_nothing_and_the_next_save_works(tmp_path, container):
    if container == "lmdb":
        data, label = write_lmdb(tmp_path / "db", map(datum, range(9))), "label"
    else:
        data, label = write_examples(tmp_path / "train", map(mtcnn_record, range(9))), LABEL
    before = tree(tmp_path)
    with recovered(data) as document:
        document.apply(setting(0, {label: 7}))
        expected, snapshot = shown(document), document.begin_save()
        with full_disk(room=12_000), pytest.raises(CuratorError, match=f"Cannot write {data}"):
            stage_save(snapshot)
        document.abandon_save()
        assert tree(tmp_path) == before
    with recovered(data) as document:
        save(document)
    assert payloads(data) == expected


def test_cancel_at_any_moment_changes_nothing(tmp_path, data, document):
    before, expected = tree(tmp_path), shown(document)
    for moment in itertools.count():
        asked = itertools.count()
        try:
            save(document, Progress(cancelled=lambda: next(asked) >= moment))  # noqa: B023
            break
        except Cancelled:
            assert (tree(tmp_path), shown(document)) == (before, expected)
    assert moment > 4
    assert on_disk(data) == expected


@needs_symlinks
def test_links_and_permissions_are_kept(tmp_path, data):
    (data / FIRST).chmod(0o640)
    (tmp_path / "link").symlink_to(data / FIRST)
    with recovered(tmp_path / "link") as document:
        document.apply(relabel(0, 0))
        save(document)
        assert payloads(data / FIRST) == shown(document)
    assert (tmp_path / "link").is_symlink()
    assert stat.S_IMODE((data / FIRST).stat().st_mode) == 0o640


def test_hard_links_keep_the_old_data_with_a_warning(tmp_path, data, document):
    old = (data / FIRST).read_bytes()
    os.link(data / FIRST, tmp_path / "twin")
    assert save(document) == [f"{FIRST} has other hard links. They keep the old data."]
    assert (tmp_path / "twin").read_bytes() == old != (data / FIRST).read_bytes()


@pytest.mark.parametrize("moment", ["before", "while staged", "before a retry"])
def test_a_source_changed_by_another_program_is_never_overwritten(tmp_path, data, document, moment):
    expected = shown(document)
    staged = None if moment == "before" else staged_and_expected(document)
    if moment == "before a retry":
        with in_use(data / FIRST), pytest.raises(RenameRefused):
            staged.commit()
    other = write_examples(tmp_path / "theirs", [mtcnn_record(seed, side=12) for seed in range(4)])
    replace_open_file(other, data / LAST)
    theirs = tree(data)
    with pytest.raises(SaveAsOnly, match="another program"):
        staged.commit() if staged else save(document)
    if staged:
        staged.discard()
        document.abandon_save()
    assert (tree(data), list(tmp_path.iterdir())) == (theirs, [data])
    export(document.snapshot, tmp_path / "copy", Plan())
    assert payloads(tmp_path / "copy") == expected
    document.close()
    again, recovery = journalled(data)
    with again:
        assert recovery.sources_changed and len(recovery.history.edits) == 1


def test_a_second_window_on_any_of_the_shards_is_read_only(tmp_path, data, document):
    (os.link if IS_WINDOWS else os.symlink)(data / SECOND, tmp_path / "link")
    with recovered(tmp_path / "link") as second:
        assert "another window" in second.read_only
        with pytest.raises(CuratorError, match="read-only"):
            second.apply(relabel(0, 0))
        with pytest.raises(Locked):
            save(second)
    document.close()
    with recovered(tmp_path / "link") as third:
        assert third.read_only is None


def test_opening_leaves_another_windows_running_save_alone(data, document):
    expected, staged = shown(document), staged_and_expected(document)
    recovered(data).close()
    document.mark_saved(staged.receipt, staged.commit())
    assert on_disk(data) == expected


@pytest.mark.parametrize("name", [FIRST, LAST])
def test_a_refused_rename_can_be_tried_again(tmp_path, data, document, name):
    expected, staged = shown(document), staged_and_expected(document)
    for _ in range(2):
        with in_use(data / name), pytest.raises(RenameRefused, match=name):
            staged.commit()
    document.mark_saved(staged.receipt, staged.commit())
    assert on_disk(data) == shown(document) == expected
    assert list(tmp_path.iterdir()) == [data]


def test_giving_up_before_any_rename_leaves_the_old_data_and_a_working_document(tmp_path, data, document):
    before = tree(tmp_path)
    with in_use(data / FIRST), pytest.raises(RenameRefused):
        save(document)
    document.apply(relabel(1, 0))
    assert_survives(document, data, shown(document))
    assert tree(tmp_path) == before


def test_giving_up_half_way_stops_editing_until_the_next_open_finishes(tmp_path, data, document):
    expected = shown(document)
    with in_use(data / LAST):
        with pytest.raises(RenameRefused):
            save(document)
        assert "Open the dataset again" in document.read_only
        document.close()
        with pytest.raises(RenameRefused):
            recovered(data)
    with recovered(data) as again:
        assert on_disk(data) == shown(again) == expected
        assert not again.history.is_modified
    assert list(tmp_path.iterdir()) == [data]


_READER = """
import lmdb, sys
with lmdb.open(sys.argv[1], readonly=sys.argv[2] == "read") as environment:
    for number in range(3 * (sys.argv[2] == "write")):
        with environment.begin(write=True) as transaction:
            transaction.put(b"%08d" % number, transaction.get(b"%08d" % number))
    for _ in sys.stdin:
        with environment.begin() as transaction:
            print(sum(1 for _ in transaction.cursor()), flush=True)
"""


@needs_posix("way to replace a file that is mapped")
def test_an_lmdb_is_saved_under_a_live_reader(tmp_path):
    database = write_lmdb(tmp_path / "db", map(datum, range(40)))
    command = [sys.executable, "-c", _READER, database]
    with subprocess.Popen([*command, "write"], stdin=-1, stdout=-1, text=True) as reader:
        print(file=reader.stdin, flush=True)
        assert reader.stdout.readline() == "40\n"
        with recovered(database) as document:
            document.apply(drop([3, 4]))
            save(document)
            assert document.dataset.key(3) == b"00000005"
        assert subprocess.check_output([*command, "read"], input="\n", text=True) == "38\n"
        assert reader.communicate("\n")[0] == "40\n"
    assert tree(tmp_path).keys() == {"db", "db/data.mdb", "db/lock.mdb"}


@pytest.mark.parametrize("drops", [False, True])
def test_edits_made_while_staging_stay_unsaved_on_the_right_records(data, document, drops):
    if drops:
        document.apply(drop([1, 2]))
    saved, snapshot = shown(document), document.begin_save()
    assert document.undo() is None
    document.apply(relabel([0, 5], -1))
    staged = stage_save(snapshot)
    document.apply(drop(7))
    expected = shown(document)
    document.expect(staged.receipt)
    document.mark_saved(staged.receipt, staged.commit())
    assert on_disk(data) == saved
    assert document.history.unsaved_count == 2
    assert_survives(document, data, expected)


def test_what_would_contradict_a_running_save_is_refused(document):
    document.apply(drop(1))
    document.begin_save()
    reverting = revert(document.snapshot, document.history.edits[0])
    for action in (
        lambda: document.apply(relabel(1, 0)),
        lambda: document.apply(reverting),
        document.begin_save,
        document.discard_edits,
    ):
        with pytest.raises(CuratorError, match="running"):
            action()


def test_a_damaged_record_blocks_the_save_until_it_is_dropped(data):
    damaged = bytearray((data / FIRST).read_bytes())
    damaged[-40] ^= 1
    (data / FIRST).write_bytes(damaged)
    with recovered(data) as document:
        with pytest.raises(DamagedRecord):
            document.apply(relabel(3, 1))
        document.apply(relabel(0, 0))
        with pytest.raises(CuratorError, match="damaged"):
            save(document)
        assert (data / FIRST).read_bytes() == damaged
        document.apply(drop(3))
        save(document)
    assert len(on_disk(data)) == 11
