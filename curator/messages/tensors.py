"""Serialized tensors, as `tf.io.serialize_tensor` and TensorBoard write them."""

import math
from collections.abc import Sequence

import numpy as np
from google.protobuf.message import DecodeError

from curator.arrays import Array
from curator.errors import CuratorError
from curator.messages.generated import tensor_pb2

_DTYPES = {
    1: "<f4",
    2: "<f8",
    3: "<i4",
    4: "u1",
    5: "<i2",
    6: "i1",
    7: "O",
    9: "<i8",
    10: "?",
    17: "<u2",
    19: "<f2",
}
LISTS = ("float_val", "double_val", "int_val", "string_val", "int64_val", "bool_val")
_MAX_FILLED = 1 << 24


def decode(data: bytes) -> Array | None:
    """Return the tensor, or None if the bytes are not one."""
    if data[:1] != b"\x08":
        return None
    try:
        tensor = tensor_pb2.Tensor.FromString(data)
    except DecodeError:
        return None
    if not tensor.HasField("tensor_shape"):
        return None
    shape = [dim.size for dim in tensor.tensor_shape.dim]
    lists = (getattr(tensor, name) for name in LISTS)
    values = list(next(filter(None, lists), []))
    return assemble(tensor.dtype, shape, tensor.tensor_content, values)


def assemble(
    dtype_number: int, shape: Sequence[int], content: bytes, values: Sequence[object]
) -> Array | None:
    """Make an array of a tensor's fields, or return None if they contradict each other."""
    if dtype_number not in _DTYPES or len(shape) > 32 or not all(0 <= size < 1 << 31 for size in shape):
        return None
    dtype = np.dtype(_DTYPES[dtype_number])
    count = math.prod(shape)
    try:
        if dtype.kind != "O" and len(content) == count * dtype.itemsize:
            return np.frombuffer(content, dtype).reshape(shape)
        if len(values) == 1 and count <= _MAX_FILLED:  # One value fills the shape.
            return np.broadcast_to(np.array(values[0], dtype), shape)
        return np.array(values, dtype).reshape(shape)
    except (ValueError, OverflowError):
        return None


def with_values(data: bytes, values: Array) -> bytes:
    """Serialize the same tensor with other values. Their number may change only along the first axis."""
    old = decode(data)
    tensor = tensor_pb2.Tensor.FromString(data)
    if old is None or (values.size != old.size and not (old.ndim and math.prod(old.shape[1:]))):
        raise CuratorError("this serialized tensor cannot hold the new values.")
    for name in LISTS:
        del getattr(tensor, name)[:]
    tensor.tensor_content = np.ascontiguousarray(values, old.dtype).tobytes()
    if values.size != old.size:
        tensor.tensor_shape.dim[0].size = values.size // math.prod(old.shape[1:])
    return bytes(tensor.SerializeToString())
