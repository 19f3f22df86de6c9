"""Arrow's types, and the plain ones that stand for them in a row. Each value converts both ways exactly."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from curator.arrays import offsets_of
from curator.containers.columnar.leaves import ANY_SIZE, BINARY, NULL, TEXT, Leaf, Steps
from curator.containers.columnar.payloads import Row
from curator.errors import CannotHold, CuratorError

# pyarrow publishes no types.
ArrowSchema = Any
ArrowType = Any
ArrowArray = Any
RecordBatch = Any

MAX_LEAVES = 10_000
MAX_DEPTH = 32
ARROW_ERRORS = (pa.ArrowException, OSError, ValueError, OverflowError)
"""What pyarrow raises for bytes or values that it cannot take."""


@functools.lru_cache(maxsize=64)
def schema_in(definition: bytes) -> ArrowSchema:
    """Read a schema that was serialised."""
    return pa.ipc.read_schema(pa.py_buffer(definition))


def definition_of(schema: ArrowSchema) -> bytes:
    """Serialise a schema with its metadata."""
    return bytes(schema.serialize().to_pybytes())


@functools.lru_cache(maxsize=64)
def leaves_in(definition: bytes) -> tuple[Leaf, ...]:
    """List the leaves of a serialised schema. Refuses one that rows cannot stand for."""
    leaves = tuple(_leaves(plain_type(pa.struct(schema_in(definition))), ()))
    if len(leaves) > MAX_LEAVES:
        raise CuratorError(f"It has {len(leaves):,} columns, past the limit of {MAX_LEAVES:,}.")
    names = Counter(name for leaf in leaves for name in (leaf.name, leaf.lengths_name) if name)
    for name, count in names.most_common(1):
        if count > 1:
            raise CuratorError(f"Two of its columns go by the name “{name}”.")
    return leaves


def _leaves(plain: ArrowType, steps: Steps) -> Iterator[Leaf]:
    if len(steps) > MAX_DEPTH:
        raise CuratorError(f"Its column “{steps[0]}” is nested deeper than the limit of {MAX_DEPTH}.")
    if types.is_struct(plain):
        for field in plain:
            yield from _leaves(field.type, (*steps, field.name))
    elif _is_list(plain):
        yield from _leaves(plain.value_type, (*steps, getattr(plain, "list_size", ANY_SIZE)))
    elif types.is_string(plain) or types.is_large_string(plain):
        yield Leaf(steps, TEXT)
    elif is_binary(plain) or types.is_fixed_size_binary(plain):
        yield Leaf(steps, BINARY)
    elif types.is_null(plain):
        yield Leaf(steps, NULL)
    elif types.is_floating(plain):
        yield Leaf(steps, f"float{plain.bit_width}")
    elif types.is_integer(plain) or types.is_boolean(plain):
        yield Leaf(steps, str(plain))
    else:
        raise CuratorError(f"Its column “{steps[0]}” has the type {plain}, which Curator does not read.")


def is_binary(type_: ArrowType) -> bool:
    return bool(types.is_binary(type_) or types.is_large_binary(type_))


def _is_list(type_: ArrowType) -> bool:
    return bool(types.is_list(type_) or types.is_large_list(type_) or types.is_fixed_size_list(type_))


def plain_type(type_: ArrowType) -> ArrowType:
    """Return the type whose values Python holds exactly. A time becomes an integer, and a decimal text."""
    if isinstance(type_, pa.BaseExtensionType):
        return plain_type(type_.storage_type)
    if types.is_dictionary(type_):
        return plain_type(type_.value_type)
    if types.is_struct(type_):
        return pa.struct([field.with_type(plain_type(field.type)) for field in type_])
    if types.is_map(type_):
        return pa.list_(plain_type(pa.struct([type_.key_field, type_.item_field])))
    if _is_list(type_):
        item = type_.value_field.with_type(plain_type(type_.value_type))
        if types.is_large_list(type_):
            return pa.large_list(item)
        return pa.list_(item, getattr(type_, "list_size", -1))
    if types.is_temporal(type_) and not types.is_interval(type_):
        return pa.int32() if type_.bit_width == 32 else pa.int64()
    if types.is_decimal(type_) or types.is_string_view(type_):
        return pa.large_string()
    if types.is_binary_view(type_):
        return pa.large_binary()
    return pa.float32() if types.is_float16(type_) else type_


class RowConverter:
    """Converts between the record batches of one schema and rows."""

    def __init__(self, schema: ArrowSchema) -> None:
        self.schema = schema
        self._plain_types = {field.name: plain_type(field.type) for field in schema}
        self._recast = {field.name for field in schema if field.type != self._plain_types[field.name]}

    def plain_column(self, batch: RecordBatch, name: str) -> ArrowArray:
        """Return one of a batch's columns in its plain type."""
        column = batch.column(name)
        return column.cast(self._plain_types[name]) if name in self._recast else column

    def rows(self, batch: RecordBatch) -> list[Row]:
        """Return a batch's rows."""
        names = list(self._plain_types)
        columns = [self.plain_column(batch, name).to_pylist() for name in names]
        return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]

    def batch(self, rows: Sequence[Row]) -> RecordBatch:
        """Make a batch of rows. Refuses a value that its column cannot hold."""
        columns = []
        for field in self.schema:
            try:
                plain = pa.array([row.get(field.name) for row in rows], self._plain_types[field.name])
                columns.append(_restore(plain, field.type))
            except (*ARROW_ERRORS, TypeError) as error:
                raise CannotHold(f"The column “{field.name}” cannot hold the value: {error}.") from error
            _require_values(columns[-1], field)
        return pa.RecordBatch.from_arrays(columns, schema=self.schema)


