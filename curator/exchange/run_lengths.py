"""COCO's run-length masks: runs down the columns, which are outside and inside by turns."""

from collections.abc import Sequence

import numpy as np

from curator.errors import CuratorError
from curator.geometry import Box

_FIRST_CHARACTER = ord("0")
_DIGIT_BITS = 5
_DIGIT = 0x1F
_IS_NEGATIVE = 0x10
_CONTINUES = 0x20
_MOST_BITS = 60


def read_runs(counts: str | Sequence[int]) -> list[int]:
    """Read a mask's `counts`: a list of lengths, or pycocotools' text for one."""
    runs = _decompress(counts) if isinstance(counts, str) else [int(count) for count in counts]
    if any(run < 0 for run in runs):
        raise CuratorError("the mask's “counts” are corrupt.")
    return runs


def box_around_runs(runs: Sequence[int], height: int) -> Box | None:
    """Return the box around a mask of this height, or None if the mask is empty."""
    lengths = np.array(runs, np.int64)
    is_inside = (np.arange(len(lengths)) % 2 == 1) & (lengths > 0)
    if height <= 0 or not is_inside.any():
        return None
    ends = lengths.cumsum()[is_inside]
    first_columns, first_rows = np.divmod(ends - lengths[is_inside], height)
    last_columns, last_rows = np.divmod(ends - 1, height)
    left = float(first_columns[0])
    right = float(last_columns[-1] + 1)
    if (first_columns != last_columns).any():  # Such a run touches the bottom and the top.
        return Box(left, 0.0, right, float(height))
    return Box(left, float(first_rows.min()), right, float(last_rows.max() + 1))


def _decompress(text: str) -> list[int]:
    """Read signed numbers in base 32. From the fourth on, each is a change from the run two before."""
    runs: list[int] = []
    value = 0
    shift = 0
    for character in text:
        code = ord(character) - _FIRST_CHARACTER
        if not 0 <= code < 2 * _CONTINUES or shift >= _MOST_BITS:
            raise CuratorError("the mask's “counts” are corrupt.")
        value |= (code & _DIGIT) << shift
        shift += _DIGIT_BITS
        if code & _CONTINUES:
            continue
        if code & _IS_NEGATIVE:
            value -= 1 << shift
        runs.append(value + runs[-2] if len(runs) > 2 else value)
        value = 0
        shift = 0
    return runs
