"""Formats that are one array: Caffe's mean image, and a blob as NumPy's .npy."""

import io
from collections.abc import Iterable

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError, Remedy
from curator.export.conversion.datums import planes_of
from curator.messages import Record, caffe


def mean_blob(images: Iterable[tuple[int, Array]], dialect: str) -> tuple[bytes, list[float]]:
    """Average numbered images as Caffe's `compute_image_mean` does: planes, blue first, unscaled.

    Returns the file's content, and the mean of each channel.
    """
    total: Array | None = None
    count = 0
    for number, array in images:
        if total is None:
            total = np.zeros(array.shape)
        if array.shape != total.shape:
            raise CuratorError(
                f"Record {number}: its image is {_size(array)}, and those before it are {_size(total)}. "
                "A mean needs one number of channels and one size.",
                remedy=Remedy.RESIZE,
            )
        total += array
        count += 1
    if total is None:
        raise CuratorError("A mean needs at least one record.")
    planes = planes_of(total / count)
    shape = (1, *planes.shape)
    legacy = dict(zip(("num", "channels", "height", "width"), shape, strict=True))
    sizes = legacy if dialect == "bvlc" else {"shape": {"dim": shape}}
    blob = caffe.DIALECTS[dialect].BlobProto(data=planes.ravel().tolist(), **sizes)
    return bytes(blob.SerializeToString()), planes.mean(axis=(1, 2)).tolist()


def _size(array: Array) -> str:
    height, width, channels = array.shape
    return f"{width}×{height}×{channels}"


def first_blob(records: Iterable[Record]) -> tuple[caffe.BlobPart, list[str]]:
    """The first blob, and what a .npy of it leaves out."""
    parts = (part for record in records for part in caffe.blobs(record))
    if (first := next(parts, None)) is None:
        raise CuratorError("No blob is left to export.")
    return first, [f"The blob “{part.title}”" for part in parts]


def npy_file(blob: caffe.BlobPart) -> bytes:
    out = io.BytesIO()
    np.save(out, blob.values, allow_pickle=False)
    return out.getvalue()
