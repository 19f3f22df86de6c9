import numpy as np
import pytest
from google.protobuf.wrappers_pb2 import Int64Value
from hypothesis import given
from hypothesis import strategies as st

from curator import wire
from curator.errors import Malformed


@given(st.integers(-(2**63), 2**63 - 1).filter(bool))
def test_varints_agree_with_protobuf(number):
    data = Int64Value(value=number).SerializeToString()
    assert wire.tag(1, wire.VARINT) + wire.varint(number) == data
    assert wire.read_varint(data, 1) == (number % 2**64, len(data))


@pytest.mark.parametrize("count", [1, 2, 64, 65, 3000])
def test_a_run_of_unpacked_numbers_is_one_field(count):
    numbers = np.arange(count, dtype="<f4")
    data = b"".join(b"\x35" + number.tobytes() for number in numbers) + b"\x38\x01"
    run, last = wire.fields(data)
    assert (run.value(data), last.number) == (numbers.tobytes(), 7)


@pytest.mark.parametrize(
    "data", ["08", "0a05ff", "0001", "0f", "0d0102", "08" + "ff" * 10 + "01", "0a" + "ff" * 9 + "01"]
)
def test_bytes_that_are_no_fields(data):
    with pytest.raises(Malformed):
        list(wire.fields(bytes.fromhex(data)))


def test_insertions_at_one_position_keep_their_order():
    assert wire.apply_splices(b"abcd", [(1, 3, b"-"), (1, 1, b"2"), (1, 1, b"1")]) == b"a21-d"
