"""Running a model on the open dataset, for embeddings or predictions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from curator.arrays import Ints
from curator.document import Snapshot
from curator.document.confirmation import confirmed
from curator.document.history import History
from curator.gui.commands import embeddings, predictions
from curator.gui.commands.context import Context
from curator.gui.commands.model_access import has_extra, with_model
from curator.gui.state.remedies import explain
from curator.gui.widgets.message_boxes import ask
from curator.jobs import Progress
from curator.jobs.cluster import cluster_at

if TYPE_CHECKING:
    from curator.gui.dialogs.run_model import RunModelDialog
    from curator.models.catalogue import Model
    from curator.models.detection import Detected
    from curator.models.embedding import Embedded
    from curator.models.runner import Runner

T = TypeVar("T")
_BANNER = "model run"


def compute_embeddings(context: Context) -> None:
    """Ask what to embed and with which model, and then rank the labels by the result."""
    from curator.gui.dialogs.run_model import EmbedDialog
    from curator.models.catalogue import EMBEDDER
    from curator.models.embedding import embed

    if not _may_run(context, "Embedding", compute_embeddings):
        return
    settings = context.workspace.settings
    has_boxes = context.session.layout.boxes is not None
    dialog = EmbedDialog(context.parent, settings.get("embedder", EMBEDDER), _scopes(context), has_boxes)

    def work(runner: Runner, snapshot: Snapshot, numbers: Ints, progress: Progress) -> Embedded:
        return embed(runner, snapshot, numbers, dialog.objects, progress)

    def done(embedded: Embedded, made_at: History) -> None:
        settings.set("embedder", dialog.model)
        _show_notes(context, embedded.tally.notes)
        embeddings.use(context, embedded.embeddings, made_at)

    _run(context, "Embedding", dialog, work, done)


def run_detector(context: Context) -> None:
    """Ask for a detector, and show what it finds as predictions."""
    from curator.document.query import query_for
    from curator.gui.dialogs.run_model import DetectDialog
    from curator.models.catalogue import DETECTOR
    from curator.models.detection import detect

    if not _may_run(context, "Detecting", run_detector):
        return
    settings = context.workspace.settings
    dialog = DetectDialog(context.parent, settings.get("detector", DETECTOR), _scopes(context))

    def work(runner: Runner, snapshot: Snapshot, numbers: Ints, progress: Progress) -> Detected:
        query = query_for(snapshot, progress.part(0, 0), runner.cluster)
        return detect(runner, query, numbers, renames=dialog.renames, progress=progress)

    def done(detected: Detected, made_at: History) -> None:
        settings.set("detector", dialog.model)
        predictions.use(context, detected.predictions, made_at)

    _run(context, "Detecting", dialog, work, done)


def _may_run(context: Context, purpose: str, command: Callable[[Context], None]) -> bool:
    return has_extra(context) and context.session.downloads.permit(purpose, lambda: command(context))


def _scopes(context: Context) -> dict[str, Ints | None]:
    """Name the sets of records that a model could run on, the likeliest first. None stands for all."""
    scopes: dict[str, Ints | None] = {}
    matches = context.workspace.query_state.matches
    if matches is not None and context.workspace.query_state.filter.narrows:
        scopes[f"Those that the filter shows ({len(matches):,})"] = matches
    scopes["All"] = None
    if len(selection := context.session.record_selection.selection):
        scopes[f"Those selected ({len(selection):,})"] = np.array(selection)
    return scopes


def _run(
    context: Context,
    title: str,
    dialog: RunModelDialog,
    work: Callable[[Runner, Snapshot, Ints, Progress], T],
    done: Callable[[T, History], None],
) -> None:
    """Show the dialog, get its model, and do the work in a job.

    A save cancels the job, so the records cannot be renumbered under it.
    """
    from curator.models.passes import choose_records
    from curator.models.runner import Runner
    from curator.models.worker import Worker

    session = context.session
    cluster = cluster_at(context.workspace.settings.scheduler)

    def start(model: Model) -> None:
        terms = model.cluster_terms if cluster else ""
        if terms and not ask(context.parent, "Run the model on the cluster?", terms, "Run"):
            return
        snapshot = session.snapshot

        def job(progress: Progress) -> T:
            scanned = confirmed(snapshot, progress.part(0, 0), cluster)
            numbers = choose_records(scanned, dialog.numbers, dialog.sample)
            with Worker() as worker:  # Of its own, so that it holds up no tool, and gives its memory back.
                return work(Runner(worker, model, cluster), scanned, numbers, progress)

        def finish(result: T) -> None:
            with session.reporting_errors():
                done(result, snapshot.history)

        session.jobs.start(title, job, finish)

    if dialog.run():
        with_model(context, dialog.model, start)


def _show_notes(context: Context, notes: Sequence[str]) -> None:
    context.shell.dismiss_banner(_BANNER)
    if notes:
        context.shell.post_banner(_BANNER, " ".join(map(explain, notes)))
