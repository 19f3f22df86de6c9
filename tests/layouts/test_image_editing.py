import base64
import hashlib
import io

import numpy as np
import pytest
from PIL import Image

from curator.errors import CuratorError
from curator.layouts import Frame
from curator.layouts.image import pixels
from curator.layouts.image.image_edits import image_file, mirror, replace_image
from curator.messages import differences
from tests.support.datasets import detection_record, features, mtcnn_record, picture
from tests.support.layouts import detected, editor_of, listed, result
from tests.support.masks import mask_indices

PICTURE = picture(32, 24)
PNG = pixels.encode(PICTURE)
SIZE = {"height": 24, "width": 32}
STORED = {
    "raw": {"image": PICTURE.tobytes(), **SIZE},
    "planes": {"image": PICTURE.transpose(2, 0, 1).tobytes(), "shape": [3, 24, 32]},
    "floats": {"image": (PICTURE / 255).ravel().tolist(), **SIZE},
    "float bytes": {"image": (PICTURE / 255).astype("f4").tobytes(), **SIZE},
    "png": {"image": PNG},
    "base64": {"image": base64.b64encode(PNG)},
    "data url": {"image": b"data:image/png;base64," + base64.b64encode(PNG)},
}


def mirrored(record, layout=None):
    editor = editor_of(record, layout)
    mirror(editor)
    return Frame(editor.layout, result(editor))


@pytest.mark.parametrize("form", STORED)
def test_mirroring_is_exact_and_twice_restores(form):
    once = mirrored(STORED[form])
    assert np.array_equal(once.image.pixels(), PICTURE[:, ::-1])
    twice = mirrored(once.whole, once.layout)
    assert np.array_equal(twice.image.pixels(), PICTURE)
    assert form == "base64" or twice.whole == features(STORED[form])


@pytest.mark.parametrize("value", [PICTURE, PNG], ids=["pixels", "file"])
def test_a_mirrored_tensor_is_still_one(tf, value):
    tensor = tf.constant(value)
    frame = mirrored({"image": tf.io.serialize_tensor(tensor).numpy()})
    parsed = tf.io.parse_tensor(listed(frame.whole, "image")[0], tensor.dtype)
    assert np.array_equal(tf.io.decode_png(parsed) if value is PNG else parsed, PICTURE[:, ::-1])


def test_a_jpeg_becomes_a_png_and_the_record_says_so():
    record = detection_record() | {"image/format": "JPEG", "image/height": 999}
    frame = mirrored(record)
    assert np.array_equal(frame.image.pixels(), pixels.decode(record["image/encoded"])[:, ::-1])
    assert listed(frame.whole, "image/format") == [b"PNG"]
    assert listed(frame.whole, "image/key/sha256") == [
        hashlib.sha256(frame.image.content).hexdigest().encode()
    ]
    assert listed(frame.whole, "image/height") == [999]


def test_boxes_flip_and_sides_swap_with_their_visibility_and_depth():
    record = detection_record(boxes=[(20, 20, 120, 140)]) | {
        "image/object/keypoint/visibility": [1, 2, 2, 0, 2],
        "image/object/keypoint/z": [0.0, 1, 2, 3, 4],
    }
    frame = mirrored(record)
    assert np.allclose(frame.annotation.boxes, [[200, 20, 300, 140]])
    assert np.allclose(frame.annotation.points[0, :4, 0], [230, 270, 250, 235])
    assert frame.annotation.visibility.tolist() == [[2, 1, 2, 2, 0]]
    assert listed(frame.whole, "image/object/keypoint/z") == [1, 0, 2, 4, 3]
    back = mirrored(frame.whole, frame.layout).annotation
    assert np.allclose(back.points, editor_of(record).annotation.points, atol=1e-4, equal_nan=True)


def test_offsets_mirror_to_the_bit():
    record = mtcnn_record(0) | {"image/roi": [0.1, -0.05, -0.21, 0.15]}
    once = mirrored(record)
    assert listed(once.whole, "image/roi") == np.float32([0.21, -0.05, -0.1, 0.15]).tolist()
    assert listed(once.whole, "image/landmark") == [0] * 10
    assert differences(features(record), mirrored(once.whole, once.layout).whole) == {}


def palette_png(plane):
    image = Image.fromarray(plane).convert("P")
    image.putpalette([255 - value for value in range(256) for _ in range(3)])
    return pixels.encode(image)


@pytest.mark.parametrize(
    "store",
    [pixels.encode, palette_png, np.ndarray.tobytes, lambda plane: plane.astype("i4").tobytes()],
    ids=["png", "palette", "raw", "wide"],
)
def test_masks_mirror_with_the_image(store):
    plane = (np.arange(24 * 32).reshape(24, 32) % 7).astype(np.uint8)
    assert np.array_equal(mask_indices(mirrored({"image": PNG, "mask": store(plane)})), plane[:, ::-1])


def test_every_image_of_a_record_is_mirrored():
    frame = mirrored({"left": PNG, "right": PNG})
    assert all(
        np.array_equal(pixels.decode(each.values[0]), PICTURE[:, ::-1]) for each in frame.whole.values()
    )


def test_what_a_mirror_would_damage_is_refused(tf):
    animation = io.BytesIO()
    Image.fromarray(PICTURE).save(animation, "gif", save_all=True, append_images=[Image.fromarray(~PICTURE)])
    for data in (animation.getvalue(), tf.io.encode_png(PICTURE.astype(np.uint16) * 255).numpy()):
        with pytest.raises(CuratorError, match="would lose"):
            mirrored({"image": data})


def test_a_replaced_image_is_kept_whole_and_described():
    editor = editor_of(detection_record())
    replace_image(editor, PNG)
    wanted = {"encoded": PNG, "format": "png", "key/sha256": hashlib.sha256(PNG).hexdigest(), **SIZE}
    assert editor.changes == features({f"image/{name}": value for name, value in wanted.items()})
    assert editor.annotation.size == (32, 24)


def test_raw_pixels_are_replaced_in_their_own_order_and_size():
    editor, new = editor_of(mtcnn_record(0)), picture(48, 48, 9)
    replace_image(editor, pixels.encode(new))
    assert listed(result(editor), "image/encoded") == [new[..., ::-1].tobytes()]
    with pytest.raises(CuratorError, match="48×48, and the new image is 32×24"):
        replace_image(editor, PNG)
    with pytest.raises(CuratorError, match="not an image"):
        replace_image(editor, b"a letter")


def test_a_broken_image_can_be_replaced():
    editor = editor_of({"image": b""}, detected([{"image": PNG}]))
    replace_image(editor, PNG)
    assert listed(result(editor), "image") == [PNG]


def test_an_image_is_saved_as_stored_or_else_as_shown():
    assert image_file(editor_of(STORED["png"]).frame.image) == (PNG, "png")
    assert np.array_equal(pixels.decode(image_file(editor_of(STORED["floats"]).frame.image)[0]), PICTURE)