@functools.lru_cache(maxsize=64)
def converter_for(definition: bytes) -> RowConverter:
    return RowConverter(schema_in(definition))


def _restore(plain: ArrowArray, type_: ArrowType) -> ArrowArray:
    """Give a new array its column's type. Arrow's own cast cannot make maps or most dictionaries."""
    if plain.type == type_:
        return plain
    if isinstance(type_, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(type_, _restore(plain, type_.storage_type))
    if types.is_dictionary(type_):
        coded = _restore(plain, type_.value_type).dictionary_encode()
        indices = coded.indices.cast(type_.index_type)
        return pa.DictionaryArray.from_arrays(indices, coded.dictionary, ordered=type_.ordered)
    if types.is_struct(type_):
        children = [_restore(plain.field(at), field.type) for at, field in enumerate(type_)]
        return pa.StructArray.from_arrays(children, fields=list(type_), mask=plain.is_null())
    if types.is_map(type_):
        offsets = offsets_of(pc.list_value_length(plain).fill_null(0).to_numpy()).astype(np.int32)
        is_null = np.append(plain.is_null().to_numpy(False), False)
        keys = _restore(plain.values.field(0), type_.key_type)
        items = _restore(plain.values.field(1), type_.item_type)
        return pa.MapArray.from_arrays(pa.array(offsets, mask=is_null), keys, items, type_)
    if _is_list(type_):
        own_buffers = plain.buffers()[: type_.num_buffers]
        items = _restore(plain.values, type_.value_type)
        return pa.Array.from_buffers(type_, len(plain), own_buffers, children=[items])
    return plain.cast(type_)


def _require_values(array: ArrowArray, field: Any) -> None:
    """Refuse a null where the schema allows none."""
    if array.null_count and not field.nullable:
        raise CannotHold(f"The column “{field.name}” must have a value in every row.")
    if types.is_struct(field.type):
        present = array.drop_null() if array.null_count else array
        for at, child in enumerate(field.type):
            _require_values(present.field(at), child)
    elif _is_list(field.type):
        _require_values(array.flatten(), field.type.value_field.with_name(field.name))
