"""One row of each of a file's arrays, as a record. The arrays fix each feature's type and length."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import Array, Buffer, Ragged
from curator.containers import Framework
from curator.containers.hdf5.rows import FILE_BYTES, MESSAGE, TEXT, Column, RowFormat
from curator.errors import CuratorError, Malformed
from curator.messages.message import Message
from curator.messages.record import Changes, Feature, Kind, Record
from curator.messages.values import as_text

SHAPE = "/shape"
"""After the name of an array whose rows could be pictures, this names the feature with a row's shape."""
_OBJECTS = "objects/"
"""The group in which new arrays have a length for each record."""
_SMALLEST_SIDE = 5
_TARGET_PARTS = {5: ((0, 1), (1, 5)), 15: ((0, 1), (1, 5), (5, 15))}
"""Some MTCNN scripts put the class, the box and the landmarks in one row. These are its parts."""
_CROP_SHAPES = {(3, side, side) for side in (12, 24, 48)}
_REPEATING_ARRAYS = ("regression", "roi", "bbox", "landmark", "landmarks", "pts")
_OWN_NAMES = {
    "image/filename": "filename",
    "image/source_id": "source_id",
    "image/skeleton/definition": "image/skeleton_definition",
    "image/skeleton/guessed_from": "image/skeleton_guessed_from",
}
_COMMON_NAMES = {own: common for common, own in _OWN_NAMES.items()}
_LAYOUT_ARRAYS = ("data", "label", "roi", "box_xyxy", "landmarks")


