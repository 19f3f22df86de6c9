"""Taking the files of `--review` and `--edits` into a command's dataset."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from curator.cli.documents import confirm_layout
from curator.cli.output import printable, progress_bar

if TYPE_CHECKING:
    from curator.arrays import Ints
    from curator.document import Document
    from curator.jobs.executors import Executor
    from curator.layouts import Layout


def take_files(
    document: Document,
    review: Path | None,
    edits: Path | None = None,
    skip_unmatched: bool = False,
    keep_layout: bool = False,
    executor: Executor | None = None,
) -> list[str]:
    """Take in a review, and then an edits file. Returns what the user should know about them."""
    if not (review or edits):
        return []
    from curator.document.edits_file import read_edits
    from curator.document.review import is_review, read_review, take_review

    def confirmed_layout() -> Layout:
        confirm_layout(document, executor)
        return document.layout

    if edits and not review and is_review(edits):
        return take_files(document, edits, None, skip_unmatched, keep_layout, executor)
    remarks: list[str] = []
    document.note_inputs(review, edits)
    if review:
        confirm_layout(document, executor)
        with progress_bar("Reading the review") as progress:
            found = read_review(review, document.snapshot, progress, skip_unmatched, keep_layout)
        take_review(document, found)
        document.share_marks()
        remarks += found.remarks
    if edits:
        with progress_bar("Reading the edits") as progress:
            snapshot = document.snapshot
            edit = read_edits(edits, snapshot, progress, confirmed_layout, skip_unmatched, remarks.append)
        document.apply(edit)
    return remarks


def print_remarks(remarks: Iterable[str]) -> None:
    """Print to stderr, which leaves the command's own output as it is."""
    for remark in remarks:
        print(printable(remark), file=sys.stderr)


def unwanted_findings(
    document: Document, checks: Iterable[str], where: str, executor: Executor | None = None
) -> dict[str, Ints]:
    """Return, by check, the records to report nothing of: dismissed, or outside the condition."""
    import numpy as np

    from curator.arrays import NO_INTS, distinct
    from curator.document.query import query_for
    from curator.document.tags import dismissals

    outside = NO_INTS
    if where:
        with progress_bar("Filtering") as progress:
            chosen = query_for(document.snapshot, progress, executor).select(where)
        outside = np.setdiff1d(np.arange(len(document.snapshot)), chosen)
    dismissed = dismissals(document.marks)
    return {check: distinct(outside, dismissed.get(check, NO_INTS)) for check in checks}
