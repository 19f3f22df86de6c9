"""`curator add`: photos, or another dataset's records, saved at the end of a dataset."""

import sys
from typing import Annotated

from typer import Option

from curator.cli import options
from curator.cli.documents import open_for_command
from curator.cli.output import printable, progress_bar
from curator.text import counted

_FROM_HELP = "A photo, a folder of photos, a dataset or an annotation set. It may be given more than once."


def add(
    paths: options.Paths,
    others: Annotated[list[str], Option("--from", metavar="PATH", help=_FROM_HELP, show_default=False)],
    allow_loss: Annotated[
        bool, Option("--allow-loss", help="Add them even if converting loses something.")
    ] = False,
    layout: options.LayoutName = None,
    label_map: options.LabelMap = None,
    proto: options.Proto = None,
    message: options.MessageName = None,
    yolo_lines: options.YoloLines = None,
) -> None:
    """Add photos or records to a dataset, in its layout, and save it in place."""
    from curator.filling import add_paths
    from curator.save.in_place import require_saveable, save

    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        require_saveable(document.dataset)
        with progress_bar("Converting") as progress:
            addition = add_paths(document.snapshot, others, progress)
        if not allow_loss:
            addition.require_lossless()
        document.apply(addition.edit)
        with progress_bar("Saving") as progress:
            warnings = save(document, progress)
        for note in (*addition.notes, *warnings):
            print(printable(note), file=sys.stderr)
        print(printable(f"Added {counted(len(addition.edit.records), 'record')} to {document.dataset.name}."))
