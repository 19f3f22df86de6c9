"""Doubts as changes that a person can accept, one at a time or all above a confidence."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.document import Edit, Snapshot
from curator.document.bulk_edits import edit_frames
from curator.document.edits import GUESS_ENDING
from curator.document.guesses import Place, places_of
from curator.document.tags import DISMISSED, Marks
from curator.geometry import iou
from curator.jobs import SILENT, Progress
from curator.layouts import Editor, Frame
from curator.object_class import ObjectClass
from curator.predictions.doubts import (
    KINDS,
    MISPLACED,
    MISSING,
    SPURIOUS,
    WRONG_CLASS,
    Calibration,
    Doubts,
    find_doubts,
)
from curator.predictions.matching import MATCHING_IOU, UNMATCHED
from curator.predictions.pairing import Pairing, pair_frame
from curator.predictions.predictions import require_predictions
from curator.predictions.rejections import are_rejected, rejection_tag

TEMPLATES = {
    MISSING: "No box for the predicted {predicted} ({confidence:.2f}) at {left:.0f}, {top:.0f}.",
    WRONG_CLASS: "Box {object} is {labelled}, but the model sees {predicted} ({confidence:.2f}).",
    MISPLACED: "Box {object} ({labelled}) lies off its prediction ({confidence:.2f}).",
    SPURIOUS: "The model sees no {labelled} in box {object}.",
}
_SAME_PLACE_IOU = 0.7


@dataclass(frozen=True, eq=False)
class Proposal:
    """One change to a record's boxes that the model speaks for."""

    record: int
    kind: str
    message: str
    """That of its finding."""
    confidence: float
    object: int | None
    """The box that it changes. A missing one has none."""
    corners: Floats
    class_: ObjectClass
    caption: str
    rejection: str
    """The tag that rejects it."""

    @property
    def action(self) -> str:
        verb = {MISSING: "Add", WRONG_CLASS: "Change class to", MISPLACED: "Move", SPURIOUS: "Delete"}[
            self.kind
        ]
        return f"{verb} {self.caption}"

    def is_same_change(self, other: Self) -> bool:
        is_alike = self.kind == other.kind and self.class_ == other.class_
        return is_alike and np.allclose(self.corners, other.corners)

    def edit(self, frame: Frame) -> Edit:
        """Make the edit that accepts it, given its record's first frame."""
        editor = Editor(frame)
        objects = self.accept(editor)
        return Edit.of_guess(self.action, self.record, editor, objects)

    def accept(self, editor: Editor) -> list[int]:
        """Make the change, and return the objects that are the model's by it."""
        if self.object is None:
            return [editor.add_box(_inside(self.corners, editor), self.class_.key, self.class_.name)]
        if self.kind == SPURIOUS:
            editor.delete([self.object])
            return []
        if self.kind == MISPLACED:
            editor.move_box(self.object, _inside(self.corners, editor))
        elif self.class_.key is not None:
            editor.set_class([self.object], self.class_.key, self.class_.name)
        return [self.object]


def wording(pairing: Pairing, doubts: Doubts, kind: str) -> tuple[Ints, dict[str, Array]]:
    """Return the rows of one kind of doubt, and the values that its template names."""
    rows = np.flatnonzero(doubts.kinds == KINDS.index(kind))
    captions = np.array(
        [pairing.classes.caption(each) for each in range(len(pairing.classes.classes))], object
    )
    values: dict[str, Array] = {"score": doubts.scores[rows]}
    if kind != SPURIOUS:
        predicted = pairing.predicted.take(doubts.predictions[rows])
        values |= {"predicted": captions[predicted.classes], "confidence": predicted.scores}
        values |= {"left": predicted.corners[:, 0], "top": predicted.corners[:, 1]}
    if kind != MISSING:
        truth = pairing.truth.take(doubts.labels[rows])
        values |= {"labelled": captions[truth.classes], "object": truth.objects}
    return rows, values


