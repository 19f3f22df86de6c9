"""What changes only how things look."""

from __future__ import annotations

from curator import desktop
from curator.document.quoting import quote_name
from curator.gui.commands.context import Context
from curator.gui.state.modes import Mode
from curator.gui.state.session import Session
from curator.gui.state.view_state import Page
from curator.gui.widgets import message_boxes, theme
from curator.version import VERSION


def show_page(context: Context, page: Page) -> None:
    """Turn to a page. Leaving the editor ends its tool and its selection."""
    context.session.record_selection.steps_taken = 0  # The user has taken up the record that is current.
    if page is not Page.EDITOR:
        context.view.tools.use(None)
        # So that keys never act on objects that are out of sight.
        context.session.object_selection.select([])
    context.view.show_page(page)


def escape(context: Context) -> None:
    """Go back one step: from the filter, the drag, the tool, the selection, or the editor itself."""
    session = context.session
    if context.shell.is_filter_focused():
        context.shell.focus_page()
        clear_filter(context)
    elif context.view.tools.current.cancel():
        return
    elif _has_selection_to_clear(session):
        session.object_selection.select([])
    elif context.view.page is Page.EDITOR:
        show_page(context, context.view.last_browser)
    else:
        session.record_selection.step(0)


def _has_selection_to_clear(session: Session) -> bool:
    """Say whether Esc deselects. A lone object counts only if it keeps the digits from the record's label."""
    if not session.object_selection.is_automatic:
        return bool(session.object_selection.selected)
    return session.layout.has_box_classes and session.layout.label.feature is not None


def zoom_to_object(context: Context) -> None:
    """Zoom to the selected objects, or else to a model's proposal or the first object; and back again."""
    selection = context.session.object_selection
    if not selection.selected and context.view.layers.proposed_box is None:
        selection.step(1)
        if context.view.modes.is_on(Mode.ZOOM_FOLLOWS):
            return
    context.shell.zoom_to_selection()


def toggle_mode(context: Context, mode: Mode) -> None:
    """Switch a way of working on or off."""
    context.view.modes.toggle(mode)


def select_all(context: Context) -> None:
    """Select every object in the editor, or else all that the page lists."""
    session = context.session
    if context.view.page is Page.EDITOR and session.shown:
        session.object_selection.select(
            set(range(len(session.shown.frame.annotation))) - session.object_selection.hidden
        )
    else:
        context.workspace.page_selection.select_all()


def clear_filter(context: Context) -> None:
    """Show every record again, in the same order."""
    context.shell.clear_filter_text()
    context.workspace.query_state.refine(where="", subset=None)


def sort_by_column(context: Context, feature: str | None) -> None:
    """Sort by a feature, or by record number. Doing so again reverses the order."""
    name = "record" if feature is None else quote_name(feature)
    old = context.workspace.query_state.filter
    context.workspace.query_state.refine(
        order_by=name, descending=(old.order_by or "record") == name and not old.descending
    )


def set_theme(context: Context, name: str) -> None:
    """Change the theme, for this run and later ones."""
    context.workspace.settings.set("theme", name)
    theme.apply_theme(name)


def toggle_desktop_entry(context: Context) -> None:
    """Add Curator to the applications menu, or remove it."""
    if desktop.is_installed():
        desktop.remove()
    else:
        desktop.install()
        context.session.status_message.emit(
            "Curator is now in your applications menu, and opens TFRecord files."
        )


def about(context: Context) -> None:
    """Show the version."""
    message_boxes.tell(
        context.parent, f"Curator {VERSION}", "See, correct and export training data where it lies."
    )
