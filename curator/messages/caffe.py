"""Caffe's Datum and BlobProto, in both dialects, and the messages that hold them.

A parser of the wrong dialect succeeds and sees an empty image, so each is judged by whether its
pixels agree with its dimensions.
"""

import math
from dataclasses import dataclass

import numpy as np

from curator.arrays import Array
from curator.containers import Framework
from curator.messages.described import AnyDescriptor, Described
from curator.messages.generated import caffe_bvlc_pb2, caffe_tutorial_pb2
from curator.messages.image import is_image_file
from curator.messages.record import Record, first

DIALECTS = {"bvlc": caffe_bvlc_pb2, "tutorial": caffe_tutorial_pb2}
_LEGACY_DIMENSIONS = ("num", "channels", "height", "width")
_RAW_TYPES = {0: "<f8", 1: "<f4", 2: "<f2", 3: "<i4", 4: "<u4", 5: "u1"}
_BLOB_PARTS = ("data", "diff")
_WEIGHTED_LAYERS = {b"Convolution", b"Deconvolution", b"InnerProduct", b"conv", b"innerproduct", 4, 14, 39}
"""Types whose blobs are weights and then a bias, as current, V0 and V1 models spell them."""


class Datum(Described):
    """One image and its label."""

    framework = Framework.CAFFE
    holds_datum = True
    can_change_dialect = True
    needs_one_image_size = True
    required_fields = ("channels", "height", "width", "data", "float_data")

    def __init__(self, dialect: str) -> None:
        super().__init__(DIALECTS[dialect].Datum.DESCRIPTOR, "datum", dialect)
        self.title = "Caffe Datum"

    def _is_plausible(self, record: Record) -> bool:
        return is_datum(record)


def is_datum(record: Record, prefix: str = "") -> bool:
    """Tell whether the fields under `prefix` hold pixels that agree with their dimensions."""
    size = math.prod(first(record, prefix + name) or 0 for name in ("channels", "height", "width"))
    if data := first(record, prefix + "data"):
        # Some writers store encoded images, or wider items, without saying so.
        encoded = first(record, prefix + "encoded") or is_image_file(data)
        return bool(encoded) or (size > 0 and len(data) in (size, 2 * size, 4 * size, 8 * size))
    floats = record.get(prefix + "float_data")
    return floats is not None and len(floats) > 0 and size in (0, len(floats))


class WrappedDatum(Described):
    """A fork's message that holds a Datum beside its annotations."""

    framework = Framework.CAFFE
    holds_datum = True
    required_fields = ("datum",)

    def __init__(self, descriptor: AnyDescriptor, name: str, title: str) -> None:
        super().__init__(descriptor, name, "bvlc")
        self.title = title

    def _is_plausible(self, record: Record) -> bool:
        return is_datum(record, "datum/")


class Blobs(Described):
    """A BlobProto, or a vector of them."""

    framework = Framework.CAFFE
    holds_blobs = True

    def __init__(self, descriptor: AnyDescriptor, name: str = "blob", dialect: str = "bvlc") -> None:
        super().__init__(descriptor, name, dialect)
        self.title = f"Caffe {descriptor.name}"

    def _is_plausible(self, record: Record) -> bool:
        return bool(blobs(record))


class Net(Blobs):
    """A trained model, whose layers hold blobs."""

    is_model = True

    def __init__(self) -> None:
        super().__init__(caffe_bvlc_pb2.NetParameter.DESCRIPTOR, "net")


class MtcnnDatum(WrappedDatum):
    """A face crop with the offsets of its box and its landmarks."""

    def __init__(self) -> None:
        super().__init__(caffe_bvlc_pb2.MTCNNDatum.DESCRIPTOR, "mtcnn_datum", "MTCNN Datum")


@dataclass(frozen=True)
class BlobPart:
    """A blob's `data` or `diff`, shaped."""

    feature: str
    title: str
    values: Array


def blobs(record: Record) -> list[BlobPart]:
    """Return every blob in a record: a BlobProto's own, or those of a vector or a model."""
    prefixes = dict.fromkeys(
        name.removesuffix(leaf)
        for name in record
        for leaf in ("shape/dim", "width")
        if name == leaf or name.endswith("/" + leaf)
    )
    parts = [_part(record, prefix, name) for prefix in prefixes for name in _BLOB_PARTS]
    return [part for part in parts if part is not None]


def _part(record: Record, prefix: str, name: str) -> BlobPart | None:
    """Read a blob's `data` or `diff`.

    As in Caffe, legacy dimensions win over the shape, and doubles over floats.
    """
    legacy = [first(record, prefix + dimension) for dimension in _LEGACY_DIMENSIONS]
    if any(size is not None for size in legacy):
        shape = [size or 0 for size in legacy]
    else:
        shape = record[prefix + "shape/dim"].values.tolist()
    for feature in (f"{prefix}double_{name}", prefix + name, f"{prefix}raw_{name}"):
        if not record.get(feature):
            continue
        values = record[feature].values
        if not record[feature].is_numeric:
            dtype = np.dtype(_RAW_TYPES.get(first(record, f"{prefix}raw_{name}_type"), "V1"))
            if dtype.kind == "V" or len(values[0]) % dtype.itemsize:
                continue
            values = np.frombuffer(values[0], dtype)
        if 0 < len(shape) <= 32 and min(shape) > 0 and len(values) == math.prod(shape):
            return BlobPart(feature, _title(record, prefix, name), values.reshape(shape))
    return None


def _title(record: Record, prefix: str, name: str) -> str:
    """Name a part: "data" for a blob alone, "blob 2 diff" in a vector, "conv1 weights" in a model."""
    if not prefix:
        return name
    owner, _, blob = prefix.rstrip("/").rpartition("/")
    role = f"blob {blob.removeprefix('blobs[').removesuffix(']')}"
    if first(record, f"{owner}/type") in _WEIGHTED_LAYERS:
        role = {"blob 0": "weights", "blob 1": "bias"}.get(role, role)
    layer = (first(record, f"{owner}/name") or b"").decode(errors="replace") or owner
    return " ".join(filter(None, [layer, role, "" if name == "data" else name]))
