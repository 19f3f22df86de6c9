"""The EXIF rotation between stored pixels, which TensorFlow sees, and what YOLO and labelme see."""

from PIL import Image

from curator.layouts import Undecodable
from curator.layouts.image import pixels

UPRIGHT = 1
_EXIF_TAG = 0x0112


def orientation_of(data: bytes) -> int:
    """Read EXIF's number, from 1 (upright) to 8."""
    try:
        with pixels.opened(data) as image:
            value = _read_tag(image)
    except Undecodable:
        return UPRIGHT
    return value if isinstance(value, int) and 1 <= value <= 8 else UPRIGHT


def _read_tag(image: Image.Image) -> object:
    if image.format == "TIFF":  # Pillow turns its pixels as it decodes them.
        return None
    # PNG's own `getexif` would decode the pixels, to look behind them.
    return Image.Image.getexif(image).get(_EXIF_TAG)
