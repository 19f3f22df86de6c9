import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.errors import CuratorError
from curator.layouts import HIDDEN, UNLABELLED, VISIBLE
from curator.layouts.image import pixels
from curator.layouts.shapes import attributes
from curator.messages import Feature
from tests.support.datasets import FACE, detection_record, features, mtcnn_record, picture
from tests.support.layouts import detected, editor_of, listed, result

OBJECT = "image/object/"
JPEG = pixels.encode(picture(64, 48), "jpeg")
BOX = [5, 6, 50, 40]


def with_runs(record, lengths):
    """Object i gains a run of `lengths[i]` values, which are all i."""
    values = [float(i) for i, length in enumerate(lengths) for _ in range(length)]
    return record | {
        f"{OBJECT}densepose/num": Feature.of_ints(lengths),
        f"{OBJECT}densepose/u": values,
        f"{OBJECT}colour": [float(i) for i in range(len(lengths)) for _ in range(3)],
        f"{OBJECT}weight": [0.5] * len(lengths),
        f"{OBJECT}is_crowd": Feature.of_ints([]),
        "image/object_count": len(lengths),
    }


RICH = with_runs(detection_record(), [3, 1])
RICH_LAYOUT = detected([RICH])
steps = st.lists(st.tuples(st.sampled_from(["add", "delete", "duplicate"]), st.integers(0, 9)), max_size=6)


@given(steps)
def test_every_list_stays_aligned(steps):
    editor, model = editor_of(RICH, RICH_LAYOUT), [0, 1]  # None stands for an added object.
    for action, number in steps:
        if action == "add" or not model:
            editor.add_box(BOX, "dog")
            model.append(None)
        elif action == "delete":
            editor.delete([number % len(model)])
            del model[number % len(model)]
        else:
            editor.duplicate([number % len(model)])
            model.append(model[number % len(model)])

    def expected(first, second, new):
        return [value for each in model for value in {0: first, 1: second, None: new}[each]]

    record = result(editor)
    assert listed(record, f"{OBJECT}track") == expected([70], [71], [0])
    assert listed(record, f"{OBJECT}class/text") == expected([b"cat"], [b"dog"], [b"dog"])
    assert listed(record, f"{OBJECT}class/label") == expected([1], [2], [2])
    assert listed(record, f"{OBJECT}densepose/num") == expected([3], [1], [0])
    assert listed(record, f"{OBJECT}densepose/u") == expected([0] * 3, [1], [])
    assert listed(record, f"{OBJECT}colour") == expected([0] * 3, [1] * 3, [0] * 3)
    assert listed(record, f"{OBJECT}weight") == expected([0.5], [0.5], [1])
    assert listed(record, f"{OBJECT}keypoint/visibility") == expected([2] * 5, [2] * 5, [0] * 5)
    assert listed(record, f"{OBJECT}keypoint/num") == expected([5], [5], [0])
    assert listed(record, f"{OBJECT}is_crowd") == []
    assert listed(record, "image/object_count") == [len(model)]


def test_a_first_object_starts_the_lists_that_other_records_have():
    layout = detected([with_runs(detection_record(), [2, 2])])
    editor = editor_of({"image/encoded": JPEG}, layout)
    editor.add_box(BOX, 1)
    lengths = {name.removeprefix(OBJECT): len(each) for name, each in result(editor).items()}
    assert (lengths["track"], lengths["colour"], lengths["keypoint/x"]) == (1, 3, 5)
    assert listed(result(editor), f"{OBJECT}densepose/num") == [0]
    assert not lengths.get("densepose/u")
    assert editor.annotation.names == ("cat",)


def test_polygons_follow_their_lengths():
    record = detection_record() | {
        f"{OBJECT}polygon": [1.0] * 6 + [2.0] * 8,
        f"{OBJECT}polygon_length": [3, 4],
    }
    editor = editor_of(record)
    editor.delete([0])
    assert listed(result(editor), f"{OBJECT}polygon") == [2.0] * 8


def test_lists_with_no_common_prefix_are_aligned_and_the_images_own_are_not():
    record = {"image": JPEG, "boxes": [1.0, 2, 30, 40, 5, 6, 20, 21], "hard": [0, 1], "image_mean": [3.0, 4]}
    editor = editor_of(record)
    editor.delete([0])
    assert set(editor.changes) == {"boxes", "hard"}


@pytest.mark.parametrize(
    "fault",
    [{"track": [1, 2, 3]}, {"bbox/xmin": [0.1] * 4}, {"bbox/ymax": [], "keypoint/x": []}],
    ids=["odd length", "twice the length", "no whole box"],
)
def test_lists_that_cannot_be_told_apart_are_refused(fault):
    record = detection_record() | {OBJECT + name: values for name, values in fault.items()}
    with pytest.raises(CuratorError, match="Correct that list"):
        editor_of(record, RICH_LAYOUT).add_box(BOX, 1)


