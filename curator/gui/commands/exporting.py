"""Writing copies: exports, and repaired copies of damaged files."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from curator.batch.queue import ALL, QueuedDataset, Scope
from curator.export import Plan
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.state.last_export import load_last_export, store_last_export
from curator.gui.state.remedies import explain
from curator.gui.state.view_state import Dock
from curator.gui.widgets import message_boxes
from curator.remote import is_remote
from curator.text import counted

if TYPE_CHECKING:
    from curator.batch.jobs import ExportJob
    from curator.export import Report

_MOST_FILES_NAMED = 8


def export(context: Context) -> None:
    """Open the export dialog, and start the jobs that it sets up."""
    from curator.gui.dialogs.export.dialog import ExportDialog  # It brings in every format.

    session = context.session
    if not session.downloads.permit("Exporting", lambda: export(context)):
        return
    first = _own_dataset(context) if session.is_open else None
    settings = context.workspace.settings
    dialog = ExportDialog(
        context.parent,
        first,
        list(session.features),
        _portable_condition(context) if session.is_open else "",
        load_last_export(settings),
    )
    if dialog.run():
        store_last_export(settings, dialog.jobs[0].plan, dialog.jobs[0].parts[0].paths, dialog.folder)
        for export_job in dialog.jobs:
            _start(context, export_job)
        if len(dialog.jobs) > 1 or not session.is_open:
            context.shell.show_dock(Dock.JOBS)
    else:
        for entry in dialog.queue.entries:
            entry.release()


def _portable_condition(context: Context) -> str:
    """The filter's condition, if it means the same without this window's tags, marks and findings."""
    from curator.batch.command_line import is_portable

    where = context.workspace.query_state.filter.where
    return where if is_portable(where, context.session.features, context.session.layout) else ""


def _own_dataset(context: Context) -> QueuedDataset:
    session = context.session
    record_selection = session.record_selection
    query_state = context.workspace.query_state
    own = QueuedDataset(session.snapshot, session.document.dataset.named_paths, is_borrowed=True)
    own.label_map = session.opened_with.label_map
    own.schema = session.opened_with.schema
    scopes = [ALL]
    if query_state.filter.narrows and query_state.matches is not None:
        where = _portable_condition(context) if query_state.filter.subset is None else ""
        matches = np.sort(query_state.matches)
        own.scope = Scope(f"The {len(matches):,} filtered", matches, where or None)
        scopes.append(own.scope)
    selection = record_selection.selection
    own.scopes = [*scopes, Scope(f"The {len(selection):,} selected", selection)]
    return own


def start(context: Context, out: Path, plan: Plan, then: Callable[[], None] = lambda: None) -> None:
    """Export all of the open dataset."""
    from curator.batch.jobs import ExportJob

    if not context.session.downloads.permit("Exporting", lambda: start(context, out, plan, then)):
        return
    own = _own_dataset(context)
    own.scope = ALL
    _start(context, ExportJob([own], out, plan), then)


def _start(context: Context, export_job: ExportJob, then: Callable[[], None] = lambda: None) -> None:
    session = context.session

    def report(result: Report) -> None:
        export_job.release()
        job.outcome = " ".join([_describe_files(result), *map(explain, result.notes)])
        job.folder = None if is_remote(export_job.out) else export_job.out.parent
        session.status_message.emit(job.outcome)
        if result.notes:
            context.shell.show_dock(Dock.JOBS)
        then()

    def stopped(error: BaseException) -> bool:
        """With more to come, a failure is listed and the queue goes on."""
        export_job.release()
        if session.jobs.writing:
            context.shell.show_dock(Dock.JOBS)
        return bool(session.jobs.writing)

    work = partial(export_job.run, context.workspace.settings.scheduler)
    job = session.jobs.start(f"Exporting {export_job.out.name}", work, report, stopped, writes=True)


def _describe_files(report: Report) -> str:
    """Say which files were written: shards and splits only begin with the name that was given."""
    paths = list(report.files)
    records = counted(sum(report.files.values()), "record")
    if len(paths) < 2:
        return f"Wrote {records} to {paths[0]}." if paths else "Wrote no file."
    names = [path.name for path in paths]
    if len(names) > _MOST_FILES_NAMED:
        names = [*names[: _MOST_FILES_NAMED - 1], "…", names[-1]]
    return f"Wrote {records} to {counted(len(paths), 'file')} in {paths[0].parent}: {', '.join(names)}."


def repair(context: Context) -> None:
    """Ask for a path, and write a copy there without the damaged records."""
    own = context.session.document.dataset.named_paths[0]
    if out := file_dialogs.new_file(
        context.parent, "Save a Repaired Copy", own.with_name(f"{own.stem}-repaired{own.suffix}")
    ):
        start(context, out, Plan(skip_damaged=True, overwrite=True))


def list_damage(context: Context) -> None:
    """List the damaged stretches of the sources."""
    lines = [
        f"{each.file.name}, bytes {each.offset:,} to {each.end:,}: {each.reason}"
        for each in context.session.damage
    ]
    message_boxes.tell(
        context.parent,
        f"{len(lines):,} damaged stretches",
        "\n".join(lines[:12]),
        "\n".join(lines) if len(lines) > 12 else "",
    )
