"""`curator predict`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from curator.cli.documents import open_for_command, require_writable
from curator.cli.handover import print_remarks
from curator.cli.model_runs import Sample, Yes, chosen_records, running
from curator.cli.options import LabelMap, LayoutName, MessageName, Paths, Proto, Scheduler, Where, YoloLines
from curator.cli.output import printable, progress_bar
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
    from curator.document.query import query_for
    from curator.jobs.cluster import cluster_at
    from curator.models.catalogue import DETECTOR
    from curator.models.classes import parse_renames
    from curator.models.detection import detect
    from curator.models.detection_file import image_ids, write_detections
    from curator.models.extra import require_extra
    from curator.models.passes import require_input
    from curator.text import counted

    require_extra()
    model = model or DETECTOR
    renames = parse_renames(classes)
    cluster = cluster_at(scheduler)
    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        require_writable(out, document.snapshot)
        numbers = chosen_records(document, where, sample, cluster)
        require_input(document.snapshot, numbers)
        query = query_for(document.snapshot, executor=cluster)
        ids = image_ids(query, numbers)
        with running(model, yes, cluster) as runner, progress_bar("Predicting") as progress:
            detected = detect(runner, query, numbers, min_score, renames, progress)
        predictions = detected.predictions
        is_partial = len(predictions.covered) < len(query.snapshot)
        write_detections(out, predictions, ids, is_partial)
    print_remarks(map(explain, predictions.notes))
    if is_partial:
        print_remarks(
            ["Other tools will take a record that was left out for one in which nothing was found."]
        )
    found = f"{counted(len(predictions.detections), 'box')} in {counted(len(predictions.covered), 'image')}"
    print(printable(f"Found {found} with {model} ({detected.tally.cached:,} from the cache). Wrote {out}."))
