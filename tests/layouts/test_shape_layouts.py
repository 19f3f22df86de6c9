"""Records with polygons, rotated boxes and masks are detected, and saved in the form that they had."""

import io

import numpy as np
import pytest
from PIL import Image

from curator.dataset.summary import describe_frame
from curator.errors import CuratorError
from curator.geometry import Box, Mask, Polygon, RotatedBox
from curator.layouts import Editor, Frame, store
from curator.layouts.annotation_features import (
    TARGETS,
    missing_shapes,
    with_annotation_features,
    with_shape_features,
)
from curator.layouts.clipboard import copy_object, paste_object
from curator.messages import Kind, changed
from tests.support.datasets import features
from tests.support.layouts import detected, editor_of, listed, result
from tests.support.shape_records import (
    HEIGHT,
    SIZE,
    TRIANGLE,
    WIDTH,
    block,
    detection_record,
    photo,
    png,
    tao_record,
)

CLASS_MASK = "image/segmentation/class/encoded"
SHAPES = {
    "polygons": Polygon.of(TRIANGLE, [20, 2, 24, 2, 24, 6]),
    "rotated boxes": RotatedBox.from_centre((12, 10), 8, 4, 20),
    "masks": Mask(np.ones((3, 4), bool), 5, 6),
}


def test_tao_polygons_are_objects_and_a_deletion_renumbers_their_vertices():
    editor = editor_of(tao_record())
    assert editor.annotation.names == ("car", "sign")
    assert editor.annotation.shape(0, Polygon).vertices.ravel().tolist() == TRIANGLE
    editor.add_object(Polygon.of([1, 1, 3, 1, 3, 3]), "cone")
    editor.delete([0])
    record = result(editor)
    assert listed(record, "target/coordinates/index") == [0, 0, 0, 0, 1, 1, 1]
    assert listed(record, "target/coordinates/x") == [20, 28, 28, 20, 1, 3, 3]
    assert listed(record, "target/object_class") == [b"sign", b"cone"]
    assert listed(record, "target/occlusion") == [2, 0]
    assert record.keys() == tao_record().keys()


def test_tao_lanes_are_divided_by_their_lengths():
    record = {
        "width": [WIDTH],
        "height": [HEIGHT],
        "target/polygon/x": [2.0, 12, 2, 20, 28, 28, 20],
        "target/polygon/y": [2.0, 2, 10, 4, 4, 9, 9],
        "target/polygon/length": [3, 4],
        "target/classifier": [b"dash", b"solid"],
    }
    editor = editor_of(record)
    assert editor.annotation.names == ("dash", "solid")
    editor.set_shape(0, Polygon.of([*TRIANGLE, 1, 6]))
    assert listed(result(editor), "target/polygon/length") == [4, 4]
    with pytest.raises(CuratorError, match="one part"):
        editor.set_shape(0, SHAPES["polygons"])


def test_vertices_are_not_added_beside_an_unknown_list_of_them():
    editor = editor_of(tao_record() | {"target/coordinates/z": [1.0] * 7})
    editor.set_shape(0, Polygon.of([3, 3, 12, 2, 2, 10]))
    with pytest.raises(CuratorError, match="target/coordinates/z"):
        editor.set_shape(0, Polygon.of([*TRIANGLE, 1, 6]))


def test_outlines_of_other_things_than_the_boxes_are_not_taken_for_theirs():
    lane = {"lane/polygon/x": [1.0, 5, 5], "lane/polygon/y": [1.0, 1, 5], "lane/polygon/length": [3]}
    assert detected([detection_record() | lane]).polygons is None


def test_one_record_whose_lists_disagree_does_not_hide_the_polygons_of_the_others():
    wrong = tao_record() | {"target/coordinates/index": [0, 0, 1]}
    layout = detected([tao_record(), tao_record(), wrong])
    assert layout.polygons.index == "target/coordinates/index"
    with pytest.raises(CuratorError):
        editor_of(wrong, layout).add_object(Polygon.of(TRIANGLE), "car")


@pytest.mark.parametrize(
    ("dtype", "inside"), [(np.uint8, 1), (np.uint8, 255), (np.uint16, 900), (bool, True)]
)
def test_an_instance_mask_keeps_its_depth_and_value_and_the_others_their_bytes(dtype, inside):
    masks = [png(plane.astype(dtype) * dtype(inside)) for plane in (block(2, 2, 6, 4), block(9, 9, 2, 2))]
    editor = editor_of(detection_record() | {"image/object/mask": masks})
    editor.set_shape(0, SHAPES["masks"])
    record = result(editor)
    first, second = listed(record, "image/object/mask")
    stored = np.asarray(Image.open(io.BytesIO(first)))
    assert stored.dtype == dtype
    assert np.array_equal(stored, block(5, 6, 4, 3) * dtype(inside))
    assert second == masks[1]
    assert editor.annotation.box(0) == pytest.approx(Box(5, 6, 9, 9))
    assert listed(record, "image/object/area") == [12, 40]


def test_float_masks_stay_floats_even_in_a_record_that_had_none():
    planes = np.array([block(2, 2, 6, 4), block(9, 9, 2, 2)], float)
    layout = detected([detection_record() | {"image/object/mask": planes.ravel().tolist()}])
    editor = editor_of(detection_record(), layout)
    editor.set_shape(1, SHAPES["masks"])
    stored = result(editor)["image/object/mask"]
    assert stored.kind is Kind.FLOAT
    assert np.array_equal(stored.values.reshape(2, HEIGHT, WIDTH), [block(0, 0, 0, 0), block(5, 6, 4, 3)])


