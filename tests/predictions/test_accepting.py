"""Accepting and rejecting single predictions from Python, and the marks on the objects that come of it."""

import json

import numpy as np
import pytest

import curator
from curator.opening import open_document
from curator.predictions.predictions import PREDICTIONS
from curator.predictions.proposals import accept_all
from curator.predictions.reading import load_predictions
from tests.predictions.sets import CAT, DOG, write_faulty, write_results, write_set


@pytest.fixture
def faulty(tmp_path):
    labels, predictions = write_faulty(tmp_path)
    with curator.open(labels) as data:
        data.use_predictions(predictions)
        yield data


def marked(data):
    return {item.number: item.model_objects for item in data if item.model_objects}


def accept_each(data):
    for index in range(len(data)):
        for proposal in data.proposals(index):
            data.accept(proposal)


def test_only_the_accepted_objects_are_a_models(faulty):
    kinds = [[each.kind for each in faulty.proposals(index)] for index in range(4)]
    assert kinds == [["box-missing"], ["box-wrong-class"], ["box-misplaced"], []]
    accept_each(faulty)
    assert marked(faulty) == {0: (1,), 1: (1,), 2: (1,)}
    assert faulty.filter("eval.false_positives > 0").numbers.tolist() == []


def test_a_mark_follows_its_object_through_edits_undo_and_a_save(faulty):
    accept_each(faulty)
    faulty.undo()
    faulty.undo()
    assert marked(faulty) == {0: (1,)}
    faulty.redo()
    with faulty.edit(1) as editor:
        editor.delete([0])
        editor.move_box(0, editor.annotation.boxes[0] + 2)
        editor.add_box([0, 0, 9, 9], "cat")
    faulty.take(0).drop()
    faulty.save()
    assert marked(faulty) == {0: (0,)}
    faulty.tag("model-labelled", on=False)
    assert marked(faulty) == {}


def test_a_review_names_the_objects_and_hands_them_over(faulty, tmp_path):
    path = tmp_path / "one.review.json"
    faulty.export_review(path)
    assert json.loads(path.read_text())["version"] == 1
    faulty.accept(faulty.proposals(0)[0])
    faulty.export_review(path)
    review = json.loads(path.read_text())
    assert review["version"] == 2
    assert review["records"][0]["model_objects"] == [{"object": 1, "xyxy": [100, 60, 180, 140]}]
    with curator.open(tmp_path / "instances.json") as other:
        other.import_review(path)
        assert marked(other) == {0: (1,)}
        review["records"][0]["model_objects"][0]["xyxy"] = [1, 2]
        path.write_text(json.dumps(review))
        with pytest.raises(curator.CuratorError, match="four finite numbers"):
            other.import_review(path)


def test_the_journal_keeps_the_marks_and_an_edit_that_can_be_redone(tmp_path):
    labels, predictions = write_faulty(tmp_path)

    def objects(document):
        return document.model_objects(0, document.snapshot.frame(0))

    with open_document([labels]) as document:
        document.start_journal()
        document.attach({PREDICTIONS: load_predictions(document, [predictions], False)})
        document.apply(accept_all(document.snapshot, {}, 0.5, np.array([0])))
    with open_document([labels]) as document:
        document.restore(document.start_journal())
        assert objects(document) == [1]
        document.undo()
        assert not document.snapshot.guesses
        document.redo()
        assert objects(document) == [1]


def test_a_rejected_proposal_is_gone_from_the_list_and_the_findings(faulty):
    (missing,) = faulty.proposals(0)
    (spurious,) = faulty.proposals(3, confidence=0)
    for proposal in (missing, spurious):
        faulty.reject(proposal)
        assert not faulty.proposals(proposal.record, confidence=0)
    assert not faulty.check("box-missing")
    with pytest.raises(curator.CuratorError, match="no longer has the proposal “Add dog”"):
        faulty.accept(missing)


def test_a_proposal_finds_its_object_after_an_earlier_one_is_deleted(tmp_path):
    labels = write_set(tmp_path, [(1, 5, [150, 5, 30, 30]), (1, 1, CAT), (1, 1, DOG)])
    with curator.open(labels) as data:
        data.use_predictions(write_results(tmp_path, [(1, 1, CAT, 0.9), (1, 2, DOG, 0.9)]))
        for proposal in reversed(data.proposals(0, confidence=0)):
            data.accept(proposal)
        assert data[0].annotation.names == ("cat", "dog")
