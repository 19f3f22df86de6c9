"""What every kind of chart can answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from curator.arrays import Floats, Ints

if TYPE_CHECKING:
    from curator.document.query import Query


class Chart(ABC):
    """The numbers behind one chart. Positions are in the units of its axes."""

    @abstractmethod
    def select(self, corners: Floats, reach: Floats) -> str | Ints:
        """Return an SQL condition for what lies in a rectangle, or else the records themselves.

        `corners` are the least x and y, then the greatest. A mark that has no area of its own
        counts if it is within `reach` of the rectangle, in x and in y.
        """

    def describe(self, x: float, y: float) -> str:
        """Say what lies at a position, if the chart has more to say than its axes do."""
        return ""


Measure = Callable[["Query", str], Chart | None]
"""Works out a chart for the records that meet a condition. It returns None if there are no values."""
