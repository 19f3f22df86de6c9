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


def pixel_share(query: Query, where: str) -> Bars | None:
    """Count the pixels of each value, the commonest first. A bar's title gives its share of all."""
    totals = query.class_pixels()
    values = sorted((value for value in totals if value >= 0), key=lambda value: -totals[value])
    shown = values[:MOST_CLASSES]
    if not shown:
        return None
    matching = query.class_pixels(where) if where else totals
    names = mask_value_names(query.snapshot.layout)
    whole = sum(totals.values())
    return Bars(
        unit="pixel",
        edges=np.arange(-0.5, len(shown), dtype=float),
        titles=[f"{names.get(value, value)} ({totals[value] / whole:.1%})" for value in shown],
        totals=np.array([totals[value] for value in shown]),
        matching=np.array([matching.get(value, 0) for value in shown]),
        condition=partial(_has_any_of, shown),
        classes=list(shown),
        left_out=len(values) - len(shown),
    )


def _has_any_of(values: Sequence[int], first: int, last: int) -> str:
    return " + ".join(f"pixel_share.{value}" for value in values[first : last + 1]) + " > 0"
