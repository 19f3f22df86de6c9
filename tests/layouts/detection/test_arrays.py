"""Pictures and MTCNN's targets in HDF5 arrays, as different scripts write them."""

import numpy as np
import pytest
from skimage import data as samples

import curator
from tests.support.arrays import FACE, OFFSETS, crop_arrays, read_arrays, write_arrays
from tests.support.datasets import picture

PICTURES = np.array([picture(10, 6, seed) for seed in range(4)])
PLANES = PICTURES[..., ::-1].transpose(0, 3, 1, 2)
BOX = [[1.5, -0.75, 9, 13.5]]


def opened(tmp_path, arrays):
    return curator.open(write_arrays(tmp_path / "train.h5", arrays))


def shapes_of(records):
    return [(len(item.annotation.boxes), len(item.annotation.points)) for item in records][:4]


@pytest.mark.parametrize(
    ("data", "guess"),
    [
        (PLANES, "BGR"),
        (PICTURES, "RGB"),
        (np.float32(PLANES), "x itself"),
        (np.float32(PLANES / 255), "x / 255"),
        (np.float16((PLANES - 127.5) / 128), "(x − 127.5) / 128"),
        (PICTURES / 127.5 - 1, "(x − 127.5) / 127.5"),
    ],
)
def test_pixels_are_shown_as_they_were_and_the_guess_is_told(tmp_path, data, guess):
    with opened(tmp_path, {"data": data, "label": np.arange(4.0)}) as records:
        np.testing.assert_array_equal([item.image for item in records], PICTURES)
        assert [item.label for item in records] == [0, 1, 2, 3]
        assert any(guess in reason and "guess" in reason for reason in records.layout.evidence)


def test_grey_pictures_and_their_landmarks_are_found(tmp_path):
    with opened(tmp_path, {"X": PICTURES[..., 0], "landmark": np.tile(FACE, (4, 1))}) as records:
        np.testing.assert_array_equal(records[1].image, PICTURES[1, ..., :1])
        np.testing.assert_allclose(records[1].annotation.points[0, 0], [3, 1.8])


def test_many_channels_are_no_picture(tmp_path):
    with opened(tmp_path, {"data": np.ones((4, 8, 8, 9)), "label": np.arange(4)}) as records:
        assert not records.layout.has_image


@pytest.mark.parametrize(
    ("roi", "points"), [("roi", "landmarks"), ("bbox", "pts"), ("regression", "landmark")]
)
def test_mtcnn_is_found_under_its_usual_names(tmp_path, roi, points):
    arrays = crop_arrays()
    arrays = {
        "data": arrays["data"],
        "label": arrays["label"],
        roi: arrays["roi"],
        points: arrays["landmark"],
    }
    with opened(tmp_path, arrays) as records:
        assert records.layout.traits.mtcnn_labels
        assert records[0].annotation.boxes.tolist() == BOX
        assert shapes_of(records) == [(1, 0), (0, 1), (1, 0), (0, 0)]


def test_placeholders_decide_where_the_labels_mean_something_else(tmp_path):
    arrays = crop_arrays(4) | {
        "label": np.float32([1, -1, -1, 0]),
        "roi": np.float32([[-1] * 4, OFFSETS, [-1] * 4, [-1] * 4]),
        "landmark": np.float32([[-1] * 10, [-1] * 10, FACE, [-1] * 10]),
    }
    with opened(tmp_path, arrays) as records:
        assert not records.layout.label.names
        assert shapes_of(records) == [(0, 0), (1, 0), (0, 1), (0, 0)]


def test_corners_are_told_from_offsets(tmp_path):
    arrays = crop_arrays()
    arrays["roi"][::2] = [0.25, 0.25, 0.75, 1]
    with opened(tmp_path, arrays) as records:
        assert records[0].annotation.boxes.tolist() == [[3, 3, 9, 12]]


def test_targets_in_one_row_are_edited_together_with_their_repeats(tmp_path):
    usual = crop_arrays(4)
    labels = np.column_stack([usual["label"], usual["roi"], usual["landmark"]]).astype(float)
    data = usual["data"].transpose(0, 1, 3, 2)
    arrays = {"data": data, "labels": labels, "regression": labels[:, 1:5], "landmark": labels[:, 5:]}
    with opened(tmp_path, arrays) as records:
        np.testing.assert_array_equal(records[0].image, picture(12, 12) // [1, 2, 3])
        assert records[0].annotation.boxes.tolist() == BOX
        with records.edit(0) as editor:
            editor.move_box(0, [3, 3, 9, 9])
        records.save()
    found = read_arrays(tmp_path / "train.h5")
    assert found["labels"][0].tolist() == [1, 0.25, 0.25, -0.25, -0.25, *[0] * 10]
    np.testing.assert_array_equal(found["regression"], found["labels"][:, 1:5])
    np.testing.assert_array_equal(found["labels"][1:], labels[1:])


def test_five_class_probabilities_are_no_box(tmp_path):
    with opened(tmp_path, {"data": crop_arrays(5)["data"], "label": np.eye(5)}) as records:
        assert records.layout.boxes is None


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize("is_swapped", [False, True])
def test_faces_tell_the_orientation_and_the_channel_order(tmp_path, is_transposed, is_swapped):
    faces = np.uint8(samples.lfw_subset()[:60, :24, :24, None] * [255, 200, 170])
    stored = faces[..., ::-1] if is_swapped else faces
    stored = stored.transpose(0, 2, 1, 3) if is_transposed else stored
    with opened(tmp_path, crop_arrays(crops=stored)) as records:
        np.testing.assert_array_equal(records[0].image, faces[0])
