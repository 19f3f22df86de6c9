"""`curator evaluate`"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from curator.cli.documents import open_for_command
from curator.cli.options import AsJson, LabelMap, LayoutName, MessageName, Paths, Proto, Where, YoloLines
from curator.cli.output import print_json, print_rows, printable, progress_bar
from curator.text import counted

if TYPE_CHECKING:
    from curator.document import Document
    from curator.predictions.evaluation import Evaluation

PREDICTIONS_HELP = (
    "COCO results, a folder of YOLO text with confidences, or the features image/detection. "
    "Repeat it for several files of one kind."
)
SkipUnpredicted = Annotated[
    bool, Option("--skip-unpredicted", help="The model was not run on the records that have no prediction.")
]


def evaluate(
    paths: Paths,
    predictions: Annotated[list[Path], Option(metavar="FILE", help=PREDICTIONS_HELP, show_default=False)],
    confidence: Annotated[
        float, Option(metavar="NUMBER", help="Count true and false positives from this confidence on.")
    ] = 0.5,
    skip_unmatched: Annotated[
        bool, Option("--skip-unmatched", help="Leave out predictions for images or classes that are missing.")
    ] = False,
    skip_unpredicted: SkipUnpredicted = False,
    as_json: AsJson = False,
    where: Where = "",
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Measure a detector against the labels: COCO's mAP, and figures for each class."""
    from curator.document.query import query_for
    from curator.predictions import evaluation

    evaluation.require_confidence(confidence)
    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        attach_predictions(document, predictions, skip_unmatched, skip_unpredicted)
        with progress_bar("Evaluating") as progress:
            query = query_for(document.snapshot)
            result = evaluation.evaluate(query, confidence, query.select(where), progress)
    if as_json:
        _print_json(result)
    else:
        _print_text(result)


def attach_predictions(
    document: Document, paths: list[Path], skip_unmatched: bool, skip_unpredicted: bool
) -> tuple[str, ...]:
    """Read predictions and attach them. Returns what was left out or had to be assumed."""
    from curator.predictions.reading import load_predictions

    with progress_bar("Reading predictions") as progress:
        return load_predictions(document, paths, skip_unmatched, skip_unpredicted, progress).notes


def _print_json(result: Evaluation) -> None:
    from curator.predictions.evaluation import NOTHING

    names = {NOTHING: None} | {position: each.name for position, each in enumerate(result.classes)}
    confusions = [
        {"labelled": names[labelled], "predicted": names[predicted], "count": len(records)}
        for (labelled, predicted), records in sorted(result.confusions.items())
    ]
    print_json(asdict(result) | {"confusions": confusions})


def _print_text(result: Evaluation) -> None:
    from curator.predictions.evaluation import figure_text

    table = [("Class", ["Labels", "AP", "AP50", "True", "False", "Missed"])]
    for each in result.classes:
        counts = [f"{count:,}" for count in (each.true_positives, each.false_positives, each.misses)]
        table.append((each.name, [f"{each.labels:,}", figure_text(each.ap), figure_text(each.ap50), *counts]))
    print_rows((name, " ".join(cell.rjust(8) for cell in cells)) for name, cells in table)
    print(f"\nTrue, false and missed are at IoU 0.5, from confidence {result.confidence:g} on.")
    for note in result.notes:
        print(printable(note))
    means = (
        f"mAP {figure_text(result.map)}, mAP50 {figure_text(result.map50)}, mAP75 {figure_text(result.map75)}"
    )
    print(f"{means}, over {counted(result.records, 'record')}.")
