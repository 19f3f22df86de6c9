"""Cutting a window out of an image or a mask, and bringing it to a size."""

from functools import cached_property

import numpy as np
from PIL import Image

from curator.arrays import Array
from curator.layouts.image import pixels
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes.box_conventions import Size

Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels."""


class Picture:
    """A stored image that is decoded once, however many windows are cut from it."""

    def __init__(self, image: StoredImage, holds_numbers: bool, file_format: str = "png") -> None:
        """With `holds_numbers`, as for a mask or a depth map, neighbouring values are never blended."""
        self.image = image
        self._method = Image.Resampling.NEAREST if holds_numbers else Image.Resampling.BILINEAR
        self._file_format = file_format

    def cut(self, window: Window, whole: Size, size: Size) -> Array:
        """The values to store. `window` is measured in an image of size `whole`, and this may differ."""
        height, width, _ = self.image.shape
        edges = np.rint(np.array(window) * np.tile(np.divide((width, height), whole), 2)).astype(int)
        left, top = np.minimum(edges[:2], (width - 1, height - 1)).tolist()
        right, bottom = np.maximum(edges[2:], (left + 1, top + 1)).tolist()
        content: bytes | Array
        if not isinstance(self.image.content, bytes):
            content = _resized(self.image.content[top:bottom, left:right], size, self._method)
        elif self._method == Image.Resampling.NEAREST:
            part = self._file.crop((left, top, right, bottom)).resize(size, self._method)
            content = pixels.encode_exactly(part)
        else:
            array = _resized(self._array[top:bottom, left:right], size, self._method)
            content = pixels.encode(np.ascontiguousarray(array), self._file_format)
        return self.image.with_content(content).values

    @cached_property
    def _file(self) -> Image.Image:
        """The file's own numbers, which in a palette image are not its colours."""
        assert isinstance(self.image.content, bytes)
        with pixels.opened(self.image.content) as file:
            return file.copy()

    @cached_property
    def _array(self) -> Array:
        return self.image.array_with_alpha()


def _resized(array: Array, size: Size, method: Image.Resampling) -> Array:
    if array.shape[1::-1] == size:
        return array
    if method == Image.Resampling.NEAREST:
        rows, columns = (
            (2 * np.arange(new) + 1) * old // (2 * new)
            for new, old in zip(size[::-1], array.shape, strict=False)
        )
        return np.asarray(array[np.ix_(rows, columns)])
    if array.dtype == np.uint8 and array.shape[2] in (1, 3):
        image = Image.fromarray(np.ascontiguousarray(array[..., 0] if array.shape[2] == 1 else array))
        return np.atleast_3d(np.asarray(image.resize(size, method)))
    planes = [
        Image.fromarray(plane.astype(np.float32)).resize(size, method) for plane in array.transpose(2, 0, 1)
    ]
    stacked = np.stack([np.asarray(plane) for plane in planes], axis=2)
    return np.asarray(stacked if array.dtype.kind == "f" else np.rint(stacked), array.dtype)
