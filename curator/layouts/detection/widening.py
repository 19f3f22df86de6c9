"""Bringing a layout that was detected from the first records up to date with later ones."""

from dataclasses import replace
from typing import TypeVar

from curator.layouts.detection.choice import LayoutDoesNotFit, detect_layout, resolve_layout
from curator.layouts.detection.lists import with_lists
from curator.layouts.detection.sample import Sample
from curator.layouts.label_maps import with_class_names
from curator.layouts.layout import BoxSpec, Coordinates, LandmarkSpec, Layout, Traits
from curator.layouts.shapes.coordinates import CoordinateStore
from curator.messages import Record
from curator.remote import locate

Spec = TypeVar("Spec", BoxSpec, LandmarkSpec)
_WIDENED = "Later records hold more than the first ones, so the layout was widened."


def reading_of(layout: Layout) -> Layout:
    """Strip a layout of its names, so that two are equal if they read a record alike."""
    label = replace(layout.label, names={})
    objects = replace(layout.objects, names={})
    return replace(layout, name="", title="", matches=(), traits=Traits(), label=label, objects=objects)


def without_names(layout: Layout) -> Layout:
    """Return all of a layout that a scan depends on, which is the same whatever its classes are called."""
    return replace(reading_of(layout), label_map=None, evidence=(), origin="given", gaps=())


def widen_layout(layout: Layout, sample: Sample) -> Layout:
    """Extend a layout with what a larger sample shows. It goes on reading all that it read before.

    A layout that the user gave gains only the lists that run beside its objects.
    """
    if layout.origin == "given":
        wider = with_lists(sample, layout)
        return layout if wider == layout else wider
    try:
        wider = _detect_again(layout, sample)
    except LayoutDoesNotFit:
        return layout
    wider = _keep_earlier_parts(layout, wider, sample)
    if reading_of(wider) == reading_of(layout):
        return layout
    wider = _keep_class_names(layout, wider)
    evidence = dict.fromkeys([*wider.evidence, _WIDENED])
    return replace(wider, evidence=tuple(evidence))


def _detect_again(layout: Layout, sample: Sample) -> Layout:
    """Run detection on the sample, with the same choice of layout and label map as before."""
    chosen_name = layout.name if layout.origin == "fitted" else None
    label_map = locate(layout.label_map) if layout.label_map else None
    return resolve_layout(sample, chosen_name, label_map)


def _keep_earlier_parts(earlier: Layout, wider: Layout, sample: Sample) -> Layout:
    """Give the wider layout the shapes, lists and image settings of the earlier one."""
    if not _features_read(earlier, sample) <= _features_read(wider, sample):
        wider = with_lists(sample, fill_missing_parts(earlier, wider))  # An odd record has misled detection.
    lists = {spec.feature: spec for spec in (*earlier.objects.lists, *wider.objects.lists)}
    wider = replace(wider, objects=replace(wider.objects, lists=tuple(lists.values())))
    if not earlier.has_image:
        return wider
    other_images = wider.image.others or earlier.image.others
    return replace(wider, image=replace(earlier.image, others=other_images))


def _keep_class_names(earlier: Layout, wider: Layout) -> Layout:
    """Give the wider layout the earlier class names, where they still name the same feature's values."""
    if wider.has_box_classes == earlier.has_box_classes:
        return with_class_names(wider, {**wider.class_names, **earlier.class_names})
    has_same_label = wider.label.feature == earlier.label.feature
    if wider.has_box_classes and has_same_label and not wider.label.names:
        return replace(wider, label=replace(wider.label, names=earlier.label.names))
    return wider


def fill_missing_parts(layout: Layout, other: Layout) -> Layout:
    """Add the other layout's image, label and shapes wherever this one has none."""
    gains_objects = other.vector_codecs and not layout.vector_codecs
    base = other if gains_objects or (other.boxes and not layout.boxes) else layout
    boxes = layout.boxes or other.boxes
    if boxes and other.boxes and boxes.features == other.boxes.features:
        boxes = replace(boxes, label=boxes.label or other.boxes.label, text=boxes.text or other.boxes.text)
    instances = layout.masks if layout.masks.instances else other.masks
    classes = layout.masks if layout.masks.classes else other.masks
    return replace(
        base,
        image=layout.image if layout.has_image else other.image,
        label=layout.label if layout.label.feature else other.label,
        boxes=boxes,
        landmarks=layout.landmarks or other.landmarks,
        polygons=layout.polygons or other.polygons,
        rotated=layout.rotated or other.rotated,
        masks=replace(instances, classes=classes.classes, ignore=classes.ignore),
    )


def with_gaps(layout: Layout, sample: Sample) -> Layout:
    """Add to a layout that the user chose a sentence for each annotation that it does not read."""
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
    """Return the spec if some record has such coordinates. Without any, its units are only a default."""
    return spec if spec and any(holds_values(record, spec) for record in sample.records) else None


def _annotations(layout: Layout, sample: Sample) -> dict[str, tuple[str, ...]]:
    """Name the features of each kind of annotation that the layout finds in the sample."""
    boxes = if_held(layout.boxes, sample)
    landmarks = if_held(layout.landmarks, sample)
    roles: dict[str, tuple[str | None, ...]] = {
        "boxes": boxes.features if boxes else (),
        "classes": layout.class_features if boxes else (),
        "landmarks": landmarks.features if landmarks else (),
        "polygons": layout.polygons.features if layout.polygons else (),
        "rotated boxes": layout.rotated.features if layout.rotated else (),
        "class masks": (layout.masks.classes,),
        "instance masks": (layout.masks.instances,),
        "labels": (layout.label.feature,),
    }
    held = {
        role: tuple(name for name in names if name and sample.features(name)) for role, names in roles.items()
    }
    return {role: names for role, names in held.items() if names}


def _features_read(layout: Layout, sample: Sample) -> set[str]:
    """Name the features of the sample that the layout reads as images or annotations."""
    names = {name for names in _annotations(layout, sample).values() for name in names}
    return names | {layout.image.feature, *layout.image.others} - {""}
