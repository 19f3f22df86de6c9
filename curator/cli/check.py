"""`curator check`"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from curator.cli.documents import open_for_command, require_writable
from curator.cli.embeddings import EmbeddingsSource, ProbabilitiesFile, attach_opinions
from curator.cli.evaluate import PREDICTIONS_HELP, SkipUnpredicted, attach_predictions
from curator.cli.handover import print_remarks, take_files, unwanted_findings
from curator.cli.options import (
    PATHS_HELP,
    AsJson,
    LabelMap,
    LayoutName,
    MessageName,
    Proto,
    ReviewFile,
    Scheduler,
    SkipUnmatched,
    Where,
    YoloLines,
)
from curator.cli.output import print_json, print_rows, printable, progress_bar
from curator.cli.remedies import explain
from curator.errors import CuratorError, explaining
from curator.text import counted

if TYPE_CHECKING:
    from curator.arrays import Ints
    from curator.audit import Audit, Findings
    from curator.document import Snapshot

FOUND_ERRORS = 1
_SHOWN = 5
_NAMES = "Names or patterns such as 'box-*', with commas between them."


def check(
    paths: Annotated[list[str] | None, Argument(metavar="PATH…", help=PATHS_HELP, show_default=False)] = None,
    only: Annotated[list[str] | None, Option(metavar="CHECKS", help=f"Run only these. {_NAMES}")] = None,
    skip: Annotated[list[str] | None, Option(metavar="CHECKS", help="Leave these out.")] = None,
    no_pixels: Annotated[
        bool, Option("--no-pixels", help="Leave out the checks that decode images.")
    ] = False,
    threshold: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Set a threshold, as in box-duplicate.iou=0.7. Can be repeated."),
    ] = None,
    list_: Annotated[bool, Option("--list", help="List the checks and their thresholds.")] = False,
    against: Annotated[
        list[str] | None, Option(metavar="PATH", help="Find the pictures that this dataset holds too.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 on warnings too.")] = False,
    fix_edits: Annotated[
        Path | None, Option(metavar="FILE", help="Write the fixes as an edits file, for `curator apply`.")
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report with pictures.")] = None,
    embeddings: EmbeddingsSource = None,
    probabilities: ProbabilitiesFile = None,
    predictions: Annotated[list[Path] | None, Option(metavar="FILE", help=PREDICTIONS_HELP)] = None,
    skip_unpredicted: SkipUnpredicted = False,
    scores: Annotated[
        Path | None, Option(metavar="FILE", help="Write each record's doubts as CSV. Higher is worse.")
    ] = None,
    as_json: AsJson = False,
    where: Where = "",
    review: ReviewFile = None,
    skip_unmatched: SkipUnmatched = False,
    scheduler: Scheduler = None,
    layout: LayoutName = None,
    label_map: LabelMap = None,
    proto: Proto = None,
    message: MessageName = None,
    yolo_lines: YoloLines = None,
) -> None:
    """Find what would crash training or teach it wrong. Exits with 1 if there are errors."""
    from curator.audit import CHECKS, choose_checks, run_audit
    from curator.audit.coverage import not_checked
    from curator.jobs.cluster import cluster_at

    cluster = cluster_at(scheduler)
    names = choose_checks(_split(only), _split(skip))
    names = [name for name in names if not (no_pixels and CHECKS[name].needs_pixels)]
    thresholds = _read_thresholds(threshold or [])
    if list_:
        _print_checks(names, thresholds, as_json)
        return
    if not paths:
        raise CuratorError("Name a dataset to check, or use --list.")
    if not names:
        raise CuratorError("The options leave out every check.")
    if against and "duplicate-leak" not in names:
        raise CuratorError("The options leave out duplicate-leak, which --against needs.")
    with ExitStack() as stack:
        documents = [
            stack.enter_context(open_for_command(each, layout, label_map, proto, message, yolo_lines))
            for each in filter(None, (paths, against))
        ]
        remarks = take_files(documents[0], review, None, skip_unmatched, bool(layout or label_map), cluster)
        attach_opinions(documents[0], embeddings, probabilities, cluster)
        if predictions:
            remarks = [
                *remarks,
                *attach_predictions(documents[0], predictions, skip_unmatched, skip_unpredicted),
            ]
        unwanted = unwanted_findings(documents[0], names, where, cluster)
        snapshot, *others = (document.snapshot for document in documents)
        if not any(CHECKS[name].can_run(snapshot) for name in names):
            raise CuratorError("These checks need --embeddings, --probabilities or --predictions.")
        if scores and not snapshot.attachments:
            raise CuratorError("--scores needs --embeddings, --probabilities or --predictions.")
        for out in filter(None, (fix_edits, html, scores)):
            require_writable(out, snapshot, *others)
        with progress_bar("Checking") as progress:
            audit = run_audit(
                snapshot, progress, names, next(iter(others), None), cluster, thresholds=thresholds
            )
        if scores:
            _write_scores(scores, audit)
        gaps = [explain(gap) for gap in not_checked(audit.snapshot, audit.findings)]
        audit = replace(audit, findings=audit.findings.without(unwanted))
        snapshot = audit.snapshot
        documents[0].adopt_layout(snapshot.layout)  # The scan may have widened it.
        notes = _write_fixes(fix_edits, snapshot, audit, unwanted) if fix_edits else []
        if html:
            _write_report(html, snapshot, audit.findings)
        print_findings = _print_json if as_json else _print_summary
        print_findings(audit.findings, len(snapshot), gaps, notes)
    print_remarks(remarks)
    if audit.findings.total("error") or (strict and audit.findings.total("warning")):
        raise Exit(FOUND_ERRORS)


def _split(lists: list[str] | None) -> list[str]:
    return [name for each in lists or () for name in each.replace(",", " ").split()]


def _read_thresholds(settings: list[str]) -> dict[str, float]:
    from curator.audit import read_thresholds

    given = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise CuratorError(f"--threshold takes NAME=VALUE, as in box-duplicate.iou=0.7, not “{setting}”.")
        given[name.strip()] = value
    return read_thresholds(given)


def _write_fixes(path: Path, snapshot: Snapshot, audit: Audit, unwanted: Mapping[str, Ints]) -> list[str]:
    """Write the safe fixes as an edits file. Returns a line about each, and one about the file."""
    from curator.audit import fix_all
    from curator.document.edits_file import write_edits

    notes = []
    with progress_bar("Fixing") as progress:
        for name, edit in fix_all(snapshot, audit, progress, unwanted):
            snapshot = snapshot.plus(edit)
            notes.append(f"{name}: {edit.title} ({counted(len(edit.records), 'record')})")
    write_edits(path, snapshot)
    outcome = f"changes {counted(len(snapshot.changed), 'record')} and drops {len(snapshot.dropped):,}"
    return [*notes, f"{path} {outcome}. Apply it with `curator apply` or `curator export --edits`."]


def _write_scores(path: Path, audit: Audit) -> None:
    from curator.audit.scores import write_scores
    from curator.document.query import query_for

    write_scores(path, query_for(audit.snapshot))


def _write_report(path: Path, snapshot: Snapshot, findings: Findings) -> None:
    from curator.audit.report import html_report

    with explaining(f"write {path}"):
        path.write_text(html_report(snapshot, findings), "utf-8", "backslashreplace")


def _print_checks(names: list[str], thresholds: dict[str, float], as_json: bool) -> None:
    from curator.audit import CHECKS

    checks = [CHECKS[name] for name in names]
    if as_json:
        fields = ("name", "title", "severity", "why", "needs_pixels")
        rows = []
        for each in checks:
            row = {key: getattr(each, key) for key in fields}
            row["fixes"] = [fix.title for fix in each.fixes]
            row["thresholds"] = {
                name: {**vars(threshold), "value": thresholds.get(name, threshold.default)}
                for name, threshold in each.thresholds.items()
            }
            rows.append(row)
        print_json({"checks": rows})
    else:
        print_rows((each.name, f"{each.severity:<8} {each.why}") for each in checks)
        settings = [
            (
                f"{name}={thresholds.get(name, threshold.default):g}",
                f"{threshold.meaning} ({threshold.span}).",
            )
            for each in checks
            for name, threshold in each.thresholds.items()
        ]
        if settings:
            print("\nThresholds, which --threshold sets:")
            print_rows(settings, indent=2)


def _print_json(findings: Findings, records: int, gaps: list[str], notes: list[str]) -> None:
    print_json(
        {
            "records": records,
            "errors": findings.total("error"),
            "warnings": findings.total("warning"),
            "counts": findings.counts(),
            "findings": [
                vars(finding) | {"message": explain(finding.message)}
                for name in findings.counts()
                for finding in findings.of_check(name)
            ],
            "not_checked": gaps,
            "fixes": notes,
        }
    )


def _print_summary(findings: Findings, records: int, gaps: list[str], notes: list[str]) -> None:
    from curator.audit.report import errors_first, summary

    for each, count in errors_first(findings):
        print(printable(f"{each.name}: {counted(count, each.severity)}. {each.why}"))
        shown = findings.of_check(each.name)[:_SHOWN]
        rows = [
            ("dataset" if f.record is None else f"record {f.record}", explain(f.message).replace("\n", " "))
            for f in shown
        ]
        if count > _SHOWN:
            rows.append(("", f"and {count - _SHOWN:,} more"))
        print_rows(rows, indent=2)
    for line in (*gaps, f"{summary(findings, records)}.", *notes):
        print(printable(line))
