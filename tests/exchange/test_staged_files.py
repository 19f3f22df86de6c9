"""The changes to an annotation set's files appear whole or not at all."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from curator.exchange.changes import FileChanges
from curator.messages import first
from curator.opening import open_document
from curator.save.in_place import SaveAsOnly
from curator.save.sets import stage_set_files
from tests.support.documents import drop, journalled, tree

NAMES = ["cat/a.png", "cat/b.png", "dog/c.png", "dog/d.png"]
SAVED_NAMES = ["ant/d.png", "cat/a.png", "dog/c.png"]
LABEL_MAP = b"item { id: 0 name: 'dog' } item { id: 1 name: 'cat' } item { id: 2 name: 'ant' }\n"
DIE_AT_RENAME = """
import os, sys, pathlib
from tests.exchange.test_staged_files import begin_saving
document, staged = begin_saving(pathlib.Path(sys.argv[1]))
left = iter(range(int(sys.argv[2])))
rename = pathlib.Path.replace
def replace(path, target):
    if target.suffix in (".png", ".pbtxt") and next(left, None) is None:
        os._exit(9)
    return rename(path, target)
pathlib.Path.replace = replace
staged.commit()
os._exit(9)
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "photos" / "set"
    for number, name in enumerate(NAMES):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), number).save(folder / name)
    return folder


def begin_saving(folder):
    """Drop b, move d to a new class, and write a label map."""
    document, _ = journalled(folder)
    document.apply(drop([1]))
    document.mark("odd", np.array([3]))
    files = FileChanges(
        writes={folder / "label_map.pbtxt": LABEL_MAP},
        moves={folder / "dog/d.png": folder / "ant/d.png"},
        set_aside=[folder / "cat/b.png"],
    )

    def verify(source):
        assert [photo.entry.name for photo in source.photos] == SAVED_NAMES
        assert source.read(0)
        return np.array([1, 2, 0])

    staged = stage_set_files(document.begin_save(), files, verify)
    document.expect(staged.receipt)
    return document, staged


def names_in(document):
    records = map(document.snapshot.record, range(len(document.snapshot)))
    return [first(record, "image/filename").decode() for record in records]


def test_the_document_goes_on_in_the_saved_set(folder):
    dropped = (folder / "cat/b.png").read_bytes()
    document, staged = begin_saving(folder)
    with document:
        document.mark_saved(staged.receipt, staged.commit())
        assert document.dataset.fingerprint == staged.receipt.fingerprint
        assert names_in(document) == SAVED_NAMES
        assert document.layout.class_names == {0: "dog", 1: "cat", 2: "ant"}
        assert document.tags["odd"].tolist() == [0]
        assert not document.history.is_modified and document.undo() is None
    assert (folder.parent / ".set-dropped/cat/b.png").read_bytes() == dropped
    assert ".set-dropped" in staged.warnings[0]
    assert not [name for name in tree(folder.parent) if ".curator" in name]


def test_a_photo_that_was_set_aside_earlier_is_kept(folder):
    earlier = folder.parent / ".set-dropped/cat/b.png"
    earlier.parent.mkdir(parents=True)
    earlier.write_bytes(b"earlier")
    document, staged = begin_saving(folder)
    with document:
        staged.commit()
    assert earlier.read_bytes() == b"earlier"
    assert (folder.parent / ".set-dropped-2/cat/b.png").exists()


def test_a_change_by_another_program_stops_the_save(folder):
    before = tree(folder.parent)
    document, staged = begin_saving(folder)
    with document:
        os.utime(folder / "cat/a.png", (1, 1))
        with pytest.raises(SaveAsOnly, match="another program"):
            staged.commit()
        staged.discard()
    assert tree(folder.parent) == before


@pytest.mark.parametrize("renames", [1, 2, 3])
def test_the_next_opening_finishes_a_killed_save(folder, renames):
    command = [sys.executable, "-c", DIE_AT_RENAME, folder, str(renames)]
    assert subprocess.run(command, check=False).returncode == 9
    with open_document([folder]) as document:
        assert document.start_journal() is None
        assert names_in(document) == SAVED_NAMES
        assert document.tags["odd"].tolist() == [0]
    assert (folder.parent / ".set-dropped/cat/b.png").exists()
    assert not [name for name in tree(folder.parent) if ".curator" in name]
