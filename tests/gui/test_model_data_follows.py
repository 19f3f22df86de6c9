"""What a model said stays with its records through saves, and leaves an image that changes."""

import numpy as np
import pytest

from curator.document import Edit
from curator.document.operations import Drop
from curator.document.pending import revert
from curator.document.query import query_for
from curator.embeddings.opinions import opinions_of
from curator.embeddings.vectors import embeddings_of
from curator.layouts.image.image_edits import replace_image
from curator.predictions.evaluation import evaluate
from tests.predictions.sets import CAT, write_faulty
from tests.support.embedded import WRONG, vectors_of, write_labelled


def suspects(ui):
    snapshot = ui.session.snapshot
    doubts = opinions_of(snapshot)[0].doubts(query_for(snapshot).current())
    return doubts.records[doubts.scores > 0.5].tolist()


def mean_ap(ui):
    return evaluate(query_for(ui.session.snapshot), 0.5).map


@pytest.fixture
def labelled(ui, tmp_path):
    dataset, vectors = write_labelled(tmp_path)
    ui.drop(dataset)
    ui.drop(vectors)
    assert ui.session.record_selection.number == WRONG[-1]
    return dataset


@pytest.fixture
def predicted(ui, tmp_path):
    labels, predictions = write_faulty(tmp_path)
    ui.drop(labels)
    ui.drop(predictions)
    return labels


def test_a_mirrored_record_loses_its_embedding_for_good(ui, labelled):
    ui.press("Ctrl+3", "M")
    assert "1 changed image" in ui.banners["outdated"]
    assert suspects(ui) == WRONG[:-1]
    ui.save()
    assert suspects(ui) == WRONG[:-1]
    assert WRONG[-1] not in embeddings_of(ui.session.snapshot).records


def test_a_file_says_nothing_of_an_image_that_is_changed_and_not_saved(ui, labelled):
    ui.press("Ctrl+3", "M")
    ui.drop(labelled.with_name("vectors.npy"))
    assert suspects(ui) == WRONG[:-1]


def test_a_replaced_image_loses_its_predictions(ui, predicted):
    ui.answer(predicted.with_name("copy.tfrecord")).press("Ctrl+Shift+S")
    other = predicted.with_name("photo2.png").read_bytes()
    ui.session.edit_objects("Replace image", lambda editor: replace_image(editor, other))
    ui.save()
    assert ui.window.workspace.prediction_state.predictions.covered.tolist() == list(range(1, 12))
    assert "has not seen" in ui.window.pages.editor.proposal.text.toolTip()


def test_scores_survive_save_as(ui, labelled):
    ui.session.apply(_dropping(0))
    ui.answer(labelled.with_name("copy.tfrecord")).press("Ctrl+Shift+S")
    assert ui.session.document.dataset.name == "copy.tfrecord"
    assert suspects(ui) == [number - 1 for number in WRONG]


@pytest.mark.parametrize("in_place", [True, False])
def test_scores_of_a_set_survive_saving(ui, predicted, in_place):
    boxes = query_for(ui.session.snapshot).current().boxes
    is_dog = np.array(boxes["xmin"]) > CAT[0] + 1
    np.save(predicted.with_name("boxes.npy"), vectors_of(is_dog.astype(int)))
    ui.drop(predicted.with_name("boxes.npy"))
    ui.session.apply(_dropping(0))

    def scores():
        snapshot = ui.session.snapshot
        doubts = opinions_of(snapshot)[0].doubts(query_for(snapshot).current())
        return doubts.scores[~np.isin(doubts.records, snapshot.dropped)].tolist()

    before = mean_ap(ui), scores()
    if in_place:
        ui.answer("Save", "OK").save()
    else:
        ui.answer(predicted.with_name("copy.tfrecord")).press("Ctrl+Shift+S")
    assert len(ui.session.snapshot) == 11
    assert (mean_ap(ui), scores()) == before
    assert len(before[1]) > 10


def test_the_tag_goes_with_its_edit(ui, predicted):
    document = ui.session.document
    ui.press("Ctrl+3", "Y")
    accepted = document.next_undo
    ui.session.apply(_dropping(5))
    ui.session.apply(revert(document.snapshot, accepted))
    assert not document.tags
    ui.press("Ctrl+Z")
    assert document.tags["model-labelled"].tolist() == [0]
    document.discard_edits()
    assert not document.tags


def test_a_tag_from_before_the_edit_stays(ui, predicted):
    ui.session.mark("model-labelled", np.array([0]), on=True)
    ui.press("Ctrl+3", "Y", "Ctrl+Z")
    assert ui.session.document.tags["model-labelled"].tolist() == [0]


def _dropping(number):
    return Edit.on("Drop", number, Drop())
