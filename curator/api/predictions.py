"""A detector's boxes beside the labels."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np

from curator.api.refusals import naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike
from curator.errors import CuratorError

if TYPE_CHECKING:
    from curator.predictions.evaluation import Evaluation
    from curator.predictions.proposals import Proposal


class WithPredictions(Selection):
    """The methods of `Records` that load, measure, accept and reject predictions."""

    @naming_keywords()
    def use_predictions(
        self,
        source: PathLike | list[PathLike],
        confidence: float = 0.5,
        skip_unmatched: bool = False,
        skip_unpredicted: bool = False,
    ) -> list[str]:
        """Take a detector's boxes: COCO results, a folder of YOLO text, or "image/detection". Returns notes.

        They give four checks of boxes, and from `confidence` on the columns `eval.…` and `prediction.…`.
        """
        from curator.predictions.evaluation import require_confidence
        from curator.predictions.predictions import PREDICTIONS
        from curator.predictions.reading import load_predictions

        require_confidence(confidence)
        document = self._shared.document
        paths = list(map(Path, source if isinstance(source, list) else [source]))
        predictions = load_predictions(document, paths, skip_unmatched, skip_unpredicted)
        document.attach({PREDICTIONS: replace(predictions, confidence=confidence)})
        return list(predictions.notes)

    def evaluate(self, confidence: float = 0.5) -> Evaluation:
        """Measure the predictions against these records: mAP, each class's figures, and the confusions."""
        from curator.predictions.evaluation import evaluate

        return evaluate(self._query(), confidence, self._chosen)

    def proposals(self, index: SupportsIndex, confidence: float = 0.5) -> list[Proposal]:
        """List the changes to one record that predictions from a confidence on speak for, the surest first.

        To delete a box in which the model sees nothing has the confidence 0.
        """
        return [each for each in self._proposals(self._number(index)) if each.confidence >= confidence]

    @naming_keywords()
    def accept(self, proposal: Proposal) -> None:
        """Make a proposed change as one undo step, which is marked as a model's."""
        document = self._shared.document
        document.apply(self._still_open(proposal).edit(document.snapshot.frame(proposal.record)))
        document.share_marks()

    def reject(self, proposal: Proposal) -> None:
        """Never propose or report this change again. A review carries the rejection."""
        document = self._shared.document
        document.mark(self._still_open(proposal).rejection, np.array([proposal.record]))
        document.share_marks()

    @naming_keywords()
    def accept_predictions(self, confidence: float) -> int:
        """Add the predictions from a confidence on that have no box yet. Returns how many records changed."""
        from curator.predictions.proposals import accept_all

        document = self._shared.document
        edit = accept_all(document.snapshot, document.marks, confidence, self._chosen)
        document.apply(edit)
        document.share_marks()
        return len(edit.records)

    def _proposals(self, number: int) -> list[Proposal]:
        from curator.predictions.proposals import open_proposals

        self._shared.confirm_layout()
        return open_proposals(self._shared.document.snapshot, self._shared.document.marks, number)

    def _still_open(self, proposal: Proposal) -> Proposal:
        """Find a proposal in its record as that is now. Other edits may have moved its object in the list."""
        for each in self._proposals(proposal.record):
            if each.is_same_change(proposal):
                return each
        raise CuratorError(f"Record {proposal.record} no longer has the proposal “{proposal.action}”.")
