import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from curator import folders
from curator.dataset import Dataset
from curator.document import REVIEWED
from curator.document.journal.journal import Journal
from curator.errors import CuratorError
from curator.messages import first
from curator.save.in_place import save
from tests.support.datasets import mtcnn_record, write_examples
from tests.support.documents import LABEL, drop, journalled, recovered, relabel, setting, shown

VERSION_1 = Path(__file__).parents[1] / "data" / "journal-v1.sqlite"


def write(path, count=24):
    return write_examples(path, (mtcnn_record(seed, side=12) for seed in range(count)))


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "train")


@pytest.fixture
def journal(data):
    """The file of a journal with two unsaved edits."""
    with recovered(data) as document:
        document.apply(relabel(0, 0))
        document.apply(drop(23))
    return Journal([data]).path


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_edits_come_back_with_their_undo_and_redo(data):
    with recovered(data) as document:
        states = [shown(document)]
        for edit in (relabel(range(20), -1), setting(1, {"x": float("nan"), "y": b"\xff"}), drop(2)):
            document.apply(edit)
            states.append(shown(document))
        document.undo()
    with recovered(data) as document:
        assert shown(document) == states[2]
        document.redo()
        for state in reversed(states):
            assert shown(document) == state
            document.undo()


def test_marks_and_layout_come_back_and_follow_dropped_records(data):
    with recovered(data) as document:
        document.mark(REVIEWED, np.array([1, 2, 5]))
        document.mark("odd", np.array([2]))
        document.set_layout(replace(document.layout, title="Mine"))
        document.apply(drop(2))
        save(document)
    with recovered(data) as document:
        assert {tag: records.tolist() for tag, records in document.marks.items()} == {REVIEWED: [1, 4]}
        assert document.layout.title == "Mine"


def test_offered_edits_last_until_they_are_discarded(data, journal):
    document, _ = journalled(data)
    with document:
        document.mark(REVIEWED, np.array([0]))
    document, recovery = journalled(data)
    with document:
        assert recovery.history.cursor == 2 and not recovery.sources_changed
        document.mark(REVIEWED, np.array([0]), on=False)
        document.discard_edits()
    assert not journal.exists()


def test_edits_can_be_saved_onto_sources_that_have_become_shorter(data, journal):
    write(data, count=5)
    document, recovery = journalled(data)
    with document:
        assert recovery.sources_changed
        document.restore(recovery)
        assert save(document) == ["The edits of 1 record past the end were left out."]
        assert (len(document.snapshot), first(document.snapshot.record(0), LABEL)) == (5, 0)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: execute(path, "UPDATE edits SET edit = '[]'"),
        lambda path: execute(path, "DELETE FROM edits"),
    ],
)
def test_a_corrupt_journal_is_kept_and_editing_goes_on(data, journal, spoil):
    spoil(journal)
    spoilt = journal.read_bytes()
    with recovered(data) as document:
        (kept,) = journal.parent.glob("*.corrupt")
        assert str(kept) in document.journal_notice and kept.read_bytes() == spoilt
        document.apply(drop(4))
    with recovered(data) as document:
        assert document.snapshot.dropped.tolist() == [4] and document.journal_notice is None


def test_a_newer_journal_is_left_for_its_own_curator(data, journal):
    execute(journal, "PRAGMA user_version = 99")
    theirs = journal.read_bytes()
    with recovered(data) as document:
        assert "newer Curator" in document.journal_notice
        document.apply(drop(4))
    with recovered(data) as document:
        assert document.snapshot.dropped.tolist() == [4]
    assert journal.read_bytes() == theirs


def test_a_journal_that_was_made_but_never_filled_is_used(data, journal):
    execute(journal, "DELETE FROM state")
    with recovered(data) as document:
        document.apply(drop(4))
    with recovered(data) as document:
        assert document.snapshot.dropped.tolist() == [4]


def test_a_journal_that_cannot_be_written_is_reported_and_catches_up(data):
    with recovered(data) as document:
        folders.data("journals").touch()
        document.apply(drop(1))
        assert "cannot be used" in document.journal_fault
        folders.data("journals").unlink()
        document.apply(drop(2))
        assert document.journal_fault is None
    with recovered(data) as document:
        assert document.snapshot.dropped.tolist() == [1, 2]


def test_added_sources_take_the_edits_along_but_never_replace_others(tmp_path, data, journal):
    write(tmp_path / "val")
    with recovered(data) as document:
        document.extend(Dataset.open([data, tmp_path / "val"]))
    with recovered(data) as document, Dataset.open([tmp_path]) as both:
        assert not document.history.edits
        with pytest.raises(CuratorError, match="unsaved edits"):
            document.extend(both)
    with recovered(tmp_path) as document:
        assert document.snapshot.dropped.tolist() == [23]


def test_a_journal_of_version_1_always_opens(data):
    journal = Journal([data])
    journal.path.parent.mkdir(parents=True)
    shutil.copy(VERSION_1, journal.path)
    with closing(journal):
        before, after = journal.read([(1, 2, 3)]), journal.read([(4, 5, 6)])
    assert (before.history.saved, after.history.saved, len(after.history.edits)) == (1, 5, 6)
    assert before.history.origins[0].restore(0, b"saved") == b"first"
    with recovered(data) as document:
        record = document.snapshot.record(1)
        assert (first(record, "remark"), first(record, "score")) == (b"\xff", np.float32(0.1))
        assert not len(document.snapshot.dropped)
        assert (document.marks[REVIEWED].tolist(), document.layout.title) == ([0, 5], "Mine")
