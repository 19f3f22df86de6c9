"""A detector's boxes beside the labels."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from curator.api.refusals import naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike

if TYPE_CHECKING:
    from curator.predictions.evaluation import Evaluation


class WithPredictions(Selection):
    """The methods of `Records` that load, measure, accept and reject predictions."""

    @naming_keywords()
    def use_predictions(
        self, source: PathLike, confidence: float = 0.5, skip_unmatched: bool = False
    ) -> list[str]:
        """Take a detector's boxes: COCO results, a folder of YOLO text, or "image/detection". Returns notes.

        They give four checks of boxes, and from `confidence` on the columns `eval.…` and `prediction.…`.
        """
        from curator.predictions.evaluation import require_confidence
        from curator.predictions.predictions import PREDICTIONS
        from curator.predictions.reading import load_predictions

        require_confidence(confidence)
        document = self._shared.document
        predictions = load_predictions(document, [Path(source)], skip_unmatched)
        document.attach({PREDICTIONS: replace(predictions, confidence=confidence)})
        return list(predictions.notes)

    def evaluate(self, confidence: float = 0.5) -> Evaluation:
        """Measure the predictions against these records: mAP, each class's figures, and the confusions."""
        from curator.predictions.evaluation import evaluate

        return evaluate(self._query(), confidence, self._chosen)

    @naming_keywords()
    def accept_predictions(self, confidence: float) -> int:
        """Add the predictions from a confidence on that have no box yet. Returns how many records changed."""
        from curator.predictions.proposals import accept_all

        document = self._shared.document
        edit = accept_all(document.snapshot, document.marks, confidence, self._chosen)
        document.apply(edit)
        document.share_marks()
        return len(edit.records)
