"""When each action is enabled, or checked."""

from __future__ import annotations

from collections.abc import Callable

from curator.document import REVIEWED
from curator.gui.commands.context import Context
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import Dock, Page

Condition = Callable[[Context], bool]


def browse(context: Context) -> bool:
    return context.session.is_open and not context.session.is_paused


def edit(context: Context) -> bool:
    return context.session.can_edit


def export(context: Context) -> bool:
    return browse(context) and not context.session.is_saving


def restructure(context: Context) -> bool:
    return edit(context) and export(context)


def have_edits(context: Context) -> bool:
    return browse(context) and context.session.document.history.is_modified


def save(context: Context) -> bool:
    return restructure(context) and (have_edits(context) or context.view.tools.current.has_unstored_work)


def undo(context: Context) -> bool:
    if context.view.tools.current.can_go_back:
        return True
    return edit(context) and context.session.document.next_undo is not None


def redo(context: Context) -> bool:
    if context.view.tools.current.can_go_forward:
        return True
    return edit(context) and context.session.document.next_redo is not None


def have_record(context: Context) -> bool:
    return browse(context) and context.session.record_selection.number is not None


def have_frames(context: Context) -> bool:
    return context.session.shown is not None and context.session.shown.frame.count > 1


def edit_records(context: Context) -> bool:
    return edit(context) and len(context.session.record_selection.selection) > 0


def relabel(context: Context) -> bool:
    return edit_records(context) and context.session.layout.label.feature is not None


def see_image(context: Context) -> bool:
    return context.session.shown is not None and context.session.shown.pixels is not None


def see_crops(context: Context) -> bool:
    return context.session.is_open and context.session.layout.boxes is not None


def edit_crops(context: Context) -> bool:
    return (
        edit(context)
        and context.view.page is Page.OBJECTS
        and len(context.workspace.object_listing.selected) > 0
    )


def clear_filter(context: Context) -> bool:
    return (
        browse(context)
        and (context.workspace.query_state.wanted or context.workspace.query_state.filter).narrows
    )


def queue_exports(context: Context) -> bool:
    """With nothing open, the queue starts empty."""
    return not context.session.is_open or export(context)


def check_images(context: Context) -> bool:
    return browse(context) and context.session.layout.has_image


def find_similar(context: Context) -> bool:
    return check_images(context) and see_image(context)


def see_findings(context: Context) -> bool:
    return browse(context) and context.session.findings is not None


def dismiss(context: Context) -> bool:
    return edit(context) and context.workspace.finding_selection.current is not None


def undismiss(context: Context) -> bool:
    return edit(context) and bool(context.session.dismissed)


def fix(context: Context) -> bool:
    return (
        edit(context)
        and (check := context.workspace.finding_selection.current_check) is not None
        and bool(check.fixes)
    )


def fix_all(context: Context) -> bool:
    return edit(context) and context.session.findings is not None and bool(context.session.findings.counts())


def compare(context: Context) -> bool:
    return browse(context) and context.workspace.finding_selection.grouping_check is not None


def see_blobs(context: Context) -> bool:
    return browse(context) and context.session.document.dataset.message.holds_blobs


def see_scalars(context: Context) -> bool:
    return browse(context) and context.session.document.dataset.message.holds_scalars


def edit_image(context: Context) -> bool:
    return edit_records(context) and context.session.layout.has_image and context.session.shown is not None


def edit_feature(context: Context) -> bool:
    return edit_records(context) and context.view.chosen_feature is not None


def rename_feature(context: Context) -> bool:
    return edit_feature(context) and context.session.document.dataset.message.has_free_features


def draw(context: Context) -> bool:
    return (
        edit(context)
        and context.session.shown is not None
        and context.session.shown.frame.image.size is not None
    )


def add_annotations(context: Context) -> bool:
    return draw(context) and not (context.session.layout.boxes and context.session.layout.landmarks)


def see_objects(context: Context) -> bool:
    return context.session.shown is not None and len(context.session.shown.frame.annotation) > 0


def have_objects(context: Context) -> bool:
    return see_objects(context) and bool(context.session.object_selection.selected)


def edit_objects(context: Context) -> bool:
    return edit(context) and have_objects(context) and bool(context.session.object_selection.movable)


def delete(context: Context) -> bool:
    return edit_objects(context) or edit_crops(context) or take_steps(context)


def edit_landmark(context: Context) -> bool:
    return edit_objects(context) and context.session.object_selection.point is not None


def reclassify(context: Context) -> bool:
    boxes = edit_objects(context) or edit_crops(context)
    return (boxes and context.session.layout.has_box_classes) or relabel(context)


def merge_classes(context: Context) -> bool:
    layout = context.session.layout if edit(context) else None
    return layout is not None and (layout.has_box_classes or layout.label.feature is not None)


def paste(context: Context) -> bool:
    return draw(context) and bool(context.view.clipboard)


def is_dropped(context: Context) -> bool:
    number = context.session.record_selection.number
    return browse(context) and number is not None and context.session.snapshot.is_dropped(number)


def is_reviewed(context: Context) -> bool:
    number = context.session.record_selection.number
    return browse(context) and number is not None and context.session.has_mark(REVIEWED, number)


def take_steps(context: Context) -> bool:
    return context.view.tools.current.has_steps


def uses(kind: ToolKind) -> Condition:
    return lambda context: context.view.tools.current.kind is kind


def is_on(page: Page) -> Condition:
    return lambda context: context.view.page is page


def shows_panel(dock: Dock) -> Condition:
    return lambda context: dock in context.view.shown_docks


def has_theme(name: str) -> Condition:
    return lambda context: context.workspace.settings.get("theme", "system") == name
