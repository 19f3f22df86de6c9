"""What any dataset can do, tried on each packed format: opening among other files, adding, and recovering."""

import shutil

import pytest
from PIL import Image

from curator.document import Edit
from curator.filling import add_paths
from curator.layouts import Editor
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.datasets import picture
from tests.support.documents import drop, journalled, recovered
from tests.support.packed import (
    PACKED,
    RECORDS,
    SIZE,
    annotation_differences,
    convert,
    packed_set,
    write_set,
)

GENERAL = ("webdataset", "hf-parquet", "hdf5")
"""Archives, tables and models come in these too."""


def labels_in(path):
    with open_document([path]) as document:
        document.dataset.index()
        snapshot = document.snapshot
        return [snapshot.frame(number).annotation.label for number in range(len(snapshot))]


@pytest.mark.parametrize("packed", PACKED)
def test_its_folder_opens_despite_a_preview(tmp_path, packed):
    path = packed_set(tmp_path, packed, "labels")
    Image.fromarray(picture(*SIZE)).save(path.with_name("preview.png"))
    with open_document([path.parent]) as document:
        assert document.dataset.paths == [path]


@pytest.mark.parametrize("packed", [each for each in GENERAL if each in PACKED])
def test_it_is_passed_over_among_other_records_and_photos(tmp_path, packed):
    path = packed_set(tmp_path, packed, "labels")
    records = write_set(tmp_path / "records", "boxes")
    coco, _ = convert(records, tmp_path / "coco", "coco")
    for folder in (records.parent, coco):
        shutil.copy(path, folder)
        assert not annotation_differences(records, folder)


@pytest.mark.parametrize("packed", PACKED)
def test_photos_and_records_are_added_and_saved(tmp_path, packed):
    path = packed_set(tmp_path, packed, "labels")
    before = labels_in(path)
    photo = tmp_path / "bee" / "new.png"
    photo.parent.mkdir()
    Image.fromarray(picture(*SIZE, 20)).save(photo)
    with open_document([path]) as document:
        document.dataset.index()
        for more in (photo, write_set(tmp_path / "more", "labels")):
            document.apply(add_paths(document.snapshot, [more]).edit)
        save(document)
        assert (document.snapshot.frame(RECORDS).image.array() == picture(*SIZE, 20)).all()
    assert labels_in(path) == [*before, 1, *before]


@pytest.mark.parametrize("packed", PACKED)
def test_its_records_are_added_to_a_tfrecord(tmp_path, packed):
    path = write_set(tmp_path / "records", "labels")
    before = labels_in(path)
    with open_document([path]) as document:
        document.dataset.index()
        addition = add_paths(document.snapshot, [packed_set(tmp_path, packed, "labels")])
        document.apply(addition.edit)
        save(document)
    assert labels_in(path) == before * 2


@pytest.mark.parametrize("packed", PACKED)
def test_unsaved_edits_come_back_and_are_saved(tmp_path, packed):
    path = packed_set(tmp_path, packed, "labels")
    document, _ = journalled(path)
    with document:
        editor = Editor(document.snapshot.frame(0))
        editor.set_label(2)
        document.apply(Edit.of_editor("Relabel", 0, editor))
        document.apply(drop([1]))
    with recovered(path) as document:
        save(document)
    assert labels_in(path) == [2, 2, 0, 1, 2]
