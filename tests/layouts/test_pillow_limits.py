"""Curator has its own limit on the size of images, and leaves Pillow's to the program that imports it."""

import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from curator.geometry import Affine
from curator.layouts import Undecodable
from curator.layouts.image import pixels
from curator.layouts.image.raster import Raster
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import ImageSpec
from curator.messages import Feature
from tests.support.datasets import detection_record, write_examples

RGB = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
PROGRAM = """
import sys, warnings
from PIL import Image, ImageFile

def settings():
    of_pillow = [each for each in warnings.filters if each[2].__module__.startswith("PIL")]
    return Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, of_pillow

before = settings()
import curator
data = curator.open(sys.argv[1])
assert data[0].image.size
data.export(sys.argv[2], resize="16", mirror=True)
assert settings() == before, settings()
"""


def test_the_api_changes_no_global_of_pillow(tmp_path):
    source = write_examples(tmp_path / "in.tfrecord", [detection_record(0)])
    subprocess.run([sys.executable, "-c", PROGRAM, source, tmp_path / "out.tfrecord"], check=True)


@pytest.mark.parametrize("file_format", ["png", "jpeg", "bmp", "tiff", "ppm", "gif"])
def test_only_the_limit_of_curator_counts(monkeypatch, file_format):
    data = pixels.encode(RGB, file_format)
    with Image.open(io.BytesIO(data)) as image:
        expected = np.asarray(image.convert("RGB"))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert np.array_equal(pixels.decode(data), expected)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    monkeypatch.setattr(pixels, "MAX_PIXELS", 24 * 32 - 1)
    with pytest.raises(Undecodable, match="larger than the limit"):
        pixels.decode(data)


def test_a_mask_beyond_the_limit_of_pillow_is_cropped(monkeypatch):
    mask = StoredImage(ImageSpec("mask"), {"mask": Feature.of_bytes([pixels.encode(RGB)])})
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    (data,) = Raster(mask, holds_numbers=True).warp(Affine.translation(-3, -2), (32, 24), (20, 10))
    assert np.array_equal(pixels.decode(data), RGB[2:12, 3:23])


@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_a_turned_tiff_is_read_as_pillow_reads_it(compression):
    file = io.BytesIO()
    Image.fromarray(RGB).save(file, "tiff", tiffinfo={0x0112: 6}, compression=compression)
    with Image.open(file) as image:
        assert np.array_equal(pixels.decode(file.getvalue()), np.asarray(image))
