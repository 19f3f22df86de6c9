"""Each object as a record of its own."""

from collections.abc import Iterator
from dataclasses import replace

from curator.export.transforms import carrying, geometry
from curator.export.transforms.working_record import WorkingRecord
from curator.geometry import Affine
from curator.layouts import Editor, Layout
from curator.layouts.layout import LabelSpec, ObjectSpec
from curator.layouts.shapes import attributes
from curator.layouts.shapes.unmodelled import Motion
from curator.messages import Feature
from curator.messages.registry import is_stated


def as_classified(layout: Layout) -> Layout:
    """Make the layout that reads a crop as a plain image, whose label is its one object's class."""
    ids, texts = layout.class_features
    label = LabelSpec(ids or texts, texts, layout.objects.names)
    return replace(layout, boxes=None, objects=ObjectSpec(), label=label if label.feature else layout.label)


def object_crops(working: WorkingRecord, layout: Layout, lost: list[str]) -> Iterator[WorkingRecord]:
    """Cut out each box, with its object's landmarks, mask and attributes.

    `layout` reads the crops: it is the record's own, or comes from `as_classified`.
    """
    frame = geometry.editable_frame(working)
    annotation = frame.annotation
    boxes = frame.layout.boxes
    assert boxes is not None
    if not len(annotation.boxes):
        return
    stale = carrying.stale_features(frame.layout, frame.record, annotation.size, Motion.CROP)
    stale += attributes.uneven_lists(frame.layout, frame.record, len(annotation))
    stale = [name for name in stale if name not in boxes.features]
    if stale:
        working = working.without(stale)
        frame = working.frame
        annotation = frame.annotation
    rasters = geometry.decode_rasters(frame)
    lists = attributes.list_names(frame.layout, frame.record)
    takes_any_length = working.message.has_free_features and not is_stated(working.message)
    emptied = [*rasters, *lists] if takes_any_length else [*rasters]
    blank = working.patched({name: _stand_in(frame.record[name]) for name in emptied})
    for index, box in enumerate(annotation.boxes):
        window = geometry.window_of(box, annotation.size)
        if window is None:
            lost.append("Objects that cover no pixel of their image")
            continue
        editor = Editor(frame)
        if len(annotation) > 1:
            editor.set(attributes.select_objects(frame.layout, frame.record, len(annotation), [index]))
        left, top, right, bottom = window
        editor.warp(Affine.translation(-left, -top), (right - left, bottom - top), rasters)
        changes = {name: editor.record[name] for name in emptied} | dict(editor.changes)
        crop = replace(blank.patched(changes), layout=layout)
        yield crop if layout.boxes else crop.without(boxes.features)


def _stand_in(feature: Feature) -> Feature:
    """Make a stand-in that keeps the feature's place, so that no crop has to copy the whole record."""
    if not feature:
        return feature
    return feature.with_values(feature.values[:1] if feature.is_numeric else [b""])
