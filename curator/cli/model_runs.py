"""What `embed` and `predict` share: their options, choosing the records, and asking before a download."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager
from functools import partial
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


def running(name: str, yes: bool, cluster: Executor | None) -> AbstractContextManager[Runner]:
    """Get a model ready, and end its process afterwards."""
    from curator.models import runner

    return runner.running(name, partial(_announce, yes=yes), cluster, partial(progress_bar, "Downloading"))


def _announce(download: str, yes: bool) -> None:
    """Say what will be fetched. On a terminal, ask. A script has chosen the model by running the command."""
    if yes or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        print_remarks([download])
    elif not typer.confirm(f"{printable(download)} Go on?", default=True, err=True):
        raise CuratorError("Nothing was downloaded.")
