"""The chart of how many pixels of the class masks each class has."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from curator.charts.bars import MOST_CLASSES, Bars
from curator.layouts.mask_classes import mask_value_names

if TYPE_CHECKING:
    from curator.document.query import Query


class _Shares(Bars):
    """Bars whose heights are percentages of all pixels."""

    def _amount(self, bar: int) -> str:
        total = f"{self.totals[bar]:.3g}% of the pixels"
        if self.matching[bar] == self.totals[bar]:
            return total
        return f"{total}, and {self.matching[bar]:.3g}% within the filter"


def pixel_share(query: Query, where: str) -> Bars | None:
    """Measure each value's share of the pixels, the commonest first."""
    totals = query.class_pixels()
    values = sorted((value for value in totals if value >= 0), key=lambda value: -totals[value])
    shown = values[:MOST_CLASSES]
    if not shown:
        return None
    matching = query.class_pixels(where) if where else totals
    names = mask_value_names(query.snapshot.layout)
    whole = sum(totals.values())
    return _Shares(
        unit="% of pixel",
        edges=np.arange(-0.5, len(shown), dtype=float),
        titles=[names.get(value, str(value)) for value in shown],
        totals=np.array([totals[value] for value in shown]) * 100 / whole,
        matching=np.array([matching.get(value, 0) for value in shown]) * 100 / whole,
        condition=partial(_has_any_of, shown),
        classes=list(shown),
        left_out=len(values) - len(shown),
    )


def _has_any_of(values: Sequence[int], first: int, last: int) -> str:
    return " + ".join(f"pixel_share.{value}" for value in values[first : last + 1]) + " > 0"
