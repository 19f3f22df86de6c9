"""An edit keeps a record's other values true, or is refused."""

import numpy as np
import pytest
from PIL import Image

from curator.audit.fixes import repairs
from curator.errors import CuratorError
from curator.layouts.clipboard import copy_object, paste_object
from curator.layouts.image import pixels
from curator.layouts.image.image_edits import mirror, replace_image
from tests.support.datasets import FACE, detection_record, picture
from tests.support.image_files import animation, saved
from tests.support.layouts import detected, editor_of, listed, result

OBJECT = "image/object/"
AREA = OBJECT + "area"
ONE_BOX = [(20, 20, 120, 140)]
TURNED = Image.Exif()
TURNED[0x0112] = 6


@pytest.mark.parametrize("name", ["outline", "extra"])
@pytest.mark.parametrize("others", [[], [[1.0] * 6]], ids=["alone", "with another record"])
def test_a_list_that_divides_evenly_by_chance_is_not_cut(name, others):
    record = detection_record() | {OBJECT + name: [1.0] * 6 + [2.0] * 10}
    layout = detected([record, *(detection_record(1, ONE_BOX) | {OBJECT + name: each} for each in others)])
    editor = editor_of(record, layout)
    for edit in (
        lambda: editor.delete([0]),
        lambda: editor.duplicate([0]),
        lambda: editor.add_box(ONE_BOX[0], 1),
    ):
        with pytest.raises(CuratorError, match=f"{name}” holds 16 values for 2 objects"):
            edit()


def test_outlines_that_always_have_one_length_are_divided():
    record = detection_record() | {OBJECT + "outline": [1.0] * 8 + [2.0] * 8}
    layout = detected([record, detection_record(1, ONE_BOX) | {OBJECT + "outline": [3.0] * 8}])
    editor = editor_of(record, layout)
    editor.delete([0])
    assert listed(result(editor), OBJECT + "outline") == [2.0] * 8
    with pytest.raises(CuratorError, match="outline"):
        editor_of(record | {OBJECT + "outline": [1.0] * 20}, layout).delete([0])


@pytest.mark.parametrize(
    ("stored", "expected"),
    [([9000.0, 15000.0], [1000, 15000, 200]), ([9000, 15000], [1000, 15000, 200]), ([0.125, 0.25], None)],
)
def test_area_follows_a_box_that_changes_its_size(stored, expected):
    editor = editor_of(detection_record() | {AREA: stored})
    editor.move_box(1, (163.3, 41.7, 283.3, 201.7))
    assert listed(result(editor), AREA) == stored
    editor.move_box(0, (0, 0, 50, 20))
    editor.add_box((10, 10, 30, 20), 1)
    assert listed(result(editor), AREA) == pytest.approx(expected or [1000 / 76800, 0.25, 200 / 76800])


def test_the_area_of_a_mask_stays_when_its_box_is_resized():
    mask = pixels.encode(np.ones((240, 320), np.uint8))
    editor = editor_of(detection_record() | {AREA: [9.0, 15.0], OBJECT + "mask": [mask, mask]})
    editor.move_box(0, (0, 0, 50, 20))
    assert listed(result(editor), AREA) == [9, 15]


def test_area_follows_the_image():
    editor = editor_of(detection_record() | {AREA: [9000.0, 15000.0]})
    mirror(editor)
    assert listed(result(editor), AREA) == [9000, 15000]
    replace_image(editor, pixels.encode(picture(160, 120)))
    assert listed(result(editor), AREA) == [2250, 3750]


@pytest.mark.parametrize(
    "turn", [mirror, lambda editor: repairs.bake_rotation(editor, [])], ids=["mirror", "bake"]
)
@pytest.mark.parametrize(
    ("more", "named"),
    [
        ({OBJECT + "anchor/x": [0.1, 0.6]}, "anchor/x"),
        ({OBJECT + "bbox/xmin": [0.1, 0.5, 0.7]}, "bbox/xmin"),
        ({"image/encoded": animation("png", exif=TURNED)}, "animated"),
    ],
    ids=["anchor", "half a box", "animation"],
)
def test_turning_refuses_to_leave_anything_behind(turn, more, named):
    jpeg = saved(Image.fromarray(picture(320, 240)), "jpeg", exif=TURNED)
    editor = editor_of(detection_record() | {"image/encoded": jpeg} | more)
    with pytest.raises(CuratorError, match=named):
        turn(editor)
    assert not editor.changes


@pytest.mark.parametrize(
    ("size", "box"),
    [((640, 480), (160, 40, 280, 200)), ((200, 180), (80, 20, 200, 180)), ((100, 80), (40, 0, 100, 80))],
)
def test_a_pasted_object_lies_inside_its_new_image(size, box):
    source = editor_of(detection_record() | {AREA: [9000.0, 15000.0]})
    editor = editor_of(detection_record(1, [(0, 0, 10, 10)], size) | {AREA: [100.0]}, source.layout)
    paste_object(editor, copy_object(source.frame, 1))
    sides = np.subtract(box[2:], box[:2])
    np.testing.assert_allclose(editor.annotation.boxes[1], box, atol=1e-3)
    np.testing.assert_allclose(editor.annotation.points[1], FACE * sides + box[:2], atol=1e-3)
    assert listed(result(editor), AREA) == pytest.approx([100, sides.prod()])
