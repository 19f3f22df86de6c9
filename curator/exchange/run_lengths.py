"""COCO's run-length masks: runs down the columns, which are outside and inside by turns."""

from collections.abc import Sequence

import numpy as np

from curator.errors import CuratorError
from curator.geometry import Mask, Size
from curator.layouts.image import pixels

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


def mask_of_runs(runs: Sequence[int], size: Size) -> Mask:
    """Make the mask of an image of this size. As in pycocotools, what the runs do not reach is outside."""
    width, height = size
    if width * height > pixels.MAX_PIXELS:
        raise CuratorError(pixels.TOO_LARGE)
    if sum(runs) > width * height:
        raise CuratorError("the mask's “counts” hold more pixels than its “size”.")
    lengths = [*runs, width * height - sum(runs)]
    is_inside = np.arange(len(lengths)) % 2 == 1
    is_inside[-1] = False
    return Mask(is_inside.repeat(lengths).reshape(width, height).T).trimmed()


def runs_of_mask(mask: Mask, size: Size) -> list[int]:
    """Measure the runs of a mask in an image of this size. The first is outside, so it may be 0."""
    inside = mask.in_image(size).ravel("F")
    starts = np.flatnonzero(np.diff(inside, prepend=False))
    return [int(run) for run in np.diff([0, *starts, len(inside)])]


def compress(runs: Sequence[int]) -> str:
    """Spell runs as pycocotools does."""
    characters = []
    for at, run in enumerate(runs):
        value = run - runs[at - 2] if at > 2 else run
        continues = True
        while continues:
            digit = value & _DIGIT
            value >>= _DIGIT_BITS
            continues = value != (-1 if digit & _IS_NEGATIVE else 0)
            characters.append(chr(_FIRST_CHARACTER + digit + continues * _CONTINUES))
    return "".join(characters)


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
