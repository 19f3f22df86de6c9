"""What each chart shows, worked out from a query off the GUI thread. No Qt here."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.document.quoting import quote_value
from curator.layouts import Label, Layout

if TYPE_CHECKING:
    from curator.document.query import Query

_BINS = 48
_MOST_BARS = 200
_MOST_POINTS = 20_000


@dataclass(frozen=True)
class Bars:
    """Bar i stands from `edges[i]` to `edges[i + 1]`. `matching` counts what the filter lets through."""

    unit: str
    edges: Floats
    totals: Array
    matching: Array
    condition: Callable[[int, int], str]
    """For the bars from one to another."""
    titles: list[str]
    classes: list[Label | None] | None = None
    axis: str = ""


@dataclass(frozen=True)
class Density:
    """Counts on a grid, with a row for each y."""

    columns: tuple[str, str]
    counts: Array
    area: tuple[float, float, float, float]
    """Left, top, width and height."""
    downward: bool


@dataclass(frozen=True)
class Cloud:
    points: Floats
    numbers: Ints
    records: Ints

    @property
    def drawn(self) -> slice:
        """Every so many points. The step is prime, so that each of a skeleton's points is among them."""
        steps = (
            prime for prime in (1, 3, 7, 13, 31, 101, 307, 1009) if len(self.points) <= prime * _MOST_POINTS
        )
        return slice(None, None, next(steps, 3001))


Chart = Bars | Density | Cloud
Measure = Callable[["Query", str], Chart | None]


def measures_for(layout: Layout) -> dict[str, Measure]:
    found: dict[str, Measure] = {}
    if layout.has_box_classes:
        found["Class balance"] = partial(class_bars, class_column(layout), layout.objects.names, "box")
    if layout.label.feature:
        found["Label balance"] = partial(class_bars, "label", layout.label.names, "record")
    if layout.boxes:
        found["Objects per image"] = partial(histogram, "boxes")
    if layout.has_image:
        found["Image sizes"] = partial(density, "width", "height", None)
    if layout.boxes:
        found["Box sizes"] = partial(density, "box.width", "box.height", None)
        found["Box aspect"] = partial(histogram, "box.aspect")
        found["Box centres"] = partial(density, "box.rel_x", "box.rel_y", (0.0, 1.0))
    if layout.landmarks:
        found["Landmarks"] = cloud
    return found


def class_column(layout: Layout) -> str:
    """Names, where the records hold them: they win over ids."""
    return "box.name" if layout.boxes and layout.boxes.text else "box.label"


def is_one_of(column: str, values: list[Label | None]) -> str:
    known = [quote_value(value) for value in values if value is not None]
    parts = (
        [f"{column} = {known[0]}" if len(known) == 1 else f"{column} in ({', '.join(known)})"]
        if known
        else []
    )
    parts += [f"{column} is null"] if None in values else []
    return parts[0] if len(parts) == 1 else f"({' or '.join(parts)})"


def class_bars(column: str, names: Mapping[int, str], unit: str, query: Query, where: str) -> Bars | None:
    totals = query.counts(column)
    matching = query.counts(column, where) if where else totals
    classes = sorted(totals, key=lambda class_: -totals[class_])[:_MOST_BARS]
    ids = {name: id_ for id_, name in names.items()}
    return (
        Bars(
            unit,
            np.arange(-0.5, len(classes), dtype=float),
            np.array([totals[class_] for class_ in classes]),
            np.array([matching.get(class_, 0) for class_ in classes]),
            lambda first, last: is_one_of(column, classes[first : last + 1]),
            ["none" if class_ is None else names.get(class_, str(class_)) for class_ in classes],
            [ids.get(class_, class_) for class_ in classes],
        )
        if classes
        else None
    )


def histogram(column: str, query: Query, where: str) -> Bars | None:
    values = _finite(query.values(column))
    if not len(values):
        return None
    low = float(values.min())
    high = float(values.max())
    whole = high - low <= 2 * _BINS and max(-low, high) < 2**40 and bool((values == np.rint(values)).all())
    edges = np.arange(low - 0.5, high + 1) if whole else _round_edges(low, high)
    totals = np.histogram(values, edges)[0]
    matching = np.histogram(_finite(query.values(column, where)), edges)[0] if where else totals

    def condition(first: int, last: int) -> str:
        if not whole:
            return _within(column, edges[first], edges[last + 1])
        return (
            f"{column} = {int(low) + first}"
            if first == last
            else f"{column} between {int(low) + first} and {int(low) + last}"
        )

    titles = [f"{a + 0.5:.0f}" if whole else f"{a:.6g} to {b:.6g}" for a, b in pairwise(edges)]
    unit = "box" if column.startswith("box.") else "record" if column == "boxes" else "value"
    return Bars(unit, edges, totals, matching, condition, titles, axis=column.strip('"'))


def density(x: str, y: str, span: tuple[float, float] | None, query: Query, where: str) -> Density | None:
    both = f"isfinite({x}) and isfinite({y})" + (f" and ({where})" if where else "")
    xs, ys = (np.asarray(query.values(column, both), float) for column in (x, y))
    if not len(xs):
        return None
    bins = int(np.clip(np.sqrt(len(xs)) * 1.5, 16, _BINS))
    edges = [
        np.linspace(*span, bins + 1) if span else _round_edges(min(v.min(), 0), v.max() * 1.1, bins)
        for v in (xs, ys)
    ]
    cells = [
        np.clip(((v - e[0]) / (e[1] - e[0])).astype(np.int64), 0, len(e) - 2)
        for v, e in zip((xs, ys), edges, strict=True)
    ]
    shape = len(edges[1]) - 1, len(edges[0]) - 1
    counts = np.bincount(cells[1] * shape[1] + cells[0], minlength=shape[0] * shape[1]).reshape(shape)
    return Density(
        (x, y), counts, (edges[0][0], edges[1][0], np.ptp(edges[0]), np.ptp(edges[1])), span is not None
    )


def cloud(query: Query, where: str) -> Cloud | None:
    found = Cloud(*query.landmark_cloud(where))
    return found if len(found.points) else None


def within_area(chart: Density, corners: Floats) -> str:
    """Snapped outward to the grid, so that a click selects one cell."""
    origin = np.array(chart.area[:2])
    cell = np.array(chart.area[2:]) / chart.counts.shape[::-1]
    low = origin + np.floor((corners[:2] - origin) / cell) * cell
    high = origin + (np.floor((corners[2:] - origin) / cell) + 1) * cell
    return " and ".join(_within(column, a, b) for column, a, b in zip(chart.columns, low, high, strict=True))


def _within(column: str, low: float, high: float) -> str:
    return f"{column} >= {low:.10g} and {column} < {high:.10g}"


def _finite(values: Array) -> Floats:
    numbers = np.asarray(values, float)
    return np.asarray(numbers[np.isfinite(numbers)])


def _round_edges(low: float, high: float, bins: int = _BINS) -> Floats:
    """Edges at round numbers, which make readable conditions. The last lies above `high`."""
    rough = max((high - low) / bins, abs(high) * 1e-7) or 1.0
    power = 10 ** np.floor(np.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return np.asarray(np.arange(np.floor(low / step), np.floor(high / step) + 2) * step)
