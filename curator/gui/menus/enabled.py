"""When each action is enabled, or checked, from the state alone. Menus import this as `can`."""

from __future__ import annotations

from collections.abc import Callable

from curator.document import REVIEWED
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import Dock, Page
from curator.gui.state.workspace import Workspace
from curator.layouts.annotation_features import missing_shapes

Condition = Callable[[Workspace], bool]


def browse(workspace: Workspace) -> bool:
    return workspace.session.is_open and not workspace.session.is_paused


def edit(workspace: Workspace) -> bool:
    return workspace.session.can_edit


def export(workspace: Workspace) -> bool:
    return browse(workspace) and not workspace.session.is_saving


def restructure(workspace: Workspace) -> bool:
    return edit(workspace) and export(workspace)


def remove_source(workspace: Workspace) -> bool:
    return restructure(workspace) and len(workspace.session.document.dataset.sources) > 1


def have_edits(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.document.history.is_modified


def save(workspace: Workspace) -> bool:
    return restructure(workspace) and (
        have_edits(workspace) or workspace.view.tools.current.has_unstored_work
    )


def undo(workspace: Workspace) -> bool:
    if workspace.view.tools.current.can_go_back:
        return True
    return edit(workspace) and workspace.session.document.next_undo is not None


def redo(workspace: Workspace) -> bool:
    if workspace.view.tools.current.can_go_forward:
        return True
    return edit(workspace) and workspace.session.document.next_redo is not None


def have_record(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.record_selection.number is not None


def have_frames(workspace: Workspace) -> bool:
    return workspace.session.shown is not None and workspace.session.shown.frame.count > 1


def edit_records(workspace: Workspace) -> bool:
    return edit(workspace) and len(workspace.session.record_selection.selection) > 0


def relabel(workspace: Workspace) -> bool:
    return edit_records(workspace) and workspace.session.layout.label.feature is not None


def change_split(workspace: Workspace) -> bool:
    return edit_records(workspace) and workspace.session.snapshot.dataset.message.has_free_features


def see_image(workspace: Workspace) -> bool:
    return workspace.session.shown is not None and workspace.session.shown.pixels is not None


def see_crops(workspace: Workspace) -> bool:
    return workspace.session.is_open and workspace.session.layout.has_object_areas


def edit_crops(workspace: Workspace) -> bool:
    return (
        edit(workspace) and workspace.view.page is Page.OBJECTS and len(workspace.object_listing.selected) > 0
    )


def clear_filter(workspace: Workspace) -> bool:
    return browse(workspace) and (workspace.query_state.wanted or workspace.query_state.filter).narrows


def queue_exports(workspace: Workspace) -> bool:
    """With nothing open, the queue starts empty."""
    return not workspace.session.is_open or export(workspace)


def check_images(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.layout.has_image


def find_similar(workspace: Workspace) -> bool:
    return check_images(workspace) and see_image(workspace)


def see_findings(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.findings is not None


def dismiss(workspace: Workspace) -> bool:
    return edit(workspace) and workspace.finding_selection.current is not None


def undismiss(workspace: Workspace) -> bool:
    return edit(workspace) and bool(workspace.session.dismissed)


def fix(workspace: Workspace) -> bool:
    check = workspace.finding_selection.current_check
    return edit(workspace) and check is not None and bool(check.fixes)


def fix_all(workspace: Workspace) -> bool:
    return (
        edit(workspace)
        and workspace.session.findings is not None
        and bool(workspace.session.findings.counts())
    )


def compare(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.finding_selection.grouping_check is not None


def see_blobs(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.document.dataset.message.holds_blobs


def see_scalars(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.document.dataset.message.holds_scalars


def edit_image(workspace: Workspace) -> bool:
    return (
        edit_records(workspace) and workspace.session.layout.has_image and workspace.session.shown is not None
    )


def edit_feature(workspace: Workspace) -> bool:
    return edit_records(workspace) and workspace.view.chosen_feature is not None


def rename_feature(workspace: Workspace) -> bool:
    return edit_feature(workspace) and workspace.session.document.dataset.message.has_free_features


def draw(workspace: Workspace) -> bool:
    return (
        edit(workspace)
        and workspace.session.shown is not None
        and workspace.session.shown.frame.image.size is not None
    )


def add_annotations(workspace: Workspace) -> bool:
    if not draw(workspace):
        return False
    layout = workspace.session.layout
    takes_shapes = workspace.session.document.dataset.message.has_free_features and missing_shapes(layout)
    return bool(takes_shapes) or not (layout.boxes and layout.landmarks)


def see_objects(workspace: Workspace) -> bool:
    return workspace.session.shown is not None and len(workspace.session.shown.frame.annotation) > 0


def have_objects(workspace: Workspace) -> bool:
    return see_objects(workspace) and bool(workspace.session.object_selection.selected)


def edit_objects(workspace: Workspace) -> bool:
    return edit(workspace) and have_objects(workspace) and bool(workspace.session.object_selection.movable)


def delete(workspace: Workspace) -> bool:
    return edit_objects(workspace) or edit_crops(workspace) or take_steps(workspace)


def edit_landmark(workspace: Workspace) -> bool:
    return edit_objects(workspace) and bool(workspace.session.object_selection.points)


def fit_landmarks(workspace: Workspace) -> bool:
    is_in_editor = workspace.view.page is Page.EDITOR
    return is_in_editor and draw(workspace) and workspace.session.layout.landmarks is not None


def zoom_to_object(workspace: Workspace) -> bool:
    return workspace.view.page is Page.EDITOR and see_objects(workspace)


def show_classes(workspace: Workspace) -> bool:
    return bool(workspace.session.object_selection.hidden_classes)


def reclassify(workspace: Workspace) -> bool:
    boxes = edit_objects(workspace) or edit_crops(workspace)
    return (boxes and workspace.session.layout.has_object_classes) or relabel(workspace)


def merge_classes(workspace: Workspace) -> bool:
    layout = workspace.session.layout if edit(workspace) else None
    return layout is not None and (layout.has_box_classes or layout.label.feature is not None)


def copy(workspace: Workspace) -> bool:
    return (
        have_record(workspace)
        if workspace.view.page in (Page.GRID, Page.TABLE, Page.MAP)
        else have_objects(workspace)
    )


def paste(workspace: Workspace) -> bool:
    if workspace.view.page in (Page.GRID, Page.TABLE, Page.MAP):
        return restructure(workspace)
    return draw(workspace) and bool(workspace.view.clipboard)


def is_dropped(workspace: Workspace) -> bool:
    number = workspace.session.record_selection.number
    return browse(workspace) and number is not None and workspace.session.snapshot.is_dropped(number)


def is_reviewed(workspace: Workspace) -> bool:
    number = workspace.session.record_selection.number
    return browse(workspace) and number is not None and workspace.session.has_mark(REVIEWED, number)


def take_steps(workspace: Workspace) -> bool:
    return workspace.view.tools.current.has_steps


def paint(workspace: Workspace) -> bool:
    return workspace.view.page is Page.EDITOR and workspace.view.tools.current.paints_masks


def uses(kind: ToolKind) -> Condition:
    return lambda workspace: workspace.view.tools.current.kind is kind


def see_map(workspace: Workspace) -> bool:
    return browse(workspace) and bool(workspace.map_state.available)


def is_on(*pages: Page) -> Condition:
    return lambda workspace: workspace.view.page in pages


def shows_panel(dock: Dock) -> Condition:
    return lambda workspace: dock in workspace.view.shown_docks


def has_theme(name: str) -> Condition:
    return lambda workspace: workspace.settings.get("theme", "system") == name
