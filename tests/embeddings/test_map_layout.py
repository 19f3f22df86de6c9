"""The map keeps together what is alike."""

import numpy as np
import pytest

import curator
from curator.document.attachments import GONE
from curator.embeddings.map_layout import _NeighbourSearch, lay_out
from curator.embeddings.vectors import Embeddings
from curator.errors import Cancelled, CuratorError
from curator.jobs import Progress
from tests.support.datasets import mtcnn_record, write_examples


def embeddings_of(vectors):
    return Embeddings("test", vectors, np.arange(len(vectors)))


def clusters(count, kinds=12):
    """More kinds than two principal components could keep apart."""
    random = np.random.default_rng(1)
    labels = np.arange(count) % kinds
    vectors = random.normal(size=(kinds, 64))[labels] + random.normal(size=(count, 64)) * 0.8
    return embeddings_of(vectors.astype(np.float16)), labels


def distances(first, second):
    return np.linalg.norm(first[:, None] - second, axis=2)


@pytest.mark.parametrize("sample_size", [600, 200])
def test_neighbours_on_the_map_are_of_one_kind(sample_size):
    embeddings, labels = clusters(600)
    places = lay_out(embeddings, sample_size=sample_size)
    nearest = distances(places, places).argsort(axis=1)[:, 1:11]
    assert (labels[nearest] == labels[:, None]).mean() > 0.97
    assert len(np.unique(places, axis=0)) == 600


def test_the_seed_decides_the_map():
    embeddings, _ = clusters(60)
    first, again, other = (lay_out(embeddings, seed=seed, sample_size=40) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("count", [6, 17, 700])
def test_the_search_is_exact(count):
    random = np.random.default_rng(count)
    points, queries = random.normal(size=(2, count, 8)).astype(np.float32)
    _, found = _NeighbourSearch(points).nearest(queries, 5)
    assert found == pytest.approx(np.sort(distances(queries, points))[:, :5], abs=1e-3)


@pytest.mark.parametrize(
    "vectors", [np.ones((0, 4)), np.ones((1, 4)), np.eye(2), np.ones((40, 3)), np.zeros((5, 1))], ids=np.shape
)
def test_few_or_equal_rows_have_places(vectors):
    places = lay_out(embeddings_of(vectors), sample_size=30)
    assert places.shape == (len(vectors), 2)
    assert np.isfinite(places).all()


def test_a_row_without_a_record_has_no_place():
    embeddings, _ = clusters(30)
    embeddings.vectors[4] = np.nan
    embeddings.records[4] = GONE
    assert np.flatnonzero(np.isnan(lay_out(embeddings)).any(axis=1)).tolist() == [4]


def test_it_can_be_cancelled_while_placing():
    embeddings, _ = clusters(9000)
    reports = []
    with pytest.raises(Cancelled):
        lay_out(embeddings, Progress(reports.append, lambda: max(reports, default=0) > 0.3), sample_size=50)
    assert reports == sorted(reports)


def test_python_gives_each_record_its_place(tmp_path):
    path = write_examples(tmp_path / "faces.tfrecord", [mtcnn_record(n, 12) for n in range(30)])
    vectors = clusters(30)[0].vectors
    vectors[4] = np.nan
    with curator.open(path) as data:
        with pytest.raises(CuratorError, match="needs embeddings"):
            data.map()
        data.use_embeddings(vectors)
        places = data.map()
        assert np.flatnonzero(np.isnan(places).any(axis=1)).tolist() == [4]
        assert np.array_equal(data.take([9, 2]).map(), places[[9, 2]])
