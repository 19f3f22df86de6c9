"""The colour of each class. It needs no Qt, so the state and the widgets can both use it."""

import zlib

# Light enough for dark captions, and ordered so that each is far from the next.
# The last two go to MTCNN's labels -2 and -1, so they are unlike the first two.
_COLOURS = (
    0x56B4E9,
    0xF0E442,
    0xF060D8,
    0x00C896,
    0xE69F00,
    0x9C8CFF,
    0x7BDC28,
    0x30F0F0,
    0xFFC8D0,
    0xFF5A3A,
)


def class_rgb(class_: int | str | None) -> tuple[int, int, int]:
    """Return the red, green and blue of a class, given by its id or name."""
    if class_ is None:
        number = 1
    elif isinstance(class_, str):
        number = zlib.crc32(class_.encode(errors="replace"))
    else:
        number = class_
    red, green, blue = _COLOURS[number % len(_COLOURS)].to_bytes(3, "big")
    return red, green, blue
