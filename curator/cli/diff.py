"""`curator diff`"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from curator.cli.documents import open_for_command
from curator.cli.options import AsJson, LabelMap, LayoutName, MessageName, Proto, YoloLines
from curator.cli.output import print_json, print_rows, printable, progress_bar
from curator.remote import locate

if TYPE_CHECKING:
    from curator.compare.report import Diff, DifferingRecord

_DATASET = "a file, a folder, a glob in quotes, or name@N."


def diff(
    a: Annotated[str, Argument(metavar="A", help=f"The older version: {_DATASET}", show_default=False)],
    b: Annotated[str, Argument(metavar="B", help="The newer version, in any format.", show_default=False)],
    annotations_only: Annotated[
        bool,
        Option(
            "--annotations-only",
            help="Compare only images, classes and shapes, within the formats' precision.",
        ),
    ] = False,
    as_json: AsJson = False,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    layout_b: Annotated[
        str | None, Option("--layout-b", metavar="NAME|FILE", help="The layout of B, if it is not A's.")
    ] = None,
    label_map_b: Annotated[
        Path | None,
        Option("--label-map-b", metavar="FILE", parser=locate, help="The class names of B, if not A's."),
    ] = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Compare two versions of a dataset, whatever their order or format. Exits 1 if any record differs."""
    from curator.compare.comparison import compare
    from curator.compare.report import report

    with (
        open_for_command([a], layout, label_map, proto, message, yolo_lines) as ours,
        open_for_command(
            [b], layout_b or layout, label_map_b or label_map, proto, message, yolo_lines
        ) as theirs,
        progress_bar("Comparing") as progress,
    ):
        comparison = compare(ours.snapshot, theirs.snapshot, annotations_only, progress.part(0, 0.8))
        result = report(comparison, progress.part(0.8, 1))
    if as_json:
        print_json(asdict(result))
    else:
        _print_text(result)
    if result.differs:
        raise Exit(1)


def _print_text(result: Diff) -> None:
    for record in result.records:
        print(printable(_heading(record)))
        print_rows([(each.subject, f"{each.a}  ->  {each.b}") for each in record.differences], indent=2)
    if result.records:
        print()
    counts = {
        "same": result.same,
        "changed": result.changed,
        "added": result.added,
        "removed": result.removed,
    }
    print(", ".join(f"{count:,} {status}" for status, count in counts.items()))
    for note in result.notes:
        print(printable(note))


def _heading(record: DifferingRecord) -> str:
    places = [f"{side} {number}" for side, number in (("A", record.a), ("B", record.b)) if number is not None]
    words = [f"{record.status:<7}", " = ".join(places), record.name]
    if record.guessed:
        words.append(f"(a guess, by {record.paired_by})")
    return "  ".join(filter(None, words))
