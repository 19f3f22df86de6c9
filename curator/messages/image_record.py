"""MXNet's image records: labels as float32, two ids, and an image file."""

from collections.abc import Collection

import numpy as np

from curator.arrays import Array
from curator.containers import Framework
from curator.containers.recordio.image_header import STRUCT, ImageHeader, pack_range, read_header, read_range
from curator.errors import CuratorError, Malformed
from curator.messages.image import is_image_file
from curator.messages.message import Message, WireLayout
from curator.messages.record import Changes, Feature, Kind, Record, changed

IMAGE = "image"
LABEL = "label"
MORE_LABELS = "more_labels"
KEY_RANGE = "key_range"
ID = "id"
SECOND_ID = "id2"
SIZES = ("width", "height")
HEADER_VALUES = "header"
OBJECT_LISTS = ("object/label", "object/xmin", "object/ymin", "object/xmax", "object/ymax")
MAX_OBJECT_VALUES = 1024
_EXTRA = "object/extra"
_NO_LABEL = -1
_SIGNATURE_BYTES = 32


class ImageRecord(Message):
    """An image with one label or several. insightface's ranges of keys have the same header, and no image."""

    name = "image_record"
    title = "MXNet image record"
    framework = Framework.MXNET
    wire_layout = WireLayout.LABELS_FIRST
    bookkeeping_feature = KEY_RANGE

    def fits(self, payload: bytes) -> bool:
        header = read_header(payload)
        if header is None:
            return False
        if read_range(payload) is not None:
            return not self.needs_objects
        has_image = is_image_file(payload[header.size : header.size + _SIGNATURE_BYTES])
        return has_image and (object_table(header.labels) is not None) == self.needs_objects

    def decode(self, payload: bytes) -> Record:
        header = _header_of(payload)
        ids = {ID: Feature.of_ints([header.id])}
        if header.id2:
            ids[SECOND_ID] = Feature.of_ints([header.id2])
        if (key_range := read_range(payload)) is not None:
            return {KEY_RANGE: Feature.of_ints(key_range), **ids}
        return {
            IMAGE: Feature.of_bytes([payload[header.size :]]),
            **self._label_features(header.labels),
            **ids,
        }

    def encode(self, record: Record) -> bytes:
        if KEY_RANGE in record:
            first, stop = _floats(record, KEY_RANGE, count=2).tolist()
            return pack_range(first, stop, _id(record, ID))
        return self._pack({**self._defaults(record), **record}, None)

    def own_name(self, common_name: str) -> str | None:
        is_extra = common_name.startswith(_EXTRA) if self.needs_objects else common_name == MORE_LABELS
        return common_name if is_extra else None

    def can_hold(self, name: str, feature: Feature) -> bool:
        return feature.is_numeric and _is_exact(feature)

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        before = self.decode(payload)
        after = changed(before, changes)
        # An edit of many records, such as a new label for all, passes over the ranges among them.
        if after == before or (KEY_RANGE in before and KEY_RANGE not in changes):
            return payload
        if KEY_RANGE in before:
            raise CuratorError(
                "This record holds a range of keys, which a save works out from the faces. "
                "Change the faces' labels instead."
            )
        return self._pack(after, payload)

    def _defaults(self, record: Record) -> Record:
        """Give what a new record must have, and may come without."""
        return {LABEL: Feature.of_floats([_NO_LABEL])}

    def _label_features(self, labels: Array) -> Record:
        more = {MORE_LABELS: Feature.of_floats(labels[1:])} if len(labels) > 1 else {}
        return {LABEL: Feature.of_floats(labels[:1]), **more}

    def _labels(self, record: Record) -> Array:
        """Join the features that `_label_features` gives. Refuse any that there is no place for."""
        self._require_only(record, (LABEL, MORE_LABELS))
        return np.concatenate([_floats(record, LABEL, count=1), _floats(record, MORE_LABELS)])

    def _require_only(self, record: Record, label_features: Collection[str]) -> None:
        known = [IMAGE, *label_features, ID, SECOND_ID]
        for name in record.keys() - known:
            raise CuratorError(f"An {self.title} has no “{name}”. It has {', '.join(known)}.")

    def _pack(self, record: Record, old: bytes | None) -> bytes:
        """Make a payload. Where `old` lists its labels, so does this, and it keeps the unused one."""
        labels = self._labels(record)
        image = record.get(IMAGE)
        if image is None or image.kind is not Kind.BYTES or len(image) != 1:
            raise CuratorError(f"“{IMAGE}” must be one image file.")
        ids = np.array([_id(record, ID), _id(record, SECOND_ID)], "<i8").tobytes()
        had_list = old is not None and _header_of(old).flag > 0
        if len(labels) == 1 and not had_list:
            return b"".join((bytes(4), labels.tobytes(), ids, image.values[0]))
        unused = old[4:8] if old and had_list else bytes(4)
        return b"".join((len(labels).to_bytes(4, "little"), unused, ids, labels.tobytes(), image.values[0]))


