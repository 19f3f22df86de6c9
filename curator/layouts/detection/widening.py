"""A layout that was made from the first records, brought up to date with later ones."""

from dataclasses import replace
from typing import TypeVar

from curator.layouts.detection.choice import LayoutDoesNotFit, detect_layout, resolve_layout
from curator.layouts.detection.lists import with_lists
from curator.layouts.detection.sample import Sample
from curator.layouts.label_maps import with_class_names
from curator.layouts.layout import BoxSpec, Coordinates, LandmarkSpec, Layout, MaskSpec, Traits
from curator.layouts.shapes.coordinates import CoordinateStore
from curator.messages import Record
from curator.remote import locate

Spec = TypeVar("Spec", BoxSpec, LandmarkSpec)
_WIDENED = "Later records hold more than the first ones, so the layout was widened."


def reading_of(layout: Layout) -> Layout:
    """The layout without its names, so that two are equal if they read a record alike."""
    label = replace(layout.label, names={})
    objects = replace(layout.objects, names={})
    return replace(layout, name="", title="", matches=(), traits=Traits(), label=label, objects=objects)


def widen_layout(layout: Layout, sample: Sample) -> Layout:
    """The layout with what a larger sample adds. It loses nothing, and a given one only learns lists."""
    if layout.origin == "given":
        listed = with_lists(sample, layout)
        return layout if listed == layout else listed
    wanted = layout.name if layout.origin == "fitted" else None
    try:
        wider = resolve_layout(sample, wanted, locate(layout.label_map) if layout.label_map else None)
    except LayoutDoesNotFit:
        return layout
    if not _features_read(layout, sample) <= _features_read(wider, sample):
        wider = with_lists(sample, fill_missing_parts(layout, wider))  # An odd record has misled detection.
    lists = {spec.feature: spec for spec in (*layout.objects.lists, *wider.objects.lists)}
    wider = replace(wider, objects=replace(wider.objects, lists=tuple(lists.values())))
    if layout.has_image:
        wider = replace(wider, image=replace(layout.image, others=wider.image.others or layout.image.others))
    if reading_of(wider) == reading_of(layout):
        return layout
    if wider.has_box_classes == layout.has_box_classes:
        wider = with_class_names(wider, {**wider.class_names, **layout.class_names})
    elif wider.has_box_classes and not wider.label.names and wider.label.feature == layout.label.feature:
        wider = replace(wider, label=replace(wider.label, names=layout.label.names))
    return replace(wider, evidence=tuple(dict.fromkeys([*wider.evidence, _WIDENED])))


def fill_missing_parts(layout: Layout, other: Layout) -> Layout:
    """The layout, with the other's parts where it has none."""
    base = other if other.boxes and not layout.boxes else layout
    boxes = layout.boxes or other.boxes
    if boxes and other.boxes and boxes.features == other.boxes.features:
        boxes = replace(boxes, label=boxes.label or other.boxes.label, text=boxes.text or other.boxes.text)
    instances = layout.masks if layout.masks.instances else other.masks
    return replace(
        base,
        image=layout.image if layout.has_image else other.image,
        label=layout.label if layout.label.feature else other.label,
        boxes=boxes,
        landmarks=layout.landmarks or other.landmarks,
        masks=MaskSpec(layout.masks.classes or other.masks.classes, instances.instances, instances.raw),
    )


def with_gaps(layout: Layout, sample: Sample) -> Layout:
    """A layout that the user chose, with a sentence for each thing in the records that it does not read."""
    if layout.origin == "detected":
        return layout
    read = _features_read(layout, sample)
    gaps = [
        f"The layout “{layout.name}” does not cover the {role} in “{names[0]}”, "
        "which are therefore not shown, counted, checked or transformed."
        for role, names in _annotations(detect_layout(sample), sample).items()
        if read.isdisjoint(names)
    ]
    new = [gap for gap in gaps if gap not in layout.gaps]
    return replace(layout, gaps=(*layout.gaps, *new)) if new else layout


def holds_values(record: Record, spec: Coordinates) -> bool:
    """Whether the record has more of these coordinates than empty lists and placeholders."""
    return bool((CoordinateStore(record, spec).values != spec.placeholder).any())


def if_held(spec: Spec | None, sample: Sample) -> Spec | None:
    """The spec, or None if no record has such coordinates. Without any, its units are only a default."""
    return spec if spec and any(holds_values(record, spec) for record in sample.records) else None


def _annotations(layout: Layout, sample: Sample) -> dict[str, tuple[str, ...]]:
    """The features of each kind of annotation that the layout finds in the sample."""
    boxes = if_held(layout.boxes, sample)
    landmarks = if_held(layout.landmarks, sample)
    roles: dict[str, tuple[str | None, ...]] = {
        "boxes": boxes.features if boxes else (),
        "classes": layout.class_features if boxes else (),
        "landmarks": landmarks.features if landmarks else (),
        "class masks": (layout.masks.classes,),
        "instance masks": (layout.masks.instances,),
        "labels": (layout.label.feature,),
    }
    held = {
        role: tuple(name for name in names if name and sample.features(name)) for role, names in roles.items()
    }
    return {role: names for role, names in held.items() if names}


def _features_read(layout: Layout, sample: Sample) -> set[str]:
    names = {name for names in _annotations(layout, sample).values() for name in names}
    return names | {layout.image.feature, *layout.image.others} - {""}
