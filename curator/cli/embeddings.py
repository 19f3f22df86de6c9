"""The options that bring embeddings or class probabilities to a command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from curator.cli.handover import print_remarks
from curator.cli.output import progress_bar
from curator.errors import CuratorError

if TYPE_CHECKING:
    from curator.document import Document
    from curator.jobs.executors import Executor

EmbeddingsSource = Annotated[
    str | None,
    Option(
        "--embeddings", metavar="FILE|FEATURE", help="A .npy with a row for each record or box, or a feature."
    ),
]
ProbabilitiesFile = Annotated[
    Path | None,
    Option("--probabilities", metavar="FILE", help="A classifier's probabilities, as CSV or .npy."),
]


def attach_embeddings(document: Document, source: str | None, executor: Executor | None) -> None:
    """Attach embeddings, if any are named, without ranking labels."""
    if not source:
        return
    from curator.document.query import query_for
    from curator.embeddings.reading import guesses_about, read_embeddings, readings_of

    with progress_bar("Reading embeddings") as progress:
        query = query_for(document.snapshot, progress.part(0, 0.5), executor)
        embeddings = read_embeddings(source, query, progress.part(0.5, 1))
    document.attach({each.kind: each for each in readings_of(embeddings, query)}, document.history.as_saved)
    print_remarks(guesses_about(embeddings, query))
    document.note_inputs(source)


def attach_opinions(
    document: Document, source: str | None, probabilities: Path | None, executor: Executor | None
) -> None:
    """Judge the labels by embeddings or by probabilities, if either is named."""
    if source and probabilities:
        raise CuratorError("Give --embeddings or --probabilities, not both.")
    if not source and not probabilities:
        return
    from curator.document.query import query_for
    from curator.embeddings.probabilities import read_probabilities
    from curator.embeddings.ranking import rank_labels
    from curator.embeddings.reading import read_embeddings

    with progress_bar("Ranking labels") as progress:
        query = query_for(document.snapshot, progress.part(0, 0.1), executor)
        if probabilities:
            opinions = read_probabilities(probabilities, query, progress.part(0.1, 1))
        else:
            embeddings = read_embeddings(source or "", query, progress.part(0.1, 0.2))
            opinions = rank_labels(embeddings, query, progress.part(0.2, 1))
    document.attach({opinions.kind: opinions}, document.history.as_saved)
    document.note_inputs(source, probabilities)
