"""Added records in edits files and reviews, and with everything else that reads a document."""

import shutil

import numpy as np
import pytest
from PIL import Image

import curator
from curator.audit import run_audit
from curator.document.before_after import list_differences
from curator.document.edits_file import read_edits, write_edits
from curator.document.pending import around, revert
from curator.document.query import query_for
from curator.document.review import read_review, take_review, write_review
from curator.errors import CuratorError
from curator.export import Plan, export
from curator.filling import add_paths
from curator.layouts.image import pixels
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.datasets import payloads, picture, write_examples
from tests.support.documents import drop, recovered, relabel


def encoded(format_, seed=0):
    return pixels.encode(picture(40, 30, seed), format_.lower())


def write_labelled(path, seeds):
    return write_examples(path, [{"image": encoded("PNG", seed=seed), "image/label": 1} for seed in seeds])


@pytest.fixture
def handed(tmp_path):
    """A copy of some data, and the payloads that the edits file and the review beside it should leave."""
    path = write_labelled(tmp_path / "mine.tfrecord", range(3))
    copy = shutil.copy(path, tmp_path / "yours.tfrecord")
    photos = [tmp_path / f"{name}.png" for name in "abc"]
    for seed, photo in enumerate(photos):
        Image.fromarray(picture(50, 70, 10 + seed)).save(photo)
    with open_document([path]) as document:
        document.apply(add_paths(document.snapshot, photos).edit)
        for edit in (relabel([1, 5], 7), drop([0, 3])):
            document.apply(edit)
        document.mark("new", np.array([3, 5]))
        write_edits(tmp_path / "edits.jsonl", document.snapshot)
        write_review(tmp_path / "a.review.json", document.snapshot, document.marks)
        save(document)
    return copy, payloads(path)


def test_a_review_brings_added_records_that_everything_reads(tmp_path, handed):
    path, expected = handed
    with open_document([path]) as document:
        document.start_journal()
        take_review(document, read_review(tmp_path / "a.review.json", document.snapshot))
        assert document.tags["new"].tolist() == [4]
    with recovered(path) as document:
        snapshot = document.snapshot
        assert query_for(snapshot).select("label = 7").tolist() == [1, 4]
        assert not len(run_audit(snapshot).findings.records("feature-missing"))
        export(snapshot, tmp_path / "copy", Plan())
        assert payloads(tmp_path / "copy") == expected
        save(document)
    assert payloads(path) == expected


def test_an_edits_file_adds_once_and_is_compared_reverted_and_undone(tmp_path, handed):
    path, expected = handed
    before = payloads(path)
    with curator.open(path) as data:
        data.apply_edits(tmp_path / "edits.jsonl")
        assert curator.diff(data, tmp_path / "mine.tfrecord").same == len(expected)
    with open_document([path]) as document:
        edit = read_edits(tmp_path / "edits.jsonl", document.snapshot)
        document.apply(edit)
        listed = list_differences(edit, *around(document.snapshot, edit), 9)
        assert [each.after for each in listed] == ["dropped", "7", "added", "added"]
        remarks = []
        assert not read_edits(tmp_path / "edits.jsonl", document.snapshot, notify=remarks.append).additions
        assert "2 records had been added already." in remarks
        document.apply(revert(document.snapshot, edit))
        export(document.snapshot, tmp_path / "reverted", Plan())
        assert payloads(tmp_path / "reverted") == before
        document.undo()
        save(document)
    assert payloads(path) == expected


def test_added_records_are_refused_on_other_data_and_when_damaged(tmp_path, handed):
    edits = tmp_path / "edits.jsonl"
    line = edits.read_text().splitlines()[-1]
    with open_document([write_labelled(tmp_path / "other.tfrecord", [20, 21])]) as document:
        for text, refusal in (
            (line, "other data"),
            (line.replace('"payload": "', '"payload": "?'), "Base64"),
        ):
            edits.write_text(text)
            with pytest.raises(CuratorError, match=refusal):
                read_edits(edits, document.snapshot)


def test_every_record_counts_for_what_is_lost(tmp_path):
    records = [{"image": encoded("PNG"), "image/label": 1} for _ in range(200)]
    records[101]["rare"] = 2.5
    path = write_examples(tmp_path / "a.tfrecord", records)
    incoming = [{"image": encoded("JPEG"), "image/label": 1, "rare": 1.5} for _ in range(200)]
    incoming[101]["foreign"] = 1
    with open_document([path]) as document:
        addition = add_paths(document.snapshot, [write_examples(tmp_path / "b.tfrecord", incoming)])
    assert addition.losses == ("The feature “foreign” (1 record)",)
