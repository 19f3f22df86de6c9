"""Cropping, resizing, mirroring and turning the pixels of one image or mask."""

from functools import cached_property

import numpy as np
from PIL import Image

from curator.arrays import Array
from curator.geometry import Affine, Box, Size, Window
from curator.layouts.image import pixels
from curator.layouts.image.stored import StoredImage
from curator.messages import Feature

_NEAREST = Image.Resampling.NEAREST


class Raster:
    """A stored image that is decoded once, however many times it is warped."""

    def __init__(self, image: StoredImage, holds_numbers: bool, file_format: str | None = None) -> None:
        """With `holds_numbers`, as for a mask or a depth map, neighbouring values are never blended.

        A file of colours becomes one of `file_format`. Without that, no value is lost.
        """
        self.image = image
        self._method = _NEAREST if holds_numbers else Image.Resampling.BILINEAR
        self._file_format = file_format

    def warp(self, by: Affine, old_size: Size, size: Size) -> Array:
        """Return the values to store once an axis-aligned map has taken an image of `old_size` to `size`.

        The raster may have a size of its own. It keeps that if it is only mirrored or turned.
        """
        if is_turn(by, old_size, size):
            return self.image.with_content(self._turn(by)).values
        window = self._own_window(Box(0, 0, *size).transformed(by.inverse()), old_size)
        unturned = (size[1], size[0]) if by.exchanges_axes else size
        return self.image.with_content(self._resample(window, unturned, by)).values

    def _turn(self, by: Affine) -> bytes | Array:
        if not isinstance(self.image.content, bytes):
            return _turn_array(self.image.content, by)
        turned = _turn_image(self._file, by)
        return (
            pixels.encode(turned, self._file_format) if self._file_format else pixels.encode_exactly(turned)
        )

    def _resample(self, window: Window, size: Size, by: Affine) -> bytes | Array:
        left, top, right, bottom = window
        is_file = isinstance(self.image.content, bytes)
        if is_file and self._method == _NEAREST:
            # `crop` would do the same, but it applies Pillow's limit on the size of images.
            part = self._file.resize((right - left, bottom - top), _NEAREST, window)
            return pixels.encode_exactly(_turn_image(part.resize(size, _NEAREST), by))
        array = _turn_array(_resize(self._array[top:bottom, left:right], size, self._method), by)
        return pixels.encode(np.ascontiguousarray(array), self._file_format or "png") if is_file else array

    def _own_window(self, box: Box, whole: Size) -> Window:
        """Find the raster's pixels, at least one, that lie in a box of an image of size `whole`."""
        height, width, _ = self.image.shape
        scale = np.tile(np.divide((width, height), whole), 2)
        edges = np.rint(np.rint(box) * scale).astype(int)
        left, top = edges[:2].clip(0, (width - 1, height - 1)).tolist()
        right, bottom = edges[2:].clip((left + 1, top + 1), (width, height)).tolist()
        return left, top, right, bottom

    @cached_property
    def _file(self) -> Image.Image:
        """The file's own numbers, which in a palette image are not its colours."""
        assert isinstance(self.image.content, bytes)
        with pixels.opened(self.image.content) as file:
            return file.copy()

    @cached_property
    def _array(self) -> Array:
        content = self.image.content
        return pixels.decode_with_alpha(content) if isinstance(content, bytes) else content


def warp_rasters(feature: Feature, rasters: list[Raster], by: Affine, old_size: Size, size: Size) -> Feature:
    """Warp all the images of one feature."""
    return feature.with_values(np.concatenate([raster.warp(by, old_size, size) for raster in rasters]))


def is_turn(by: Affine, old_size: Size, size: Size) -> bool:
    """Whether a map mirrors or turns a whole image, and does nothing else."""
    if by.xx > 0 and by.yy > 0:
        return False
    is_unscaled = abs(by.xx + by.xy) == abs(by.yx + by.yy) == 1
    return is_unscaled and Box(0, 0, *old_size).transformed(by) == (0, 0, *size)


def _turn_array(array: Array, by: Affine) -> Array:
    if by.exchanges_axes:
        array = array.transpose(1, 0, 2)
    if by.xx + by.xy < 0:
        array = array[:, ::-1]
    if by.yx + by.yy < 0:
        array = array[::-1]
    return array


def _turn_image(image: Image.Image, by: Affine) -> Image.Image:
    if by.exchanges_axes:
        image = image.transpose(Image.Transpose.TRANSPOSE)
    if by.xx + by.xy < 0:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if by.yx + by.yy < 0:
        image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return image


def _resize(array: Array, size: Size, method: Image.Resampling) -> Array:
    """Resize height × width × channels of any type."""
    height, width, channels = array.shape
    if (width, height) == size:
        return array
    if method == _NEAREST:
        return np.asarray(array[np.ix_(_nearest(height, size[1]), _nearest(width, size[0]))])
    if array.dtype == np.uint8 and channels in (1, 3):
        image = Image.fromarray(np.ascontiguousarray(array[..., 0] if channels == 1 else array))
        return np.atleast_3d(np.asarray(image.resize(size, method)))
    planes = [Image.fromarray(plane.astype(np.float32)) for plane in array.transpose(2, 0, 1)]
    stacked = np.stack([np.asarray(plane.resize(size, method)) for plane in planes], axis=2)
    return np.asarray(stacked if array.dtype.kind == "f" else np.rint(stacked), array.dtype)


def _nearest(old_length: int, new_length: int) -> Array:
    """For each new pixel along one side, find the old one that lies under its centre."""
    return np.asarray((2 * np.arange(new_length) + 1) * old_length // (2 * new_length))
