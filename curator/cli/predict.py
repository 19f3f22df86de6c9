"""`curator predict`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from curator.cli.documents import open_for_command
from curator.cli.handover import print_remarks
from curator.cli.model_runs import Sample, Yes, matching_records, terminal_caller
from curator.cli.options import LabelMap, LayoutName, MessageName, Paths, Proto, Scheduler, Where, YoloLines
from curator.cli.output import printable
from curator.cli.remedies import explain


def predict(
    paths: Paths,
    out: Annotated[Path, Option("--out", "-o", metavar="FILE.json", help="Where to write COCO results.")],
    model: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER", help="An object detector, instead of DETR with a ResNet-50."),
    ] = None,
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out the boxes that score less.")] = 0.05,
    classes: Annotated[
        str, Option(metavar="THEIRS=OURS,…", help="Pair the classes whose names differ, as in tv=monitor.")
    ] = "",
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
    """Find boxes with an object detector. A second run takes what it can from the cache."""
    from curator.models.catalogue import DETECTOR
    from curator.models.classes import parse_renames
    from curator.models.runs import Run, run_detector
    from curator.text import counted

    model = model or DETECTOR
    caller = terminal_caller(yes, scheduler)
    renames = parse_renames(classes)
    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        run = Run(model, matching_records(document, where, caller.cluster), sample, out)
        detected = run_detector(document.snapshot, run, caller, min_score, renames)
    predictions = detected.predictions
    print_remarks(map(explain, predictions.notes))
    if detected.is_partial:
        print_remarks(
            ["Other tools will take a record that was left out for one in which nothing was found."]
        )
    found = f"{counted(len(predictions.detections), 'box')} in {counted(len(predictions.covered), 'image')}"
    print(printable(f"Found {found} with {model} ({detected.tally.cached:,} from the cache). Wrote {out}."))
