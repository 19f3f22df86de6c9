"""Taking in embeddings and class probabilities, and going by them: wrong labels, look-alikes and outliers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from curator.document.history import History
from curator.errors import CuratorError
from curator.gui.commands import findings, viewing
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.state.view_state import Dock, Page
from curator.gui.widgets import prompts
from curator.jobs import Progress
from curator.messages import Kind
from curator.remote import is_remote

if TYPE_CHECKING:  # These are imported when they are first needed.
    from curator.document.query import Query
    from curator.embeddings.outliers import Outliers
    from curator.embeddings.ranking import Ranked
    from curator.embeddings.vectors import Embeddings

LABEL_CHECK = "label-suspect"
_BANNER = "embeddings"


def choose_file(context: Context) -> None:
    if path := file_dialogs.existing_file(context.parent, "Open Embeddings", "NumPy arrays (*.npy)"):
        read(context, path)


def choose_feature(context: Context) -> None:
    features = [name for name, kind in context.session.features.items() if kind is Kind.FLOAT]
    others = sorted(set(features) - set(context.session.layout.annotation_features))
    note = "A list of floats that has the same length in every record."
    first = next(iter(others), "")
    if name := prompts.ask_text(context.parent, "Embeddings from a Feature", "Feature", first, note, others):
        read(context, name)


def choose_probabilities(context: Context) -> None:
    kinds = "Probabilities (*.csv *.tsv *.npy)"
    if path := file_dialogs.existing_file(context.parent, "Open Class Probabilities", kinds):
        read_probabilities(context, path)


def take_dropped(context: Context, path: Path) -> bool:
    """Take a file if it holds embeddings or class probabilities. Returns whether it does."""
    session = context.session
    suffix = path.suffix.lower()
    if suffix not in (".npy", ".csv", ".tsv") or is_remote(path) or not path.is_file():
        return False
    if not session.is_open or session.document.dataset.message.holds_blobs:
        return False
    from curator.embeddings.probability_table import are_probabilities, begins_like_probabilities
    from curator.embeddings.reading import open_matrix

    if suffix != ".npy":
        if not begins_like_probabilities(path):
            return False
        read_probabilities(context, path)
        return True
    try:
        first_rows = open_matrix(path)[:16]
    except CuratorError:
        return False  # It may be a blob, such as a mean image.
    (read_probabilities if are_probabilities(first_rows).all() else read)(context, path)
    return True


def read(context: Context, source: str | Path) -> None:
    """Take embeddings from a file, or from the feature of this name."""

    def rank(query: Query, progress: Progress) -> Ranked:
        from curator.embeddings.ranking import take_embeddings
        from curator.embeddings.reading import read_embeddings

        embeddings = read_embeddings(source, query, progress.part(0, 0.1))
        return take_embeddings(embeddings, query, progress.part(0.1, 1))

    _rank_and_attach(context, rank, source)


def use(context: Context, embeddings: Embeddings, made_at: History) -> None:
    """Rank the labels by these embeddings of the images as they were at `made_at`, and attach both."""
    from curator.embeddings.ranking import take_embeddings

    _rank_and_attach(context, partial(take_embeddings, embeddings), None, made_at)


def read_probabilities(context: Context, path: Path) -> None:
    def rank(query: Query, progress: Progress) -> Ranked:
        from curator.embeddings import probabilities
        from curator.embeddings.ranking import Ranked

        opinions = probabilities.read_probabilities(path, query, progress)
        return Ranked({opinions.kind: opinions}, opinions.gaps)

    _rank_and_attach(context, rank, path)


def _rank_and_attach(
    context: Context,
    rank: Callable[[Query, Progress], Ranked],
    source: str | Path | None,
    made_at: History | None = None,
) -> None:
    """Without `made_at`, the rows are taken to be of the images on disk."""
    session = context.session
    if not session.downloads.permit(
        "Ranking labels", lambda: _rank_and_attach(context, rank, source, made_at)
    ):
        return
    snapshot = session.snapshot

    def work(progress: Progress) -> Ranked:
        from curator.document.query import query_for

        return rank(query_for(snapshot, progress.part(0, 0.1)), progress.part(0.1, 1))

    def attach(ranked: Ranked) -> None:
        with session.reporting_errors():
            if session.snapshot.dataset is not snapshot.dataset:
                raise CuratorError("The sources changed while the labels were ranked. Try again.")
            session.document.note_inputs(source)
            context.workspace.model_state.attach(ranked.changes, made_at or snapshot.history.as_saved)
            context.shell.dismiss_banner(_BANNER)
            if ranked.notes:
                context.shell.post_banner(_BANNER, " ".join(ranked.notes))
            if ranked.judges_labels:
                show_suspects(context)

    def refuse(error: BaseException) -> bool:
        if isinstance(error, CuratorError):
            session.refused.emit(str(error))
        return isinstance(error, CuratorError)

    session.jobs.start("Ranking labels", work, attach, refuse)


def show_suspects(context: Context) -> None:
    """List the records whose labels are in doubt, worst first, unless the user has moved on meanwhile."""

    def place() -> tuple[Page, int | None]:
        return context.workspace.view.page, context.session.record_selection.number

    asked_at = place()

    def choose() -> None:
        from curator.audit import CHECKS

        found = context.session.findings
        if found is None or not len(found.of_check(LABEL_CHECK)):
            context.session.status_message.emit("No label is in doubt.")
        elif place() == asked_at:  # Otherwise a key that is meant for one record would reach another.
            context.workspace.finding_selection.choose_check(CHECKS[LABEL_CHECK])
        else:
            context.session.status_message.emit("Click Suspect label to see the worst first.")

    context.shell.show_dock(Dock.FINDINGS)
    context.workspace.audit_state.when_reported(LABEL_CHECK, choose)


def take_suggestion(context: Context) -> None:
    """Give the current finding's record or box its suggested class, and go on to the next finding."""
    workspace = context.workspace
    session = context.session
    seen = workspace.finding_selection.current

    def relabel() -> None:
        from curator import audit
        from curator.audit.checks.labels import only_of_object

        found = session.findings
        if seen is None or seen.record is None or found is None or seen not in found.of_record(seen.record):
            return  # It was dealt with while the checks caught up.
        listing = only_of_object(found.listings[LABEL_CHECK], seen.object)
        only = replace(found, listings={LABEL_CHECK: listing})
        session.apply(audit.fix(session.snapshot, only, LABEL_CHECK, records=np.array([seen.record])))
        session.status_message.emit(f"Record {seen.record} has the suggested class.")
        if session.record_selection.number == seen.record:
            workspace.finding_selection.visit(seen)
            findings.step(context, 1)

    workspace.audit_state.when_reported(LABEL_CHECK, relabel, seen.record if seen else None)


def sort_by_outliers(context: Context) -> None:
    """Put first the records that are least like any other."""
    from curator.embeddings.outliers import Outliers, measure_outliers, outliers_kind
    from curator.embeddings.vectors import OBJECT_EMBEDDINGS, embeddings_of

    snapshot = context.session.snapshot
    embeddings = embeddings_of(snapshot) or embeddings_of(snapshot, OBJECT_EMBEDDINGS)
    assert embeddings is not None
    kind = outliers_kind(embeddings)
    known = snapshot.attachments.get(kind)

    def attach(outliers: Outliers) -> None:
        if embeddings_of(context.session.snapshot, embeddings.kind) is embeddings:
            context.workspace.model_state.attach({kind: outliers})
            _sort_by(context, outliers)

    if isinstance(known, Outliers):
        _sort_by(context, known)
    else:
        context.session.jobs.start(
            "Finding outliers", partial(measure_outliers, embeddings, snapshot), attach
        )


def _sort_by(context: Context, outliers: Outliers) -> None:
    context.workspace.query_state.refine(order_by=outliers.column, descending=True, subset=None)
    viewing.show_page(context, Page.GRID)