@pytest.mark.parametrize("name", [CLASS_MASK, "segmentation_mask", "segmentation_label"])
def test_a_class_mask_keeps_its_palette(name):
    palette = list(range(30, 48))
    old = Image.fromarray(block(2, 2, 6, 4) * np.uint8(5))
    old.putpalette(palette)
    editor = editor_of({"image": [photo()], name: [png(old)]})
    plane = editor.frame.class_mask().copy()
    plane[0, :3] = 255
    editor.set_class_mask(plane)
    new = Image.open(io.BytesIO(listed(result(editor), name)[0]))
    assert (new.mode, new.getpalette()[: len(palette)]) == ("P", palette)
    assert np.array_equal(np.asarray(new), plane)


def test_model_garden_s_class_mask_is_chosen_and_the_masks_that_repeat_it_are_named():
    plane = png(block(2, 2, 6, 4))
    panoptic = {"image/panoptic/category_mask": [plane], "image/panoptic/instance_mask": [plane]}
    layout = detected(
        [detection_record() | panoptic | {CLASS_MASK: [plane], "image/object/mask": [plane] * 2}]
    )
    assert (layout.masks.classes, layout.masks.instances) == (CLASS_MASK, "image/object/mask")
    assert any("does not change “image/panoptic/category_mask”" in reason for reason in layout.evidence)


def test_lvis_has_a_mask_for_each_object():
    record = {
        "image": [photo()],
        "objects/bbox": [0.1, 0.1, 0.5, 0.5, 0.2, 0.2, 0.9, 0.9],
        "objects/label": [3, 4],
        "objects/segmentation": [png(block(2, 2, 6, 4) * np.uint8(255))] * 2,
    }
    editor = editor_of(record)
    editor.add_object(SHAPES["masks"], 5)
    stored = listed(result(editor), "objects/segmentation")
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(stored[2]))), block(5, 6, 4, 3) * np.uint8(255))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("kind", SHAPES)
def test_any_examples_gain_a_place_that_is_found_again(target, kind, tmp_path):
    plain = {"image/encoded": [photo()]}
    layout, boxes = with_annotation_features(detected([plain]), target, None)
    layout, more = with_shape_features(layout, [kind, "class masks"])
    record = changed(features(plain), {**boxes, **more})
    assert missing_shapes(detected([record])) == missing_shapes(layout)
    editor = Editor(Frame(layout, record))
    if target == "mtcnn":
        editor.set_label(1)
    shape = SHAPES[kind]
    editor.add_object(shape, 1)
    editor.set_class_mask(block(1, 1, 2, 2))
    again = Frame(detected([result(editor)]), result(editor))
    assert again.annotation.shape(0, type(shape)).area() == pytest.approx(shape.area(), rel=1e-4)
    assert again.annotation.box(0) == pytest.approx(shape.bounds(), abs=1e-3)
    assert again.class_mask().sum() == 4
    editor.delete([0])
    assert not any(result(editor)[name] for name in layout.codec_of(type(shape)).features)
    store.write_layout(tmp_path / "layout.toml", layout)
    assert store.read_layout(tmp_path / "layout.toml") == layout


def test_a_layout_without_shapes_is_written_as_before(tmp_path):
    store.write_layout(tmp_path / "layout.toml", store.built_in()["object-detection"])
    text = (tmp_path / "layout.toml").read_text()
    assert text.startswith("version = 1")
    assert not [word for word in ("polygons", "rotated", "ignore") if word in text]


@pytest.mark.parametrize("kind", SHAPES)
def test_pasting_carries_each_kind(kind):
    layout, more = with_shape_features(detected([detection_record()]), [kind])
    frame = Frame(layout, changed(features(detection_record()), more))
    source = Editor(frame)
    source.set_shape(1, SHAPES[kind])
    target = Editor(frame)
    index = paste_object(target, copy_object(Frame(layout, result(source)), 1))
    assert [target.annotation.region(each) for each in range(index)] == [None, None]
    assert target.annotation.region(index).bounds() == pytest.approx(SHAPES[kind].bounds(), abs=1e-3)
    assert listed(result(target), "image/object/area")[index] == pytest.approx(SHAPES[kind].area(), rel=1e-4)


def test_random_edits_of_polygons_agree_with_a_plain_list():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        editor = editor_of(tao_record())
        model = [editor.annotation.shape(index, Polygon).vertices.tolist() for index in range(2)]
        for _ in range(8):
            ring = rng.integers(0, SIZE, (rng.integers(3, 7), 2)).tolist()
            action = rng.integers(4) if model else 0
            index = int(rng.integers(max(len(model), 1)))
            if action == 0:
                editor.add_object(Polygon.of(ring), "car")
                model.append(ring)
            elif action == 1:
                editor.set_shape(index, Polygon.of(ring))
                model[index] = ring
            elif action == 2:
                editor.duplicate([index])
                model.append(model[index])
            else:
                editor.delete([index])
                del model[index]
            read = Frame(editor.layout, result(editor)).shapes(Polygon)
            assert [each.vertices.tolist() for each in read] == model


def test_a_record_s_description_has_its_shapes():
    facts = describe_frame(editor_of(tao_record()).frame)
    assert facts["shapes"][0] == {"kind": "polygon", "area": 40, "xyxy": [2, 2, 12, 10], "object": 0}
    assert facts["boxes"][1] == {"xyxy": [20, 4, 28, 9], "label": None, "name": "sign"}
    masked = detection_record() | {CLASS_MASK: [png(block(0, 0, 3, 1) * np.uint8(255))]}
    assert describe_frame(editor_of(masked).frame)["class_areas"] == {"0": WIDTH * HEIGHT - 3, "255": 3}
    facts = describe_frame(editor_of(detection_record() | {"image/object/mask": [1.0, 0.0]}).frame)
    assert (len(facts["boxes"]), facts["mask_problem"]) == (2, "A mask does not have the image's size.")
