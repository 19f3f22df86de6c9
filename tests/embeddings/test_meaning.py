"""Similar records, outliers, scenes and diverse samples."""

import numpy as np
import pytest

import curator
from curator.embeddings import neighbours, scenes
from curator.embeddings.diversity import diverse_sample
from curator.embeddings.vectors import Embeddings
from curator.errors import CuratorError
from tests.support.embedded import COUNT, TRUTH, vectors_of, write_labelled


@pytest.fixture
def data(tmp_path):
    with curator.open(write_labelled(tmp_path)[0]) as records:
        yield records


def clustered(clusters, width=96):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(clusters.max() + 1, width))[clusters]
    return Embeddings("test", vectors + rng.normal(0, 0.05, vectors.shape), np.arange(len(clusters)))


def test_similar_records_are_of_the_same_kind_and_not_dropped(data):
    data.use_embeddings("vector")
    data.take([4]).drop()
    found = data.similar(7, count=39).numbers
    assert found[0] == 7
    assert set(found) == set(np.flatnonzero(TRUTH == 1)) - {4}


def test_the_sketch_finds_what_the_exact_search_does(monkeypatch):
    embeddings = clustered(np.arange(2000) % 200)
    exact = neighbours.similar_rows(embeddings, embeddings.records, 3, 10)
    monkeypatch.setattr(neighbours, "MOST_EXACT_ROWS", 100)
    monkeypatch.setattr(neighbours, "_CANDIDATES", 50)
    assert neighbours.similar_rows(embeddings, embeddings.records, 3, 10).tolist() == exact.tolist()
    assert "sketch" in embeddings.memo


def test_a_stranger_comes_first_among_the_outliers(data):
    data.use_embeddings(vectors_of(np.where(np.arange(COUNT) == 55, 9, TRUTH)))
    assert data.outliers().numbers[0] == 55


@pytest.mark.parametrize("most_exact", [10_000, 100])
def test_scenes_are_found_with_and_without_pivots(monkeypatch, most_exact):
    monkeypatch.setattr(scenes, "_MOST_EXACT_ROWS", most_exact)
    monkeypatch.setattr(scenes, "_ROWS_IN_A_CELL", 50)
    groups = scenes.scene_groups(clustered(np.arange(600) // 3))
    assert [group.tolist() for group in groups] == np.arange(600).reshape(-1, 3).tolist()


def test_a_diverse_sample_takes_one_of_each_kind_however_rare():
    kinds = np.repeat(np.arange(6), [500, 100, 5, 2, 1, 1])
    embeddings = clustered(kinds)
    assert set(kinds[diverse_sample(embeddings, embeddings.records, 8)]) == set(range(6))


def test_a_sample_of_equal_rows_has_the_size_asked_for():
    embeddings = Embeddings("test", np.ones((20, 4)), np.arange(20))
    assert len(set(diverse_sample(embeddings, embeddings.records, 19))) == 19


def test_an_export_keeps_each_scene_in_one_split(data, tmp_path):
    options = {"split": {"a": 1, "b": 1}, "group_scenes": 0.9}
    with pytest.raises(CuratorError, match="needs embeddings"):
        data.export(tmp_path / "out", **options)
    data.use_embeddings(clustered(np.arange(COUNT) // 4).vectors)
    scene_of = {item.features["vector"].tobytes(): item.number // 4 for item in data}
    seen = []
    for path in data.export(tmp_path / "out", **options).files:
        with curator.open(path) as split:
            seen.append({scene_of[item.features["vector"].tobytes()] for item in split})
    assert seen[0] and seen[1] and not seen[0] & seen[1]


def test_the_command_of_an_export_names_its_embeddings(data, tmp_path):
    data.use_embeddings("vector")
    command = data.export_command(tmp_path / "out", diverse=3)
    assert "--embeddings vector" in command and "--diverse 3" in command
