"""Renaming the class or label that is chosen in the outline."""

from curator.document.class_renaming import rename_class
from curator.document.quoting import quote_value
from curator.errors import CuratorError
from curator.gui.commands.context import Context
from curator.gui.state import classes
from curator.gui.state.long_edits import apply_when_ready
from curator.gui.widgets import prompts


def rename(context: Context) -> None:
    """Ask for a new name, and give it to the class everywhere."""
    session = context.session
    chosen = context.view.chosen_class
    if chosen is None:
        raise CuratorError("Click a class in the Outline first.")
    known = classes.labels(session) if chosen.is_label else classes.box_classes(session)
    old = known.get(chosen.class_, str(chosen.class_))

    def refuse_taken(name: str) -> None:
        if name != old and name in known.values():
            raise CuratorError(f"There is a class “{name}” already. To make them one, merge them.")

    def keep_filter_on_class() -> None:
        query_state = context.workspace.query_state
        for column in ("box.name", "label"):
            if query_state.filter.where == f"{column} = {quote_value(old)}":
                query_state.refine(where=f"{column} = {quote_value(name)}")

    note = "Save writes the name to the label map, if there is one, and to the records that hold it as text."
    name = prompts.ask_text(context.parent, "Rename Class", "New name", old, note, use=refuse_taken)
    if name and name != old:
        apply_when_ready(
            session,
            "Renaming",
            lambda snapshot, progress: rename_class(snapshot, chosen.class_, name, chosen.is_label, progress),
            then=keep_filter_on_class,
        )
