"""`curator apply`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from curator.cli.documents import open_for_command
from curator.cli.handover import take_files
from curator.cli.options import (
    LabelMap,
    LayoutName,
    MessageName,
    Paths,
    Proto,
    ReviewFile,
    SkipUnmatched,
    YoloLines,
)
from curator.cli.output import printable, progress_bar
from curator.cli.remedies import explain
from curator.errors import CuratorError
from curator.text import counted


def apply(
    paths: Paths,
    edits: Annotated[Path | None, Option(metavar="FILE", help="An edits file (JSON Lines).")] = None,
    review: ReviewFile = None,
    skip_unmatched: SkipUnmatched = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Tell what would change, and write nothing.")] = False,
    start_format: Annotated[
        str | None,
        Option(metavar="FORMAT", help="For a folder of bare photos: coco, yolo, voc or labelme."),
    ] = None,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Save the edits of an edits file or a review into the dataset itself, wholly or not at all."""
    from curator.save.unattended import save_edits

    if not (edits or review):
        raise CuratorError("Name the edits to apply, with --edits FILE or --review FILE.")
    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        remarks = take_files(document, review, edits, skip_unmatched, keep_layout=bool(layout or label_map))
        snapshot = document.snapshot
        if snapshot.history.is_modified and not dry_run:
            with progress_bar("Saving") as progress:
                remarks += save_edits(document, progress, start_format)
            remarks += filter(None, [snapshot.dataset.container.rewriting_note])
    changed = counted(len(snapshot.changed), "record")
    dropped = f"{len(snapshot.dropped):,}"
    if not snapshot.history.is_modified:
        outcome = "Nothing needed changing."
    elif dry_run:
        outcome = f"This would change {changed} of {snapshot.dataset.name}, and drop {dropped}."
    else:
        outcome = f"Changed {changed} of {snapshot.dataset.name}, and dropped {dropped}."
    for line in (*remarks, outcome):
        print(printable(explain(line)))
