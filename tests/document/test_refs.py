"""References to objects, singly and as arrays."""

import numpy as np
import pytest

from curator.document.refs import ObjectRef, ObjectRefs, records_of
from curator.errors import CuratorError


def test_references_survive_as_keys_and_sort_as_tuples():
    random = np.random.default_rng(0)
    positions = random.integers(0, [2**31, 2**12, 2**20], (500, 3))
    positions[:250, 0] = 7
    positions[0] = [2**31 - 1, 2**12 - 1, 2**20 - 1]
    refs = ObjectRefs.of(*positions.T)
    expected = [ObjectRef(*row) for row in positions.tolist()]
    assert list(refs) == expected
    assert list(ObjectRefs(np.sort(refs.keys))) == sorted(expected)
    assert refs.records.tolist() == positions[:, 0].tolist()
    assert records_of(int(refs.keys[1])) == 7


def test_objects_are_grouped_by_record_and_frame():
    refs = ObjectRefs.of([4, 2, 4, 4], [0, 0, 1, 0], [3, 0, 3, 1])
    assert refs.by_frame() == {(4, 0): [3, 1], (2, 0): [0], (4, 1): [3]}


@pytest.mark.parametrize("position", [(2**31, 0, 0), (0, 2**12, 0), (0, 0, 2**20), (0, 0, -1)])
def test_a_position_that_does_not_fit_is_refused(position):
    with pytest.raises(CuratorError, match="at most"):
        ObjectRefs.of(*position)
