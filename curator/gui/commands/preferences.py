"""Choosing where the long jobs run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from curator.gui.dialogs.preferences import SettingsDialog

if TYPE_CHECKING:
    from curator.gui.app.window import Window


def edit(window: Window) -> None:
    dialog = SettingsDialog(window, window.settings.scheduler)
    if dialog.run():
        window.settings.set("scheduler", dialog.scheduler)
        window.query_state.need_columns()  # The scan may have failed for want of the old cluster.
