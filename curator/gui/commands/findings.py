"""Running the checks, going from finding to finding, and fixing or dismissing them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.document import Edit
from curator.errors import CuratorError, explaining
from curator.gui.commands import viewing
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.state.long_edits import apply_when_ready
from curator.gui.state.query_state import Subset
from curator.gui.state.view_state import Dock, Page
from curator.jobs import Progress
from curator.text import counted

if TYPE_CHECKING:  # The checks are imported when they are first run.
    from curator.audit import Finding
    from curator.gui.dialogs.fix_preview import MakeEdits, Unticked

_MOST_STEPS_AT_ONCE = 500
"""A larger fix is encoded for the journal in a job."""


def run(context: Context) -> None:
    """Show the Findings panel, and run the checks if they have not run."""
    context.shell.show_dock(Dock.FINDINGS)
    if context.workspace.audit_state.audit is None and not context.workspace.audit_state.is_running:
        context.workspace.audit_state.run()


def set_thresholds(context: Context) -> None:
    """Ask for the checks' thresholds. Whatever was checked is checked again with them."""
    from curator.gui.dialogs.thresholds import ThresholdsDialog

    audit_state = context.workspace.audit_state
    check = context.workspace.finding_selection.current_check(context.view.page)
    dialog = ThresholdsDialog(context.parent, audit_state.thresholds, check.name if check else None)
    if dialog.run():
        audit_state.set_thresholds(dialog.thresholds)


def find_similar(context: Context) -> None:
    """Show the records whose images are most like the current one, best first: by meaning, if embedded."""
    from curator.embeddings.neighbours import similar_records
    from curator.embeddings.vectors import embeddings_of

    snapshot = context.session.snapshot
    embeddings = embeddings_of(snapshot)
    number = context.session.record_selection.number or 0

    def rank() -> None:
        audit = context.workspace.audit_state.audit
        assert audit is not None
        context.session.jobs.start("Finding similar images", lambda _: audit.similar_to(number), show)

    def show(records: Ints) -> None:
        subset = Subset(f"Most like record {number}", records, "Most alike first")
        context.workspace.query_state.refine(order_by=None, descending=False, subset=subset)
        if not context.shell.is_filter_focused():  # The user may have begun to type while this ran.
            viewing.show_page(context, Page.GRID)

    if embeddings is None:
        context.workspace.audit_state.when_current(rank)
    else:
        context.session.jobs.start(
            "Finding similar images", lambda _: similar_records(embeddings, snapshot, number), show
        )


def visit(context: Context, finding: Finding) -> None:
    """Open a finding's record in the editor, with its object selected."""
    session = context.session
    number = finding.record
    context.workspace.finding_selection.visit(finding)
    if number is not None and session.record_selection.go_to_record(number):
        viewing.show_page(context, Page.EDITOR)
        session.when_shown(
            number,
            lambda: session.object_selection.select([] if finding.object is None else [finding.object]),
        )
        session.state_changed.emit()


def step(context: Context, by: int) -> None:
    """Go to the next finding among the records on show, and round again after the last."""
    session = context.session
    check = context.workspace.finding_selection.check
    assert session.findings is not None
    here = context.workspace.finding_selection.of_current_record[::by]
    record_selection = session.record_selection
    visited = context.workspace.finding_selection.visited
    rest = here
    if visited in here:
        rest = here[here.index(visited) + 1 :]
    if not rest:
        flagged = np.isin(
            record_selection.view.numbers(),
            session.findings.records(check.name if check else None),
            kind="table",
        )
        positions = np.flatnonzero(flagged)[::by]
        if not len(positions):
            session.status_message.emit("No findings are left among these records.")
            return
        ahead = positions[(positions - (record_selection.position or 0)) * by > 0]
        record_selection.go(int((ahead if len(ahead) else positions)[0]))
        rest = context.workspace.finding_selection.of_current_record[::by]
    visit(context, rest[0])


def fix(context: Context) -> None:
    """Preview the current check's fixes, and apply the one that is chosen."""
    context.workspace.audit_state.when_current(partial(_offer_fixes, context))


