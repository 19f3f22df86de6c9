"""What `embed` and `predict` share: their options, choosing the records, and asking before a download."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from curator.cli.documents import confirm_layout
from curator.cli.handover import print_remarks
from curator.cli.output import printable, progress_bar
from curator.errors import CuratorError

if TYPE_CHECKING:
    from curator.arrays import Ints
    from curator.document import Document
    from curator.jobs.executors import Executor
    from curator.models.runner import Runner

Sample = Annotated[
    int | None,
    Option(metavar="N", min=1, help="Only this many records, drawn at random. Each run draws the same."),
]
Yes = Annotated[bool, Option("--yes", "-y", help="Download the model without asking.")]


def chosen_records(document: Document, where: str, sample: int | None, cluster: Executor | None) -> Ints:
    """Scan the dataset, and list the records to run the model on."""
    from curator.document.query import query_for
    from curator.models.passes import choose_records

    confirm_layout(document, cluster)
    with progress_bar("Filtering") as progress:
        matching = query_for(document.snapshot, progress, cluster).select(where) if where else None
    return choose_records(document.snapshot, matching, sample)


@contextmanager
def running(name: str, yes: bool, cluster: Executor | None) -> Iterator[Runner]:
    """Get a model ready, and end its process afterwards."""
    from curator.models.catalogue import Download, download_model, find_model
    from curator.models.runner import Runner
    from curator.models.worker import Worker

    with Worker() as worker:
        model = find_model(worker, name)
        if isinstance(model, Download):
            _announce(f"Curator will download {model}.", yes)
            with progress_bar("Downloading") as progress:
                model = download_model(worker, model, progress)
        if cluster and model.cluster_terms:
            _announce(model.cluster_terms, yes)
        yield Runner(worker, model, cluster)


def _announce(download: str, yes: bool) -> None:
    """Say what will be fetched. On a terminal, ask. A script has chosen the model by running the command."""
    if yes or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        print_remarks([download])
    elif not typer.confirm(f"{printable(download)} Go on?", default=True, err=True):
        raise CuratorError("Nothing was downloaded.")