def test_attributes_are_the_plain_lists_and_are_checked():
    editor = editor_of(detection_record())
    names = attributes.attribute_names(editor.layout, editor.record, 2)
    assert names == [f"{OBJECT}difficult", f"{OBJECT}track"]
    with pytest.raises(CuratorError, match="cannot hold"):
        editor.set_value(names[0], 0, 1 << 70)


def test_a_class_needs_an_id_where_ids_are_stored():
    editor = editor_of(detection_record())
    with pytest.raises(CuratorError, match="has no id"):
        editor.set_class([0], "bird")
    editor.set_class([0], 7, "bird")
    assert (editor.annotation.classes, editor.annotation.names) == ((7, 2), ("bird", "dog"))


def test_three_visibility_states_and_their_count():
    editor = editor_of(detection_record())
    editor.set_points(1, editor.annotation.points[1], np.array([UNLABELLED, HIDDEN, *[VISIBLE] * 3]))
    record = result(editor)
    assert listed(record, f"{OBJECT}keypoint/visibility") == [2] * 5 + [0, 1, 2, 2, 2]
    assert listed(record, f"{OBJECT}keypoint/num") == [5, 4]
    assert listed(record, f"{OBJECT}keypoint/x")[5] == 0
    assert np.isnan(editor.annotation.points[1, 0]).all()


def test_without_flags_an_unlabelled_point_is_nan():
    editor = editor_of({"image": JPEG, "landmarks": FACE.ravel().tolist()})
    editor.move_landmark(2, [np.nan, np.nan])
    assert np.flatnonzero(np.isnan(result(editor)["landmarks"].values)).tolist() == [4, 5]


def test_flags_of_two_states_keep_to_them_even_over_a_placeholder():
    marked = {"image": JPEG, "landmarks": FACE.ravel().tolist(), "visible": [1, 1, 0, 1, 1]}
    blank = marked | {"landmarks": [0.0] * 10, "visible": [0] * 5}
    assert editor_of(marked).annotation.visibility.tolist() == [[2, 2, 0, 2, 2]]
    editor = editor_of(blank, detected([marked, blank]))
    editor.add_points(FACE * 40)
    assert listed(result(editor), "visible") == [1] * 5


def test_points_follow_their_box():
    editor = editor_of(detection_record())
    editor.transform(0, np.array([0.0, 0, 200, 100]), with_points=True)
    assert np.allclose(editor.annotation.points[0], FACE * [200, 100], atol=1e-3)


def test_the_label_says_what_an_mtcnn_record_holds():
    layout = detected([mtcnn_record(seed) for seed in range(4)])
    shown = [editor_of(mtcnn_record(seed), layout).annotation for seed in range(4)]
    assert [(len(each.boxes), len(each.points)) for each in shown] == [(1, 0), (0, 1), (1, 0), (0, 0)]
    assert shown[0].boxes.tolist() == [[6, -3, 36, 54]]
    filling = mtcnn_record(0) | {"image/roi": [0.0] * 4}
    assert editor_of(filling, layout).annotation.boxes.tolist() == [[0, 0, 48, 48]]
    with pytest.raises(CuratorError, match="Training ignores the landmarks"):
        editor_of(mtcnn_record(0), layout).add_points(FACE)


def test_deleting_an_mtcnn_box_leaves_a_negative():
    editor = editor_of(mtcnn_record(0))
    editor.delete([0])
    assert editor.changes == features({"image/roi": [0.0] * 4, "image/label": 0})


def test_a_record_with_one_box_takes_no_second():
    editor = editor_of({"image/encoded": JPEG, "image/roi": [4.0, 5, 30, 40]})
    with pytest.raises(CuratorError, match="one box"):
        editor.add_box(BOX)
    editor.delete([0])
    editor.add_box(BOX)
    assert listed(result(editor), "image/roi") == BOX


def test_boxes_in_a_serialized_tensor_grow(tf):
    boxes = tf.io.serialize_tensor(tf.constant([[1.0, 2, 30, 40]], tf.float64)).numpy()
    editor = editor_of({"image": JPEG, "boxes": boxes})
    editor.add_box(BOX)
    parsed = tf.io.parse_tensor(listed(result(editor), "boxes")[0], tf.float64)
    assert parsed.numpy().tolist() == [[1, 2, 30, 40], BOX]


def test_a_label_beyond_64_bits_is_refused():
    with pytest.raises(CuratorError, match="cannot hold"):
        editor_of(mtcnn_record()).set_label(10**30)
