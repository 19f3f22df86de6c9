"""`curator embed` with a stand-in model, whose embedding is the mean colour."""

import io
import sys

import numpy as np
import pytest

import curator as api
from curator import folders
from curator.document.query import query_for
from curator.embeddings.reading import guesses_about, read_embeddings
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, write_examples, write_lmdb
from tests.support.models import write_model


@pytest.fixture
def pets(tmp_path):
    return write_examples(tmp_path / "pets.tfrecord", map(detection_record, range(4)))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.npy"


def mean_colours(path):
    with api.open(path) as data:
        return np.array([item.image.mean((0, 1)) for item in data], np.float16)


def test_the_cache_knows_an_image_anywhere_but_not_under_other_weights(curator, model, pets, out, tmp_path):
    assert "(0 from the cache)" in curator("embed", pets, "--model", model, "-o", out)
    np.testing.assert_array_equal(np.load(out), mean_colours(pets), strict=True)
    other = write_examples(tmp_path / "other", map(detection_record, [9, 3, 1]))
    assert "(2 from the cache)" in curator("embed", other, "--model", model, "-o", out)
    np.testing.assert_array_equal(np.load(out), mean_colours(other))
    write_model(model, b"retrained")
    assert "(0 from the cache)" in curator("embed", other, "--model", model)


def test_a_run_goes_on_where_its_worker_died(curator, model, out, tmp_path):
    path = write_lmdb(tmp_path / "train_lmdb", map(datum, range(40)))
    (model / "lives").write_text("1")
    assert "ended with status 9" in curator("embed", path, "--model", model, "-o", out, status=2)
    assert not out.exists()
    (model / "lives").unlink()
    assert "(32 from the cache)" in curator("embed", path, "--model", model, "-o", out)
    np.testing.assert_array_equal(np.load(out), mean_colours(path))


def test_a_damaged_cache_is_only_a_miss(curator, model, pets, out):
    curator("embed", pets, "--model", model)
    (database,) = folders.cache("model-results").iterdir()
    database.write_bytes(database.read_bytes().replace(mean_colours(pets)[2].tobytes(), bytes(6)))
    assert "(3 from the cache)" in curator("embed", pets, "--model", model, "-o", out)
    np.testing.assert_array_equal(np.load(out), mean_colours(pets))
    database.write_bytes(b"not a database" * 99)
    assert "(0 from the cache)" in curator("embed", pets, "--model", model)


def test_a_filter_or_sample_leaves_the_other_rows_empty(curator, model, pets, out):
    curator("embed", pets, "--model", model, "--where", "record > 0", "--sample", 2, "-o", out)
    filled = ~np.isnan(np.load(out)).all(axis=1)
    assert (filled.sum(), filled[0]) == (2, False)
    np.testing.assert_array_equal(np.load(out)[filled], mean_colours(pets)[filled])
    assert "(2 from the cache)" in curator("embed", pets, "--model", model, "--where", "record > 0")
    assert "no records" in curator("embed", pets, "--model", model, "--where", "record > 9", status=2)


def test_objects_keep_their_rows_around_those_left_out(curator, model, out, tmp_path):
    cut = detection_record(1)
    cut["image/encoded"] = cut["image/encoded"][:900]
    boxes = [(400, 0, 420, 9), (80, 60, 40, 30), (300, 200, 360, 260)]
    path = write_examples(tmp_path / "pets", [cut, detection_record(2, []), detection_record(3, boxes)])
    printed = curator("embed", path, "--model", model, "--objects", "-o", out)
    assert "Left out 1 record with no image to read. Record 0: The image is corrupt" in printed
    assert "Left out 1 box with no pixels" in printed
    with api.open(path) as data:
        image = data[2].image
    expected = [*[[np.nan] * 3] * 3, image[30:60, 40:80].mean((0, 1)), image[200:, 300:].mean((0, 1))]
    np.testing.assert_array_equal(np.load(out), np.array(expected, np.float16))


def test_a_script_is_told_the_size_once(curator, hub, pets):
    assert "download facebook/dinov2-small (88 MB) from hub.test" in curator("embed", pets)
    assert "download" not in curator("embed", pets)


def test_a_terminal_is_asked(curator, hub, pets, monkeypatch):
    def type_in(answer):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    type_in("n\n")
    assert "Nothing was downloaded" in curator("embed", pets, status=2)
    assert not hub.exists()
    type_in("y\n")
    assert "(88 MB) from hub.test. Go on?" in curator("embed", pets)
    assert "Go on?" not in curator("embed", pets, "--model", "other/model", "--yes")


def test_weights_that_are_pickles_are_refused(curator, model, pets):
    (model / "model.safetensors").rename(model / "pytorch_model.bin")
    assert "no safetensors weights" in curator("embed", pets, "--model", model, status=2)


def test_the_dataset_is_not_written_over(curator, model, pets):
    before = pets.read_bytes()
    curator("embed", pets, "--model", model, "-o", pets, status=2)
    assert pets.read_bytes() == before


def test_without_the_extra_it_says_how_to_add_it(curator, without_extra, pets):
    refusal = curator("embed", pets, status=2)
    assert "pip install" in refusal
    assert "[models]" in refusal


@pytest.mark.parametrize(("options", "owners"), [([], [0, 1]), (["--objects"], [1, 1])])
def test_a_file_says_whether_its_rows_are_of_records_or_boxes(curator, model, out, tmp_path, options, owners):
    records = [detection_record(0, boxes=(), keypoints=False), detection_record(1, keypoints=False)]
    path = write_examples(tmp_path / "uneven.tfrecord", records)
    curator("embed", path, "--model", model, "-o", out, *options)
    assert len(np.load(out)) == 2
    with open_document([path]) as document:
        query = query_for(document.snapshot)
        embeddings = read_embeddings(out, query)
        assert embeddings.records.tolist() == owners
        assert guesses_about(embeddings, query) == []
