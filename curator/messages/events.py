"""TensorBoard's events: their images and their scalars."""

from curator import wire
from curator.arrays import Array
from curator.errors import CuratorError, Malformed
from curator.messages import tensors
from curator.messages.described import Described
from curator.messages.generated import tensor_pb2
from curator.messages.image import is_image_file
from curator.messages.record import Changes, Feature, Record, first
from curator.wire import DELIMITED, FIXED64, VARINT

IMAGE = "image"
TAG = "tag"
_WALL_TIME = (1, FIXED64)
_STEP = (2, VARINT)
_CONTENTS = {(number, DELIMITED) for number in range(3, 11)}


class Event(Described):
    """One entry of a TensorBoard log.

    Beside its own fields, a record has `tag` and `image`, gathered from all its summary's values.
    """

    derived = (TAG, IMAGE)
    has_mixed_records = True
    wire_layout = None
    holds_scalars = True

    def __init__(self) -> None:
        super().__init__(tensor_pb2.Event.DESCRIPTOR, "event")
        self.title = "TensorBoard event"

    def fits(self, payload: bytes) -> bool:
        try:
            present = {(field.number, field.wire_type) for field in wire.fields(payload)}
            if present - _CONTENTS - {_STEP} != {_WALL_TIME}:
                return False
            record = self.decode(payload)
        except Malformed:
            return False
        version = first(record, "file_version")
        if version is not None:
            return bool(version.startswith(b"brain.Event"))
        is_a_date = 1e9 < (first(record, "wall_time") or 0) < 1e10
        return TAG in record or (is_a_date and bool(present & _CONTENTS))

    def decode(self, payload: bytes) -> Record:
        record = super().decode(payload)
        values = _value_prefixes(record)
        gathered = {
            TAG: [first(record, value + "tag") for value in values],
            IMAGE: [image for value in values for image in _images(record, value)],
        }
        return {**{name: Feature.of_bytes(items) for name, items in gathered.items() if items}, **record}

    def encode(self, record: Record) -> bytes:
        return super().encode({name: record[name] for name in record if name not in self.derived})

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        for name in self.derived:
            if name in changes:
                raise CuratorError(
                    f"An event's “{name}” is read-only. Change the field under “summary” instead."
                )
        return super().patch(payload, changes)


def scalars(record: Record) -> list[tuple[str, int, float]]:
    """Return the tag, step and value of each scalar in an event."""
    found = []
    for value in _value_prefixes(record):
        number = first(record, value + "simple_value")
        tensor = _scalar_tensor(record, value + "tensor/")
        if tensor is not None and tensor.dtype.kind != "O":
            number = tensor.item()
        if number is not None:
            tag = first(record, value + "tag").decode(errors="replace")
            found.append((tag, first(record, "step") or 0, float(number)))
    return found


def _value_prefixes(record: Record) -> list[str]:
    """The prefix of each of the summary's values."""
    return [name.removesuffix("tag") for name in record if name.endswith("]/tag")]


def _images(record: Record, value: str) -> list[bytes]:
    """Return a value's images.

    TensorFlow 1 has a field for an image. TensorFlow 2 lists a width, a height and the images.
    """
    if encoded := first(record, value + "image/encoded_image_string"):
        return [encoded]
    strings = record.get(value + "tensor/string_val")
    return [item for item in strings.values if is_image_file(item)] if strings else []


def _scalar_tensor(record: Record, prefix: str) -> Array | None:
    """Read a tensor, or return None if it has dimensions."""
    if any(name.startswith(prefix + "tensor_shape/") for name in record):
        return None
    lists = [record[prefix + name] for name in tensors.LISTS if prefix + name in record]
    listed = [value for feature in lists for value in feature.values]
    content = first(record, prefix + "tensor_content") or b""
    return tensors.assemble(first(record, prefix + "dtype"), (), content, listed)
