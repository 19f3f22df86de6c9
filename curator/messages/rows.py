"""A row of a Parquet or Arrow table. Each leaf of its columns is a feature, such as `objects/bbox`."""

from __future__ import annotations

import json
from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np

from curator.containers.columnar import new_tables
from curator.containers.columnar.leaves import BINARY, NULL, TEXT, Leaf, with_values
from curator.containers.columnar.payloads import LOOSE, MESSAGE, Row, pack, unpack
from curator.errors import CannotHold, CuratorError, Malformed
from curator.messages.message import Message
from curator.messages.record import Changes, Feature, Kind, Record, changed
from curator.messages.values import as_text
from curator.text import counted

_FILE_NAME = "image/filename"
_WRONG_VALUES = (TypeError, ValueError, AttributeError, OverflowError, LookupError)
_UINT64_RANGE = 1 << 64


class _Row(Message):
    """What rows have in common, with or without a table."""

    name = MESSAGE
    title = "Table row"
    has_columns = True

    def with_definition(self, definition: bytes) -> Message:
        return TableRow(definition) if definition else self

    def fits(self, payload: bytes) -> bool:
        try:
            self.decode(payload)
        except Malformed:
            return False
        return True

    def common_name(self, name: str) -> str | None:
        return _FILE_NAME if name == new_tables.IMAGE_PATH else name


class LooseRow(_Row):
    """A row for a table that is still to be made, and that will have a column for every feature."""

    has_free_features = True

    def own_name(self, common_name: str) -> str | None:
        return new_tables.IMAGE_PATH if common_name == _FILE_NAME else common_name

    def can_hold(self, name: str, feature: Feature) -> bool:
        if name == new_tables.IMAGE_PATH:
            return feature.kind is Kind.BYTES and len(feature) == 1 and as_text(feature.values[0]) is not None
        is_taken = name in (new_tables.IMAGE, new_tables.OBJECTS)
        return name.isprintable() and not is_taken and feature.steps is None

    def column_facts(self, payload: bytes) -> Collection[Hashable]:
        return new_tables.facts_of(unpack(payload)[LOOSE])

    def define(self, facts: Collection[Any], class_names: Mapping[int, str]) -> bytes:
        return new_tables.define(facts, class_names)

    def decode(self, payload: bytes) -> Record:
        row = unpack(payload)
        try:
            return {name: _feature(dtype, values) for name, (dtype, values) in row[LOOSE].items()}
        except _WRONG_VALUES as error:
            raise Malformed("The payload is not a row of a new table.") from error

    def encode(self, record: Record) -> bytes:
        return pack({LOOSE: {name: [_dtype_of(each), each.values.tolist()] for name, each in record.items()}})

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        return self.encode(changed(self.decode(payload), changes))

    def rename(self, payload: bytes, old: str, new: str) -> bytes:
        return self.patch(payload, {old: None, new: self.decode(payload)[old]})


