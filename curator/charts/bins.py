"""Dividing an axis into bins, and naming a range of them in SQL."""

import numpy as np

from curator.arrays import Floats

BINS = 48


def round_edges(low: float, high: float, bins: int = BINS) -> Floats:
    """Return bin edges at round numbers, which make readable conditions. The last lies above `high`."""
    finest_step = abs(high) * 1e-7  # Stored floats have about seven digits.
    rough_step = max((high - low) / bins, finest_step) or 1.0
    power = 10 ** np.floor(np.log10(rough_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough_step)
    return np.asarray(np.arange(np.floor(low / step), np.floor(high / step) + 2) * step)


def range_condition(column: str, low: float, high: float) -> str:
    """Return the condition for values from `low` up to, but without, `high`."""
    return f"{column} >= {low:.10g} and {column} < {high:.10g}"
