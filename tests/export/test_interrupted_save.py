"""A save that stopped between two renames is found from the data's own folder."""

import shutil

import pytest

from curator.errors import CuratorError
from curator.export import Plan, export
from curator.opening import open_document
from curator.save.in_place import save
from curator.save.staging import RenameRefused
from tests.support.datasets import payloads
from tests.support.documents import on_disk, recovered, relabel, shown, tree, write_shards
from tests.support.faults import in_use

LAST = "train-00002-of-00003"


@pytest.fixture
def data(tmp_path):
    return write_shards(tmp_path / "set" / "train")


@pytest.fixture
def expected(data):
    """What the half-done save was to write."""
    with recovered(data) as document:
        document.apply(relabel(range(12), -2))
        wanted = shown(document)
        with in_use(data / LAST), pytest.raises(RenameRefused):
            save(document)
    assert on_disk(data) != wanted
    return wanted


@pytest.fixture(params=["same machine", "another machine"])
def machine(request, expected, monkeypatch, tmp_path_factory):
    if request.param == "another machine":
        for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            monkeypatch.setenv(name, str(tmp_path_factory.mktemp("other")))


@pytest.mark.parametrize("named", ["", LAST, "train-*"])
@pytest.mark.parametrize("move", ["none", "folder", "parent", "file system"])
def test_it_is_finished_wherever_the_data_has_gone(tmp_path, data, expected, machine, move, named):
    if move == "folder":
        data = data.rename(data.with_name("other"))
    elif move == "parent":
        data = data.parent.rename(tmp_path / "other") / "train"
    elif move == "file system":
        data = shutil.copytree(data.parent, tmp_path / "other") / "train"
        shutil.rmtree(tmp_path / "set")
    open_document([data / named]).close()
    assert on_disk(data) == expected
    assert not list(tmp_path.rglob(".curator*"))


def test_it_is_found_through_a_glob_over_folders(tmp_path, data, expected, machine):
    data = data.rename(data.with_name("other"))
    with open_document([tmp_path / "set" / "*" / "train-*"]) as document:
        document.dataset.index()
        assert shown(document) == expected


def test_a_copy_is_refused_and_leaves_the_original_its_save(data, expected):
    copy = shutil.copytree(data, data.with_name("copy"))
    with pytest.raises(CuratorError, match="mix of old and new"):
        open_document([copy])
    open_document([data]).close()
    assert on_disk(data) == expected


@pytest.mark.parametrize("harm", ["moved alone", "staging deleted", "staged file deleted", "overwritten"])
def test_what_cannot_be_finished_is_refused_until_the_marker_is_deleted(tmp_path, data, machine, harm):
    (staging,) = data.parent.glob(".curator-*")
    if harm == "moved alone":
        data = data.rename(tmp_path / "train")
    elif harm == "staging deleted":
        shutil.rmtree(staging)
    elif harm == "staged file deleted":
        next(staging.rglob(LAST)).unlink()
    else:
        (data / LAST).write_bytes(b"")
    open_document([write_shards(tmp_path / "far" / "unrelated")]).close()
    (marker,) = data.glob(".curator-*")
    for _ in range(2):
        with pytest.raises(CuratorError, match="mix of old and new") as refusal:
            open_document([data])
        assert str(marker) in str(refusal.value)
    marker.unlink()
    open_document([data]).close()


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_tensorflow_reads_no_record_from_a_marker(tf, data, expected, compression):
    (marker,) = data.glob(".curator-*")
    assert not list(tf.data.TFRecordDataset(str(marker), compression_type=compression))


def test_an_unusable_home_blocks_neither_exporting_nor_saving(tmp_path, data, monkeypatch):
    (tmp_path / "home").write_text("not a folder")
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home" / "share"))
    before = tree(data).keys()
    with recovered(data) as document:
        document.apply(relabel(range(12), -2))
        assert "home" in document.journal_fault
        export(document.snapshot, tmp_path / "copy", Plan())
        save(document)
        assert payloads(tmp_path / "copy") == on_disk(data) == shown(document)
    assert tree(data).keys() == before
    assert not list(tmp_path.rglob(".curator*"))
