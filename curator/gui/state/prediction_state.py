"""A detector's predictions in the window: those on show, the one that a key would accept, and the figures."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from curator.arrays import Floats
from curator.gui.state.audit_state import AuditState
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.finding_selection import FindingSelection
from curator.gui.state.layer_state import LayerState, PredictedBoxes
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.workers.tasks import LatestTask

if TYPE_CHECKING:  # These are imported when predictions are first loaded.
    from curator.audit import Finding
    from curator.predictions.evaluation import Evaluation
    from curator.predictions.predictions import Predictions
    from curator.predictions.proposals import Proposal


class PredictionState(QObject):
    """Follows the attached predictions. While there are none, it does nothing."""

    changed = Signal()
    evaluated = Signal()

    def __init__(
        self,
        session: Session,
        query_state: QueryState,
        audit_state: AuditState,
        findings: FindingSelection,
        layers: LayerState,
    ) -> None:
        super().__init__(session)
        self.proposals: list[Proposal] = []
        """What the model would change in the frame on show."""
        self.position = 0
        self.has_seen_frame = False
        """Whether the predictions say anything of the frame on show, if only that it is empty."""
        self.evaluation: Evaluation | None = None
        self.task = LatestTask(self, "evaluation")
        self._session = session
        self._query_state = query_state
        self._audit_state = audit_state
        self._findings = findings
        self._layers = layers
        self._boxes: Floats = np.empty((0, 4))
        self._captions: list[str] = []
        self._rejections: set[tuple[str, int]] = set()
        self._evaluated_query: object = None
        session.attached.connect(self._on_attached)
        session.opened.connect(self._on_attached)
        session.marked.connect(self._on_marked)
        session.shown_changed.connect(self._read)
        session.findings_changed.connect(self._read)
        findings.changed.connect(self._read)

    @property
    def predictions(self) -> Predictions | None:
        if not self._session.is_open or not self._session.snapshot.attachments:
            return None
        from curator.predictions.predictions import predictions_of

        return predictions_of(self._session.snapshot)

    @property
    def proposal(self) -> Proposal | None:
        """The one that Accept and Reject act on."""
        return self.proposals[self.position] if self.proposals and self.is_active else None

    @property
    def is_active(self) -> bool:
        """Whether there are predictions, and the user is not working through suspect labels instead."""
        check = self._findings.check
        return self.predictions is not None and (check is None or check.name != "label-suspect")

    def proposes(self, finding: Finding | None) -> bool:
        """Say whether a finding is the proposal on show."""
        return finding is not None and self.proposal is not None and finding.message == self.proposal.message

    def set_confidence(self, confidence: float) -> None:
        """Show and count only the predictions from this confidence on. The checks are not run again."""
        from curator.predictions.predictions import PREDICTIONS

        predictions = self.predictions
        if predictions and confidence != predictions.confidence:
            self._session.document.attach({PREDICTIONS: replace(predictions, confidence=confidence)})
            self._query_state.rebuild_soon()
            self._session.predictions_changed.emit()
            self._read()

    def skip(self) -> None:
        """Go on to the record's next proposal, and round again after the last."""
        self.position = (self.position + 1) % len(self.proposals)
        self._show()

    def evaluate(self) -> None:
        """Bring `evaluation` up to date in the background."""
        predictions = self.predictions
        query = self._query_state.query
        if predictions is None or query is None or query is self._evaluated_query:
            return
        from curator.predictions.evaluation import evaluate

        self._evaluated_query = query
        self.task.start(
            lambda progress: evaluate(query, predictions.confidence, progress=progress),
            self._set_evaluation,
            lambda error: self._set_evaluation(None),
        )

    def _set_evaluation(self, evaluation: Evaluation | None) -> None:
        self.evaluation = evaluation
        self._evaluated_query = self._evaluated_query if evaluation else None
        self.evaluated.emit()

    def _on_attached(self) -> None:
        self.task.forget()
        self._set_evaluation(None)
        if self.predictions:
            from curator.predictions.rejections import rejections

            self._session.document.share_marks()  # The checks read the rejections from the snapshot.
            self._rejections = rejections(self._session.document.marks)
            self._query_state.need_columns()
        self._session.predictions_changed.emit()
        self._read()

    def _on_marked(self) -> None:
        if self.predictions is None:
            return
        from curator.predictions.rejections import rejections

        before = self._rejections
        self._rejections = rejections(self._session.document.marks)
        if differing := before ^ self._rejections:
            self._audit_state.check_again(np.array([number for _, number in differing]))
            self._session.predictions_changed.emit()
        self._read()

    def _read(self) -> None:
        """Pair the frame on show with its predictions."""
        predictions = self.predictions
        if predictions is None and self._layers.predicted is None:
            return
        self.proposals = []
        self.position = 0
        self.has_seen_frame = False
        self._boxes = self._boxes[:0]
        self._captions = []
        shown = self._session.shown
        if predictions and shown and shown.origin is not None:
            self._pair(predictions, shown)
        self._show()

    def _pair(self, predictions: Predictions, shown: LoadedRecord) -> None:
        from curator.predictions.pairing import pair_frame
        from curator.predictions.proposals import proposals_for
        from curator.predictions.rejections import on_show

        pairing = pair_frame(predictions, shown.number, shown.frame)
        if pairing is None:
            return
        self.has_seen_frame = True
        marks = self._session.document.marks
        visible = on_show(pairing, predictions.confidence, marks)
        self._boxes = visible.corners
        self._captions = [
            f"{pairing.classes.caption(class_)} {score:.2f}"
            for class_, score in zip(visible.classes, visible.scores, strict=True)
        ]
        found = {finding.message for finding in self._findings.of_current_record}
        self.proposals = [
            each
            for each in proposals_for(pairing, marks)
            if each.message in found or (each.confidence and each.confidence >= predictions.confidence)
        ]
        if check := self._findings.check:
            self.proposals.sort(key=lambda each: each.kind != check.name)
        messages = [each.message for each in self.proposals]
        finding = self._findings.current
        if finding and finding.message in messages:
            self.position = messages.index(finding.message)

    def _show(self) -> None:
        proposal = self.proposal
        boxes = PredictedBoxes(self._boxes, self._captions)
        if proposal:
            boxes = replace(boxes, proposed=proposal.corners, proposed_caption=proposal.action)
        self._layers.set_predicted(boxes if self.predictions else None)
        self.changed.emit()
