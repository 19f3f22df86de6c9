"""When each action is enabled, or checked, from the state alone. Menus import this as `can`."""

from __future__ import annotations

from curator.document import REVIEWED
from curator.gui.menus.needs import Condition, needs
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import Dock, Page
from curator.gui.state.workspace import Workspace
from curator.layouts.annotation_features import missing_shapes


@needs("an open dataset")
def browse(workspace: Workspace) -> bool:
    return workspace.session.is_open and not workspace.session.is_paused


@needs("a dataset that can be edited")
def edit(workspace: Workspace) -> bool:
    return workspace.session.can_edit


@needs("an open dataset that is not being saved")
def export(workspace: Workspace) -> bool:
    return browse(workspace) and not workspace.session.is_saving


@needs("a dataset that can be edited")
def restructure(workspace: Workspace) -> bool:
    return edit(workspace) and export(workspace)


@needs("a dataset of several sources")
def remove_source(workspace: Workspace) -> bool:
    return restructure(workspace) and len(workspace.session.document.dataset.sources) > 1


@needs("unsaved edits")
def have_edits(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.document.history.is_modified


@needs("unsaved edits")
def save(workspace: Workspace) -> bool:
    return restructure(workspace) and (
        have_edits(workspace) or workspace.view.tools.current.has_unstored_work
    )


@needs("an edit to undo")
def undo(workspace: Workspace) -> bool:
    if workspace.view.tools.current.can_go_back:
        return True
    return edit(workspace) and workspace.session.document.next_undo is not None


@needs("an edit that was undone")
def redo(workspace: Workspace) -> bool:
    if workspace.view.tools.current.can_go_forward:
        return True
    return edit(workspace) and workspace.session.document.next_redo is not None


@needs("a record")
def have_record(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.record_selection.number is not None


@needs("a record with several images")
def have_frames(workspace: Workspace) -> bool:
    return workspace.session.shown is not None and workspace.session.shown.frame.count > 1


@needs("a selected record")
def edit_records(workspace: Workspace) -> bool:
    return edit(workspace) and len(workspace.session.record_selection.selection) > 0


@needs("a selected record, and a layout with a label")
def relabel(workspace: Workspace) -> bool:
    return edit_records(workspace) and workspace.session.layout.label.feature is not None


@needs("a selected record that can take another feature")
def change_split(workspace: Workspace) -> bool:
    return edit_records(workspace) and workspace.session.snapshot.dataset.message.has_free_features


@needs("a record with an image")
def see_image(workspace: Workspace) -> bool:
    return workspace.session.shown is not None and workspace.session.shown.pixels is not None


@needs("a layout with boxes or other outlines")
def see_crops(workspace: Workspace) -> bool:
    return workspace.session.is_open and workspace.session.layout.has_object_areas


def edit_crops(workspace: Workspace) -> bool:
    return (
        edit(workspace) and workspace.view.page is Page.OBJECTS and len(workspace.object_listing.selected) > 0
    )


@needs("a filter")
def clear_filter(workspace: Workspace) -> bool:
    return browse(workspace) and (workspace.query_state.wanted or workspace.query_state.filter).narrows


@needs("the dataset to be at rest")
def queue_exports(workspace: Workspace) -> bool:
    """With nothing open, the queue starts empty."""
    return not workspace.session.is_open or export(workspace)


@needs("a layout with images")
def check_images(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.layout.has_image


@needs("a record with an image")
def find_similar(workspace: Workspace) -> bool:
    return check_images(workspace) and see_image(workspace)


@needs("findings: run Check ▸ Check first")
def see_findings(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.findings is not None


@needs("a chosen finding")
def dismiss(workspace: Workspace) -> bool:
    return edit(workspace) and workspace.finding_selection.current is not None


@needs("a dismissed finding")
def undismiss(workspace: Workspace) -> bool:
    return edit(workspace) and bool(workspace.session.dismissed)


@needs("a chosen check that has a fix")
def fix(workspace: Workspace) -> bool:
    check = workspace.finding_selection.current_check(workspace.view.page)
    return edit(workspace) and check is not None and bool(check.fixes)


@needs("findings: run Check ▸ Check first")
def fix_all(workspace: Workspace) -> bool:
    return (
        edit(workspace)
        and workspace.session.findings is not None
        and bool(workspace.session.findings.counts())
    )


@needs("a chosen check of duplicates or leaks")
def compare(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.finding_selection.grouping_check is not None


@needs("a Caffe model or mean file")
def see_blobs(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.document.dataset.message.holds_blobs


@needs("a TensorBoard event file")
def see_scalars(workspace: Workspace) -> bool:
    return browse(workspace) and workspace.session.document.dataset.message.holds_scalars


@needs("a selected record with an image")
def edit_image(workspace: Workspace) -> bool:
    return (
        edit_records(workspace) and workspace.session.layout.has_image and workspace.session.shown is not None
    )


@needs("a feature that is chosen in the Features panel")
def edit_feature(workspace: Workspace) -> bool:
    return edit_records(workspace) and workspace.view.chosen_feature is not None


@needs("a chosen feature, in a format that lets you name them")
def rename_feature(workspace: Workspace) -> bool:
    return edit_feature(workspace) and workspace.session.document.dataset.message.has_free_features


@needs("a record whose image has a known size")
def draw(workspace: Workspace) -> bool:
    return (
        edit(workspace)
        and workspace.session.shown is not None
        and workspace.session.shown.frame.image.size is not None
    )


@needs("an image, and a kind of shape that the layout does not store yet")
def add_annotations(workspace: Workspace) -> bool:
    if not draw(workspace):
        return False
    layout = workspace.session.layout
    takes_shapes = workspace.session.document.dataset.message.has_free_features and missing_shapes(layout)
    return bool(takes_shapes) or not (layout.boxes and layout.landmarks)


@needs("a record with objects")
def see_objects(workspace: Workspace) -> bool:
    return workspace.session.shown is not None and len(workspace.session.shown.frame.annotation) > 0


@needs("a selected object")
def have_objects(workspace: Workspace) -> bool:
    return see_objects(workspace) and bool(workspace.session.object_selection.selected)


@needs("a selected object that is not locked")
def edit_objects(workspace: Workspace) -> bool:
    return edit(workspace) and have_objects(workspace) and bool(workspace.session.object_selection.movable)


@needs("a selected object that is not locked")
def delete(workspace: Workspace) -> bool:
    return edit_objects(workspace) or edit_crops(workspace) or take_steps(workspace)


@needs("a selected landmark")
def edit_landmark(workspace: Workspace) -> bool:
    return edit_objects(workspace) and bool(workspace.session.object_selection.points)


@needs("the editor, and a layout with landmarks")
def fit_landmarks(workspace: Workspace) -> bool:
    is_in_editor = workspace.view.page is Page.EDITOR
    return is_in_editor and draw(workspace) and workspace.session.layout.landmarks is not None


@needs("the editor, and a record with objects")
def zoom_to_object(workspace: Workspace) -> bool:
    return workspace.view.page is Page.EDITOR and see_objects(workspace)


@needs("a hidden class")
def show_classes(workspace: Workspace) -> bool:
    return bool(workspace.session.object_selection.hidden_classes)


@needs("a selected object with a class, or a record with a label")
def reclassify(workspace: Workspace) -> bool:
    boxes = edit_objects(workspace) or edit_crops(workspace)
    return (boxes and workspace.session.layout.has_object_classes) or relabel(workspace)


@needs("a layout with classes or labels")
def merge_classes(workspace: Workspace) -> bool:
    layout = workspace.session.layout if edit(workspace) else None
    return layout is not None and (layout.has_box_classes or layout.label.feature is not None)


@needs("a selected record or object")
def copy(workspace: Workspace) -> bool:
    return (
        have_record(workspace)
        if workspace.view.page in (Page.GRID, Page.TABLE, Page.MAP)
        else have_objects(workspace)
    )


@needs("copied objects, or a page that lists records")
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


@needs("a tool that paints masks")
def paint(workspace: Workspace) -> bool:
    return workspace.view.page is Page.EDITOR and workspace.view.tools.current.paints_masks


def uses(kind: ToolKind) -> Condition:
    return lambda workspace: workspace.view.tools.current.kind is kind


@needs("embeddings: run Model ▸ Compute Embeddings first")
def see_map(workspace: Workspace) -> bool:
    return browse(workspace) and bool(workspace.map_state.available)


@needs("the editor or the map")
def zoom_to_fit(workspace: Workspace) -> bool:
    return workspace.view.page in (Page.EDITOR, Page.MAP)


@needs("the editor")
def use_editor(workspace: Workspace) -> bool:
    return workspace.view.page is Page.EDITOR


@needs("a layout with images and boxes")
def run_detector(workspace: Workspace) -> bool:
    return check_images(workspace) and see_crops(workspace)


@needs("embeddings or predictions")
def forget_models(workspace: Workspace) -> bool:
    return browse(workspace) and bool(workspace.model_state.attachments)


def is_on(*pages: Page) -> Condition:
    return lambda workspace: workspace.view.page in pages


def shows_panel(dock: Dock) -> Condition:
    return lambda workspace: dock in workspace.view.shown_docks


def has_theme(name: str) -> Condition:
    return lambda workspace: workspace.settings.get("theme", "system") == name
