"""Bar charts: the balance of classes, and histograms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import Array, Floats
from curator.charts.bins import BINS, range_condition, round_edges
from curator.charts.chart import Chart
from curator.document.quoting import quote_value
from curator.layouts import Label
from curator.text import counted

if TYPE_CHECKING:
    from curator.document.query import Query

MOST_CLASSES = 200
_MOST_INTEGER_BARS = 2 * BINS
_LARGEST_INTEGER = 2**40


@dataclass(frozen=True)
class Bars(Chart):
    """Counts as bars. Bar i stands from `edges[i]` to `edges[i + 1]`."""

    unit: str
    """What is counted, such as "box"."""
    edges: Floats
    titles: list[str]
    totals: Array
    """The counts in the whole dataset."""
    matching: Array
    """The counts that the filter lets through."""
    condition: Callable[[int, int], str]
    """Gives the SQL condition for the bars from a first to a last."""
    classes: list[Label | None] | None = None
    """The class of each bar, if they stand for classes."""
    axis: str = ""
    left_out: int = 0
    """How many of the rarest classes have no bar."""

    def select(self, corners: Floats, reach: Floats) -> str:
        bars = np.searchsorted(self.edges, corners[::2]) - 1
        first, last = np.clip(bars, 0, len(self.totals) - 1).tolist()
        return self.condition(first, last)

    def describe(self, x: float, y: float) -> str:
        bar = int(np.searchsorted(self.edges, x)) - 1
        if not 0 <= bar < len(self.totals):
            return ""
        return f"{self.titles[bar]}: {self._amount(bar)}"

    def _amount(self, bar: int) -> str:
        total = counted(int(self.totals[bar]), self.unit)
        if self.matching[bar] == self.totals[bar]:
            return total
        return f"{self.matching[bar]:,} of {total}"


def class_balance(column: str, names: Mapping[int, str], unit: str, query: Query, where: str) -> Bars | None:
    """Count each class in a column, the commonest first."""
    totals = query.counts(column)
    if not totals:
        return None
    matching = query.counts(column, where) if where else totals
    classes = sorted(totals, key=lambda class_: -totals[class_])[:MOST_CLASSES]
    id_of_name = {name: id_ for id_, name in names.items()}
    return Bars(
        unit=unit,
        edges=np.arange(-0.5, len(classes), dtype=float),
        titles=["none" if class_ is None else names.get(class_, str(class_)) for class_ in classes],
        totals=np.array([totals[class_] for class_ in classes]),
        matching=np.array([matching.get(class_, 0) for class_ in classes]),
        condition=partial(_class_condition, column, classes),
        classes=[id_of_name.get(class_, class_) for class_ in classes],
        left_out=len(totals) - len(classes),
    )


def histogram(column: str, unit: str, query: Query, where: str) -> Bars | None:
    """Count a column's finite values in bins. A short range of integers gets a bar for each."""
    values = _finite(query.values(column))
    if not len(values):
        return None
    low = float(values.min())
    high = float(values.max())
    if _are_few_integers(values, low, high):
        edges = np.arange(low - 0.5, high + 1)
        titles = [str(value) for value in range(int(low), int(high) + 1)]
        condition = partial(_integer_condition, column, int(low))
    else:
        edges = round_edges(low, high)
        titles = [f"{start:.6g} to {end:.6g}" for start, end in pairwise(edges)]
        condition = partial(_bin_condition, column, edges)
    totals = np.histogram(values, edges)[0]
    matching = np.histogram(_finite(query.values(column, where)), edges)[0] if where else totals
    return Bars(unit, edges, titles, totals, matching, condition, axis=column.strip('"'))


def _are_few_integers(values: Floats, low: float, high: float) -> bool:
    if high - low > _MOST_INTEGER_BARS or max(-low, high) >= _LARGEST_INTEGER:
        return False
    return bool((values == np.rint(values)).all())


def _class_condition(column: str, classes: Sequence[Label | None], first: int, last: int) -> str:
    chosen = classes[first : last + 1]
    values = [quote_value(class_) for class_ in chosen if class_ is not None]
    terms = []
    if len(values) == 1:
        terms.append(f"{column} = {values[0]}")
    elif values:
        terms.append(f"{column} in ({', '.join(values)})")
    if None in chosen:
        terms.append(f"{column} is null")
    return terms[0] if len(terms) == 1 else f"({' or '.join(terms)})"


def _integer_condition(column: str, lowest: int, first: int, last: int) -> str:
    if first == last:
        return f"{column} = {lowest + first}"
    return f"{column} between {lowest + first} and {lowest + last}"


def _bin_condition(column: str, edges: Floats, first: int, last: int) -> str:
    return range_condition(column, edges[first], edges[last + 1])


def _finite(values: Array) -> Floats:
    numbers = np.asarray(values, float)
    return np.asarray(numbers[np.isfinite(numbers)])
