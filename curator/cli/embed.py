"""`curator embed`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from curator.cli.documents import open_for_command
from curator.cli.handover import print_remarks
from curator.cli.model_runs import Sample, Yes, matching_records, terminal_caller
from curator.cli.options import LabelMap, LayoutName, MessageName, Paths, Proto, Scheduler, Where, YoloLines
from curator.cli.output import printable


def embed(
    paths: Paths,
    model: Annotated[
        str | None, Option(metavar="NAME|FOLDER", help="A vision model, instead of DINOv2's small one.")
    ] = None,
    objects: Annotated[bool, Option("--objects", help="Embed each box, instead of each image.")] = False,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE.npy", help="Write a row for each record, or box.")
    ] = None,
    where: Where = "",
    sample: Sample = None,
    yes: Yes = False,
    scheduler: Scheduler = None,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Turn images or boxes into vectors, with a model. A second run takes what it can from the cache."""
    from curator.models.catalogue import EMBEDDER
    from curator.models.runs import Run, run_embedder
    from curator.text import counted

    model = model or EMBEDDER
    caller = terminal_caller(yes, scheduler)
    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        run = Run(model, matching_records(document, where, caller.cluster), sample, out)
        embedded = run_embedder(document.snapshot, run, caller, objects)
    print_remarks(embedded.tally.notes)
    count = counted(len(embedded.embeddings.records), "box" if objects else "image")
    summary = f"Embedded {count} with {model} ({embedded.tally.cached:,} from the cache)."
    print(printable(f"{summary} Wrote {out}." if out else summary))
