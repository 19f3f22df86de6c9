"""Adding, editing, renaming and removing features. All but editing apply to every selected record."""

from __future__ import annotations

from curator.document import Edit, Rename, SetFeatures
from curator.errors import CuratorError
from curator.gui.commands.context import Context
from curator.gui.dialogs.edit_feature import FeatureDialog
from curator.gui.state.long_edits import apply_to_selection
from curator.gui.widgets import prompts
from curator.messages.values import parse_value
from curator.text import counted


def _in_selection(context: Context) -> str:
    count = len(context.session.record_selection.selection)
    return f" in {counted(count, 'record')}" if count > 1 else ""


def add(context: Context) -> None:
    """Ask for a new feature, and add it to the selected records."""
    session = context.session
    taken = set(session.shown.frame.whole) if session.shown else set()
    dialog = FeatureDialog(context.parent, f"Add Feature{_in_selection(context)}", taken=taken)
    if dialog.run():
        title = f"Add {dialog.name}{_in_selection(context)}"
        apply_to_selection(
            session,
            Edit.on(title, session.record_selection.selection, SetFeatures({dialog.name: dialog.feature})),
        )


def edit(context: Context) -> None:
    """Edit the chosen feature of the record on show, in a dialog."""
    shown = context.session.shown
    name = context.view.chosen_feature
    if shown is None or name is None:
        return
    dialog = FeatureDialog(
        context.parent, f"Edit Feature of Record {shown.number}", name, shown.frame.whole[name]
    )
    if dialog.run() and dialog.feature != shown.frame.whole[name]:
        context.session.apply(Edit.on(f"Set {name}", shown.number, SetFeatures({name: dialog.feature})))


def edit_one_value(context: Context, name: str, position: int) -> None:
    """Ask for one new value of a numeric feature."""
    session = context.session
    shown = session.shown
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
        prompts.ask_text(context.parent, "Change a Value", f"{name} [{position}]", old, use=change)


def rename(context: Context) -> None:
    """Ask for a new name for the chosen feature, in the selected records."""
    session = context.session
    old = context.view.chosen_feature or ""
    note = "" if _in_selection(context) else "To rename it everywhere, first select all records in the grid."

    def change(new: str) -> None:
        if new == old:
            return
        if session.shown and new in session.shown.frame.whole:
            raise CuratorError(f"The record has a feature “{new}” already.")
        apply_to_selection(
            session,
            Edit.on(
                f"Rename {old}{_in_selection(context)}", session.record_selection.selection, Rename(old, new)
            ),
        )

    prompts.ask_text(
        context.parent, f"Rename Feature{_in_selection(context)}", "New name", old, note, use=change
    )


def remove(context: Context) -> None:
    """Remove the chosen feature from the selected records."""
    session = context.session
    name = context.view.chosen_feature or ""
    apply_to_selection(
        session,
        Edit.on(
            f"Remove {name}{_in_selection(context)}",
            session.record_selection.selection,
            SetFeatures({name: None}),
        ),
    )
