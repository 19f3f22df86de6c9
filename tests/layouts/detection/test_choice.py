import numpy as np
import pytest

from curator.layouts import Frame
from curator.layouts.image import pixels
from curator.messages import Feature
from tests.support.datasets import FACE, detection_record, features, mtcnn_record, picture
from tests.support.layouts import detected, editor_of

JPEG = pixels.encode(picture(200, 100), "jpeg")
CORNERS = {"xmin": 0.1, "ymin": 0.2, "xmax": 0.8, "ymax": 0.9}
SLIM = {"image/encoded": JPEG, **{f"image/object/bbox/{name}": value for name, value in CORNERS.items()}}
BOX = [20, 20, 160, 90]


@pytest.mark.parametrize(
    ("name", "record", "boxes"),
    [
        ("mtcnn", mtcnn_record(0, 12), [[1.5, -0.75, 9, 13.5]]),
        ("mtcnn", mtcnn_record(3), []),
        ("roi-pixels", {"image/encoded": JPEG, "image/roi": [20.0, 20, 160, 90]}, [BOX]),
        ("roi-fractions", {"image/encoded": JPEG, "image/roi": list(CORNERS.values())}, [BOX]),
        ("custom", {"image/encoded": JPEG, "image/roi": [20.0, 20, 160, 90] * 2}, [BOX, BOX]),
        ("object-detection", SLIM, [BOX]),
        ("ssd-slim", SLIM | {"image/object/bbox/label": 1, "image/shape": [100, 200, 3]}, [BOX]),
        ("imagenet", SLIM | {"image/object/bbox/label": 1, "image/class/synset": "n01"}, [BOX]),
        ("keras-coco", {"image": JPEG, "bbox": [20.0, 20, 140, 70], "category_id": 1}, [BOX]),
        ("face-68", {"image/encoded": JPEG, "label/marks": [0.5] * 136, "label/pose": [0.1] * 3}, []),
        ("classification", {"image/encoded": JPEG, "image/class/label": 1}, []),
        ("segmentation", {"image/encoded": JPEG, "image/segmentation/class/encoded": JPEG}, []),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_layouts(name, record, boxes):
    editor = editor_of(record)
    assert (editor.layout.name, editor.annotation.boxes.round(3).tolist()) == (name, boxes)
    assert editor.layout.evidence


def test_mtcnn_crops_are_blue_first():
    assert np.array_equal(editor_of(mtcnn_record(0)).frame.image.pixels(), picture(48, 48)[..., ::-1])


def test_one_wrong_record_does_not_change_the_layout():
    right = [detection_record(seed) for seed in range(9)]
    wrong = right[0] | {"image/object/bbox/xmax": [120.0, 280.0], "image/object/keypoint/x": [0.5] * 8}
    layout = detected([wrong, *right])
    assert (layout.boxes.units, layout.landmarks.count) == ("fractions", 5)


def test_an_imagenet_box_has_the_class_of_its_image():
    record = SLIM | {"image/object/bbox/label": 3, "image/class/synset": "n01"}
    editor = editor_of(record | {"image/class/label": 3, "image/class/text": "tench"})
    editor.add_box(BOX)
    assert editor.annotation.names == ("tench", "tench")


def test_five_x_values_and_then_five_y_values_are_told_by_the_face():
    record = mtcnn_record(1) | {"image/landmark": FACE.T.ravel().tolist()}
    assert np.allclose(editor_of(record).annotation.points, [FACE * 48])


def test_marks_in_a_serialized_tensor(tf):
    marks = np.random.default_rng(0).random((68, 2))
    record = {"image/encoded": JPEG, "label/marks": tf.io.serialize_tensor(marks).numpy()}
    for wanted in (None, "face-68"):
        frame = Frame(detected([record], wanted=wanted), features(record))
        assert np.allclose(frame.annotation.points, [marks * [200, 100]])


@pytest.mark.parametrize(
    "record",
    [
        {"text": "a" * 1024},
        {"body": "some words here " * 64},
        {"input_ids": list(range(256)), "input_mask": [1] * 256},
        {"inputs": list(range(5000, 5256))},
        {"embedding": np.linspace(0, 1, 1024, dtype="f4").tobytes()},
        {"audio": bytes(range(256)) * 4},
        {
            "width": 9,
            "height": 9,
            **{f"target/occluded/{e}": [-1.0] * 3 for e in ("left", "top", "right", "bottom")},
        },
        {"data": Feature.of_floats([])},
    ],
    ids=lambda record: next(iter(record)),
)
def test_what_is_no_image_opens_as_a_table(record):
    assert detected([record]).name == "table"


@pytest.mark.parametrize(
    "other",
    [
        {"pose": [0.1, 0.2]},
        {"pad_left": 1, "pad_top": 1, "pad_right": 8, "pad_bottom": 9},
        {"x": 3, "y": 4, "width": 200, "height": 100},
        {"box_scores": [0.1, 0.2, 0.3, 0.4]},
        {"num_points": [4, 6]},
        {"label": list(range(10))},
    ],
    ids=lambda other: next(iter(other)),
)
def test_other_numbers_are_not_drawn(other):
    layout = detected([{"image": JPEG, **other}])
    assert (layout.boxes, layout.landmarks, layout.masks.classes) == (None, None, None)
