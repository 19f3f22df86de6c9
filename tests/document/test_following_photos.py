"""Unsaved edits and tags of an annotation set, when photos come and go."""

import shutil

import numpy as np
import pytest
from PIL import Image

from curator.messages import first
from tests.support.documents import drop, journalled, recovered, setting


def add_photo(folder, name, line="0 0.5 0.5 0.2 0.2\n"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (20, 10)).save(folder / f"{name}.png")
    (folder / f"{name}.txt").write_text(line)


def remove_photo(folder, name):
    for suffix in ("png", "txt"):
        (folder / f"{name}.{suffix}").unlink()


def work_in(document):
    """The names of the photos that are noted, dropped and tagged."""
    records = [document.snapshot.record(number) for number in range(len(document.snapshot))]
    names = [first(record, "image/filename").decode() for record in records]
    noted = [name for name, record in zip(names, records, strict=True) if "note" in record]
    dropped = [names[number] for number in document.snapshot.dropped]
    return noted, dropped, [names[number] for number in document.tags.get("odd", [])]


WORK = (["c.png"], ["d.png"], ["e.png"])


@pytest.fixture
def edited(tmp_path):
    folder = tmp_path / "set"
    for name in "bcde":
        add_photo(folder, f"train/{name}")
    with journalled(folder)[0] as document:
        document.apply(setting([1], {"note": "kept"}))
        document.apply(drop([2]))
        document.mark("odd", np.array([3]))
    return folder


def test_they_follow_through_one_change_after_another(edited):
    for change, name in ((add_photo, "a"), (remove_photo, "b"), (remove_photo, "a")):
        change(edited, f"train/{name}")
        document, recovery = journalled(edited)
        with document:
            assert not recovery.sources_changed
            document.restore(recovery)
            assert work_in(document) == WORK


def test_they_follow_while_they_are_only_on_offer(edited):
    add_photo(edited, "train/a")
    with journalled(edited)[0] as document:
        document.mark("odd", np.array([0]))
    remove_photo(edited, "train/b")
    with recovered(edited) as document:
        assert work_in(document) == (["c.png"], ["d.png"], ["a.png", "e.png"])


def test_the_edit_of_a_removed_photo_does_not_pass_to_its_copy(edited):
    remove_photo(edited, "train/d")
    add_photo(edited, "val/d")
    with recovered(edited) as document:
        assert work_in(document) == (["c.png"], [], ["e.png"])
        assert "no longer has are left out" in document.journal_notice
        assert "d.png" in document.journal_notice


def test_a_changed_annotation_under_an_edit_is_reported(edited):
    add_photo(edited, "train/a")
    add_photo(edited, "train/c", "0 0.1 0.1 0.1 0.1\n")
    document, recovery = journalled(edited)
    with document:
        assert recovery.sources_changed
        document.restore(recovery)
        assert work_in(document) == WORK


def test_they_follow_a_moved_set(edited, tmp_path):
    with recovered(shutil.move(edited, tmp_path / "moved")) as document:
        assert work_in(document) == WORK
