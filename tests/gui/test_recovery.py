"""What the window offers and says when the data or its journal has moved or gone."""

import os
import shutil

import pytest

from curator import folders
from curator.save.in_place import save
from curator.save.staging import RenameRefused
from tests.support.datasets import mtcnn_record, payloads, write_examples
from tests.support.documents import recovered, relabel, write_shards
from tests.support.faults import in_use


@pytest.fixture
def data(tmp_path):
    return write_shards(tmp_path / "set" / "train")


@pytest.fixture
def crashed(ui, data):
    """Record 1 was dropped and record 0 reviewed, and then the window died."""
    ui.edit(data)
    ui.press("Space", "D", "X")
    assert ui.session.snapshot.dropped.tolist() == [1]
    ui.crash()


def banners(ui):
    return " ".join(ui.banners.values())


def test_edits_and_tags_are_offered_after_a_rename_and_a_new_shard(launch, data, crashed):
    moved = data.rename(data.with_name("other"))
    write_examples(moved / "first", [mtcnn_record(seed, side=12) for seed in (50, 51)])
    ui = launch()
    ui.answer("Restore").drop(moved)
    assert "1 unsaved edit" in ui.last_message and str(data) in ui.last_message
    assert ui.session.snapshot.dropped.tolist() == [3]
    assert ui.session.document.marks["reviewed"].tolist() == [2]
    assert "carried over" in banners(ui)


def test_a_vanished_journal_is_reported(launch, data, crashed):
    shutil.rmtree(folders.data())
    ui = launch()
    ui.drop(data)
    assert "cannot be restored" in banners(ui)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file be removed")
def test_a_journal_that_vanishes_while_tagging_is_reported(ui, data):
    ui.edit(data)
    ui.press("X")
    shutil.rmtree(folders.data("journals"))
    ui.press("Space")
    assert "removed while in use" in banners(ui)


def test_editing_and_save_as_work_without_a_home(ui, data, tmp_path, monkeypatch):
    (tmp_path / "home").write_text("not a folder")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home" / "share"))
    ui.edit(data)
    ui.press("X")
    assert "would not survive a crash" in banners(ui)
    ui.answer(tmp_path / "copy").press("Ctrl+Shift+S")
    assert len(payloads(tmp_path / "copy")) == 11


def test_half_saved_shards_are_neither_opened_nor_added(ui, data, tmp_path):
    with recovered(data) as document, in_use(data / "train-00002-of-00003"), pytest.raises(RenameRefused):
        document.apply(relabel(range(12), 0))
        save(document)
    moved = data.rename(tmp_path / "moved")
    ui.answer("OK").drop(moved)
    assert "mix of old and new" in ui.last_message and not ui.session.is_open
    ui.drop(write_shards(tmp_path / "whole", each=5))
    ui.answer(moved / "train-00000-of-00003", "OK").choose("open.add")
    assert "mix of old and new" in ui.last_message and len(ui.session.snapshot) == 15
