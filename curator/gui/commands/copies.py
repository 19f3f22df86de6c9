"""Finding the pictures that leak from another dataset, and comparing leaks and duplicates."""

from __future__ import annotations

from functools import partial

import numpy as np

from curator.arrays import Ints
from curator.document import Document, Drop, Edit
from curator.errors import CuratorError
from curator.gui.commands.context import Context
from curator.gui.dialogs.choose_dataset import choose_dataset
from curator.gui.state.finding_selection import LEAK_CHECK
from curator.gui.state.view_state import Dock
from curator.jobs import Progress
from curator.opening import open_document
from curator.text import counted

_BANNER = "leaks"


def find_leaks(context: Context) -> None:
    """Ask for another dataset, look for this one's images in it, and say what came of that."""
    note = "Choose the dataset that should share no picture with this one, such as the training set."
    if paths := choose_dataset(context.parent, "Find Leaks", "Find Leaks", note):
        context.shell.dismiss_banner(_BANNER)
        context.shell.show_dock(Dock.FINDINGS)
        context.workspace.audit_state.run(paths, then=partial(_report_leaks, context))


def _report_leaks(context: Context) -> None:
    audit = context.workspace.audit_state.audit
    assert audit is not None
    leaks = audit.leaks
    count = len(audit.findings.records(LEAK_CHECK))
    ours, theirs = leaks.image_counts
    if count:
        text = f"{leaks.name} holds the pictures of {counted(count, 'record')} of this dataset."
        context.shell.post_banner(_BANNER, text, {"Compare Copies…": partial(_compare_leaks, context)})
    elif ours and theirs:
        text = f"No leaks: no picture here is among the {counted(theirs, 'image')} of {leaks.name}."
        context.shell.post_banner(_BANNER, text)
    else:
        empty = leaks.name if ours else "this dataset"
        context.shell.post_banner(_BANNER, f"Nothing was compared: {empty} has no image that decodes.")


def compare(context: Context) -> None:
    """Show each group of duplicates, or each leak, side by side."""
    from curator.gui.dialogs.duplicates import DuplicatesDialog

    session = context.session
    check = context.workspace.finding_selection.grouping_check
    if check == LEAK_CHECK and context.workspace.audit_state.against:
        _compare_leaks(context)
        return
    groups = session.findings.groups(check) if check and session.findings else None
    if not check or not groups:
        return
    current = session.record_selection.number
    start = next((at for at, group in enumerate(groups[:10_000]) if current in group), 0)
    dismiss_group = partial(context.workspace.audit_state.dismiss, check)
    DuplicatesDialog(
        context.parent, session, groups, start, partial(_keep_only, context), dismiss_group
    ).run()


def _keep_only(context: Context, group: Ints, kept: int) -> None:
    if context.session.snapshot.is_dropped(kept):
        raise CuratorError("That one is dropped already. Undo that first, or none would be left.")
    context.session.apply(Edit.on("Drop duplicates", group[group != kept], Drop()))


def _compare_leaks(context: Context) -> None:
    """Open the other dataset again, for as long as its pictures are on show."""
    paths = context.workspace.audit_state.against

    def open_other(progress: Progress) -> Document:
        other = open_document(paths, progress=progress.part(0, 0.5))
        try:
            other.dataset.index(progress.part(0.5, 1))
        except BaseException:
            other.close()
            raise
        return other

    if paths:
        context.session.jobs.start("Opening the other dataset", open_other, partial(_show_leaks, context))


def _show_leaks(context: Context, other: Document) -> None:
    from curator.gui.dialogs.duplicates import LeaksDialog

    session = context.session
    audit_state = context.workspace.audit_state

    def drop(records: Ints) -> None:
        session.apply(Edit.on("Drop leak", records, Drop()))

    with other:
        audit = audit_state.audit
        if audit is None or session.findings is None or not len(session.findings.records(LEAK_CHECK)):
            session.status_message.emit("No leaks are left to compare.")
            return
        ours = session.findings.records(LEAK_CHECK)
        pairs = np.column_stack([ours, audit.leaks.matches[ours]])
        start = int((ours == session.record_selection.number).argmax())
        dismiss = partial(audit_state.dismiss, LEAK_CHECK)
        LeaksDialog(context.parent, session, other.snapshot, pairs, start, drop, dismiss).run()