class DetectionRecord(ImageRecord):
    """An image whose labels are a header's length, an object's length, the header's rest, and the objects.

    A record whose labels are anything else is read as a plain image record.
    """

    name = "detection_record"
    title = "MXNet detection record"
    needs_objects = True

    def _defaults(self, record: Record) -> Record:
        if LABEL in record:
            return {}
        return {OBJECT_LISTS[0]: Feature.of_floats([0] * len(record.get(OBJECT_LISTS[1], ())))}

    def _label_features(self, labels: Array) -> Record:
        table = object_table(labels)
        if table is None:
            return super()._label_features(labels)
        rest = labels[2 : int(labels[0])]
        features = {HEADER_VALUES: Feature.of_floats(rest)} if len(rest) else {}
        if len(rest) == len(SIZES) and are_sizes(rest).all():
            features = {name: Feature.of_ints([size]) for name, size in zip(SIZES, rest, strict=True)}
        for name, values in zip(object_lists(table.shape[1]), table.T, strict=True):
            features[name] = Feature.of_floats(values)
        return features

    def _labels(self, record: Record) -> Array:
        if LABEL in record and not record.keys() & OBJECT_LISTS:
            return super()._labels(record)
        extras = sum(name.startswith(_EXTRA) for name in record)
        lists = object_lists(len(OBJECT_LISTS) + extras)
        has_size = bool(record.keys() & SIZES)
        self._require_only(record, [*(SIZES if has_size else [HEADER_VALUES]), *lists])
        rest = _floats(record, HEADER_VALUES)
        if has_size:
            rest = np.concatenate([_floats(record, name, count=1) for name in SIZES])
        count = len(record.get(OBJECT_LISTS[1], ()))
        table = np.column_stack([_floats(record, name, count) for name in lists])
        return np.concatenate([np.array([2 + len(rest), len(lists)], "<f4"), rest, table.ravel()])


def object_table(labels: Array) -> Array | None:
    """Return a row for each object, if these are the labels of a detection record."""
    if len(labels) < 2:
        return None
    header_length, object_length = labels[:2].tolist()
    if not (header_length.is_integer() and 2 <= header_length <= len(labels)):
        return None
    if not (object_length.is_integer() and len(OBJECT_LISTS) <= object_length <= MAX_OBJECT_VALUES):
        return None
    values = labels[int(header_length) :]
    return None if len(values) % object_length else values.reshape(-1, int(object_length))


def object_lists(object_length: int) -> list[str]:
    """Name the list of each of an object's values."""
    extras = range(1, object_length - len(OBJECT_LISTS) + 1)
    return [*OBJECT_LISTS, *(f"{_EXTRA}{number}" for number in extras)]


def are_sizes(values: Array) -> Array:
    """Tell which values can be a width or a height, as GluonCV puts them in the header."""
    with np.errstate(invalid="ignore"):
        return np.asarray((values >= 1) & (values < 1 << 24) & (values == np.floor(values)))


def _header_of(payload: bytes) -> ImageHeader:
    header = read_header(payload)
    if header is None:
        raise Malformed(f"the payload is shorter than its header of at least {STRUCT.size} bytes")
    return header


def _floats(record: Record, name: str, count: int | None = None) -> Array:
    """Return a feature's values as they are stored. Refuse an integer that would become another."""
    feature = record.get(name) or Feature.of_floats([])
    if not feature.is_numeric:
        raise CuratorError(f"“{name}” holds numbers, and not text.")
    if count is not None and len(feature) != count:
        raise CuratorError(f"The length of “{name}” must be {count}, not {len(feature)}.")
    if not _is_exact(feature):
        raise CuratorError(f"“{name}” is stored as float32, which skips integers past {1 << 24:,}.")
    return Feature.of_floats(feature.values, "<f4").values


def _is_exact(feature: Feature) -> bool:
    """Tell whether numbers are floats, or integers that float32 holds."""
    return feature.kind is Kind.FLOAT or feature.values.astype("<f4").tolist() == feature.values.tolist()


def _id(record: Record, name: str) -> int:
    feature = record.get(name) or Feature.of_ints([0])
    if feature.kind is not Kind.INT or len(feature) != 1:
        raise CuratorError(f"“{name}” must be one integer.")
    return int(feature.values[0])
