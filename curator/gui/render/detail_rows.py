"""A row of a shape's coordinates, as the Objects panel lists it and takes new values for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from curator.arrays import Array
from curator.errors import CuratorError
from curator.layouts import Editor
from curator.messages import Kind
from curator.messages.values import parse_numbers


@dataclass(frozen=True, eq=False)
class DetailRow:
    """One edge or point of a shape."""

    name: str
    pixels: str
    """Its place in image pixels, as text."""
    stored: Array | None
    """Its values as the record holds them, or None if it is unlabelled."""
    edit_title: str
    change: Callable[[str, Editor], None]
    """Stores the place that the user typed."""


def format_pixels(values: Array, digits: int) -> str:
    """Write coordinates as a short list, rounded to `digits` decimals."""
    return ", ".join(f"{round(value, digits):g}" for value in values.tolist())


def parse_pixels(text: str, count: int) -> list[float]:
    """Read one typed coordinate, or two."""
    numbers = parse_numbers(Kind.FLOAT, text)
    if len(numbers) == count and all(map(math.isfinite, numbers)):
        return numbers
    if count == 1:
        raise CuratorError("Type one number of pixels.")
    raise CuratorError("Type x and y in pixels, such as 12, 30.5.")
