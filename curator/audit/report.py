"""Findings as one HTML file that needs nothing else: no scripts, no links, and the pictures inside it."""

import base64
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from curator.arrays import Ints
from curator.audit.checks import CHECKS, Check
from curator.audit.coverage import not_checked
from curator.audit.findings import Finding, Findings
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.geometry import sort_corners
from curator.jobs import SILENT, Progress
from curator.layouts import Annotation
from curator.layouts.image import pixels
from curator.text import counted

_SHOWN = 24
_GROUPS_SHOWN = 12
_MEMBERS_SHOWN = 6
_OBJECTS_SHOWN = 200
_SIDE = 200
_BINS = 20
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --error: #d55e00; --warning: #e69f00; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1120px; margin: 2em auto; padding: 0 1em; }
h1, p, figcaption { overflow-wrap: anywhere; }
h2 { margin: 2em 0 0; border-left: 6px solid var(--ink); padding-left: .5em; }
a { color: inherit; }
td { padding: 1px 12px 1px 0; white-space: nowrap; }
td:last-child { width: 100%; }
.error { --ink: var(--error); } .warning { --ink: var(--warning); }
.count { text-align: right; font-variant-numeric: tabular-nums; }
.bar { height: 12px; min-width: 2px; background: var(--ink); }
.strip { width: 100%; height: 32px; fill: var(--ink); background: #8882; }
.cards { display: flex; flex-wrap: wrap; gap: 16px; margin: 16px 0; }
figure { width: 200px; margin: 0; font-size: 13px; }
figure svg { width: 200px; height: 170px; background: #8882; fill: none; stroke: #56b4e9; }
figure svg * { vector-effect: non-scaling-stroke; stroke-width: 1.5px; }
figure svg path { stroke-width: 5px; stroke-linecap: round; }
figure svg .named { stroke: var(--ink); } figure svg rect.named { stroke-width: 3px; }
small { opacity: .7; }
"""


def summary(findings: Findings, records: int) -> str:
    """Sum up the findings, as in "2 errors and 1 warning in 3 of 48 records"."""
    errors = findings.total("error")
    warnings = findings.total("warning")
    if not errors + warnings:
        return f"Nothing found in {counted(records, 'record')}"
    totals = f"{counted(errors, 'error')} and {counted(warnings, 'warning')}"
    if not len(findings.records()):
        return f"{totals} about the dataset as a whole"
    return f"{totals} in {len(findings.records()):,} of {counted(records, 'record')}"


def errors_first(findings: Findings) -> list[tuple[Check, int]]:
    """List the checks that found something, with their counts."""
    found = [(CHECKS[name], count) for name, count in findings.counts().items()]
    return sorted(found, key=lambda row: row[0].severity)


def html_report(snapshot: Snapshot, findings: Findings, progress: Progress = SILENT) -> str:
    """Write the page: an overview, then a section with pictures for each check that found something."""
    name = escape(snapshot.dataset.name)
    found = errors_first(findings)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>Findings in {name}</title><style>{_STYLE}</style><h1>{name}</h1>",
        f"<p>{summary(findings, len(snapshot))}. Layout: {escape(snapshot.layout.name)}.</p>",
        *(f"<p>{escape(gap)}</p>" for gap in not_checked(snapshot, findings)),
        *_overview(found),
    ]
    for (check, _), _ in progress.parts(found):
        parts += _section(snapshot, findings, check)
    without_findings = [name for name, listing in findings.listings.items() if not listing]
    return "\n".join(
        [*parts, f"<p><small>Found nothing: {', '.join(without_findings) or 'none'}.</small></p></html>\n"]
    )


def _overview(found: Sequence[tuple[Check, int]]) -> Iterator[str]:
    most = max((count for _, count in found), default=1)
    yield "<table>"
    for check, count in found:
        yield (
            f'<tr class="{check.severity}"><td><a href="#{check.name}">{check.title}</a><td>{check.severity}'
            f'<td class="count">{count:,}<td><div class="bar" style="width:{count / most:.1%}"></div>'
        )
    yield "</table>"


def _section(snapshot: Snapshot, findings: Findings, check: Check) -> Iterator[str]:
    listing = findings.listings[check.name]
    fixes = "".join(f" Fix: {each.title}." for each in check.fixes[:1])
    yield f'<section id="{check.name}" class="{check.severity}"><h2>{check.title}</h2>'
    yield f"<p><code>{check.name}</code>: {escape(check.why)}{fixes}</p>"
    if len(listing.records) > _SHOWN:
        yield _position_histogram(listing.records, len(snapshot))
    groups = [group[:_MEMBERS_SHOWN].tolist() for group in listing.groups[:_GROUPS_SHOWN]]
    rows = [[listing.of_record(number)[0] for number in group] for group in groups] or [listing[:_SHOWN]]
    for row in rows:
        yield f'<div class="cards">{"".join(_card(snapshot, finding) for finding in row)}</div>'
    if more := len(listing) - sum(map(len, rows)):
        yield f"<p>And {more:,} more.</p>"
    yield "</section>"


def _position_histogram(records: Ints, total: int) -> str:
    """Draw where in the dataset the findings lie. A peak points to one bad shard or batch."""
    counts = np.histogram(records, _BINS, (0, total))[0]
    bars = "".join(
        f'<rect x="{at}" y="{1 - share:.3f}" width=".9" height="{share:.3f}"/>'
        for at, share in enumerate(counts / counts.max())
    )
    return (
        f'<svg class="strip" viewBox="0 0 {_BINS} 1" preserveAspectRatio="none">{bars}</svg>'
        f"<small>Where they lie, from record 0 to record {total - 1:,}.</small>"
    )


def _card(snapshot: Snapshot, finding: Finding) -> str:
    if finding.record is None:
        return f"<p>{escape(finding.message)}</p>"
    caption = f"<figcaption><b>Record {finding.record}</b><br>{escape(finding.message)}</figcaption>"
    return f"<figure>{_picture(snapshot, finding.record, finding)}{caption}</figure>"


def _picture(snapshot: Snapshot, number: int, finding: Finding) -> str:
    try:
        frame = snapshot.frame(number, finding.frame)
        data = base64.b64encode(pixels.encode(frame.image.pixels(_SIDE), "jpeg", 80)).decode()
    except CuratorError:
        return ""
    width, height = frame.annotation.size
    return (
        f'<svg viewBox="{-width / 10} {-height / 10} {width * 1.2} {height * 1.2}">'
        f'<image width="{width}" height="{height}" href="data:image/jpeg;base64,{data}"/>'
        f"{''.join(_overlays(frame.annotation, finding.object))}</svg>"
    )


def _overlays(annotation: Annotation, named: int | None) -> Iterator[str]:
    for index in range(len(annotation)):
        if index >= _OBJECTS_SHOWN and index != named:
            continue
        style = ' class="named"' if index == named else ""
        for left, top, right, bottom in sort_corners(annotation.boxes[index : index + 1]).tolist():
            width = max(right - left, 0.1)
            height = max(bottom - top, 0.1)
            if np.isfinite([left, top, right, bottom]).all():
                yield f'<rect{style} x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}"/>'
        for points in annotation.points[index : index + 1]:
            dots = "".join(f"M{x:g} {y:g}h0" for x, y in points[np.isfinite(points).all(axis=1)])
            yield f'<path{style} d="{dots}"/>'
