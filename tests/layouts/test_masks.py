import numpy as np
import pytest

from curator.layouts import Frame
from curator.layouts.image import pixels
from tests.support.datasets import detection_record, picture
from tests.support.layouts import detected, editor_of, result
from tests.support.masks import mask_indices

PNG = pixels.encode(picture(32, 24))
PLANE = np.zeros((24, 32), np.uint8)
PLANE[2:9, 3:10], PLANE[12:20, 15:30] = 1, 2
INSTANCES = {
    "png": lambda masks: [pixels.encode(mask) for mask in masks],
    "white png": lambda masks: [pixels.encode(mask * 255) for mask in masks],
    "raw": lambda masks: [mask.tobytes() for mask in masks],
    "numeric": lambda masks: np.ravel(masks).astype(float).tolist(),
}


def class_mask(stored):
    return mask_indices(editor_of({"image": PNG, "segmentation": stored}).frame)


def with_instances(form):
    masks = INSTANCES[form]([(number == PLANE).astype(np.uint8) for number in (1, 2)])
    return detection_record(boxes=[(3, 2, 10, 9), (15, 12, 30, 20)], size=(32, 24)) | {
        "image/object/mask": masks
    }


def test_ignored_pixels_keep_their_value():
    plane = np.where(PLANE, PLANE, 255).astype(np.uint8)
    assert np.array_equal(class_mask(pixels.encode(plane)), plane)


def test_voc_colours_are_their_classes():
    colours = np.array([[224, 224, 192], [128, 0, 0], [0, 128, 0]], np.uint8)
    assert np.array_equal(class_mask(pixels.encode(colours[PLANE])), np.where(PLANE, PLANE, 255))


def test_a_mask_of_another_size_is_fitted_to_the_image():
    assert np.array_equal(class_mask(pixels.encode(PLANE.repeat(2, 0).repeat(2, 1))), PLANE)


def test_a_list_of_numbers_is_a_mask():
    assert np.array_equal(class_mask(PLANE.ravel().tolist()), PLANE)


def test_no_mask_and_a_broken_one_give_nothing():
    layout = detected([{"image": PNG, "mask": pixels.encode(PLANE)}])
    assert mask_indices(editor_of({"image": PNG}, layout).frame) is None
    assert mask_indices(editor_of({"image": PNG, "mask": b"\x89PNG broken"}, layout).frame) is None


@pytest.mark.parametrize("form", INSTANCES)
def test_instance_masks_follow_their_objects(form):
    editor = editor_of(with_instances(form))
    assert np.array_equal(mask_indices(editor.frame), PLANE)
    editor.delete([0])
    editor.add_box([1, 1, 5, 5], 1)
    assert np.array_equal(mask_indices(Frame(editor.layout, result(editor))), PLANE == 2)


@pytest.mark.parametrize("form", INSTANCES)
def test_a_first_object_gets_a_blank_mask_of_the_same_form(form):
    editor = editor_of({"image/encoded": PNG}, detected([with_instances(form)]))
    editor.add_box([1, 1, 5, 5], 1)
    assert result(editor)["image/object/mask"].values.tolist() == INSTANCES[form]([PLANE * 0])


def test_home_made_masks_are_instances_when_each_box_has_one():
    masks = with_instances("png")["image/object/mask"]
    layout = detected([{"image": PNG, "boxes": [3.0, 2, 10, 9, 15, 12, 30, 20], "masks": masks}])
    assert (layout.masks.instances, layout.masks.classes) == ("masks", None)
