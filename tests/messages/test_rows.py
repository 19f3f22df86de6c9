"""Any row of any table survives being a payload, and a patch changes only what it names."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.containers import Schema
from curator.containers.columnar.payloads import pack, unpack
from curator.containers.columnar.types import RowConverter
from curator.errors import CuratorError
from curator.messages import Feature, Kind, differences, stated_message

_VALUES = {
    pa.int8(): st.integers(-128, 127),
    pa.uint64(): st.integers(0, 2**64 - 1),
    pa.bool_(): st.booleans(),
    pa.float32(): st.floats(width=32),
    pa.float64(): st.floats(),
    pa.string(): st.text(max_size=4),
    pa.large_binary(): st.binary(max_size=4),
    pa.timestamp("ns"): st.integers(-(2**63), 2**63 - 1),
    pa.dictionary(pa.int8(), pa.string()): st.sampled_from(["a", "b"]),
}
_TYPES = st.recursive(
    st.sampled_from(list(_VALUES)),
    lambda inner: st.one_of(
        inner.map(pa.list_),
        inner.map(lambda item: pa.list_(item, 2)),
        st.dictionaries(st.sampled_from("xyz"), inner, min_size=1).map(pa.struct),
    ),
    max_leaves=5,
)


def _values_of(type_):
    if pa.types.is_struct(type_):
        values = st.fixed_dictionaries({field.name: _values_of(field.type) for field in type_})
    elif pa.types.is_fixed_size_list(type_):
        values = st.lists(_values_of(type_.value_type), min_size=2, max_size=2)
    elif pa.types.is_list(type_):
        values = st.lists(_values_of(type_.value_type), max_size=3)
    else:
        values = _VALUES[type_]
    return st.one_of(values, values, st.none())


@st.composite
def _rows(draw):
    schema = pa.schema({"a": draw(_TYPES), "b": draw(_TYPES)})
    return schema, {field.name: draw(_values_of(field.type)) for field in schema}


def _message(schema):
    return stated_message(Schema("row", schema.serialize().to_pybytes()))


@given(_rows())
def test_a_row_comes_back_from_its_payload_and_from_arrow(case):
    schema, row = case
    payload = pack(row)
    converter = RowConverter(schema)
    batch = converter.batch([unpack(payload)])
    batch.validate(full=True)
    assert batch.schema == schema
    assert [pack(each) for each in converter.rows(batch)] == [payload]


@given(_rows(), st.data())
def test_setting_one_value_changes_no_other(case, data):
    schema, row = case
    message = _message(schema)
    before = message.decode(pack(row))
    names = [leaf.name for leaf in message.leaves if before.get(leaf.name)]
    if not names:
        return
    name = data.draw(st.sampled_from(names))
    values = before[name].values.copy()
    values[data.draw(st.integers(0, len(values) - 1))] = b"a" if before[name].kind is Kind.BYTES else 1
    change = {name: before[name].with_values(values)}
    after = message.decode(message.patch(pack(row), change))
    assert differences(before, after) == differences(before, before | change)


def test_one_field_of_a_list_of_structs_cannot_shrink_alone():
    schema = pa.schema({"things": pa.list_(pa.struct({"id": pa.int8(), "size": pa.int8()}))})
    payload = pack({"things": [{"id": 1, "size": 5}, {"id": 2, "size": 6}]})
    with pytest.raises(CuratorError, match="only change together"):
        _message(schema).patch(payload, {"things/id": Feature.of_ints([2])})
