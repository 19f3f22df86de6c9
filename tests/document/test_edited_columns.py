"""Columns under pending edits are those that a scan of the edited records gives."""

import numpy as np
import pytest

from curator.dataset.columns import scan_columns
from curator.dataset.columns.scanner import Scanner
from curator.document import Edit, Rename, SetFeatures
from curator.document.operations import Cancel
from curator.document.query import Query
from curator.document.query.edited import BULK_RECORDS
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.columns import plain
from tests.support.datasets import datum, detection_record, features, mtcnn_record, write_examples, write_lmdb
from tests.support.documents import drop, relabel, setting

COUNT = 2 * BULK_RECORDS + 8
ALL, EVEN = np.arange(COUNT), np.arange(0, COUNT, 2)


def check(columns, document):
    snapshot = document.snapshot
    payloads = list(map(snapshot.payload, range(len(snapshot))))
    expected = Scanner(snapshot.dataset.message, snapshot.layout).decode(np.arange(len(payloads)), payloads)
    assert plain(Query(columns, snapshot).current()) == plain(expected.with_class_names(snapshot.layout))


def renaming(records, old, new):
    return Edit.on("Rename", records, Rename(old, new))


def opened(path):
    document = open_document([path])
    return document, scan_columns(document.dataset, document.layout)


@pytest.fixture
def crops(tmp_path):
    records = [mtcnn_record(seed, 12) for seed in range(4)] * (COUNT // 4)
    document, columns = opened(write_examples(tmp_path / "crops", records))
    with document:
        yield document, columns


def test_single_and_bulk_edits_with_undo(crops):
    document, columns = crops
    edits = [
        relabel(3, 1),
        relabel(EVEN, -2),
        setting(5, {"image/label": "text"}),
        drop(ALL[7:]),
        Edit.on("Fill", ALL, SetFeatures(features({"new": [0.5], "image/label": 0}), only_missing=True)),
        renaming(EVEN, "image/roi", "new"),
        Edit.on("Remove", EVEN, SetFeatures({"image/label": None})),
        renaming(EVEN, "image/encoded", "pixels"),
        renaming(ALL, "pixels", "image/encoded"),
    ]
    for edit in [*edits, Edit.on("Revert", edits[1].records, Cancel(edits[1].id))]:
        document.apply(edit)
        check(columns, document)
    for steps in (1, 5, 3, 1):
        for _ in range(steps):
            document.undo()
        check(columns, document)


def test_bulk_edits_read_no_records(crops):
    document, columns = crops
    document.apply(renaming(ALL, "image/landmark", "points"))
    Query(columns, document.snapshot).current()
    document.apply(renaming(ALL, "image/label", "class"))
    document.dataset.close()
    assert Query(columns, document.snapshot).counts("class") == dict.fromkeys((-2, -1, 0, 1), COUNT // 4)


def test_undo_across_a_save(crops):
    document, columns = crops
    document.start_journal()
    document.apply(relabel(EVEN, 0))
    document.apply(relabel(1, 1))
    save(document)
    columns = scan_columns(document.dataset, document.layout)
    for act in (lambda: None, document.undo, document.undo, lambda: document.apply(relabel(ALL[9:], -1))):
        act()
        check(columns, document)
    assert Query(columns, document.snapshot).select("label = -2").tolist() == [1, 5]


def test_objects_and_sizes(tmp_path):
    records = [detection_record(seed, [(1, 1, 5, 5)] * seed, (16, 8)) for seed in range(4)] * (COUNT // 8 + 1)
    document, columns = opened(write_examples(tmp_path / "scenes", records))
    with document:
        for values in (
            {"image/object/class/text": ["bird"], "image/width": 3},
            {"image/object/bbox/xmin": [0.5]},
        ):
            document.apply(setting(ALL[: len(records)], values))
            check(columns, document)


def test_datums(tmp_path):
    document, columns = opened(write_lmdb(tmp_path / "db", [datum(1, size=(4, 2))] * COUNT))
    with document:
        for edit in (
            setting(EVEN, {"label": -3}),
            setting(ALL, {"width": 2, "height": 4}),
            setting(1, {"width": 9}),
        ):
            document.apply(edit)
            check(columns, document)
