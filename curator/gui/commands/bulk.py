"""Changing many records at once."""

from __future__ import annotations

from functools import partial

import numpy as np

from curator.arrays import Ints
from curator.errors import CuratorError
from curator.gui.commands.context import Context
from curator.gui.state import classes
from curator.gui.state.long_edits import apply_when_ready
from curator.text import counted


def change_many(context: Context) -> None:
    """Ask for a change and its records, and make it in a job."""
    from curator.gui.dialogs.bulk.dialog import BulkDialog
    from curator.gui.dialogs.bulk.forms import Offer

    session = context.session
    if not session.downloads.permit("Changing many records", partial(change_many, context)):
        return
    if not session.document.dataset.indexed:
        raise CuratorError("The records are still being counted. Try again when indexing has ended.")
    box_classes = classes.box_classes(session) if session.layout.has_box_classes else {}
    offer = Offer(session.layout, box_classes, list(session.features), context.workspace.query_state.query)
    dialog = BulkDialog(context.parent, session.snapshot, offer, _scopes(context))
    if dialog.run() and dialog.change:
        change = dialog.change
        records = dialog.records
        apply_when_ready(
            session, change.title, lambda snapshot, progress: change.edit(snapshot, records, progress)
        )


def _scopes(context: Context) -> dict[str, Ints]:
    """Name the sets of records to choose from, with the one that the user most likely means first."""
    query_state = context.workspace.query_state
    selection = context.session.record_selection.selection
    count = len(context.session.snapshot)
    scopes = {}
    if len(selection) > 1:
        scopes[f"The {len(selection):,} selected"] = selection
    if query_state.filter.narrows and query_state.matches is not None:
        scopes[f"The {len(query_state.matches):,} filtered"] = query_state.matches
    scopes[f"All {counted(count, 'record')}"] = np.arange(count)
    if len(selection) == 1:
        scopes[f"Only record {selection[0]}"] = selection
    return scopes
