"""Arrays and encoded images to and from the 8-bit RGB that is displayed."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, TiffImagePlugin, UnidentifiedImageError

from curator.arrays import Array, Pixels
from curator.errors import CuratorError
from curator.layouts.image.headers import read_header
from curator.messages.image import format_of as format_of

MAX_PIXELS = 16384 * 16384
TOO_LARGE = f"The image is larger than the limit of {MAX_PIXELS // 10**6} million pixels."
_ARRAY_MODES = ("L", "RGB", "RGBA", "I", "I;16", "I;16B", "F")
_PNG_DEPTH = 24
"""Where a PNG states its bits to a sample."""
_TIFF_DEPTH_TAG = 258


class Undecodable(CuratorError):
    """An image that cannot be shown. The message says why."""


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """Open an image file, reading only its header. EXIF rotation is not applied, as in TensorFlow."""
    try:
        with read_header(data) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Undecodable(TOO_LARGE)
            # A JPEG takes at least a bit for 64 pixels, but its decoder would invent the missing ones.
            if image.format == "JPEG" and image.width * image.height > max(1024 * len(data), 1 << 24):
                raise Undecodable("The JPEG is too short for the size that it declares.")
            yield image
    except Image.DecompressionBombError as error:
        raise Undecodable(f"The image is larger than the limit that Pillow sets. {error}") from error
    except UnidentifiedImageError as error:
        if kind := format_of(data):
            raise Undecodable(f"The {kind.upper()} header is corrupt.") from error
        raise Undecodable("The bytes are not an image of a known format.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Undecodable(f"The image is corrupt: {error}.") from error


def is_file(data: bytes) -> bool:
    """Whether the bytes have the whole header of an image file, and not only its signature."""
    if not format_of(data):
        return False
    try:
        with opened(data):
            return True
    except Undecodable:
        return False


def beyond_decoding(data: bytes) -> list[str]:
    """List what an image file holds that decoding does not give."""
    with opened(data) as image:
        found = []
        if not image.mode.startswith(("I", "F")) and _is_deep(image, data):
            found.append("The 16-bit colour of images")
        if image.format != "MPO" and getattr(image, "is_animated", False):  # An MPO's others are previews.
            found.append("The frames of animated images after the first")
        return found


def _is_deep(image: Image.Image, data: bytes) -> bool:
    """Whether the file has more than 8 bits to a sample."""
    if image.format == "PNG":
        return data[_PNG_DEPTH] > 8
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return bool(np.max(image.tag_v2.get(_TIFF_DEPTH_TAG, 1)) > 8)
    if image.format == "PPM" and image.mode == "RGB":
        _magic, _width, _height, largest, *_ = re.sub(rb"#.*", b"", data[:4096]).split()
        return int(largest) > 255
    if image.format == "JPEG2000":
        # The first component's depth, less one, ends the SIZ segment's fixed part.
        return data[data.index(b"\xff\x4f\xff\x51") + 42] & 0x7F > 7
    return False


def channels_of(image: Image.Image) -> int:
    return 3 if image.mode == "P" else len(image.getbands())


def decode(data: bytes, at_least: int | None = None) -> Array:
    """Decode to height × width × channels. With `at_least`, a JPEG may be reduced to about that size."""
    with opened(data) as image:
        if at_least:
            scale = at_least / max(image.size)
            image.draft(None, (max(round(image.width * scale), 1), max(round(image.height * scale), 1)))
        if image.mode in _ARRAY_MODES:
            return np.atleast_3d(np.asarray(image))
        mode = "L" if image.mode in ("1", "LA") else "RGB"
        return np.atleast_3d(np.asarray(image.convert(mode)))


def decode_with_alpha(data: bytes) -> Array:
    """Decode, with transparency in any form as a last channel."""
    with opened(data) as image:
        if image.has_transparency_data and not image.mode.startswith("I"):
            return np.asarray(image.convert("LA" if image.mode in ("1", "L", "LA") else "RGBA"))
    return decode(data)


def encode_exactly(image: Image.Image) -> bytes:
    """Encode without loss: as a PNG, or as a TIFF for the numbers that a PNG cannot hold."""
    if image.mode in ("CMYK", "YCbCr"):
        image = image.convert("RGB")
    return encode(image, "tiff" if image.mode in ("F", "I") else "png")


def encode(pixels: Array | Image.Image, format_: str = "png", quality: int = 95) -> bytes:
    """Make an image file."""
    if isinstance(pixels, np.ndarray):
        pixels = Image.fromarray(pixels[..., 0] if pixels.ndim == 3 and pixels.shape[2] == 1 else pixels)
    if format_ == "jpeg" and pixels.mode not in ("L", "RGB"):
        pixels = pixels.convert("L" if pixels.mode == "LA" else "RGB")
    out = io.BytesIO()
    pixels.save(out, format_, quality=quality)
    return out.getvalue()


def levels_for(low: float, high: float, is_float: bool) -> tuple[float, float]:
    """Choose the values to show as black and white: 0 to 1 for such floats, 0 to 255, or the extremes."""
    if is_float and low >= 0 and high <= 1:
        return 0.0, 1.0
    if low >= 0 and high <= 255:
        return 0.0, 255.0
    return low, high if high > low else low + max(abs(low), 1.0)


def extremes(array: Array) -> tuple[float, float]:
    """Find the lowest and the highest finite value."""
    finite = array[np.isfinite(array)] if array.dtype.kind == "f" else array
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def for_display(array: Array, levels: tuple[float, ...] = ()) -> Pixels:
    """Convert to grey or RGB bytes. Alpha, and channels beyond the first three, are left out."""
    array = array[..., : 3 if array.shape[2] >= 3 else 1]
    if array.dtype != np.uint8:
        low, high = levels or levels_for(*extremes(array), array.dtype.kind == "f")
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = np.nan_to_num((array.astype(np.float32) - low) * (255 / (high - low)))
        array = np.clip(np.rint(scaled), 0, 255)
    return np.ascontiguousarray(array, np.uint8)


def shrink(pixels: Pixels, side: int) -> Pixels:
    """Reduce an image to no more than `side` either way. Small images are left as they are."""
    if max(pixels.shape[:2]) <= side:
        return pixels
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return np.atleast_3d(np.asarray(image))
