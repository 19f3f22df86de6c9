"""The predictions that a person has rejected.

Each is a dismissal that names the box, so the journal and review files keep it, and it holds for any later
file with the same prediction.
"""

import numpy as np

from curator.arrays import Mask
from curator.document.tags import DISMISSED, Marks
from curator.predictions.boxes import Detections
from curator.predictions.pairing import Pairing

_REJECTED = DISMISSED + "prediction "


def rejection_tag(pairing: Pairing, row: int) -> str:
    corners = " ".join(f"{value:.0f}" for value in pairing.predicted.corners[row])
    return f"{_REJECTED}{pairing.classes.caption(pairing.predicted.classes[row])} at {corners}"


def rejections(marks: Marks | None) -> set[tuple[str, int]]:
    """Return the tag and the record of each rejection."""
    tagged = [(tag, records) for tag, records in (marks or {}).items() if tag.startswith(_REJECTED)]
    return {(tag, number) for tag, records in tagged for number in records.tolist()}


def are_rejected(pairing: Pairing, marks: Marks | None) -> Mask:
    rejected = rejections(marks)
    records = pairing.predicted.records
    found = np.zeros(len(records), bool)
    for row in np.flatnonzero(np.isin(records, [number for _, number in rejected])).tolist():
        found[row] = (rejection_tag(pairing, row), int(records[row])) in rejected
    return found


def on_show(pairing: Pairing, confidence: float, marks: Marks | None) -> Detections:
    """Return the predictions from a confidence on that nobody has rejected."""
    return pairing.predicted.take((pairing.predicted.scores >= confidence) & ~are_rejected(pairing, marks))
