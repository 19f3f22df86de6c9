"""A detector's boxes, attached to a dataset's records."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from curator.document.attachments import GONE, NewNumbers
from curator.errors import CuratorError
from curator.predictions.columns import prediction_scopes
from curator.predictions.matching import CONFIDENCE
from curator.predictions.pairing import ModelOutput

if TYPE_CHECKING:
    from curator.document import Snapshot
    from curator.document.query.scopes import Scope

PREDICTIONS = "predictions"
"""The kind of attachment."""


@dataclass(frozen=True, eq=False)
class Predictions(ModelOutput):
    """What one detector found in the first frames of some records."""

    title: str
    notes: tuple[str, ...] = ()
    """What was left out or had to be assumed."""
    confidence: float = CONFIDENCE
    """Those below it are neither shown nor counted in the columns. The checks and mAP use all."""

    @property
    def covers_unpredicted(self) -> bool:
        """Whether any record is judged in which the model found nothing, or on which it was not run."""
        return not np.isin(self.covered, self.detections.records).all()

    def renumbered(self, new_numbers: NewNumbers) -> Predictions:
        detections = replace(self.detections, records=new_numbers(self.detections.records))
        covered = new_numbers(self.covered)
        order = np.argsort(covered)
        order = order[covered[order] != GONE]
        kept = detections.take(detections.records != GONE).ordered()
        return replace(self, detections=kept, covered=covered[order], images=self.images[order])

    def scopes(self, snapshot: Snapshot) -> Mapping[str, Scope]:
        return prediction_scopes(self, snapshot, self.confidence)


def predictions_of(snapshot: Snapshot) -> Predictions | None:
    """Return the predictions that are attached."""
    attachment = snapshot.attachments.get(PREDICTIONS)
    return attachment if isinstance(attachment, Predictions) else None


def require_predictions(snapshot: Snapshot) -> Predictions:
    predictions = predictions_of(snapshot)
    if predictions is None:
        raise CuratorError("No predictions are loaded.")
    return predictions
