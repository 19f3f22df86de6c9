"""How far two coordinates may be apart, and still be the same one in two formats."""

from typing import NamedTuple

from curator.document import Snapshot
from curator.geometry import Size

_DECIMALS = 0.011
"""In pixels. A corner that is the sum of two numbers with two decimals can be off by a hundredth."""
_FRACTION = 2e-6
"""Of the image's size. Fractions are stored as 32-bit floats, or as text with six decimals."""
_HALF_PIXEL = 0.5


class Precision(NamedTuple):
    """What the formats of two datasets can tell apart."""

    rounds_boxes: bool = False
    """One of them holds boxes in whole pixels, and the other does not."""

    @classmethod
    def of(cls, ours: Snapshot, theirs: Snapshot) -> "Precision":
        return cls(_rounds_boxes(ours) != _rounds_boxes(theirs))

    def of_points(self, size: Size) -> float:
        """Return the tolerance for landmarks in an image of this size, in pixels."""
        longest = max(size)
        decimals = _DECIMALS if longest > 1 else 0  # Without a size, coordinates are still fractions.
        return decimals + _FRACTION * longest

    def of_boxes(self, size: Size) -> float:
        """Return the tolerance for the edges of boxes, in pixels."""
        return self.of_points(size) + (_HALF_PIXEL if self.rounds_boxes else 0)


def _rounds_boxes(snapshot: Snapshot) -> bool:
    imported = snapshot.dataset.imported
    return imported is not None and imported.rounds_boxes
