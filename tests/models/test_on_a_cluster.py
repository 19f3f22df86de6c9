"""A model on a real Dask cluster, whose worker starts a model worker of its own."""

import numpy as np

from curator.jobs.cluster import Cluster
from curator.models.catalogue import EMBEDDER
from curator.models.embedding import embed
from curator.models.runner import Runner
from curator.opening import open_document
from tests.support.clusters import running
from tests.support.datasets import detection_record, write_examples


def test_a_cluster_gives_the_same_embeddings(worker, fetch, tmp_path, monkeypatch):
    path = write_examples(tmp_path / "pets.tfrecord", map(detection_record, range(2)))
    model = fetch(EMBEDDER)
    with open_document([path]) as document, running(tmp_path, workers=1) as farm:
        document.dataset.index()
        here = embed(Runner(worker, model), document.snapshot, np.arange(2))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
        there = embed(Runner(None, model, Cluster(farm.address)), document.snapshot, np.arange(2))
    assert there.tally.computed == 2
    np.testing.assert_allclose(there.embeddings.vectors, here.embeddings.vectors, atol=2e-3)
