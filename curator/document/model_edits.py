"""How edits bear on a model's work: they outdate what it said of an image, or take over its guesses."""

from collections.abc import Iterable

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.document.attachments import GONE, NewNumbers
from curator.document.edits import Edit, in_force
from curator.document.guesses import Guesses
from curator.document.history import History
from curator.document.renumbering import Renumber
from curator.document.snapshot import Snapshot
from curator.document.tags import MODEL_LABELLED, Marks, with_tag
from curator.messages.opaque import PAYLOAD


def changed_images(snapshot: Snapshot, since: History) -> Ints:
    """List the records whose image was written by an edit that was made, or taken back, since then."""
    image = {snapshot.layout.image.feature, PAYLOAD}
    undone, made = _undone_and_made(since, snapshot.history)
    steps = (step for edit in (*undone, *made) for step in edit.steps)
    return distinct(*(step.records for step in steps if not image.isdisjoint(step.operation.written)))


def forgetting(records: Ints) -> NewNumbers:
    """Make the renumbering that takes these records out of an attachment, and moves no other."""
    return lambda numbers: np.where(np.isin(numbers, records), GONE, numbers)


class GuessTags:
    """Keeps the tag `model-labelled` on the records of the edits in force whose titles end in “(model)”."""

    def __init__(self) -> None:
        self._tagged_otherwise: Ints = NO_INTS
        """The records that had the tag before any such edit, and so keep it."""

    def follow(self, marks: Marks, before: History, after: History) -> Marks:
        """Return the marks as they should be after a move in the history. Often they are the same object."""
        undone, made = _undone_and_made(before, after)
        gained = _guessed_records(made)
        lost = _guessed_records(undone)
        if len(gained):
            if len(tagged := np.intersect1d(gained, marks.get(MODEL_LABELLED, NO_INTS))):
                unexplained = np.setdiff1d(tagged, _guessed_records(in_force(before.done)))
                self._tagged_otherwise = distinct(self._tagged_otherwise, unexplained)
            marks = with_tag(marks, MODEL_LABELLED, gained, on=True)
        if len(lost):
            kept = distinct(self._tagged_otherwise, _guessed_records(in_force(after.done)))
            marks = with_tag(marks, MODEL_LABELLED, np.setdiff1d(lost, kept), on=False)
        return marks

    def renumber(self, renumber: Renumber) -> None:
        self._tagged_otherwise = np.sort(renumber(self._tagged_otherwise))


def follow_guesses(guesses: Guesses, before: History, after: History) -> Guesses:
    """Return the guesses as they should be after a move in the history. Often they are the same object."""
    undone, made = _undone_and_made(before, after)
    lost = {edit.id for edit in undone} & guesses.keys()
    gained = {edit.id: rows for edit in made if edit.is_guess and len(rows := edit.guesses)}
    if not lost and not gained:
        return guesses
    return {edit_id: rows for edit_id, rows in guesses.items() if edit_id not in lost} | gained


def _undone_and_made(before: History, after: History) -> tuple[set[Edit], set[Edit]]:
    """Return the edits that are no longer in force, and those that newly are."""
    old, new = map(set, after.difference(before))
    return old - new, new - old


def _guessed_records(edits: Iterable[Edit]) -> Ints:
    return distinct(*(edit.records for edit in edits if edit.is_guess))
