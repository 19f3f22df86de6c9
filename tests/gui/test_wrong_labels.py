"""From dropped embeddings to a saved label."""

import numpy as np

import curator
from curator.gui.state.view_state import Page
from tests.gui.dialogs import form
from tests.support.embedded import NAMES, TRUTH, WRONG, write_boxed, write_labelled


def listed(ui):
    return ui.session.record_selection.view.numbers().tolist()


def test_one_key_takes_each_suggestion(ui, tmp_path):
    path, vectors = write_labelled(tmp_path)
    ui.drop(path)
    ui.drop(vectors)
    assert sorted(listed(ui)) == WRONG
    ui.press("J")
    for _ in WRONG:
        ui.press("Y")
    assert not len(ui.session.findings.of_check("label-suspect"))
    ui.save()
    with curator.open(path) as data:
        assert [item.label for item in data] == TRUTH.tolist()
        assert data[7].features["image/class/text"][0].decode() == NAMES[TRUTH[7]]


def test_a_box_takes_its_suggestion(ui, tmp_path):
    path, vectors = write_boxed(tmp_path)
    ui.drop(path)
    ui.drop(vectors)
    ui.press("J", "Y")
    assert list(ui.session.snapshot.frame(4).annotation.names) == ["cat", "dog"]


def test_a_feature_gives_similar_records_and_outliers_until_it_is_forgotten(ui, tmp_path):
    ui.drop(write_labelled(tmp_path)[0])
    ui.answer(form({"Feature": "vector"})).choose("embeddings.feature")
    number = ui.session.record_selection.number
    ui.press("Ctrl+Shift+F")
    assert set(TRUTH[listed(ui)[:40]]) == {TRUTH[number]}
    ui.choose("embeddings.outliers")
    assert sorted(listed(ui)) == list(range(len(TRUTH))) != listed(ui)
    ui.choose("model.forget")
    assert listed(ui) == list(range(len(TRUTH)))
    assert not ui.filter_problem and "label-suspect" not in ui.session.findings.listings


def test_dropped_probabilities_are_taken_and_misfits_refused(ui, tmp_path):
    ui.drop(write_labelled(tmp_path)[0])
    np.save(tmp_path / "short.npy", np.ones((5, 4)))
    ui.answer("OK").drop(tmp_path / "short.npy")
    assert "5 rows" in ui.last_message
    np.savetxt(tmp_path / "p.csv", np.eye(3)[TRUTH] * 0.94 + 0.02, delimiter=",")
    ui.drop(tmp_path / "p.csv")
    assert sorted(listed(ui)) == WRONG


def test_the_list_of_suspects_does_not_take_away_a_record_that_was_opened_meanwhile(ui, tmp_path):
    path, vectors = write_labelled(tmp_path)
    ui.drop(path)
    ui.drop(vectors)
    ui.press("Ctrl+Shift+K", "Home")
    number = ui.session.record_selection.number
    ui.window.workspace.audit_state.run()
    ui.window.commands["embeddings.suspects"].trigger()
    ui.window.workspace.view.show_page(Page.EDITOR)  # A key would let the findings arrive first.
    ui.settle()
    assert (ui.session.record_selection.number, len(listed(ui))) == (number, len(TRUTH))


def test_the_open_dialog_gives_embeddings_to_the_open_dataset(ui, tmp_path):
    path, vectors = write_labelled(tmp_path)
    ui.drop(path)
    ui.answer(vectors).press("Ctrl+O")
    assert ui.session.document.dataset.paths == [path]
    assert sorted(listed(ui)) == WRONG
