"""Ranking labels by embeddings and by probabilities, and how the scores follow edits and saves."""

import numpy as np
import pytest

import curator
from curator.embeddings.posterior import Beliefs
from curator.errors import CuratorError
from tests.support.embedded import COUNT, NAMES, TRUTH, WRONG, vectors_of, write_boxed, write_labelled

CHANCES = np.eye(3)[TRUTH] * 0.94 + 0.02


@pytest.fixture
def data(tmp_path):
    with curator.open(write_labelled(tmp_path)[0]) as records:
        yield records


def suspects(data):
    return sorted(finding.record for finding in data.check("label-suspect"))


@pytest.mark.parametrize("source", ["file", "feature", "array"])
def test_the_wrong_labels_are_found_worst_first(data, tmp_path, source):
    sources = {"file": tmp_path / "vectors.npy", "feature": "vector", "array": vectors_of(TRUTH)}
    assert data.use_embeddings(sources[source]) == []
    findings = data.check("label-suspect")
    assert suspects(data) == WRONG
    assert [each.score for each in findings] == sorted((each.score for each in findings), reverse=True)
    assert all(f"like “{NAMES[TRUTH[each.record]]}”" in each.message for each in findings)


def test_scores_follow_edits_drops_and_saves(data):
    data.use_embeddings("vector")
    data.take([7]).relabel(int(TRUTH[7]))
    data.take([50]).relabel(0)
    data.take([0, 30]).drop()
    assert suspects(data) == [50, 101]
    data.save()
    assert suspects(data) == [48, 99]
    assert data.filter("doubt.score > 0.5 and doubt.suggested = 'fox'").numbers.tolist() == [48, 99]


def test_an_added_record_has_no_score_and_inherits_none(data):
    data.add(data.take([7]))
    data.use_embeddings("vector")
    assert COUNT in suspects(data)
    data.undo()
    assert suspects(data) == WRONG
    data.add(data.take([30]))
    assert data.filter("doubt.score is null").numbers.tolist() == [COUNT]


def test_a_box_keeps_its_score_when_another_is_deleted(tmp_path):
    path, vectors = write_boxed(tmp_path)
    with curator.open(path) as data:
        data.use_embeddings(vectors)
        assert [(each.record, each.object) for each in data.check("label-suspect")] == [(4, 1)]
        with data.edit(4) as editor:
            editor.delete([0])
        data.shift_boxes(2, 2)
        assert [(each.record, each.object) for each in data.check("label-suspect")] == [(4, 0)]
        assert data.filter("object_doubt.score > 0.5 and box.name = 'cat'").numbers.tolist() == [4]


def test_what_is_left_out_is_said(data):
    vectors = vectors_of(TRUTH)
    vectors[:2] = np.nan
    data.take([9]).relabel(77)
    assert data.use_embeddings(vectors) == [
        "Wrong labels were not sought in 1 record in classes of under 5 examples.",
        "Wrong labels were not sought in 2 records without an embedding.",
    ]


def test_rows_in_another_order_rank_nothing(data):
    [note] = data.use_embeddings(np.random.default_rng(0).permutation(vectors_of(TRUTH)))
    assert "no better than chance" in note
    assert suspects(data) == []


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.ones((5, 4)), "5 rows, but pets.tfrecord has 120 records"),
        (np.ones(COUNT), "not rows × columns"),
        (np.zeros((COUNT, 4)), "nothing but zeros"),
        (np.full((COUNT, 4), "a"), "not numbers"),
        (np.full((COUNT, 4), None), "Python objects"),
        (np.where(np.arange(COUNT)[:, None] == 9, [np.inf, 1], 1), "Row 9 holds NaN or infinity"),
    ],
)
def test_misfit_embeddings_are_refused(data, tmp_path, array, cause):
    np.save(tmp_path / "odd.npy", array)
    with pytest.raises(CuratorError, match=f"odd.npy.*{cause}"):
        data.use_embeddings(tmp_path / "odd.npy")


def test_a_file_that_is_cut_short_anywhere_is_refused(data, tmp_path):
    whole = (tmp_path / "vectors.npy").read_bytes()
    for length in (0, 5, 9, 40, 128, len(whole) - 1):
        (tmp_path / "cut.npy").write_bytes(whole[:length])
        with pytest.raises(CuratorError, match=r"cut\.npy"):
            data.use_embeddings(tmp_path / "cut.npy")


def csv_text(header, rows, delimiter=","):
    return "\r\n".join(delimiter.join(map(str, row)) for row in [*header, *rows])


@pytest.mark.parametrize(
    "text",
    [
        csv_text([], CHANCES),
        csv_text([[2, 1, 0]], CHANCES[:, ::-1]),
        csv_text([NAMES], CHANCES, ";").replace(".", ","),
        csv_text([["record", *NAMES]], [[number, *CHANCES[number]] for number in reversed(range(COUNT))]),
    ],
    ids=["bare", "ids", "decimal commas", "records"],
)
def test_probabilities_give_the_same_findings(data, tmp_path, text):
    (tmp_path / "p.csv").write_text(text, "utf-8-sig")
    assert data.use_probabilities(tmp_path / "p.csv") == []
    assert suspects(data) == WRONG


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (csv_text([], CHANCES[1:]), "119 rows"),
        (csv_text([], np.log(CHANCES)), "softmax"),
        (csv_text([], CHANCES[:, [1, 2, 0]]), "no better than chance"),
        (csv_text([["cat", "dog", "eel"]], CHANCES), "“eel”"),
        (csv_text([NAMES], [[0.5, 0.5]]), "Line 2 has 2 values"),
        (csv_text([["record", *NAMES]], [[500, 1, 0, 0]]), "record 500"),
    ],
    ids=range(6),
)
def test_misfit_probabilities_are_refused(data, tmp_path, text, cause):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(CuratorError, match=f"p.csv.*{cause}"):
        data.use_probabilities(tmp_path / "p.csv")


def test_keeping_a_few_classes_is_close_to_bayes_rule_over_all():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.full(40, 0.05), 300).astype("f4")
    confusion = (0.8 * np.eye(40) + 0.2 / 40).astype("f4")
    beliefs = Beliefs.empty(300, 40)
    beliefs.fill(slice(None), chances.copy(), rng.integers(40, size=300))
    given = chances.argsort(axis=1)[:, -2]
    joint = chances * confusion[given]
    expected = 1 - joint[np.arange(300), given] / joint.sum(axis=1)
    assert beliefs.verdicts(given, confusion)[0] == pytest.approx(expected, abs=1e-3)
