"""Loading a detector's predictions, and accepting or rejecting them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from curator.document import Edit, Snapshot
from curator.document.history import History
from curator.errors import CuratorError, Remedy
from curator.gui.commands.context import Context, Offers
from curator.gui.dialogs import file_dialogs
from curator.gui.state.long_edits import apply_when_ready
from curator.gui.state.view_state import Dock
from curator.gui.widgets import message_boxes
from curator.jobs import Progress
from curator.remote import is_remote
from curator.text import counted

if TYPE_CHECKING:  # These are imported when predictions are first loaded.
    from curator.predictions.predictions import Predictions


def take_dropped(context: Context, paths: Sequence[Path]) -> bool:
    """Load dropped files if they are predictions for the open dataset. Returns whether they were."""
    if not context.session.is_open or not paths or any(map(is_remote, paths)):
        return False
    from curator.predictions.formats import are_predictions

    if not are_predictions(paths):
        return False
    load(context, paths)
    return True


def choose_file(context: Context) -> None:
    """Ask for COCO results, or for any one of a folder's YOLO files."""
    path = file_dialogs.existing_file(context.parent, "Open Predictions", "Predictions (*.json *.txt)")
    if path:
        load(context, [path.parent if path.suffix.lower() == ".txt" else path])


def load_features(context: Context) -> None:
    from curator.predictions.formats import FEATURES

    load(context, [Path(FEATURES)])


def load(
    context: Context, paths: Sequence[Path], skip_unmatched: bool = False, skip_unpredicted: bool = False
) -> None:
    """Read predictions in a job, and show them."""
    session = context.session
    again = partial(load, context, paths, skip_unmatched=skip_unmatched, skip_unpredicted=skip_unpredicted)
    if not session.downloads.permit("Reading predictions", again):
        return
    snapshot = session.snapshot

    def read(progress: Progress) -> Predictions:
        from curator.document.query import query_for
        from curator.predictions.reading import read_predictions

        query = query_for(snapshot, progress.part(0, 0.5))
        return read_predictions(paths, query, skip_unmatched, skip_unpredicted, progress.part(0.5, 1))

    def show(predictions: Predictions) -> None:
        with session.reporting_errors():
            if not session.is_open or session.snapshot.dataset is not snapshot.dataset:
                raise CuratorError("The dataset changed meanwhile. Load the predictions again.")
            session.document.note_inputs(*paths)
            offers: Offers = {}
            if predictions.covers_unpredicted and not skip_unpredicted:
                offers = {"Leave Those Out": partial(again, skip_unpredicted=True)}
            use(context, predictions, snapshot.history.as_saved, offers)

    def offer_to_skip(error: BaseException) -> bool:
        if not isinstance(error, CuratorError) or error.remedy is not Remedy.SKIP_UNMATCHED:
            return False
        session.jobs.forget(job)
        if message_boxes.ask(context.parent, "Load the predictions that fit?", str(error), "Load the Rest"):
            again(skip_unmatched=True)
        return True

    job = session.jobs.start("Reading predictions", read, show, offer_to_skip)


def use(context: Context, predictions: Predictions, made_at: History, offers: Offers | None = None) -> None:
    """Attach predictions for the images as they were at `made_at`, and show their panel."""
    from curator.predictions.predictions import PREDICTIONS

    context.session.document.share_marks()  # Attaching runs the checks, which need the rejections.
    context.workspace.model_state.attach({PREDICTIONS: predictions}, made_at)
    context.shell.show_dock(Dock.PREDICTIONS)
    context.shell.dismiss_banner(PREDICTIONS)
    if predictions.notes:
        context.shell.post_banner(PREDICTIONS, " ".join(predictions.notes), offers)
    count = counted(len(predictions.detections), "prediction")
    context.session.status_message.emit(f"Loaded {count}. Check (F7) lists the doubtful boxes, worst first.")


def accept(context: Context) -> None:
    """Make the change that is proposed, as an ordinary edit. A new object is selected, ready to outline."""
    state = context.workspace.prediction_state
    proposal = state.proposal
    shown = context.session.shown
    assert proposal is not None
    assert shown is not None
    edit = proposal.edit(shown.frame)
    context.session.apply(edit)
    if proposal.object is None:
        context.session.object_selection.select([len(shown.frame.annotation)])
    context.session.status_message.emit(edit.title)


def skip(context: Context) -> None:
    """Go on to the record's next proposal, and select the object that it would change."""
    state = context.workspace.prediction_state
    state.skip()
    assert state.proposal is not None
    context.session.object_selection.select([] if state.proposal.object is None else [state.proposal.object])


def reject(context: Context) -> None:
    """Never propose this change again."""
    proposal = context.workspace.prediction_state.proposal
    shown = context.session.shown
    assert proposal is not None
    assert shown is not None
    context.session.mark(proposal.rejection, np.array([shown.number]), on=True)
    context.session.status_message.emit("Rejected. Check ▸ Bring Back Dismissed takes that back.")


def accept_all(context: Context) -> None:
    """Add every prediction on show that has no box yet, in the records that the filter lists."""
    from curator.predictions import proposals

    session = context.session
    state = context.workspace.prediction_state
    assert state.predictions is not None
    confidence = state.predictions.confidence
    records = session.record_selection.view.numbers()
    marks = session.document.marks
    question = f"Accept all predictions from confidence {confidence:.2f} on?"
    detail = (
        f"In the {counted(len(records), 'record')} on show, each that has no box yet becomes one. "
        "No box is moved or deleted, and one Undo takes it all back."
    )
    if not message_boxes.ask(context.parent, question, detail, "Accept All"):
        return

    def make(snapshot: Snapshot, progress: Progress) -> Edit:
        return proposals.accept_all(snapshot, marks, confidence, records, progress)

    apply_when_ready(session, "Accepting predictions", make)
