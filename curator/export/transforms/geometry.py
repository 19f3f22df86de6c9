"""The sizes and windows to which an export warps images."""

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError, Remedy
from curator.export.transforms.working_record import WorkingRecord
from curator.geometry import Size, Window, sort_corners
from curator.layouts import Frame
from curator.layouts.warping import Rasters, shared_rasters


def editable_frame(working: WorkingRecord) -> Frame:
    """Return the frame, or refuse if its pixels cannot be changed with everything else kept true."""
    frame = working.frame
    if frame.is_divided:
        raise CuratorError("Curator cannot transform the images of a sequence.")
    if frame.image.spec.encoding == "path":
        raise CuratorError(
            "The record holds only the path of its image. Convert it too.", remedy=Remedy.CONVERT_LAYOUT
        )
    return frame


def size_after_resizing(size: Size, wanted: str) -> Size:
    """Work out an image's new size, from `WIDTHxHEIGHT` or the length of the longer side."""
    width, *height = map(int, wanted.lower().split("x"))
    if height:
        return width, height[0]
    scale = width / max(size)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def window_of(box: Array, size: Size) -> Window | None:
    """Find the pixels that a box touches, if there are any."""
    if not np.isfinite(box).all():
        return None
    corners = np.round(sort_corners(box), 2)  # A stored fraction comes back a hair beside its pixel.
    edges = np.clip(np.r_[np.floor(corners[:2]), np.ceil(corners[2:])], 0, size * 2)
    left, top, right, bottom = map(int, edges)
    return (left, top, right, bottom) if right > left and bottom > top else None


def decode_rasters(frame: Frame) -> Rasters:
    """Prepare a frame's pixels for cropping or resizing. A file becomes a TIFF, to be encoded later."""
    return shared_rasters(frame, frame.record, frame.annotation.size, file_format="tiff")
