"""Reviews and `curator apply`, between people who share nothing but the data."""

import json
from dataclasses import replace

import numpy as np
import pytest

import curator as api
from curator.document import DISMISSED
from curator.document.review import write_review
from curator.layouts.skeletons import Skeleton, save_skeleton, skeleton_of, skeletons
from curator.opening import open_document
from tests.gui.saved import CAT, DOG, boxes, near, parsed
from tests.support.datasets import detection_record, payloads, write_examples
from tests.support.documents import drop, recovered


def pets(path, seeds):
    return write_examples(path, [detection_record(seed) for seed in seeds])


def names(path):
    return [record["image/filename"][0].decode() for record in parsed(None, path)]


@pytest.fixture
def data(tmp_path):
    return pets(tmp_path / "data" / "train", range(5))


@pytest.fixture
def review(data, tmp_path):
    """Record 0 has lost its cat, 1 is dropped, 2 and 3 are tagged, and 3 has a note."""
    path = tmp_path / "ada.review.json"
    with api.open(data) as records:
        with records.edit(0) as editor:
            editor.delete([0])
        records.take(1).drop()
        records.take([2, 3]).tag("hard")
        records.take(3).tag("reviewed")
        records.take(3).set_note("Is this a fox?")
        records.export_review(path)
    return path


@pytest.fixture
def another_person(monkeypatch, tmp_path):
    def become():
        for kind in ("CONFIG", "DATA"):
            monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "other" / kind))
        for kind in ("APPDATA", "LOCAL_APPDATA"):
            monkeypatch.setenv(f"WIN_PD_OVERRIDE_{kind}", str(tmp_path / "other"))

    return become


def test_tags_filter_an_export_of_shuffled_data(curator, review, tmp_path):
    other = pets(tmp_path / "other", [3, 4, 1, 0, 2])
    where = "has_tag('hard') and not reviewed or edited or dropped"
    curator("export", other, "--review", review, "--where", where, "-o", tmp_path / "out")
    assert names(tmp_path / "out") == ["0.jpg", "2.jpg"]
    assert boxes(parsed(None, tmp_path / "out")[0]) == near([DOG])


def test_stats_need_the_review_for_tags(curator, data, review):
    assert "--review FILE" in curator("stats", data, "--where", "has_note", status=2)
    assert (
        json.loads(curator("stats", data, "--review", review, "--where", "has_note", "--json"))["records"]
        == 1
    )


def test_check_leaves_out_dismissals_and_other_records(curator, tmp_path):
    data = write_examples(tmp_path / "a", [detection_record(n, [(90, 20, 20, 140)]) for n in range(3)])
    path = tmp_path / "review"
    with open_document([data]) as document:
        marks = {DISMISSED + "box-reversed": np.array([0]), "mine": np.array([0, 1])}
        write_review(path, document.snapshot, marks)
    options = ["--review", path, "--where", "has_tag('mine')", "--only", "box-reversed", "--json"]
    findings = json.loads(curator("check", data, *options, status=1))["findings"]
    assert [finding["record"] for finding in findings] == [1]


def test_what_does_not_match_is_named(review, tmp_path):
    with api.open(pets(tmp_path / "other", [3, 0])) as records:
        with pytest.raises(api.CuratorError, match=r"record 1 \(1.jpg\) is not there.*skip_unmatched=True"):
            records.import_review(review)
        remarks = " ".join(records.import_review(review, skip_unmatched=True))
        assert "1.jpg" in remarks and "2.jpg" in remarks
        assert [item.note for item in records.filter("has_tag('hard')")] == ["Is this a fox?"]


def test_tags_follow_their_records_through_a_save(data, review):
    with api.open(data) as records:
        records.import_review(review)
        records.save()
        assert records.filter("has_tag('hard')").numbers.tolist() == [1, 2]


def test_a_review_of_other_data_is_refused(curator, review, tmp_path):
    other = pets(tmp_path / "other", [8, 9])
    assert "none of its records" in curator("stats", other, "--review", review, "--skip-unmatched", status=2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "version 3"),
        ({"format": "coco"}, "not a review"),
        ({"tag": []}, "“tag”"),
        ({"records": [{"record": 0}]}, "identity"),
        ({"edits": [{"record": 0, "op": "explode"}]}, "edit 1"),
    ],
)
def test_a_bad_review_is_refused_by_name(curator, data, review, change, cause):
    review.write_text(json.dumps(json.loads(review.read_text()) | change))
    message = curator("apply", data, "--review", review, status=2)
    assert review.name in message and cause in message


def test_the_layout_and_skeleton_arrive_and_replace_nobodys_own(data, tmp_path, another_person):
    sent = Skeleton("pet", tuple("abcde"), pairs=((0, 1),))
    save_skeleton(sent)
    path = tmp_path / "review"
    with open_document([data]) as document:
        layout = document.layout
        landmarks = replace(layout.landmarks, skeleton="pet")
        document.set_layout(
            replace(layout, landmarks=landmarks, boxes=replace(layout.boxes, convention="yxyx"))
        )
        write_review(path, document.snapshot, {})
    another_person()
    save_skeleton(Skeleton("pet", ("nose",)))
    with api.open(data) as records:
        records.import_review(path)
        assert records.layout.boxes.convention == "yxyx"
        assert skeleton_of(records.layout.landmarks, 5) == replace(sent, name="pet 2")
    assert skeletons()["pet"].points == ("nose",)


def test_apply_saves_in_place_and_keeps_everyones_tags(curator, data, review):
    with recovered(data) as document:
        document.dataset.index()
        document.mark("mine", np.array([4]))
    before = payloads(data)
    assert "would change 1 record" in curator("apply", data, "--review", review, "--dry-run")
    assert payloads(data) == before
    assert "Changed 1 record of train, and dropped 1" in curator("apply", data, "--review", review)
    assert payloads(data)[1:] == before[2:]
    assert boxes(parsed(None, data)[0]) == near([DOG])
    with recovered(data) as document:
        assert {tag: records.tolist() for tag, records in document.tags.items()} == {
            "mine": [3],
            "hard": [1, 2],
        }
        assert not document.history.is_modified and not document.journal_notice


def test_applying_an_edits_file_twice_edits_once(curator, data, tmp_path):
    path = tmp_path / "edits.jsonl"
    with api.open(data) as records:
        with records.edit(2) as editor:
            editor.delete([1])
        records.export_edits(path)
    curator("apply", data, "--edits", path)
    assert "Nothing needed changing" in curator("apply", data, "--edits", path)
    assert boxes(parsed(None, data)[2]) == near([CAT])


def test_apply_refuses_data_with_edits_waiting(curator, data, review):
    with recovered(data) as document:
        document.dataset.index()
        document.apply(drop(4))
    before = payloads(data)
    assert "edits waiting" in curator("apply", data, "--review", review, status=2)
    assert payloads(data) == before
    with recovered(data) as document:
        assert document.snapshot.dropped.tolist() == [4]
