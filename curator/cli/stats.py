"""`curator stats`"""

from typing import Any

from curator.cli.documents import open_for_command
from curator.cli.handover import print_remarks, take_files
from curator.cli.options import (
    AsJson,
    LabelMap,
    LayoutName,
    MessageName,
    Paths,
    Proto,
    ReviewFile,
    Scheduler,
    SkipUnmatched,
    Where,
    YoloLines,
)
from curator.cli.output import print_json, print_rows, progress_bar

_LISTED = 30


def stats(
    paths: Paths,
    where: Where = "",
    as_json: AsJson = False,
    review: ReviewFile = None,
    skip_unmatched: SkipUnmatched = False,
    scheduler: Scheduler = None,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Count the records, labels and classes, and summarise every feature."""
    from curator.document.query import query_for
    from curator.jobs.cluster import cluster_at

    cluster = cluster_at(scheduler)
    with open_for_command(paths, layout, label_map, proto, message, yolo_lines) as document:
        remarks = take_files(document, review, None, skip_unmatched, bool(layout or label_map), cluster)
        with progress_bar("Scanning") as progress:
            query = query_for(document.snapshot, progress.part(0, 0.8), cluster)
            document.adopt_layout(query.snapshot.layout)  # The scan may have widened it.
            facts = query.statistics(where, progress.part(0.8, 1))
    print_remarks(remarks)
    damage = query.on_disk.damage
    if as_json:
        stretches = [
            {"file": str(each.file), "offset": each.offset, "reason": each.reason} for each in damage
        ]
        print_json(facts | {"damage": stretches})
        return
    totals = [("records", f"{facts['records']:,}")]
    totals += [(key, f"{facts[key]:,}") for key in ("unsound", "boxes") if facts[key]]
    print_rows([*totals, *(("damage", each) for each in damage[:_LISTED])])
    for title, names in (("labels", document.layout.label.names), ("classes", {})):
        if counts := facts[title]:
            print(title)
            commonest = sorted(counts, key=counts.get, reverse=True)[:_LISTED]
            rows = [(f"{key} {names.get(key, '')}".strip(), f"{counts[key]:,}") for key in commonest]
            print_rows(rows, indent=2)
            if len(counts) > _LISTED:
                print(f"  and {len(counts) - _LISTED:,} more, which --json lists")
    if facts["features"]:
        print("features")
        print_rows(
            [(name, _describe_feature(summary)) for name, summary in facts["features"].items()], indent=2
        )


def _describe_feature(summary: dict[str, Any]) -> str:
    lengths = "–".join(dict.fromkeys(f"{summary[key]:,}" for key in ("shortest", "longest")))
    parts = [f"{summary['kind']} × {lengths}"]
    if "min" in summary:
        parts.append(f"from {summary['min']:.7g} to {summary['max']:.7g}, mean {summary['mean']:.4g}")
    if "distinct" in summary:
        parts.append(f"{summary['distinct']:,} distinct, such as {next(iter(summary['commonest']))[:40]!r}")
    parts += [
        f"{summary[key]:,} {key.replace('_', ' ')}" for key in ("not_finite", "missing") if summary.get(key)
    ]
    if "skipped" in summary:
        parts.append(f"leaving out {summary['skipped']:,} that are long, binary, unread or of another kind")
    return ", ".join(parts)
