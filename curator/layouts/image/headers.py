"""Opening image files without Pillow's limit on their size.

That limit is far below Curator's, and is a global that belongs to the program that imports Curator.
`Image.open` applies it, and the format plugins behind it do not. `pixels.opened` checks Curator's own.
"""

import io
import struct

from PIL import Image, ImageFile, TiffImagePlugin, UnidentifiedImageError

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "PPM", "JPEG2000")
_PREFIX_BYTES = 16
_NOT_THIS_FORMAT = (SyntaxError, IndexError, TypeError, struct.error)
"""What a plugin raises for a header that it cannot read."""


class _TiffFile(TiffImagePlugin.TiffImageFile):
    """A TIFF that allocates its own pixels, because Pillow applies its limit again when it does so."""

    def load_prepare(self) -> None:
        stored_size = (self.tag_v2[TiffImagePlugin.IMAGEWIDTH], self.tag_v2[TiffImagePlugin.IMAGELENGTH])
        self.im = Image.new(self.mode, stored_size).im
        super().load_prepare()


def read_header(data: bytes) -> ImageFile.ImageFile:
    """Identify an image file and read its header, as `Image.open` does."""
    Image.preinit()
    for name in _FORMATS:
        if name not in Image.OPEN:
            Image.init()
        factory, accepts = Image.OPEN[name]
        try:
            verdict = accepts is None or accepts(data[:_PREFIX_BYTES])
            if verdict and not isinstance(verdict, str):  # A text says why the plugin cannot be used.
                return _TiffFile(io.BytesIO(data)) if name == "TIFF" else factory(io.BytesIO(data), "")
        except _NOT_THIS_FORMAT:
            continue
    raise UnidentifiedImageError
