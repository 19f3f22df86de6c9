"""Starting a dataset that has no records."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from curator.containers import ContainerFormat, Framework, create, usual_container
from curator.errors import CuratorError, explaining
from curator.layouts import Layout
from curator.layouts.label_maps import label_map_text, with_class_names
from curator.layouts.layout import LabelSpec, MaskSpec
from curator.layouts.skeletons import skeletons
from curator.layouts.store import built_in, find_layout
from curator.remote import is_remote
from curator.save.staging import Staging

STARTING_LAYOUTS = (
    "object-detection",
    "classification",
    "roi-fractions",
    "mtcnn",
    "datum",
    "annotated-datum",
)
"""Those that the window offers. The last two are stored in an LMDB, and the others in a TFRecord file."""


def starting_layout(wanted: str | Path | Layout, classes: Sequence[str], skeleton: str | None) -> Layout:
    """Give a layout these classes, and the landmarks of this skeleton."""
    layout = wanted if isinstance(wanted, Layout) else find_layout(wanted)
    if not layout.has_image or layout.traits.holds_sequences:
        raise CuratorError(f"The layout “{layout.name}” does not hold one image to a record.")
    if layout.traits.message:
        raise CuratorError(f"A dataset cannot start in “{layout.name}”. Start in another, and export it.")
    if layout is built_in().get(layout.name):
        layout = replace(layout, masks=MaskSpec())
        if layout.has_object_classes:  # Its records will have no label of their own.
            layout = replace(layout, label=LabelSpec())
    layout = _with_skeleton(layout, skeleton)
    if classes:
        if layout.traits.mtcnn_labels or not (layout.has_object_classes or layout.label.feature):
            raise CuratorError(f"The layout “{layout.name}” has no classes to name.")
        if repeated := next((name for name in classes if classes.count(name) > 1), None):
            raise CuratorError(f"The class “{repeated}” is listed twice.")
        layout = with_class_names(layout, dict(enumerate(classes, 1 if layout.has_object_classes else 0)))
    return replace(layout, origin="given")


def container_for(layout: Layout) -> ContainerFormat:
    """Choose an LMDB for Caffe's layouts, and a TFRecord file for the others."""
    return usual_container(Framework.CAFFE if layout.traits.writes_datums else Framework.TENSORFLOW)


def require_free(path: Path, layout: Layout) -> None:
    """Refuse a path that is taken, or whose label map's is."""
    if is_remote(path):
        raise CuratorError("A new dataset must be on this computer.")
    for target in filter(None, (path, _label_map_path(path, layout))):
        if os.path.lexists(target):
            raise CuratorError(f"{target} exists already. Choose another name.")


def create_empty(path: Path, layout: Layout) -> Layout:
    """Write an empty source, and a label map beside it. Returns the layout, with that label map."""
    require_free(path, layout)
    path = path.absolute()
    with explaining(f"write {path}"), Staging() as staging:
        with create(staging.path_for(path), container_for(layout).new_form()):
            pass
        if label_map := _label_map_path(path, layout):
            field = "label" if layout.traits.writes_datums else "id"
            staging.write(label_map, label_map_text(layout.class_names, field).encode())
            layout = replace(layout, label_map=str(label_map))
        staging.commit()
    return layout


def _label_map_path(path: Path, layout: Layout) -> Path | None:
    """Name the label map of a new dataset, if it has classes of its own."""
    if not layout.class_names or layout.traits.mtcnn_labels:
        return None
    suffix = "prototxt" if layout.traits.writes_datums else "pbtxt"
    return path.with_name(f"label_map_{path.stem}.{suffix}")


def _with_skeleton(layout: Layout, name: str | None) -> Layout:
    """Fix the number of landmarks. Without a skeleton, a layout that leaves that open gets none."""
    landmarks = layout.landmarks
    if name is None:
        return layout if landmarks and landmarks.count else replace(layout, landmarks=None)
    known = skeletons()
    if name not in known:
        raise CuratorError(f"No skeleton is called “{name}”. There are: {', '.join(known)}.")
    if landmarks is None:
        raise CuratorError(f"The layout “{layout.name}” has no place for landmarks.")
    return replace(layout, landmarks=replace(landmarks, count=len(known[name].points), skeleton=name))
