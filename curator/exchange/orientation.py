"""The EXIF rotation between stored pixels, which TensorFlow sees, and what YOLO and labelme see."""

from curator.layouts import Undecodable
from curator.layouts.image import pixels

UPRIGHT = 1
_EXIF_TAG = 0x0112


def orientation_of(data: bytes) -> int:
    """Read EXIF's number, from 1 (upright) to 8. Only JPEG's is honoured by the tools that matter."""
    try:
        with pixels.opened(data) as image:
            value = image.getexif().get(_EXIF_TAG) if image.format in ("JPEG", "MPO") else None
    except Undecodable:
        return UPRIGHT
    return value if isinstance(value, int) and 1 <= value <= 8 else UPRIGHT
