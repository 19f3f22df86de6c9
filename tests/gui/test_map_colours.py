"""Every point falls under the legend's entry that describes it."""

import numpy as np
import pyarrow as pa
import pytest

from curator.gui.class_colours import class_rgb
from curator.gui.map.colouring import MOST_ENTRIES, by_values


def titles(values, **options):
    colouring = by_values(pa.array(values), **options)
    return [colouring.entries[code].title for code in colouring.codes]


@pytest.mark.parametrize("values", [range(11), range(-40, 1200, 7), range(0, 10**12, 10**10)], ids=str)
def test_whole_numbers_lie_in_their_band(values):
    for value, title in zip(values, titles(list(values)), strict=True):
        edges = [int(edge) for edge in title.replace(",", "").split(" to ")]
        assert edges[0] <= value <= edges[-1]


def test_what_is_no_number_stretches_no_band():
    found = titles([*np.linspace(1e-7, 0.8, 20), np.nan, np.inf, None])
    assert found[0] == "0.000 to 0.100"
    assert found[-4:] == ["0.700 to 0.800", "No value", "No value", "No value"]


def test_rare_values_share_an_entry():
    found = titles(["common", *(f"file {n}" for n in range(MOST_ENTRIES + 4)), "common"])
    assert (found[-1], found.count("Others")) == ("common", 5)


def test_classes_keep_their_colours_but_share_none():
    entries = by_values(pa.array(range(80)), {3: "cat"}).entries[:80]
    assert (entries[3].title, entries[3].rgb) == ("cat", class_rgb(3))
    assert len({entry.rgb for entry in entries}) == 80
