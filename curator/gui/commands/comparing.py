"""Comparing with another version of the dataset, and taking either side."""

from __future__ import annotations

import numpy as np

from curator.document import Drop, Edit
from curator.gui.commands import viewing
from curator.gui.commands.adding import add_converted
from curator.gui.commands.context import Context
from curator.gui.dialogs.choose_dataset import choose_dataset
from curator.gui.state.comparison_state import status_condition
from curator.gui.state.long_edits import apply_when_ready
from curator.gui.state.view_state import Page
from curator.text import counted


def choose_version(context: Context) -> None:
    """Ask for another version, compare with it, and show the first kind of difference that there is."""
    state = context.workspace.comparison_state
    if not context.session.downloads.permit("Comparing", lambda: choose_version(context)):
        return

    def show() -> None:
        counts = state.comparison.counts if state.comparison else {}
        found = [status for status, count in counts.items() if count and status != "same"]
        context.workspace.query_state.refine(where=status_condition(found[0]) if found else "", subset=None)
        viewing.show_page(context, Page.COMPARISON)

    note = "Choose the other version. It may have another order or format, and is only read."
    if paths := choose_dataset(context.parent, "Compare with Another Version", "Compare", note):
        state.open(paths, show)


def take_theirs(context: Context) -> None:
    """Make the selected records as the other version has them, in one undo step."""
    from curator.compare import taking

    state = context.workspace.comparison_state
    comparison = state.comparison
    assert comparison is not None
    if state.lists_added:
        _take_added(context)
        return
    numbers = context.session.record_selection.selection
    apply_when_ready(
        context.session,
        "Taking",
        lambda snapshot, progress: taking.take_theirs(comparison, numbers, progress),
    )


def keep_ours(context: Context) -> None:
    """Put the selected records back as they were when the comparison began. If one is so already, go on."""
    from curator.compare import taking

    session = context.session
    state = context.workspace.comparison_state
    baseline = state.baseline
    assert baseline is not None
    numbers = session.record_selection.selection
    removed, added = session.snapshot.history.difference(baseline.history)
    if state.lists_added or not any(np.isin(edit.records, numbers).any() for edit in (*removed, *added)):
        (state.added if state.lists_added else session.record_selection).step(1)
        return
    apply_when_ready(
        session,
        "Keeping ours",
        lambda snapshot, progress: taking.take_ours(snapshot, baseline, numbers, progress),
    )


def _take_added(context: Context) -> None:
    """Add the selected records of theirs. Those that we have dropped are restored, in a step of its own."""
    from curator.adding import add_records

    state = context.workspace.comparison_state
    comparison = state.comparison
    assert comparison is not None
    partners = comparison.pairing.partners
    dropped = np.flatnonzero(np.isin(partners, state.added.selection))
    new = np.setdiff1d(state.added.selection, partners)
    if len(dropped):
        context.session.apply(Edit.on(f"Restore {counted(len(dropped), 'record')}", dropped, Drop(False)))
    if len(new):
        add_converted(context, lambda ours, progress: add_records(ours, comparison.theirs, new, progress))
