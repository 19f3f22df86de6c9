"""Each object as a record of its own."""

from collections.abc import Iterator
from dataclasses import replace

from curator.export.transforms import carrying, geometry
from curator.export.transforms.draft import Draft
from curator.layouts import Editor, Layout
from curator.layouts.layout import LabelSpec, ObjectSpec
from curator.layouts.shapes import attributes
from curator.layouts.shapes.unmodelled import Motion
from curator.messages import Feature


def as_classified(layout: Layout) -> Layout:
    """What reads a crop as a plain image, whose label is its one object's class."""
    assert layout.boxes is not None
    label = LabelSpec(layout.boxes.label or layout.boxes.text, layout.boxes.text, layout.objects.names)
    return replace(layout, boxes=None, objects=ObjectSpec(), label=label if label.feature else layout.label)


def object_crops(draft: Draft, layout: Layout, lost: list[str]) -> Iterator[Draft]:
    """`layout` is the draft's own, or `as_classified`. An object keeps its landmarks, mask and attributes."""
    frame = geometry.changeable(draft)
    annotation = frame.annotation
    boxes = frame.layout.boxes
    assert boxes is not None
    if not len(annotation.boxes):
        return
    stale = carrying.stale_features(frame.layout, frame.record, annotation.size, Motion.CROP)
    stale += attributes.uneven_lists(frame.layout, frame.record, len(annotation))
    stale = [name for name in stale if name not in boxes.features]
    if stale:
        draft = draft.without(stale)
        frame = draft.frame
        annotation = frame.annotation
    pictures = geometry.shared_pictures(frame)
    lists = attributes.list_names(frame.layout, frame.record)
    emptied = [*pictures, *lists] if draft.message.has_free_features else [*pictures]
    blank = draft.patched({name: _emptied(frame.record[name]) for name in emptied})
    for index, box in enumerate(annotation.boxes):
        if (window := geometry.window_of(box, annotation.size)) is None:
            lost.append("Objects that cover no pixel of their image")
            continue
        editor = Editor(frame)
        if len(annotation) > 1:
            editor.set(attributes.selected(frame.layout, frame.record, len(annotation), [index]))
        geometry.reframe(editor, pictures, window, (window[2] - window[0], window[3] - window[1]))
        changes = {name: editor.record[name] for name in emptied} | dict(editor.changes)
        crop = replace(blank.patched(changes), layout=layout)
        yield crop if layout.boxes else crop.without(boxes.features)


def _emptied(feature: Feature) -> Feature:
    """A stand-in that keeps the feature's place, so that no crop has to copy the whole record."""
    if not feature:
        return feature
    return feature.with_values(feature.values[:1] if feature.is_numeric else [b""])
