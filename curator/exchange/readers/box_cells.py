"""The forms of a table's boxes, and boxes whose four numbers share one cell."""

import re
from collections.abc import Sequence

from curator.errors import CuratorError
from curator.exchange.lines import parse_number
from curator.geometry import Box, Size

BoxForm = tuple[str, ...]
"""What a box's four numbers are, in their order."""

CORNERS: BoxForm = ("left", "top", "right", "bottom")
CORNER_AND_SIZE: BoxForm = ("left", "top", "width", "height")
CENTRE_AND_SIZE: BoxForm = ("centre x", "centre y", "width", "height")
FORMS = {"xyxy": CORNERS, "xywh": CORNER_AND_SIZE, "cxcywh": CENTRE_AND_SIZE}
"""By the word with which a heading states them."""

WORD = re.compile(r'[^\s,;\[\]()"]+')
"""One of a cell's numbers."""
_TOO_MANY_FOR_CHANCE = 20
"""Among this many boxes, some size would be smaller than its corner's coordinate."""


def make_box(values: Sequence[float], form: BoxForm) -> Box:
    """Make a box of four numbers."""
    x, y, third, fourth = values
    if form == CORNERS:
        return Box(x, y, third, fourth)
    if form == CENTRE_AND_SIZE:
        return Box.from_xywh(x - third / 2, y - fourth / 2, third, fourth)
    return Box.from_xywh(x, y, third, fourth)


def read_cell(cell: str) -> list[float]:
    """Read a cell such as `[10, 20, 30, 40]`. One without numbers holds no box."""
    words = WORD.findall(cell)
    if len(words) not in (0, 4):
        raise CuratorError(f"a box is 4 numbers, but “{cell[:60]}” has {len(words)}.")
    return [parse_number(word) for word in words]


def guess_form(boxes: Sequence[tuple[Sequence[float], Size]], in_fractions: bool) -> BoxForm:
    """Choose the form in which most boxes lie within their images, whose sizes come with them."""
    forms = [CORNERS, CORNER_AND_SIZE] if len(boxes) >= _TOO_MANY_FOR_CHANCE else [CORNER_AND_SIZE, CORNERS]
    if in_fractions:
        forms.append(CENTRE_AND_SIZE)
    return max(forms, key=lambda form: sum(_lies_within(make_box(each, form), size) for each, size in boxes))


def _lies_within(box: Box, size: Size) -> bool:
    width, height = size
    fits_across = -0.01 * width <= box.left < box.right <= 1.01 * width
    return fits_across and -0.01 * height <= box.top < box.bottom <= 1.01 * height
