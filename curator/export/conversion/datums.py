"""Caffe's Datums: built from features, and moved between dialects and between raw and encoded pixels."""

from typing import Any

from curator.arrays import Array
from curator.errors import CuratorError
from curator.layouts import Layout
from curator.layouts.image.stored import Shape, StoredImage
from curator.layouts.layout import ImageSpec
from curator.messages import Changes, Feature, Message, Record, first
from curator.messages.annotated import AnnotatedDatum
from curator.messages.caffe import DIALECTS, Datum
from curator.messages.generated import caffe_bvlc_pb2

DATUM = "datum"
ANNOTATED_DATUM = "annotated-datum"
OBJECT_FIELDS = ("object/difficult", "object/score", "object/size", "object/box_label")
"""What an AnnotatedDatum can say of an object, beside its box and class."""
_ANNOTATED = AnnotatedDatum()
_NO_LABEL = -1
_ONLY_CLASS = 1


def holds_datums(target: Layout) -> bool:
    """Whether records that are converted to this layout are Caffe's."""
    return target.traits.writes_datums


def holds_annotated_datums(target: Layout) -> bool:
    """Whether they are SSD's, which have boxes."""
    return holds_datums(target) and target.boxes is not None


def message_of(target: Layout, dialect: str) -> Message:
    """Choose the message for a target that holds Datums."""
    return _ANNOTATED if holds_annotated_datums(target) else Datum(dialect)


def plain_datum(dialect: str) -> Message:
    """Return the message Datum in this dialect."""
    return Datum(dialect)


def encode_datum(record: Record, dialect: str) -> bytes:
    payload: bytes = DIALECTS[dialect].Datum(**_fields(record)).SerializeToString()
    return payload


def encode_annotated(image: Record, lists: Record) -> bytes:
    """Write a record as SSD's converter does. Boxes with no class get the first after the background."""
    datum = caffe_bvlc_pb2.Datum(**_fields({**image, "label": Feature.of_ints([_NO_LABEL])}))
    payload = caffe_bvlc_pb2.AnnotatedDatum(datum=datum, type=0).SerializeToString()
    count = len(lists.get("object/xmin", ()))
    if not count:
        return payload
    return _ANNOTATED.patch(payload, {"object/label": Feature.of_ints([_ONLY_CLASS] * count), **lists})


def without_placeholders(record: Record) -> Record:
    """Remove what SSD's converter writes in every AnnotatedDatum, and so says nothing of this one."""
    usual = {"datum/label": Feature.of_ints([_NO_LABEL]), "type": Feature.of_ints([0])}
    return {name: feature for name, feature in record.items() if usual.get(name) != feature}


def fields_beyond(record: Record, dialect: str) -> list[str]:
    """Name the record's fields that the dialect does not have."""
    return [name for name in record if name not in DIALECTS[dialect].Datum.DESCRIPTOR.fields_by_name]


def planes_of(array: Array) -> Array:
    """Convert from height × width × channels with red first, to Caffe's planes with blue first."""
    return StoredImage(ImageSpec(channel_order="bgr"), {}).reordered(array).transpose(2, 0, 1)


def as_raw(image: StoredImage) -> Changes:
    """Make a Datum hold its pixels as planes, blue first."""
    planes = image.reordered(image.array_with_alpha()).transpose(2, 0, 1)
    if planes.dtype != "uint8":
        raise CuratorError(f"A raw Datum holds bytes, and this image's pixels are {planes.dtype}.")
    folder = image.spec.feature.removesuffix("data")
    channels, height, width = planes.shape
    return {
        **stated_size(image, (height, width, channels)),
        image.spec.feature: Feature.of_bytes([planes.tobytes()]),
        folder + "encoded": None,
    }


def stated_size(image: StoredImage, shape: Shape) -> Changes:
    """Make a Datum state this shape."""
    folder = image.spec.feature.removesuffix("data")
    sizes = zip(("height", "width", "channels"), shape, strict=True)
    return {folder + name: Feature.of_ints([size]) for name, size in sizes}


def as_encoded(image: StoredImage, file: bytes) -> Changes:
    """Make a Datum hold an image file."""
    flag = image.spec.feature.removesuffix("data") + "encoded"
    return {image.spec.feature: Feature.of_bytes([file]), flag: Feature.of_ints([1])}


def _fields(record: Record) -> dict[str, Any]:
    return {
        name: feature.values.tolist() if name == "float_data" else first(record, name)
        for name, feature in record.items()
    }
