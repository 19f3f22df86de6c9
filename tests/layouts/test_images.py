import base64
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from PIL import Image

from curator.layouts import Frame, Undecodable
from curator.layouts.image import pixels
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import ImageSpec
from tests.support.datasets import features, picture
from tests.support.layouts import detected, editor_of

RGB = picture(32, 24)
GREY = picture(28, 28)[..., :1]
PNG = pixels.encode(RGB)


@pytest.mark.parametrize(
    ("record", "shown"),
    [
        ({"image_raw": GREY.tobytes()}, GREY),
        ({"data": RGB.tobytes(), "shape": [24, 32, 3]}, RGB),
        ({"img": RGB.tobytes(), "rows": 24, "cols": 32}, RGB),
        ({"pixels": GREY.ravel().tolist()}, GREY),
        ({"x": (GREY / 255).ravel().tolist(), "y": 3}, GREY),
        ({"image": (RGB / 255).tobytes(), "height": 24, "width": 32, "depth": 3}, RGB),
        ({"image": RGB.astype("f4").tobytes(), "height": 24, "width": 32}, RGB),
        ({"image": RGB.astype("i8").tobytes(), "height": 24, "width": 32}, RGB),
        ({"image": base64.urlsafe_b64encode(PNG).rstrip(b"=")}, RGB),
        ({"image": base64.b64encode(GREY.tobytes())}, GREY),
        ({"anything": pixels.encode(RGB, "bmp"), "format": "jpeg"}, RGB),
        ({"image": b"\xff\xd8\xff" + RGB.tobytes()[3:], "height": 24, "width": 32, "depth": 3}, RGB),
    ],
    ids=range(12),
)
def test_pixels_are_found_however_they_are_stored(record, shown):
    assert np.array_equal(editor_of(record).frame.image.pixels()[1:], shown[1:])


def test_a_serialized_tensor_may_have_its_channels_first(tf):
    stored = tf.io.serialize_tensor(RGB.transpose(2, 0, 1).astype("f4") / 255).numpy()
    assert np.array_equal(editor_of({"image": stored}).frame.image.pixels(), RGB)


def test_the_range_of_floats_is_the_datasets():
    dark, bright = ({"image": [level] * 64} for level in (0.5, 200.0))
    assert Frame(detected([dark, bright]), features(dark)).image.pixels().max() <= 1


@pytest.mark.parametrize("stored", ["faces/a.png", "/home/kim/data/faces/a.png", r"C:\data\faces\a.png"])
def test_a_path_is_followed_from_the_datasets_folder(tmp_path, stored):
    (tmp_path / "faces").mkdir()
    (tmp_path / "faces/a.png").write_bytes(PNG)
    layout = detected([{"file": stored}], tmp_path)
    assert Frame(layout, features({"file": stored})).image.content == PNG
    with pytest.raises(Undecodable, match="Choose its folder"):
        Frame(layout, features({"file": "gone.png"})).image.pixels()


def test_a_broken_image_keeps_its_stated_size_and_gives_the_reason():
    image = StoredImage(ImageSpec("image", height=24, width=32), features({"image": PNG[:20]}))
    assert image.size == (32, 24)
    with pytest.raises(Undecodable, match="corrupt"):
        image.pixels()


def test_a_9000_pixel_square_opens():
    image = StoredImage(ImageSpec("image"), features({"image": pixels.encode(Image.new("1", (9000, 9000)))}))
    assert image.pixels(at_most=100).shape == (100, 100, 1)


def png_claiming(side):
    header = b"IHDR" + struct.pack(">II", side, side) + PNG[24:29]
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


@pytest.mark.parametrize(
    ("spec", "data", "reason"),
    [
        (ImageSpec("image"), png_claiming(16385), "larger than the limit"),
        (ImageSpec("image"), png_claiming(1 << 30), "larger than the limit"),
        (ImageSpec("image", "raw", 1 << 20, 1 << 20), RGB.tobytes(), "do not fill"),
        (ImageSpec("image", "zlib", 1 << 20, 1 << 20), zlib.compress(b"0"), "larger than the limit"),
        (ImageSpec("image", "zlib", 24, 32, 3), zlib.compress(bytes(1 << 24)), "do not fill"),
    ],
    ids=range(5),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_past_the_limit_nothing_is_allocated(spec, data, reason):
    tracemalloc.start()
    try:
        with pytest.raises(Undecodable, match=reason):
            StoredImage(spec, features({"image": data})).pixels()
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()
