"""When each action is enabled, or checked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from curator.document import REVIEWED
from curator.gui.commands import findings, landmarks

if TYPE_CHECKING:
    from curator.gui.app.window import Window

    Condition = Callable[[Window], bool]


def browse(window: Window) -> bool:
    return window.session.is_open and not window.session.is_paused


def edit(window: Window) -> bool:
    return window.session.can_edit


def export(window: Window) -> bool:
    return browse(window) and not window.session.is_saving


def restructure(window: Window) -> bool:
    return edit(window) and export(window)


def have_edits(window: Window) -> bool:
    return browse(window) and window.session.document.history.is_modified


def save(window: Window) -> bool:
    return restructure(window) and (have_edits(window) or landmarks.has_unstored_points(window))


def undo(window: Window) -> bool:
    if (tool := landmarks.under_way(window)) and tool.can_go_back:
        return True
    return edit(window) and window.session.document.next_undo is not None


def redo(window: Window) -> bool:
    if (tool := landmarks.under_way(window)) and tool.can_go_forward:
        return True
    return edit(window) and window.session.document.next_redo is not None


def have_record(window: Window) -> bool:
    return browse(window) and window.session.record_selection.number is not None


def have_frames(window: Window) -> bool:
    return window.session.shown is not None and window.session.shown.frame.count > 1


def edit_records(window: Window) -> bool:
    return edit(window) and len(window.session.record_selection.selection) > 0


def relabel(window: Window) -> bool:
    return edit_records(window) and window.session.layout.label.feature is not None


def see_image(window: Window) -> bool:
    return window.session.shown is not None and window.session.shown.pixels is not None


def see_crops(window: Window) -> bool:
    return window.session.is_open and window.session.layout.boxes is not None


def edit_crops(window: Window) -> bool:
    return edit(window) and window.pages.current == "objects" and len(window.pages.crops.place.selection) > 0


def clear_filter(window: Window) -> bool:
    return browse(window) and (window.query_state.wanted or window.query_state.filter).narrows


def queue_exports(window: Window) -> bool:
    """With nothing open, the queue starts empty."""
    return not window.session.is_open or export(window)


def check_images(window: Window) -> bool:
    return browse(window) and window.session.layout.has_image


def find_similar(window: Window) -> bool:
    return check_images(window) and see_image(window)


def see_findings(window: Window) -> bool:
    return browse(window) and window.session.findings is not None


def dismiss(window: Window) -> bool:
    return edit(window) and findings.current_finding(window) is not None


def undismiss(window: Window) -> bool:
    return edit(window) and bool(window.audit_state.dismissed)


def fix(window: Window) -> bool:
    return edit(window) and (check := findings.current_check(window)) is not None and bool(check.fixes)


def fix_all(window: Window) -> bool:
    return edit(window) and window.session.findings is not None and bool(window.session.findings.counts())


def compare(window: Window) -> bool:
    return browse(window) and findings.grouping_check(window) is not None


def see_blobs(window: Window) -> bool:
    return browse(window) and window.session.document.dataset.message.name in ("blob", "net")


def see_scalars(window: Window) -> bool:
    return browse(window) and window.session.document.dataset.message.name == "event"


def edit_image(window: Window) -> bool:
    return edit_records(window) and window.session.layout.has_image and window.session.shown is not None


def edit_feature(window: Window) -> bool:
    return edit_records(window) and window.docks.features.chosen is not None


def rename_feature(window: Window) -> bool:
    return edit_feature(window) and window.session.document.dataset.message.has_free_features


def draw(window: Window) -> bool:
    return (
        edit(window)
        and window.session.shown is not None
        and window.session.shown.frame.image.size is not None
    )


def add_annotations(window: Window) -> bool:
    return draw(window) and not (window.session.layout.boxes and window.session.layout.landmarks)


def see_objects(window: Window) -> bool:
    return window.session.shown is not None and len(window.session.shown.frame.annotation) > 0


def have_objects(window: Window) -> bool:
    return see_objects(window) and bool(window.session.object_selection.selected)


def edit_objects(window: Window) -> bool:
    return edit(window) and have_objects(window) and bool(window.session.object_selection.movable)


def delete(window: Window) -> bool:
    return edit_objects(window) or edit_crops(window) or window.canvas.tool.name == "landmarks"


def edit_landmark(window: Window) -> bool:
    return edit_objects(window) and window.session.object_selection.point is not None


def reclassify(window: Window) -> bool:
    boxes = edit_objects(window) or edit_crops(window)
    return (boxes and window.session.layout.has_box_classes) or relabel(window)


def merge_classes(window: Window) -> bool:
    layout = window.session.layout if edit(window) else None
    return layout is not None and (layout.has_box_classes or layout.label.feature is not None)


def paste(window: Window) -> bool:
    return draw(window) and bool(window.copied)


def is_dropped(window: Window) -> bool:
    number = window.session.record_selection.number
    return browse(window) and number is not None and window.session.snapshot.is_dropped(number)


def is_reviewed(window: Window) -> bool:
    number = window.session.record_selection.number
    return browse(window) and number is not None and window.session.has_mark(REVIEWED, number)


def uses(tool: str) -> Condition:
    return lambda window: window.canvas.tool.name == tool


def is_on(page: str) -> Condition:
    return lambda window: window.pages.current == page


def shows_panel(name: str) -> Condition:
    return lambda window: window.docks.is_shown(name)


def has_theme(name: str) -> Condition:
    return lambda window: window.settings.get("theme", "system") == name