def proposals_for(pairing: Pairing, marks: Marks | None) -> list[Proposal]:
    """List what the model would change in one record, the most confident first."""
    doubts = find_doubts(pairing, Calibration(), are_rejected(pairing, marks))
    proposals = []
    for kind in KINDS:
        rows, values = wording(pairing, doubts, kind)
        for position, row in enumerate(rows.tolist()):
            message = TEMPLATES[kind].format_map({name: each[position] for name, each in values.items()})
            proposals.append(_proposal(pairing, kind, message, doubts.predictions[row], doubts.labels[row]))
    return sorted(proposals, key=lambda proposal: -proposal.confidence)


def open_proposals(snapshot: Snapshot, marks: Marks, number: int) -> list[Proposal]:
    """List the proposals for one record that have been neither accepted nor rejected."""
    pairing = pair_frame(require_predictions(snapshot), number, snapshot.frame(number))
    proposals = [] if pairing is None else proposals_for(pairing, marks)
    return [each for each in proposals if number not in marks.get(each.rejection, ())]


def _proposal(pairing: Pairing, kind: str, message: str, prediction: int, label: int) -> Proposal:
    is_predicted = prediction != UNMATCHED
    boxes, row = (pairing.predicted, prediction) if is_predicted else (pairing.truth, label)
    return Proposal(
        int(boxes.records[row]),
        kind,
        message,
        float(pairing.predicted.scores[prediction]) if is_predicted else 0.0,
        None if label == UNMATCHED else int(pairing.truth.objects[label]),
        boxes.corners[row],
        pairing.classes.classes[boxes.classes[row]],
        pairing.classes.caption(boxes.classes[row]),
        rejection_tag(pairing, prediction) if is_predicted else DISMISSED + SPURIOUS,
    )


def accept_all(
    snapshot: Snapshot,
    marks: Marks,
    confidence: float,
    within: Ints | None = None,
    progress: Progress = SILENT,
) -> Edit:
    """Add every prediction from a confidence on that has no box yet. No box that exists is changed."""
    predictions = require_predictions(snapshot)
    detections = predictions.detections
    records = np.setdiff1d(detections.records[detections.scores >= confidence], snapshot.dropped)
    records = records[records < len(snapshot)] if within is None else np.intersect1d(records, within)
    places: dict[int, tuple[Place, ...]] = {}

    def add_missing(editor: Editor, number: int) -> None:
        pairing = pair_frame(predictions, number, editor.frame)
        if pairing is None:
            return
        singles = pairing.truth.take(~pairing.truth.is_crowd)
        boxes = [
            (corners, pairing.classes.classes[class_])
            for corners, class_ in zip(singles.corners, singles.classes, strict=True)
        ]
        added = []
        for proposal in proposals_for(pairing.with_confidence(confidence), marks):
            if proposal.kind == MISSING and not _repeats(proposal, boxes):
                added += proposal.accept(editor)
                boxes.append((proposal.corners, proposal.class_))
        places[number] = places_of(editor, added)

    title = f"Add predictions from {confidence:.2f} on{GUESS_ENDING}"
    edit = edit_frames(title, snapshot, dict.fromkeys(records.tolist(), (0,)), add_missing, progress)
    return edit.with_guesses(places)


def _repeats(proposal: Proposal, boxes: list[tuple[Floats, ObjectClass]]) -> bool:
    """Whether a proposal is a second guess at an object that has its box."""
    ious = iou(proposal.corners, np.reshape([corners for corners, _ in boxes], (-1, 4)))
    limits = [MATCHING_IOU if class_ == proposal.class_ else _SAME_PLACE_IOU for _, class_ in boxes]
    return bool((ious >= limits).any())


def _inside(corners: Floats, editor: Editor) -> Floats:
    return np.asarray(corners.clip(0, np.tile(editor.annotation.size, 2)))
