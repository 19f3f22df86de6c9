"""Choosing where the long jobs run."""

from __future__ import annotations

from curator.gui.commands.context import Context
from curator.gui.dialogs.preferences import SettingsDialog


def edit(context: Context) -> None:
    """Open the settings dialog."""
    dialog = SettingsDialog(context.parent, context.workspace.settings.scheduler)
    if dialog.run():
        context.workspace.settings.set("scheduler", dialog.scheduler)
        context.workspace.query_state.need_columns()  # The scan may have failed for want of the old cluster.