def _offer_fixes(context: Context) -> None:
    from curator import audit

    finding = context.workspace.finding_selection.current
    check = context.workspace.finding_selection.current_check(context.view.page)
    snapshot = context.session.snapshot
    findings = context.session.findings
    if check is None or findings is None or not check.fixes:
        return

    def make(
        position: int, records: Ints | None, unticked: Unticked, progress: Progress
    ) -> list[tuple[str, Edit]]:
        edit = audit.fix(snapshot, findings, check.name, position, records, progress)
        return [(check.name, edit.without(unticked.get(check.name, NO_INTS)))]

    fixes: dict[str, MakeEdits] = {
        each.title: partial(make, position) for position, each in enumerate(check.fixes)
    }
    count = len(findings.records(check.name))
    scopes: dict[str, Ints | None] = {
        f"All {count:,} records with this finding" if count > 1 else "The only record with this finding": None
    }
    if finding and finding.check == check.name and finding.record is not None and count > 1:
        one = {f"Record {finding.record}": np.array([finding.record])}
        scopes = {**one, **scopes} if context.view.page is Page.EDITOR else {**scopes, **one}
    _preview(context, check.title, fixes, scopes)


def fix_all(context: Context) -> None:
    """Preview every routine fix, and apply them as one edit."""

    def offer() -> None:
        from curator import audit

        snapshot = context.session.snapshot
        current = context.workspace.audit_state.audit
        dismissed = context.session.dismissed
        assert current is not None

        def make(records: Ints | None, unticked: Unticked, progress: Progress) -> list[tuple[str, Edit]]:
            spared = dict(dismissed)
            for name, numbers in unticked.items():
                spared[name] = distinct(spared.get(name, NO_INTS), numbers)
            edits = audit.fix_all(snapshot, current, progress, spared)
            if not edits and not unticked:
                raise CuratorError("What is left needs a person's judgement.")
            return edits

        _preview(context, "Fix All", {"Fix all findings": make}, {"All records": None})

    context.workspace.audit_state.when_current(offer)


def _preview(
    context: Context, title: str, fixes: Mapping[str, MakeEdits], scopes: Mapping[str, Ints | None]
) -> None:
    from curator.gui.dialogs.fix_preview import FixDialog

    session = context.session
    snapshot = session.snapshot
    dialog = FixDialog(context.parent, title, snapshot, fixes, scopes)
    edit = dialog.edit if dialog.run() else None
    if edit:
        if session.snapshot.history is not snapshot.history:
            raise CuratorError("The records changed meanwhile, so nothing was done. Try again.")
        if len(edit.steps) > _MOST_STEPS_AT_ONCE:
            apply_when_ready(session, edit.title, lambda *_: edit)
            return
        session.apply(edit)
        session.status_message.emit(f"{edit.title}: {counted(len(edit.records), 'record')}")


def dismiss(context: Context) -> None:
    """Dismiss the current finding; or, with several records selected, the chosen check's in all."""
    from curator.audit import WHOLE_DATASET

    check = context.workspace.finding_selection.check
    selection = context.session.record_selection.selection
    findings = context.session.findings
    if check and findings and len(selection) > 1:
        context.workspace.audit_state.dismiss(
            check.name, np.intersect1d(selection, findings.records(check.name))
        )
    elif finding := context.workspace.finding_selection.current:
        context.workspace.audit_state.dismiss(
            finding.check, np.array([WHOLE_DATASET if finding.record is None else finding.record])
        )


def save_report(context: Context) -> None:
    """Ask for a path, and write the findings there as a web page."""
    from curator.audit.report import html_report
    from curator.export.inputs import require_not_input

    session = context.session
    snapshot = session.snapshot
    findings = context.session.findings
    path = file_dialogs.new_file(context.parent, "Save a Report", "findings.html", "Web pages (*.html)")
    if findings is None or path is None:
        return

    def write(progress: Progress) -> None:
        require_not_input(path, snapshot)
        with explaining(f"write {path}"):
            path.write_text(html_report(snapshot, findings, progress), "utf-8", "replace")

    session.jobs.start(
        f"Writing {path.name}",
        write,
        lambda _: session.status_message.emit(f"Saved {path.name}"),
        writes=True,
    )
