"""Running the checks, going from finding to finding, and fixing or dismissing them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import Ints
from curator.document import Edit
from curator.errors import CuratorError, explaining
from curator.gui.commands import viewing
from curator.gui.dialogs.duplicates import DuplicatesDialog
from curator.gui.dialogs.fix_preview import FixDialog, MakeEdit
from curator.gui.state.query_state import Subset
from curator.gui.widgets import file_dialogs as choosers
from curator.jobs import Progress
from curator.text import counted

if TYPE_CHECKING:  # The checks are imported when they are first run.
    from curator.audit import Check, Finding
    from curator.gui.app.window import Window


def run(window: Window) -> None:
    window.docks.show("findings")
    if window.audit_state.audit is None and not window.audit_state.is_running:
        window.audit_state.run()


def find_leaks(window: Window) -> None:
    if path := choosers.existing_file(window, "Look for These Images in Another Dataset"):
        window.docks.show("findings")
        window.audit_state.run(against=path)


def find_similar(window: Window) -> None:
    number = window.session.record_selection.number or 0

    def rank() -> None:
        audit = window.audit_state.audit
        assert audit is not None
        window.session.jobs.start("Finding similar images", lambda _: audit.similar_to(number), show)

    def show(records: Ints) -> None:
        window.query_state.refine(
            order_by=None, descending=False, subset=Subset(f"Most like record {number}", records)
        )
        viewing.show_page(window, "grid")

    window.audit_state.when_current(rank)


def findings_here(window: Window) -> list[Finding]:
    """Of the current record: those of the chosen check, if one is chosen and it has any."""
    findings = window.session.findings
    number = window.session.record_selection.number
    check = window.docks.findings.check
    found = findings.of_record(number) if findings is not None and number is not None else []
    return [finding for finding in found if check and finding.check == check.name] or found


def current_finding(window: Window) -> Finding | None:
    """The one that Fix and Dismiss act on."""
    listed = window.docks.findings.finding
    here = findings_here(window)
    if listed is not None and listed.record is None:
        return listed
    return window.visited if window.visited in here else next(iter(here), None)


def current_check(window: Window) -> Check | None:
    if window.docks.findings.check or (finding := current_finding(window)) is None:
        return window.docks.findings.check
    from curator.audit import CHECKS

    return CHECKS[finding.check]


def visit(window: Window, finding: Finding) -> None:
    session = window.session
    number = finding.record
    window.visited = finding
    if number is not None and session.record_selection.go_to_record(number):
        viewing.show_page(window, "editor")
        session.when_shown(
            number,
            lambda: session.object_selection.select([] if finding.object is None else [finding.object]),
        )
        session.state_changed.emit()


def step(window: Window, by: int) -> None:
    """To the next finding among the records on show, and round again after the last."""
    session = window.session
    check = window.docks.findings.check
    assert session.findings is not None
    here = findings_here(window)[::by]
    record_selection = session.record_selection
    rest = here[here.index(window.visited) + 1 :] if window.visited in here else here
    if not rest:
        flagged = np.isin(
            record_selection.view.numbers(),
            session.findings.records(check.name if check else None),
            kind="table",
        )
        if not len(positions := np.flatnonzero(flagged)[::by]):
            session.status_message.emit("No findings are left among these records.")
            return
        ahead = positions[(positions - (record_selection.position or 0)) * by > 0]
        record_selection.go(int((ahead if len(ahead) else positions)[0]))
        rest = findings_here(window)[::by]
    visit(window, rest[0])


def fix(window: Window) -> None:
    window.audit_state.when_current(partial(_offer_fixes, window))


def _offer_fixes(window: Window) -> None:
    from curator import audit

    finding = current_finding(window)
    check = current_check(window)
    snapshot = window.session.snapshot
    findings = window.session.findings
    if check is None or findings is None or not check.fixes:
        return

    def make(position: int, records: Ints | None, progress: Progress) -> Edit:
        return audit.fix(snapshot, findings, check.name, position, records, progress)

    fixes: dict[str, MakeEdit] = {
        each.title: partial(make, position) for position, each in enumerate(check.fixes)
    }
    count = len(findings.records(check.name))
    scopes: dict[str, Ints | None] = {
        f"All {count:,} records with this finding" if count > 1 else "The only record with this finding": None
    }
    if finding and finding.check == check.name and finding.record is not None and count > 1:
        one = {f"Record {finding.record}": np.array([finding.record])}
        scopes = {**one, **scopes} if window.pages.current == "editor" else {**scopes, **one}
    _preview(window, check.title, fixes, scopes)


def fix_all(window: Window) -> None:
    def offer() -> None:
        from curator import audit

        snapshot = window.session.snapshot
        current = window.audit_state.audit
        dismissed = window.audit_state.dismissed
        assert current is not None

        def make(records: Ints | None, progress: Progress) -> Edit:
            edits = audit.fix_all(snapshot, current, progress, dismissed)
            if not edits:
                raise CuratorError("What is left needs a person's judgement.")
            return Edit("Fix all findings", tuple(step for _, edit in edits for step in edit.steps))

        _preview(window, "Fix All", {"Every routine fix": make}, {"All records": None})

    window.audit_state.when_current(offer)


def _preview(
    window: Window, title: str, fixes: Mapping[str, MakeEdit], scopes: Mapping[str, Ints | None]
) -> None:
    session = window.session
    snapshot = window.session.snapshot
    dialog = FixDialog(window, title, snapshot, fixes, scopes)
    if dialog.run() and (edit := dialog.edit):
        if session.snapshot.history is not snapshot.history:
            raise CuratorError("The records changed meanwhile, so nothing was done. Try again.")
        session.apply(edit)
        session.status_message.emit(f"{edit.title}: {counted(len(edit.records), 'record')}")


def dismiss(window: Window) -> None:
    """The finding in hand; with several records selected, the chosen check's findings in all of them."""
    from curator.audit import WHOLE_DATASET

    check = window.docks.findings.check
    selection = window.session.record_selection.selection
    findings = window.session.findings
    if check and findings and len(selection) > 1:
        window.audit_state.dismiss(check.name, np.intersect1d(selection, findings.records(check.name)))
    elif finding := current_finding(window):
        window.audit_state.dismiss(
            finding.check, np.array([WHOLE_DATASET if finding.record is None else finding.record])
        )


def grouping_check(window: Window) -> str | None:
    """The check whose groups Compare would show."""
    check = window.docks.findings.check
    findings = window.session.findings
    if check and findings and len(listed := findings.of_check(check.name)):
        return check.name if listed[0].group is not None else None
    return next((finding.check for finding in findings_here(window) if finding.group is not None), None)


def compare(window: Window) -> None:
    session = window.session
    name = grouping_check(window)
    if name and session.findings and (groups := session.findings.groups(name)):
        at = next(
            (at for at, group in enumerate(groups[:10_000]) if session.record_selection.number in group), 0
        )
        DuplicatesDialog(window, session, groups, at, partial(window.audit_state.dismiss, name)).run()


def save_report(window: Window) -> None:
    from curator.audit.report import html_report
    from curator.export.inputs import require_not_input

    session = window.session
    snapshot = window.session.snapshot
    findings = window.session.findings
    if findings is None or not (
        path := choosers.new_file(window, "Save a Report", "findings.html", "Web pages (*.html)")
    ):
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
