"""TensorFlow Datasets: what `features.json` states is taken from it, and the rest is detected."""

from dataclasses import replace
from typing import cast, get_args

from curator.errors import CuratorError
from curator.layouts.detection import boxes, classes, image, landmarks
from curator.layouts.detection.masks import find_masks
from curator.layouts.detection.outlines import with_outlines
from curator.layouts.detection.sample import Sample, is_mask_name
from curator.layouts.detection.tfds_features import Leaf, read_leaves
from curator.layouts.layout import BoxSpec, Convention, Dtype, ImageSpec, LabelSpec, Layout, ObjectSpec, Units
from curator.layouts.shapes.box_conventions import CONVENTIONS
from curator.layouts.specs import TFDS_TRAITS

_CONVENTIONS: dict[str, Convention] = {"YXYX": "yxyx", "XYXY": "xyxy", "XYWH": "xywh"}
_SMALLEST_SIDE = 5


def tfds_layout(sample: Sample) -> Layout | None:
    """Build the layout from a `features.json` beside the records, if one describes them."""
    path = sample.folder / "features.json"
    if path not in sample.side_files or not sample.records:
        return None
    try:
        leaves = read_leaves(path)
        stored = [leaf for leaf in leaves if {leaf.name, f"{leaf.name}/value"} & sample.kinds.keys()]
        if len(stored) * 2 <= len(leaves):
            raise CuratorError("It describes other features than the records have.")
        sample.note("features.json describes the records, as TensorFlow Datasets writes it.")
        return _layout_from_leaves(sample, stored)
    except CuratorError as error:
        sample.note(f"features.json was passed over. {error}")
        return None


def _layout_from_leaves(sample: Sample, leaves: list[Leaf]) -> Layout:
    layout = Layout("tfds", "TensorFlow Datasets", image=_find_image(sample, leaves), traits=TFDS_TRAITS)
    box_leaves = [leaf for leaf in leaves if leaf.kind == "boundingBox" and leaf.name in sample.kinds]
    if box_leaves:
        layout = _with_boxes(sample, layout, box_leaves[0], leaves)
    elif layout.has_image and "roi" not in sample.kinds:  # The `roi` of 300W-LP is in another image's pixels.
        layout = classes.with_box_classes(sample, replace(layout, boxes=boxes.find_boxes(sample, layout)))
    if layout.has_image:
        layout = replace(layout, landmarks=landmarks.find_landmarks(sample, layout))
        layout = classes.with_outline_classes(sample, with_outlines(sample, layout))
    label = _class_label(sample, leaves, None)
    layout = replace(layout, masks=find_masks(sample, layout))
    if label:
        return replace(layout, label=LabelSpec(label.name, names=label.class_names(sample.folder)))
    found = classes.find_label(sample, layout)
    is_list = any(leaf.name == found.feature and leaf.sequence for leaf in leaves)
    return layout if is_list else replace(layout, label=found)


def _find_image(sample: Sample, leaves: list[Leaf]) -> ImageSpec:
    if any(leaf.kind in ("image", "video") for leaf in leaves):
        return image.find_image(sample, ImageSpec())
    for leaf in sorted(leaves, key=lambda leaf: is_mask_name(leaf.name)):
        if leaf.kind != "tensor" or leaf.sequence:
            continue
        if spec := _tensor_image(sample, leaf):
            sample.note(f"“{leaf.name}” is a tensor with the shape of an image.")
            return image.with_levels(sample, spec)
    return ImageSpec()


def _tensor_image(sample: Sample, leaf: Leaf) -> ImageSpec | None:
    shape = (*leaf.shape, 1) if len(leaf.shape) == 2 and image.is_image_name(leaf.name) else leaf.shape
    if len(shape) != 3:
        return None
    channels_first = shape[0] in (1, 3) and shape[2] not in (1, 3)
    height, width, channels = (*shape[1:], shape[0]) if channels_first else shape
    if any(side is not None and side < _SMALLEST_SIDE for side in (height, width)):
        return None
    is_packed = leaf.encoding != "none" and leaf.dtype in get_args(Dtype)
    return ImageSpec(
        leaf.name if leaf.name in sample.kinds else f"{leaf.name}/value",
        "zlib" if leaf.encoding == "zlib" else "raw",
        height,
        width,
        channels,
        shape=sample.if_present(f"{leaf.name}/shape"),
        dtype=cast(Dtype, leaf.dtype) if is_packed else None,
        axis_order="chw" if channels_first else "hwc",
    )


def _with_boxes(sample: Sample, layout: Layout, box: Leaf, leaves: list[Leaf]) -> Layout:
    spec = BoxSpec((box.name,), single=box.sequence is None)
    spec = (
        _with_stated_format(sample, spec, box.box_format)
        if box.box_format
        else _with_guessed_format(sample, layout, spec)
    )
    if box.sequence in (None, box.name):
        return classes.with_box_classes(sample, replace(layout, boxes=spec))
    label = _class_label(sample, leaves, box.sequence)
    if label is None:
        found = classes.with_box_classes(sample, replace(layout, boxes=spec))
        return replace(found, objects=ObjectSpec(f"{box.sequence}/"))
    return replace(
        layout,
        boxes=replace(spec, label=label.name),
        objects=ObjectSpec(f"{box.sequence}/", names=label.class_names(sample.folder)),
    )


def _with_stated_format(sample: Sample, spec: BoxSpec, box_format: str) -> BoxSpec:
    convention = _CONVENTIONS.get(box_format.removeprefix("REL_"))
    if convention is None:
        raise CuratorError(f"The box format “{box_format}” is unknown.")
    sample.note(f"“{spec.features[0]}” holds boxes as {box_format}.")
    units: Units = "fractions" if box_format.startswith("REL_") else "pixels"
    return replace(spec, units=units, convention=convention)


def _with_guessed_format(sample: Sample, layout: Layout, spec: BoxSpec) -> BoxSpec:
    """Guess the boxes' format from their values.

    Older files state no format and mean REL_YXYX. In newer ones, no format means that it is unknown.
    """
    spec = boxes.with_units(sample, layout, spec)
    rows, sizes = boxes.stored_boxes(sample, layout, spec)
    convention: Convention = "yxyx"
    if spec.units == "pixels":
        convention = boxes.best_convention(boxes.convention_fits(spec, rows, sizes, ("yxyx", "xyxy", "xywh")))
    guess = f"{CONVENTIONS[convention].title} in {spec.units}"
    sample.note(f"features.json states no format for “{spec.features[0]}”. Its values suggest {guess}.")
    return replace(spec, convention=convention)


def _class_label(sample: Sample, leaves: list[Leaf], sequence: str | None) -> Leaf | None:
    """Find the class label. Of several, such as VOC's `label` and `pose`, take the one named like it."""
    found = {leaf.name: leaf for leaf in leaves if leaf.kind == "classLabel" and leaf.sequence == sequence}
    return found.get(sample.find_by_name(classes.LABEL_NAMES, found) or next(iter(found), ""))