@dataclass(frozen=True)
class Field:
    """A feature's place in a row."""

    name: str
    position: int
    """Of its column."""
    column: Column
    part: tuple[int, int] | None = None
    """Where it begins and ends among the column's values, unless it is all of them."""

    @functools.cached_property
    def dtype(self) -> np.dtype:
        return np.dtype(self.column.dtype)

    @functools.cached_property
    def has_shape(self) -> bool:
        """Whether its rows could be pictures."""
        shape = self.column.shape or ()
        if not self.column.row_bytes:
            return False
        return self.dtype.kind in "iuf" and (
            len(shape) == 3 or (len(shape) == 2 and min(shape) >= _SMALLEST_SIDE)
        )

    @functools.cached_property
    def kind(self) -> Kind:
        """Bytes stay bytes if they are a picture or a file, and otherwise are integers."""
        is_image = self.dtype == np.uint8 and (self.has_shape or self.column.shape is None)
        if is_image or self.dtype.kind in "SV":
            return Kind.BYTES
        return Kind.FLOAT if self.dtype.kind == "f" else Kind.INT

    def read(self, cell: Buffer) -> Feature:
        if self.kind is not Kind.BYTES:
            values = np.frombuffer(cell, self.dtype)
            return Feature(self.kind, widened(values[slice(*self.part)] if self.part else values))
        if self.dtype.kind == "S" and self.column.dtype != TEXT:
            return Feature.of_bytes(np.frombuffer(cell, self.dtype).tolist())
        return Feature.of_bytes([bytes(cell)])

    def write(self, cell: Buffer, feature: Feature) -> bytes:
        """Return the column's row with this feature in it, or refuse what the array cannot hold."""
        data = self._bytes_of(feature) if self.kind is Kind.BYTES else self._numbers_of(feature, cell)
        first, stop = [at * self.dtype.itemsize for at in self.part or ()] or (0, self.column.row_bytes)
        if self.column.shape is None:
            return data
        if len(data) != stop - first:
            wanted, given = ((size // self.dtype.itemsize) for size in (stop - first, len(data)))
            raise CuratorError(
                f"“{self.name}” is a row of an array, so its length stays {wanted:,}, not {given:,}."
            )
        return b"".join([cell[:first], data, cell[stop:]])

    def _bytes_of(self, feature: Feature) -> bytes:
        values = feature.values.tolist()
        is_padded = self.dtype.kind == "S" and self.column.dtype != TEXT
        if feature.is_numeric or (len(values) > 1 and not is_padded):
            raise CuratorError(f"“{self.name}” holds one value of bytes.")
        if self.column.dtype == TEXT and values and b"\0" in values[0]:
            raise CuratorError(f"“{self.name}” holds text, which cannot have a zero byte.")
        if not is_padded:
            return b"".join(values)
        if any(len(value) > self.dtype.itemsize for value in values):
            raise CuratorError(f"“{self.name}” holds text of at most {self.dtype.itemsize:,} bytes.")
        return np.array(values, self.dtype).tobytes()

    def _numbers_of(self, feature: Feature, cell: Buffer) -> bytes:
        if not len(feature):
            return b""
        if not feature.is_numeric:
            raise CuratorError(f"“{self.name}” holds numbers.")
        with np.errstate(all="ignore"):
            stored = feature.values.astype(self.dtype)
        if feature.kind is Kind.FLOAT and self.kind is Kind.FLOAT:
            is_kept = np.isfinite(stored) == np.isfinite(feature.values)
        else:
            is_kept = widened(stored).astype(object) == feature.values.astype(object)
        if not is_kept.all():
            raise CuratorError(
                f"“{self.name}” holds {self.dtype.name}, and {feature.values[~is_kept][0]} is none."
            )
        return stored.tobytes()


def widened(values: Array) -> Array:
    """Give stored numbers the type that features have."""
    if values.dtype.kind != "f":
        return values.astype(np.int64, copy=False)
    return values.astype(np.float64 if values.dtype.itemsize == 8 else np.float32, copy=False)


def feature_matrices(arrays: Mapping[str, Array | Ragged]) -> dict[str, Array | Ragged]:
    """Turn many rows of each array into features, as `decode` would: a matrix with a row for each record."""
    fixed = {name: array for name, array in arrays.items() if not isinstance(array, Ragged)}
    columns = tuple(Column(name, array.dtype.str, array.shape[1:]) for name, array in fixed.items())
    matrices = {name: _ragged_feature(array) for name, array in arrays.items() if isinstance(array, Ragged)}
    for name, field in fields_of(RowFormat(columns)).items():
        array = fixed[field.column.name]
        matrix = array.reshape(len(array), math.prod(array.shape[1:]))
        if field.kind is Kind.BYTES and field.dtype.kind != "S" and field.column.row_bytes:
            matrix = matrix.view(f"V{field.column.row_bytes}")
        matrices[name] = matrix[:, slice(*field.part)] if field.part else matrix
        if field.has_shape:
            matrices[name + SHAPE] = np.tile(array.shape[1:], (len(array), 1))
    return matrices


def _ragged_feature(rows: Ragged) -> Array | Ragged:
    """Keep rows of numbers as they are, and make one value of each text or file."""
    if rows.values.dtype not in ("S1", FILE_BYTES):
        return rows
    return Feature.of_bytes(row.tobytes() for row in rows).values.reshape(-1, 1)


@functools.lru_cache(64)
def fields_of(row_format: RowFormat) -> dict[str, Field]:
    """Return the features that a row has, apart from shapes."""
    holds_crops = any(column.shape in _CROP_SHAPES for column in row_format.columns)
    fields = {}
    for position, column in enumerate(row_format.columns):
        is_target = holds_crops and column.name in ("label", "labels") and np.dtype(column.dtype).kind == "f"
        parts = _TARGET_PARTS.get(math.prod(column.shape or ())) if is_target else None
        for first, stop in parts or ():
            name = f"{column.name}[{first}]" if stop == first + 1 else f"{column.name}[{first}:{stop}]"
            fields[name] = Field(name, position, column, (first, stop))
        if not parts:
            fields[column.name] = Field(column.name, position, column)
    return fields


class ArrayRow(Message):
    """A payload lists its own arrays, so files with different ones can be read together."""

    name = MESSAGE
    title = "Row of arrays"
    framework = Framework.CAFFE
    holds_arrays = True

    def __init__(self, definition: bytes = b"") -> None:
        """`definition` is the header of a file's payloads. New records then get that file's types."""
        self._definition = definition

    def with_definition(self, definition: bytes) -> "ArrayRow":
        return ArrayRow(definition)

    def fits(self, payload: bytes) -> bool:
        try:
            RowFormat.of(payload).unpack(payload)
        except Malformed:
            return False
        return True

    def decode(self, payload: bytes) -> Record:
        row_format = RowFormat.of(payload)
        cells = row_format.unpack(payload)
        record = {}
        for name, field in fields_of(row_format).items():
            record[name] = field.read(cells[field.position])
            if field.has_shape:
                record[name + SHAPE] = Feature.of_ints(field.column.shape or ())
        return record

    def encode(self, record: Record) -> bytes:
        if self._definition:
            row_format = RowFormat.of(self._definition)
        else:
            record = {name: feature for name, feature in record.items() if len(feature)}
            row_format = RowFormat(tuple(_columns_for(record)))
        if missing := fields_of(row_format).keys() - record.keys():
            raise CuratorError(f"Every record of these arrays needs “{min(missing)}”.")
        blank = row_format.pack([bytes(column.row_bytes) for column in row_format.columns])
        return _patched(blank, record)

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        return _patched(payload, {**_repeated_changes(payload, changes), **changes})

    def common_name(self, name: str) -> str | None:
        return _COMMON_NAMES.get(name, name)

    def own_name(self, name: str) -> str | None:
        first, *others = parts = name.split("/")
        is_path = name.isprintable() and all(part not in ("", ".") for part in parts)
        is_free = not (others and first in _LAYOUT_ARRAYS) and not name.endswith(SHAPE)
        return _OWN_NAMES.get(name, name) if is_path and is_free else None

    def clash(self, name: str, other: str) -> bool:
        """An array cannot also be a group of arrays."""
        return f"{name}/".startswith(f"{other}/") or other.startswith(f"{name}/")

    def can_hold(self, name: str, feature: Feature) -> bool:
        is_one_value = len(feature) == 1 and not name.startswith(_OBJECTS)
        return feature.steps is None and (feature.is_numeric or is_one_value)


def _patched(payload: bytes, changes: Changes) -> bytes:
    row_format = RowFormat.of(payload)
    cells = row_format.unpack(payload)
    fields = fields_of(row_format)
    columns = list(row_format.columns)
    values = dict(changes)
    for name, field in fields.items():
        if field.has_shape and name + SHAPE in values:
            columns[field.position] = _reshaped(field, values.pop(name + SHAPE))
    for name, feature in values.items():
        if name not in fields or feature is None:
            raise CuratorError(f"Every record has the same arrays, so “{name}” cannot be added or removed.")
        field = fields[name]
        if columns[field.position] != field.column:
            field = replace(field, column=columns[field.position])
            cells[field.position] = field.write(b"", feature)
        elif field.read(cells[field.position]) != feature:
            cells[field.position] = field.write(cells[field.position], feature)
    for column, cell in zip(columns, cells, strict=True):
        if column.shape is not None and len(cell) != column.row_bytes:
            raise CuratorError(f"The values of “{column.name}” do not fill that shape.")
    return RowFormat(tuple(columns)).pack(cells)


def _reshaped(field: Field, shape: Feature | None) -> Column:
    sides = tuple(shape.values.tolist()) if shape and shape.kind is Kind.INT else ()
    if len(sides) != len(field.column.shape or ()) or min(sides) < 0:
        raise CuratorError(f"“{field.name}{SHAPE}” holds the size of each of that array's axes.")
    return replace(field.column, shape=sides)


def _repeated_changes(payload: bytes, changes: Changes) -> Changes:
    """Carry changes over between a part of a row and an array that repeats it, so that both stay true."""
    row_format = RowFormat.of(payload)
    cells = row_format.unpack(payload)
    fields = fields_of(row_format).values()
    parts = [field for field in fields if field.part]
    wholes = [field for field in fields if field.name in _REPEATING_ARRAYS and field.kind is Kind.FLOAT]
    carried = {}
    for part, whole in itertools.product(parts, wholes):
        one, other = (Feature.of_floats(each.read(cells[each.position]).values) for each in (part, whole))
        if one == other and part.name in changes:
            carried[whole.name] = changes[part.name]
        if one == other and whole.name in changes:
            carried[part.name] = changes[whole.name]
    return carried


def _columns_for(record: Record) -> Iterator[Column]:
    """Choose an array for each feature, in the order in which a file lists them."""
    for name in sorted(record):
        feature = record[name]
        if name.endswith(SHAPE) and name.removesuffix(SHAPE) in record:
            continue
        stated = record.get(name + SHAPE)
        shape: Sequence[int] | None = stated.values.tolist() if stated else None
        if feature.is_numeric:
            if shape is None and not name.startswith(_OBJECTS):
                shape = [len(feature)] if len(feature) > 1 else []
            dtype = feature.values.dtype.str
        else:
            dtype = TEXT if shape is None and as_text(feature.values[0]) is not None else FILE_BYTES
        yield Column(name, dtype, None if shape is None else tuple(shape))
