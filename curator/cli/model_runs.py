"""What `embed` and `predict` share: their options, choosing the records, and asking before a download."""

from __future__ import annotations

import sys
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
    from curator.models.runner import Caller

Sample = Annotated[
    int | None,
    Option(metavar="N", min=1, help="Only this many records, drawn at random. Each run draws the same."),
]
Yes = Annotated[bool, Option("--yes", "-y", help="Download the model without asking.")]


def matching_records(document: Document, where: str, cluster: Executor | None) -> Ints | None:
    """Scan the dataset, and list the records that meet the condition. None stands for all."""
    from curator.document.query import query_for

    confirm_layout(document, cluster)
    with progress_bar("Filtering") as progress:
        return query_for(document.snapshot, progress, cluster).select(where) if where else None


def terminal_caller(yes: bool, scheduler: str | None) -> Caller:
    """Have a run ask and show its progress on the terminal. Without the extra, refuse at once."""
    from curator.jobs.cluster import cluster_at
    from curator.models.extra import require_extra
    from curator.models.runner import Caller

    require_extra()
    return Caller(partial(_announce, yes=yes), cluster_at(scheduler), progress_bar)


def _announce(download: str, yes: bool) -> None:
    """Say what will be fetched. On a terminal, ask. A script has chosen the model by running the command."""
    if yes or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        print_remarks([download])
    elif not typer.confirm(f"{printable(download)} Go on?", default=True, err=True):
        raise CuratorError("Nothing was downloaded.")
