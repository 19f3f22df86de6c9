"""`curator info`"""

from typing import Annotated

from typer import Option

from curator.cli.documents import open_for_command
from curator.cli.options import AsJson, LabelMap, LayoutName, MessageName, Paths, Proto, YoloLines
from curator.cli.output import print_json, print_rows, progress_bar
from curator.cli.remedies import explain


def info(
    paths: Paths,
    verify: Annotated[
        bool, Option("--verify", help="Check every checksum, and count only sound records.")
    ] = False,
    as_json: AsJson = False,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Say what a dataset is: container, message, layout, features and damage."""
    from curator.dataset.summary import describe_dataset

    with (
        open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document,
        progress_bar("Reading") as progress,
    ):
        facts = describe_dataset(document.dataset, document.layout, verify, progress)
    if imported := document.imported:
        facts["imported"] = {"format": imported.title, "notes": imported.notes}
    if as_json:
        print_json(facts)
        return
    rows = [(key, facts[key]) for key in ("container", "compression", "message", "dialect") if facts[key]]
    rows += [("imported", imported.title)] if imported else []
    rows += [
        ("sources", len(facts["sources"])),
        ("records", f"{facts['records']:,}"),
        ("layout", facts["layout"]),
    ]
    rows += [("", explain(reason)) for reason in facts["evidence"]]
    rows += [("not read", what) for what in facts["unread"]]
    rows += [("missing", name) for name in facts["missing_shards"][:20]]
    rows += [
        ("damage", f"{each['file']} at byte {each['offset']:,}: {each['reason']}") for each in facts["damage"]
    ]
    print_rows([*rows, ("features", "")])
    print_rows(facts["features"].items(), indent=2)
