import numpy as np
import pytest

from curator.errors import CuratorError
from curator.layouts import Frame
from curator.layouts.annotation_features import TARGETS, with_annotation_features
from curator.layouts.image import pixels
from curator.layouts.skeletons import Skeleton, save_skeleton, skeletons
from curator.messages import changed, encode_example
from tests.support.datasets import FACE, detection_record, features, picture
from tests.support.layouts import detected, editor_of, result

JPEG = pixels.encode(picture(64, 48), "jpeg")
PLAIN = {
    "classification": {"image/encoded": JPEG, "image/class/label": 3},
    "raw": {"image_raw": picture(64, 48).tobytes(), "height": 48, "width": 64, "depth": 3, "label": 3},
    "unlabelled": {"image/encoded": picture(48, 48).tobytes()},
}
BOXED = {
    "detection": detection_record(keypoints=False),
    "one box": {"jpg": JPEG, "x_min": 4, "y_min": 5, "x_max": 40, "y_max": 30},
    "boxes": {"jpg": JPEG, "boxes": [4.0, 5.0, 40.0, 30.0, 6.0, 7.0, 20.0, 21.0]},
    "roi": {"image/encoded": JPEG, "image/roi": [4.0, 5.0, 40.0, 30.0]},
}


def gained(record, target, skeleton):
    layout, defaults = with_annotation_features(detected([record]), target, skeleton)
    return layout, changed(defaults, features(record))


def essentials(layout):
    return layout.name, layout.image, layout.label.feature, layout.boxes, layout.landmarks


def points_of(skeleton):
    count = len(skeletons()[skeleton].points)
    return FACE * 40 if count == 5 else np.random.default_rng(0).uniform(3, 40, (count, 2))


@pytest.mark.parametrize("skeleton", [None, "face-5", "hand-21"])
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("plain", PLAIN)
def test_the_layout_is_found_again_before_and_after_drawing(plain, target, skeleton):
    layout, record = gained(PLAIN[plain], target, skeleton)
    assert essentials(detected([record])) == essentials(layout)

    editor = editor_of(record, detected([record]))
    if target == "mtcnn":
        editor.set_label(1)
    editor.add_box([2, 3, 44, 45], 1, "cat")
    assert np.allclose(editor.annotation.boxes, [[2, 3, 44, 45]], atol=1e-4)
    if skeleton:
        if target == "mtcnn":
            editor.set_label(-2)
        editor.set_points(0, points_of(skeleton))
        assert np.allclose(editor.annotation.points, [points_of(skeleton)], atol=1e-4)
    assert essentials(detected([record] * 9 + [result(editor)])) == essentials(layout)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("boxed", BOXED)
def test_boxes_are_kept_and_gain_landmarks(boxed, target):
    layout, record = gained(BOXED[boxed], target, "coco-17")
    assert layout.boxes == detected([BOXED[boxed]]).boxes
    assert essentials(detected([record])) == essentials(layout)

    editor = editor_of(record, layout)
    editor.set_points(0, points_of("coco-17"))
    fresh = detected([record] * 9 + [result(editor)])
    assert essentials(fresh) == essentials(layout)
    assert np.allclose(Frame(fresh, result(editor)).annotation.points[0], points_of("coco-17"), atol=1e-4)


def test_a_fixed_length_parser_reads_the_defaults(tf):
    _, record = gained(PLAIN["unlabelled"], "mtcnn", "face-5")
    wanted = {
        "image/label": tf.io.FixedLenFeature([], tf.int64),
        "image/roi": tf.io.FixedLenFeature([4], tf.float32),
        "image/landmark": tf.io.FixedLenFeature([10], tf.float32),
    }
    parsed = tf.io.parse_single_example(encode_example(record), wanted)
    assert not any(value.numpy().any() for value in parsed.values())


def test_a_skeleton_of_ones_own_is_told_from_a_built_in_one_of_its_size():
    save_skeleton(Skeleton("star", tuple("abcde")))
    _, record = gained(PLAIN["raw"], "roi-pixels", "star")
    assert detected([record]).landmarks.skeleton == "star"


def test_one_set_of_landmarks_gains_one_box_and_not_lists():
    record = {"image": JPEG, "landmarks": (FACE * 40).ravel().tolist()}
    layout, with_box = gained(record, "roi-fractions", None)
    assert essentials(detected([with_box])) == essentials(layout)
    with pytest.raises(CuratorError, match="one box"):
        gained(record, "object-detection", None)


@pytest.mark.parametrize(("target", "skeleton"), [("datum", None), ("mtcnn", "octopus")])
def test_unknown_choices_are_refused(target, skeleton):
    with pytest.raises(CuratorError, match=skeleton or target):
        gained(PLAIN["raw"], target, skeleton)
