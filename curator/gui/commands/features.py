"""Adding, editing, renaming and removing features. All but editing apply to every selected record."""

from __future__ import annotations

from typing import TYPE_CHECKING

from curator.document import Edit, Rename, SetFeatures
from curator.errors import CuratorError
from curator.gui.dialogs.edit_feature import FeatureDialog
from curator.gui.widgets import prompts
from curator.messages.values import parse_value
from curator.text import counted

if TYPE_CHECKING:
    from curator.gui.app.window import Window


def _in_selection(window: Window) -> str:
    count = len(window.session.record_selection.selection)
    return f" in {counted(count, 'record')}" if count > 1 else ""


def add(window: Window) -> None:
    session = window.session
    taken = set(session.shown.frame.whole) if session.shown else set()
    dialog = FeatureDialog(window, f"Add Feature{_in_selection(window)}", taken=taken)
    if dialog.run():
        title = f"Add {dialog.name}{_in_selection(window)}"
        session.apply(
            Edit.on(title, session.record_selection.selection, SetFeatures({dialog.name: dialog.feature}))
        )


def edit(window: Window) -> None:
    shown = window.session.shown
    name = window.docks.features.chosen
    if shown is None or name is None:
        return
    dialog = FeatureDialog(window, f"Edit Feature of Record {shown.number}", name, shown.frame.whole[name])
    if dialog.run() and dialog.feature != shown.frame.whole[name]:
        window.session.apply(Edit.on(f"Set {name}", shown.number, SetFeatures({name: dialog.feature})))


def edit_one_value(window: Window, name: str, position: int) -> None:
    session = window.session
    shown = window.session.shown
    if shown is None or not session.can_edit:
        return
    feature = shown.frame.whole[name]

    def change(text: str) -> None:
        values = feature.values.copy()
        values[position] = parse_value(feature.kind, text, values.dtype)
        session.apply(Edit.on(f"Set {name}", shown.number, SetFeatures({name: feature.with_values(values)})))

    with session.reporting_errors():
        if not feature.is_numeric:
            raise CuratorError("These values are packed as bytes, and cannot be changed one at a time.")
        old = str(feature.values[position])
        prompts.ask_text(window, "Change a Value", f"{name} [{position}]", old, use=change)


def rename(window: Window) -> None:
    session = window.session
    old = window.docks.features.chosen or ""
    note = "" if _in_selection(window) else "To rename it everywhere, first select all records in the grid."

    def change(new: str) -> None:
        if new == old:
            return
        if session.shown and new in session.shown.frame.whole:
            raise CuratorError(f"The record has a feature “{new}” already.")
        session.apply(
            Edit.on(
                f"Rename {old}{_in_selection(window)}", session.record_selection.selection, Rename(old, new)
            )
        )

    prompts.ask_text(window, f"Rename Feature{_in_selection(window)}", "New name", old, note, use=change)


def remove(window: Window) -> None:
    session = window.session
    name = window.docks.features.chosen or ""
    session.apply(
        Edit.on(
            f"Remove {name}{_in_selection(window)}",
            session.record_selection.selection,
            SetFeatures({name: None}),
        )
    )