class TableRow(_Row):
    """A row of a table. A null is an absent feature, and a null inside a list has a stand-in."""

    def __init__(self, definition: bytes) -> None:
        from curator.containers.columnar.types import leaves_in, schema_in

        self._definition = definition
        self.leaves = leaves_in(definition)
        schema = schema_in(definition)
        self._columns = set(schema.names)
        self.stated_boxes = _stated_boxes(schema.metadata or {})

    @property
    def family(self) -> Hashable:
        return self.name, frozenset(self.leaves), tuple(self.stated_boxes.items())

    @property
    def cache_key(self) -> Hashable:
        return self.name, tuple((leaf.steps, leaf.dtype) for leaf in self.leaves)

    def difference_from(self, other: Message) -> str | None:
        if not isinstance(other, TableRow):
            return None
        differing = sorted(leaf.name for leaf in set(self.leaves) ^ set(other.leaves))
        return f"the column “{differing[0]}”" if differing else "what they state of their boxes"

    def decode(self, payload: bytes) -> Record:
        row = unpack(payload)
        if row.keys() != self._columns:
            raise Malformed("The row has other columns than the table.")
        try:
            return self._features(row)
        except _WRONG_VALUES as error:
            raise Malformed("The row has values of other types than the table.") from error

    def _features(self, row: Row) -> dict[str, Feature]:
        record = {}
        for leaf in self.leaves:
            nested = leaf.nested(row)
            if nested is None:
                continue
            record[leaf.name] = _feature(leaf.dtype, leaf.flat(nested))
            if leaf.lengths_name:
                record[leaf.lengths_name] = Feature.of_ints([len(run) for run in leaf.runs(nested)])
        return record

    def encode(self, record: Record) -> bytes:
        return self.patch(pack(dict.fromkeys(self._columns)), record)

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        from curator.containers.columnar.types import converter_for

        before = self.decode(payload)
        changes = {name: feature for name, feature in changes.items() if feature != before.get(name)}
        if not changes:
            return payload
        wanted = self._wanted_values(changed(before, changes), changes)
        row = with_values(unpack(payload), self.leaves, wanted)
        converter = converter_for(self._definition)
        (stored,) = converter.rows(converter.batch([row]))  # Arrow refuses what does not fit, and rounds.
        self._require_lengths(self._features(stored), before, wanted)
        return pack(stored)

    def _wanted_values(self, after: Record, changes: Changes) -> dict[str, list[Any] | None]:
        """Give the new values of each leaf that changes, and the lengths of its items if it has those."""
        wanted: dict[str, list[Any] | None] = {}
        for leaf in self.leaves:
            if leaf.name in changes or leaf.lengths_name in changes:
                feature = after.get(leaf.name)
                wanted[leaf.name] = None if feature is None else _stored_values(leaf, feature)
                if leaf.lengths_name:
                    lengths = after.get(leaf.lengths_name)
                    wanted[leaf.lengths_name] = (
                        lengths.values.tolist() if lengths and lengths.kind is Kind.INT else []
                    )
        if unknown := [name for name in changes if name not in wanted]:
            raise CuratorError(f"The table has no column “{unknown[0]}”, and every row has the same columns.")
        return wanted

    def _require_lengths(
        self, stored: Record, before: Record, wanted: Mapping[str, list[Any] | None]
    ) -> None:
        """Refuse a change that a list of structs could take only by cutting or padding another field."""
        for leaf in self.leaves:
            values = wanted[leaf.name] if leaf.name in wanted else before.get(leaf.name)
            count = len(stored.get(leaf.name, ()))
            if values and len(values) != count:
                raise CannotHold(
                    f"“{leaf.name}” would have {counted(len(values), 'value')}, and the other fields of "
                    f"“{leaf.steps[0]}” make room for {count}. They can only change together."
                )


def kind_of(dtype: str) -> Kind:
    """Return the kind of the feature that a leaf of this type gives."""
    if dtype in (TEXT, BINARY, NULL):
        return Kind.BYTES
    return Kind.FLOAT if dtype.startswith("float") else Kind.INT


def _feature(dtype: str, values: list[Any]) -> Feature:
    kind = kind_of(dtype)
    if kind is Kind.FLOAT:
        return Feature.of_floats(values, dtype)
    if kind is Kind.BYTES:
        if not all(isinstance(value, bytes | str) for value in values):
            raise TypeError("A value is not bytes.")
        return Feature.of_bytes(values)
    if dtype == "uint64":  # The upper half shows as negative, and is stored back as it was.
        return Feature.of_ints(
            np.array([value % _UINT64_RANGE for value in values], np.uint64).view(np.int64)
        )
    return Feature.of_ints(values)


def _dtype_of(feature: Feature) -> str:
    return feature.values.dtype.name if feature.is_numeric else BINARY


def _stored_values(leaf: Leaf, feature: Feature) -> list[Any]:
    """Convert a feature's values to a leaf's type. Nothing is rounded to an integer."""
    values: list[Any] = feature.values.tolist()
    kind = kind_of(leaf.dtype)
    if values and (kind is Kind.BYTES) != (feature.kind is Kind.BYTES):
        raise CannotHold(f"The column “{leaf.name}” holds {leaf.dtype} values, not {feature.kind}.")
    if leaf.dtype == NULL:
        return [value or None for value in values]
    if kind is Kind.FLOAT:
        return [float(value) for value in values]
    if kind is Kind.BYTES:
        return values
    if not all(isinstance(value, int) or value.is_integer() for value in values):
        raise CannotHold(f"The column “{leaf.name}” holds whole numbers.")
    values = [int(value) for value in values]
    if leaf.dtype == "uint64":
        return [value % _UINT64_RANGE for value in values]
    if leaf.dtype == "bool":
        return [bool(value) if value in (0, 1) else value for value in values]
    return values


def _stated_boxes(metadata: Mapping[bytes, bytes]) -> dict[str, tuple[str, str]]:
    try:
        stated = json.loads(metadata[new_tables.CONVENTIONS_KEY])
        boxes = stated["boxes"] if stated["version"] == new_tables.CONVENTIONS_VERSION else {}
        return {name: (str(each["convention"]), str(each["units"])) for name, each in boxes.items()}
    except (*_WRONG_VALUES, RecursionError):
        return {}
