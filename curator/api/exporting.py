"""Writing copies."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from curator import schema
from curator.api.refusals import KEYWORDS, naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike
from curator.batch.jobs import ExportJob
from curator.batch.queue import ALL, QueuedDataset, Scope
from curator.errors import explain
from curator.export import Plan, Report
from curator.remote import locate


class Exporting(Selection):
    """The methods of `Records` that export."""

    @naming_keywords()
    def export(self, out: PathLike, **options: Any) -> Report:
        """Write a copy of these records. The keywords are the fields of `Plan`, checked as a preset's are."""
        return run_export(ExportJob([self._queued()], locate(out), plan_of(options)))

    def export_command(self, out: PathLike, **options: Any) -> str:
        """Return the shell command that would write what `export` does. Nothing is exported."""
        from curator.batch.command_line import command_for

        self._shared.confirm_layout()
        return command_for(ExportJob([self._queued()], locate(out), plan_of(options)))

    def _queued(self) -> QueuedDataset:
        shared = self._shared
        return QueuedDataset(
            shared.document.snapshot,
            shared.document.dataset.named_paths,
            scope=ALL if self._chosen is None else Scope("These", self._chosen),
            is_borrowed=True,
            label_map=shared.label_map,
            schema=shared.proto,
        )


def run_export(job: ExportJob) -> Report:
    report = job.run()
    return replace(report, notes=tuple(explain(note, KEYWORDS) for note in report.notes))


def plan_of(options: dict[str, Any]) -> Plan:
    given = {name: schema.to_plain(value) for name, value in options.items() if value is not None}
    return schema.from_plain(Plan, given)
