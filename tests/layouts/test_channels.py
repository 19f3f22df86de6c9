"""Swapping red and blue."""

import hashlib
import io

import numpy as np
import pytest
from PIL import Image

from curator.errors import CuratorError
from curator.layouts import Editor, Frame
from curator.layouts.image import pixels
from curator.layouts.image.channels import swap_red_blue
from curator.layouts.store import built_in
from tests.support.datasets import detection_record, features, mtcnn_record, picture


def editor_of(record, layout="object-detection"):
    return Editor(Frame(built_in()[layout], features(record)))


def test_raw_pixels_are_swapped_exactly():
    editor = editor_of(mtcnn_record(), "mtcnn")
    swap_red_blue(editor)
    assert editor.changes["image/encoded"].values[0] == picture(48, 48)[..., ::-1].tobytes()


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_png_loses_nothing(mode):
    data = pixels.encode(Image.fromarray(picture(320, 240)).convert(mode))
    editor = editor_of(detection_record() | {"image/encoded": data})
    swap_red_blue(editor)
    before = pixels.decode(data)
    after = pixels.decode(editor.changes["image/encoded"].values[0])
    assert np.array_equal(after[..., :3], before[..., 2::-1])
    assert np.array_equal(after[..., 3:], before[..., 3:])


def test_a_jpeg_is_a_named_loss_and_keeps_its_quality_and_exif():
    exif = Image.Exif()
    exif[274] = 6
    file = io.BytesIO()
    Image.fromarray(picture(320, 240)).save(file, "jpeg", quality=80, exif=exif)
    editor = editor_of(detection_record() | {"image/encoded": file.getvalue()})
    with pytest.raises(CuratorError, match="encoded again"):
        swap_red_blue(editor)
    swap_red_blue(editor, allow_loss=True)
    data = editor.changes["image/encoded"].values[0]
    after = Image.open(io.BytesIO(data))
    assert (after.quantization, after.getexif()[274]) == (Image.open(file).quantization, 6)
    assert np.abs(np.asarray(after, int) - picture(320, 240)[..., ::-1]).mean() < 4
    assert editor.changes["image/key/sha256"].values[0].decode() == hashlib.sha256(data).hexdigest()


def test_a_grey_image_stays_as_it_is():
    editor = editor_of(
        detection_record() | {"image/encoded": pixels.encode(picture(320, 240)[..., 0], "jpeg")}
    )
    swap_red_blue(editor)
    assert not editor.changes
