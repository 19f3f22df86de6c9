"""An export as a command line that writes the same records, or the reason why there is none."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from curator import folders
from curator.arrays import Ints
from curator.batch.command_review import CHOSEN_CONDITION, store_review
from curator.batch.jobs import ExportJob
from curator.batch.queue import QueuedDataset
from curator.document import Snapshot
from curator.document.merging import merge_snapshots
from curator.document.query.conditions import STATES, Vocabulary, parse
from curator.document.query.scopes import shape_scopes
from curator.embeddings.vectors import embeddings_of
from curator.errors import CuratorError, explaining
from curator.export.presets import command_line
from curator.layouts import Layout
from curator.layouts.detection import resolve_layout
from curator.layouts.store import write_layout
from curator.remote import locate

_ASKS_FOR_MARKS = re.compile(r"\b(has_tag|has_note|reviewed)\b", re.IGNORECASE)
_LONGEST_LIST = 6000
"""In characters. Windows takes a command of 8,191."""


def command_for(job: ExportJob) -> str:
    """Return the command that writes what the job does. Raises `CuratorError` if there is none.

    If `needs_review`, it writes a review file for the command to name, which may take long.
    """
    if len(job.parts) > 1 and any(part.snapshot.history.is_modified for part in job.parts):
        raise CuratorError("A command that merges would not see the unsaved edits. Save them first.")
    snapshot = job.parts[0].snapshot
    if snapshot.marks is not None and job.plan.where and _ASKS_FOR_MARKS.search(job.plan.where):
        raise CuratorError("A command would not see these tags. Filter the records by them first.")
    if len(job.parts) > 1 and any(part.snapshot.dataset.imported for part in job.parts):
        raise CuratorError("A command cannot merge imported sets one by one, as this export does.")
    snapshot, _ = merge_snapshots([(part.snapshot, None) for part in job.parts])
    options = _opening_options(snapshot, job.parts[0])
    if job.plan.diverse or job.plan.group_scenes:
        options += ["--embeddings", _embeddings_source(snapshot)]
    if needs_review(job):
        scope = job.parts[0].scope
        chosen = scope.records if scope.condition is None else None
        records_condition = scope.condition if chosen is None else CHOSEN_CONDITION
        options += ["--review", str(store_review(snapshot, chosen))]
    else:
        records_condition = _records_condition(job)
    conditions = [where for where in (job.plan.where, records_condition) if where]
    if len(conditions) > 1:
        conditions = [_bracket(where) for where in conditions]
    plan = replace(job.plan, where=" and ".join(conditions) or None)
    paths = [path for part in job.parts for path in part.paths]
    return command_line(paths, job.out, plan, options)


def needs_review(job: ExportJob) -> bool:
    """Whether the job has one dataset, with unsaved edits or more chosen records than a command can list."""
    if len(job.parts) > 1:
        return False
    try:
        _records_condition(job)
    except CuratorError:
        return True
    return job.parts[0].snapshot.history.is_modified


def is_portable(where: str, features: Collection[str], layout: Layout) -> bool:
    """Whether the files alone decide a condition, without tags, marks, findings, edits or chance."""
    try:
        condition = parse(where, Vocabulary(features, shape_scopes(layout)))
    except CuratorError:
        return False
    terms = condition.terms.values()
    names_set = any(term.scope in ("has_tag", "finding") for term in terms)
    names_state = any(term.scope == "record" and term.name in STATES for term in terms)
    return not (names_set or names_state or re.search(r"(?i)\brandom\s*\(", where))


def numbers_condition(records: Ints) -> str:
    """Return a condition for sorted records, such as "record between 0 and 9 or record in (12, 15)"."""
    breaks = np.flatnonzero(np.diff(records) != 1) + 1
    terms = []
    singles = []
    for run in np.split(records, breaks[:_LONGEST_LIST]):
        if len(run) > 3:
            terms.append(f"record between {run[0]} and {run[-1]}")
        else:
            singles += run.tolist()
    if singles:
        terms.append(f"record in ({', '.join(map(str, singles))})")
    condition = " or ".join(terms) or "false"
    if len(condition) > _LONGEST_LIST:
        raise CuratorError(
            f"The {len(records):,} chosen records are too many to list in a command that merges. "
            "Filter by what the records hold."
        )
    return condition


def _embeddings_source(snapshot: Snapshot) -> str:
    embeddings = embeddings_of(snapshot)
    if embeddings is None or embeddings.source is None:
        raise CuratorError("A command needs embeddings that come from a file or a feature.")
    return embeddings.source


def _bracket(where: str) -> str:
    has_comment = "--" in where
    return f"({where}\n)" if has_comment else f"({where})"


def _records_condition(job: ExportJob) -> str:
    """Return what selects the chosen records: the user's own condition if possible, or their numbers."""
    conditions = {part.scope.condition for part in job.parts}
    shared = conditions.pop() if len(conditions) == 1 else None
    if shared is not None:
        is_upset_by_renumbering = len(job.parts) > 1 and "record" in shared.lower()
        if not is_upset_by_renumbering:
            return shared
    if any(part.scope.records is None and part.scope.condition for part in job.parts):
        raise CuratorError("A command cannot filter each of the merged datasets in its own way.")
    _, numbers = merge_snapshots([(part.snapshot, part.scope.records) for part in job.parts])
    return "" if numbers is None else numbers_condition(np.sort(numbers))


def _opening_options(snapshot: Snapshot, first: QueuedDataset) -> list[str]:
    """Return the fewest options with which the command line reads the records as the snapshot does."""
    imported = snapshot.dataset.imported
    for layout in _layout_arguments(snapshot.layout):
        for argument, in_effect in _label_maps(snapshot, first):
            with suppress(CuratorError):
                if resolve_layout(snapshot.dataset.sample(), layout, in_effect) == snapshot.layout:
                    options = {"--layout": layout, "--label-map": argument, "--proto": first.schema}
                    options["--yolo-lines"] = imported.yolo_lines if imported else None
                    return [word for name, value in options.items() if value for word in (name, str(value))]
    raise CuratorError("No options would give a command the layout and class names that are in use here.")


def _layout_arguments(layout: Layout) -> Iterator[str | None]:
    """Yield each possible `--layout`: none, the name, and lastly a file written for the purpose."""
    yield None
    yield layout.name
    bare = replace(layout, evidence=(), label_map=None)
    digest = hashlib.sha256(repr(bare).encode()).hexdigest()[:16]
    path = folders.data("command-layouts", f"{digest}.toml")
    with explaining(f"write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_layout(path, bare)
    yield str(path)


def _label_maps(snapshot: Snapshot, first: QueuedDataset) -> Iterator[tuple[Path | None, Path | None]]:
    """Yield each possible `--label-map`, with the map that it puts into effect. A set has its own."""
    if snapshot.dataset.imported:
        yield first.label_map, None
        return
    yield None, None
    if snapshot.layout.label_map:
        path = locate(snapshot.layout.label_map)
        yield path, path
