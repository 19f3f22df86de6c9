"""Changes to many records as one edit. Each is a value, which the window previews and the API applies."""

from curator.document.bulk_changes.boxes import PadBoxes, ScaleBoxes, ShiftBoxes, SquareBoxes, SwapXY
from curator.document.bulk_changes.change import BulkChange
from curator.document.bulk_changes.colours import SwapRedBlue
from curator.document.bulk_changes.expressions import SetFromExpression
from curator.document.bulk_changes.points import ReorderPoints

__all__ = [
    "BulkChange",
    "PadBoxes",
    "ReorderPoints",
    "ScaleBoxes",
    "SetFromExpression",
    "ShiftBoxes",
    "SquareBoxes",
    "SwapRedBlue",
    "SwapXY",
]
