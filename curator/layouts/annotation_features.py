"""A place for boxes, landmarks and other shapes in Examples that have none."""

from collections.abc import Collection
from dataclasses import replace

from curator.errors import CuratorError, Remedy
from curator.layouts import store
from curator.layouts.layout import LandmarkSpec, Layout
from curator.layouts.markers import (
    ADDED_LAYOUT_MARKER,
)
from curator.layouts.shapes import attributes
from curator.layouts.shapes.landmarks import LandmarkCodec
from curator.layouts.skeletons import Skeleton, is_built_in, skeleton_for, skeletons
from curator.layouts.specs import (
    CLASS_MASK,
    CLASS_MASK_FORMAT,
    OBJECT_PREFIX,
    standard_masks,
    standard_polygons,
    standard_rotated,
)
from curator.layouts.stated_skeletons import markers_for
from curator.messages import Changes, Feature, Kind

TARGETS = ("object-detection", "roi-pixels", "roi-fractions", "mtcnn")


def with_annotation_features(layout: Layout, target: str, skeleton: str | None) -> tuple[Layout, Changes]:
    """Give a layout the boxes and landmarks that it lacks. Also return what every record must gain.

    `target` says how new boxes are stored. New landmarks follow the boxes, old or new; without a `skeleton`,
    there are none.
    """
    if target not in TARGETS:
        raise CuratorError(f"Examples cannot gain the layout “{target}”. Choose from {', '.join(TARGETS)}.")
    if skeleton is not None and skeleton not in skeletons():
        raise CuratorError(f"There is no skeleton “{skeleton}”. The skeletons are {', '.join(skeletons())}.")
    defaults: dict[str, Feature] = {}
    if layout.boxes is None:
        layout, defaults = _with_boxes(layout, store.built_in()[target])
    if layout.landmarks is None and skeleton is not None:
        layout, more = _with_landmarks(layout, skeletons()[skeleton])
        defaults |= more
    return layout, defaults


def missing_shapes(layout: Layout) -> list[str]:
    """Name the kinds of shape, beyond boxes and landmarks, that a layout has no place for."""
    places = {
        "polygons": layout.polygons,
        "rotated boxes": layout.rotated,
        "masks": layout.masks.instances,
        "class masks": layout.masks.classes,
    }
    return [kind for kind, place in places.items() if not place]


def with_shape_features(layout: Layout, kinds: Collection[str]) -> tuple[Layout, Changes]:
    """Give a layout a place for these of its `missing_shapes`. Also return what every record must gain."""
    wanted = [kind for kind in missing_shapes(layout) if kind in kinds]
    if wanted and (layout.objects.per_image or layout.traits.holds_sequences):
        raise CuratorError(f"{wanted[0].capitalize()} cannot be added to records that hold several images.")
    if wanted and wanted[0] != "class masks" and layout.holds_one_object and not layout.boxes:
        raise CuratorError(f"{wanted[0].capitalize()} belong to objects. Add boxes too.")
    prefix = layout.objects.prefix or OBJECT_PREFIX
    defaults: dict[str, Feature] = {}
    if "polygons" in wanted:
        polygons = standard_polygons(prefix)
        layout = replace(layout, polygons=polygons)
        defaults |= dict.fromkeys(polygons.features, Feature.of_floats([]))
        defaults |= dict.fromkeys(filter(None, (polygons.lengths, polygons.parts)), Feature.of_ints([]))
    if "rotated boxes" in wanted:
        rotated = standard_rotated(prefix)
        layout = replace(layout, rotated=rotated)
        defaults |= dict.fromkeys(rotated.features, Feature.of_floats([]))
    if "masks" in wanted:
        layout = replace(layout, masks=replace(layout.masks, instances=standard_masks(prefix), raw=False))
        defaults[standard_masks(prefix)] = Feature.of(Kind.BYTES, [])
    if "class masks" in wanted:
        layout = replace(layout, masks=replace(layout.masks, classes=CLASS_MASK))
        defaults |= {CLASS_MASK: Feature.of(Kind.BYTES, []), CLASS_MASK_FORMAT: Feature.of_bytes([b"png"])}
    return layout, defaults


def _with_boxes(layout: Layout, template: Layout) -> tuple[Layout, dict[str, Feature]]:
    boxes = template.boxes
    assert boxes is not None
    if layout.polygons or layout.rotated:
        raise CuratorError(
            "These objects have outlines and no boxes. Converting them gives each the box around it.",
            remedy=Remedy.CONVERT_LAYOUT,
        )
    if layout.landmarks and not layout.landmarks.single:
        raise CuratorError(
            "Boxes cannot be added beside several sets of landmarks a record: each set would need its box."
        )
    if layout.landmarks and not boxes.single:
        raise CuratorError("These records hold one set of landmarks each. Choose a layout with one box.")
    layout = replace(layout, name=template.name, title=template.title, matches=template.matches)
    layout = replace(layout, boxes=boxes, traits=template.traits)
    if not boxes.single:
        layout = replace(layout, objects=template.objects)
        lists = attributes.known_lists(layout)
        return layout, {name: Feature.of(each.kind, []) for name, each in lists.items()}
    defaults = {
        boxes.features[0]: Feature.of_floats([boxes.placeholder] * 4),
        ADDED_LAYOUT_MARKER: Feature.of_bytes([template.name]),
    }
    if boxes.when_label and template.label.feature and layout.label.feature in (None, template.label.feature):
        layout = replace(layout, label=template.label)
        defaults[template.label.feature] = Feature.of_ints([0])
    return layout, defaults


def _with_landmarks(layout: Layout, skeleton: Skeleton) -> tuple[Layout, dict[str, Feature]]:
    spec = replace(_landmarks_beside(layout), count=len(skeleton.points), skeleton=skeleton.name)
    layout = replace(layout, landmarks=spec)
    if spec.single:
        defaults = {spec.features[0]: Feature.of_floats([spec.placeholder] * 2 * spec.count)}
    else:
        defaults = {each.feature: Feature.of(each.kind, []) for each in LandmarkCodec(spec).lists()}
    if not spec.single or skeleton_for(spec.count) != skeleton.name or not is_built_in(skeleton):
        defaults |= markers_for([skeleton])
    return layout, defaults


def _landmarks_beside(layout: Layout) -> LandmarkSpec:
    """Choose how to store landmarks: one set for a record's one box, or else lists beside its boxes."""
    boxes = layout.boxes
    assert boxes is not None
    if layout.objects.per_image:
        raise CuratorError("Landmarks cannot be added to records that hold several images in one list.")
    if boxes.when_label:
        name = "mtcnn"
    elif boxes.single:
        name = "roi-fractions"
    else:
        name = "object-detection"
    spec = store.built_in()[name].landmarks
    assert spec is not None
    return replace(spec, units=boxes.units, labelled=None)
