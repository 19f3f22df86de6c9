"""What passes between Curator and a worker: JSON and arrays of numbers. Nothing is pickled.

A message is the length of a JSON header, the header, and then the bytes of the arrays that it lists.
"""

import json
import math
import struct
from typing import IO, Any

import numpy as np

from curator.arrays import Array

Values = dict[str, Any]
"""What JSON can hold, with arrays of numbers at any depth."""

_LENGTH = struct.Struct("<I")
_ARRAY = "$array"
_NUMBER_KINDS = "biuf"


def send(stream: IO[bytes], values: Values) -> None:
    """Write a message. Values that cannot be sent raise TypeError before anything is written."""
    arrays: list[Array] = []

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in _NUMBER_KINDS:
            raise TypeError(f"A {type(value).__name__} is not plain data.")
        arrays.append(value)
        return {_ARRAY: value.dtype.str, "shape": value.shape}

    header = json.dumps(values, default=set_aside).encode()
    stream.write(_LENGTH.pack(len(header)) + header)
    for array in arrays:
        stream.write(array.tobytes())
    stream.flush()


def receive(stream: IO[bytes]) -> Values:
    """Read a message. Raises EOFError if the stream ends first."""

    def fill_in(value: Values) -> object:
        if _ARRAY not in value:
            return value
        dtype, shape = np.dtype(value[_ARRAY]), value["shape"]
        data = bytearray(_read(stream, dtype.itemsize * math.prod(shape)))
        return np.frombuffer(data, dtype).reshape(shape)

    (length,) = _LENGTH.unpack(_read(stream, _LENGTH.size))
    values: Values = json.loads(_read(stream, length), object_hook=fill_in)
    return values


def _read(stream: IO[bytes], count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise EOFError
    return data
