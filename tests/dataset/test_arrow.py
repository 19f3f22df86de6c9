"""Columns whose values are all the same share their memory."""

import numpy as np
import pyarrow as pa
import pytest

from curator.dataset.columns import arrow


@pytest.mark.parametrize("count", [1, 4096, 131_071, 131_072])
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("last", [3, 2])
def test_uniform_and_mixed_values_come_out_as_they_went_in(count, dtype, last):
    values = np.full(count, 3, dtype)
    values[-1] = last
    valid = np.arange(count) % 5 > 0
    assert arrow.nullable(values, valid).equals(pa.array(values, mask=~valid))
    lists = arrow.lists_of(pa.array(np.arange(values.sum())), values)
    lists.validate(full=True)
    assert np.array_equal(arrow.list_lengths(lists), values)


def test_uniform_columns_share_one_buffer():
    one, other = (arrow.nullable(np.full(count, 12), np.ones(count, bool)) for count in (5000, 6000))
    assert one.buffers()[1].address == other.buffers()[1].address
