"""Sorts the map's points into the entries of a legend: by their value, or by bands of a quantity."""

from __future__ import annotations

import colorsys
import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Ints
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column
from curator.gui.class_colours import class_rgb
from curator.layouts import Label

Rgb = tuple[int, int, int]

MOST_ENTRIES = 1000
_FEW_NUMBERS = 10
_CLASS_COLOURS = 10
_LONGEST_TITLE = 80
_GREY = (140, 146, 156)
_RAMP = (0x4A63D8, 0x3D93E0, 0x2FB8C0, 0x5CC878, 0xC2CF3A, 0xF5B02E, 0xF57A2A, 0xEB3B3B)
"""Cold to hot. Each can be seen on both backgrounds."""


@dataclass(frozen=True)
class Entry:
    """A line of the legend."""

    title: str
    rgb: Rgb
    count: int


@dataclass(frozen=True, eq=False)
class Colouring:
    entries: list[Entry]
    codes: Ints
    """Each point's position in `entries`."""
    depths: Ints | None = None
    """Where it matters: a point is drawn over those with less."""


def plain(count: int) -> Colouring:
    """Give all points one colour."""
    return Colouring([Entry("All", class_rgb(0), count)], np.zeros(count, np.int64))


def by_values(values: Column, class_names: Mapping[Label, str] | None = None) -> Colouring:
    """Colour points by a value each. With `class_names` the values are classes, and keep their colours."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_finite(values), values, None)
    is_number = pa.types.is_floating(values.type) or pa.types.is_integer(values.type)
    if is_number and class_names is None and pc.count_distinct(values).as_py() > _FEW_NUMBERS:
        return _by_bands(values)
    return _by_category(values, class_names)


def _by_bands(values: Column) -> Colouring:
    """Divide the range evenly. The highest values lie on top, since they are the ones that are looked for."""
    is_known = arrow.is_valid(values)
    numbers = arrow.numbers(values).astype(np.float64)
    shares = np.linspace(0, 1, len(_RAMP) + 1)
    edges = numbers[is_known].min() * (1 - shares) + numbers[is_known].max() * shares
    if pa.types.is_integer(values.type):
        edges = np.ceil(edges.round(6))
        lasts = [*(edges[1:-1] - 1), edges[-1]]
        titles = [_whole_range(low, high) for low, high in zip(edges[:-1], lasts, strict=True)]
    else:
        titles = [f"{low} to {high}" for low, high in pairwise(_edge_texts(edges.tolist()))]
    codes = np.where(is_known, np.searchsorted(edges[1:-1], numbers, side="right"), len(_RAMP))
    colours = [(colour >> 16, colour >> 8 & 255, colour & 255) for colour in _RAMP]
    entries = _entries([*titles, "No value"], [*colours, _GREY], codes)
    return Colouring(entries, codes, depths=np.where(is_known, codes + 1, 0))


def _whole_range(low: float, high: float) -> str:
    return f"{low:,.0f}" if low == high else f"{low:,.0f} to {high:,.0f}"


def _edge_texts(edges: list[float]) -> list[str]:
    """Write the edges of even bands, to two digits of a band's width."""
    decimals = 1 - math.floor(math.log10(max(edges[-1] / len(edges) - edges[0] / len(edges), 1e-300)))
    if -8 <= decimals <= 5:
        return [f"{edge:z,.{max(decimals, 0)}f}" for edge in edges]
    return [f"{edge:.3g}" for edge in edges]


def _by_category(values: Column, class_names: Mapping[Label, str] | None) -> Colouring:
    if pa.types.is_null(values.type):
        values = values.cast(pa.string())
    coded = values.dictionary_encode()
    is_known = arrow.is_valid(coded.indices)
    indices = arrow.numbers(coded.indices)[is_known]
    commonest = np.argsort(-np.bincount(indices), kind="stable")[:MOST_ENTRIES]
    listed = commonest[arrow.numbers(pc.sort_indices(coded.dictionary.take(commonest)))]
    code_of = np.full(len(coded.dictionary), len(listed))
    code_of[listed] = np.arange(len(listed))
    codes = np.full(len(values), len(listed) + 1)
    codes[is_known] = code_of[indices]

    categories = coded.dictionary.take(listed).to_pylist()
    names = class_names or {}
    titles = [names.get(category) or _title(category) for category in categories]
    colours = _distinct_colours(range(len(categories)) if class_names is None else categories)
    return Colouring(_entries([*titles, "Others", "No value"], [*colours, _GREY, _GREY], codes), codes)


def _title(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return " ".join(str(value)[:_LONGEST_TITLE].split()) or "Empty text"


def _distinct_colours(classes: range | list[Label]) -> list[Rgb]:
    """Give each class its usual colour, unless one before it has that."""
    spare = [class_rgb(number) for number in range(_CLASS_COLOURS)]
    usual = {class_rgb(class_) for class_ in classes}
    spare = [colour for colour in spare if colour not in usual]
    colours = []
    for position, class_ in enumerate(classes):
        colour = class_rgb(class_)
        if colour in usual:
            usual.remove(colour)
        else:
            colour = spare.pop(0) if spare else _extra_colour(position)
        colours.append(colour)
    return colours


def _extra_colour(position: int) -> Rgb:
    """Step round the hues by the golden angle, so that each is far from the last few."""
    red, green, blue = colorsys.hsv_to_rgb(position * 0.618034 % 1, (0.85, 0.5, 0.7)[position % 3], 0.8)
    return round(red * 255), round(green * 255), round(blue * 255)


def _entries(titles: list[str], colours: list[Rgb], codes: Ints) -> list[Entry]:
    counts = np.bincount(codes, minlength=len(titles)).tolist()
    return [Entry(*entry) for entry in zip(titles, colours, counts, strict=True)]
