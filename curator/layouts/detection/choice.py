"""Choosing a layout: first the user's saved ones, then the built-in ones, then one from names and shapes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from curator.errors import CuratorError
from curator.layouts import store
from curator.layouts.detection import arrays, boxes, classes, image, landmarks, tables
from curator.layouts.detection.class_names import with_names
from curator.layouts.detection.lists import with_lists
from curator.layouts.detection.masks import find_masks
from curator.layouts.detection.mtcnn_arrays import mtcnn_layout
from curator.layouts.detection.outlines import with_outlines
from curator.layouts.detection.sample import Sample
from curator.layouts.detection.tfds import tfds_layout
from curator.layouts.layout import BoxSpec, ImageSpec, LabelSpec, Layout
from curator.layouts.markers import (
    ADDED_LAYOUT_MARKER,
)
from curator.messages import Kind, caffe


class LayoutDoesNotFit(CuratorError):
    """The sample lacks the features of the built-in layout that was asked for."""


def resolve_layout(
    sample: Sample, wanted: str | Path | Layout | None = None, label_map: Path | None = None
) -> Layout:
    """The layout that was asked for by name or file, or else the detected one, with its class names."""
    sample.evidence = list(sample.remarks)
    saved = _find_saved(sample) if wanted is None else None
    if wanted is None:
        layout = saved or replace(detect_layout(sample), origin="detected")
    else:
        layout = _load_chosen(sample, wanted)
    if layout.image.encoding == "path" and not layout.image.root:
        layout = replace(layout, image=replace(layout.image, root=str(sample.folder)))
    layout = with_names(sample, with_lists(sample, layout), label_map, is_borrowed=saved is not None)
    return replace(layout, evidence=tuple(sample.evidence), gaps=())


def _load_chosen(sample: Sample, wanted: str | Path | Layout) -> Layout:
    """Load the layout that the user asked for. A built-in one is fitted to the sample."""
    layout = wanted if isinstance(wanted, Layout) else store.find_layout(wanted)
    sample.note("This layout was chosen, not detected.")
    if layout is not store.built_in().get(layout.name):
        return replace(layout, origin="given")
    needed = layout.boxes.features if layout.boxes and layout.matches and sample.records else ()
    if missing := next((name for name in needed if name not in sample.kinds), None):
        raise LayoutDoesNotFit(f"The layout “{layout.name}” does not fit: the records have no “{missing}”.")
    return replace(_fit_template(sample, layout, trust_units=layout.traits.shared_roi), origin="fitted")


def _find_saved(sample: Sample) -> Layout | None:
    for layout in store.saved().values():
        if layout.matches and set(layout.matches) == sample.kinds.keys():
            sample.note(f"You saved “{layout.title}” for datasets with exactly these features.")
            return layout
    return None


def detect_layout(sample: Sample) -> Layout:
    """Detect what the records themselves suggest, ignoring saved layouts and class names."""
    if sample.message.holds_blobs:
        return _blob_layout(sample)
    if sample.message.holds_arrays and sample.records:
        return _array_layout(sample)
    if sample.message.has_columns:
        return _table_layout(sample)
    known = store.built_in()
    if template := known.get(sample.message.layout_name or sample.message.name.replace("_", "-")):
        sample.note(f"The records are of the type “{template.title}”.")
        if template.image.encoding == "encoded":  # Its images may all lie beyond the sample.
            return template
        floats = template.image.feature.removesuffix("data") + "float_data"
        if sample.features(floats) and not any(f.values[0] for f in sample.features(template.image.feature)):
            template = replace(template, image=replace(template.image, feature=floats))
        return _fit_template(sample, template, trust_units=False)
    if described := tfds_layout(sample):
        return described
    matching = [each for each in known.values() if _matches(sample, each)]
    if not matching:
        return _detect_by_names(sample, image.find_image(sample, ImageSpec()))
    template = max(matching, key=lambda each: (each.boxes is not None, len(each.matches)))
    if template.boxes is None:
        return _detect_by_names(sample, image.find_image(sample, template.image))
    sample.note(f"The records have {' and '.join(f'“{name}”' for name in template.matches)}.")
    if template.traits.shared_roi:
        template = _choose_roi_template(sample, template)
    return _fit_template(sample, template, trust_units=False)


def _choose_roi_template(sample: Sample, template: Layout) -> Layout:
    """Choose among the layouts that have `image/roi`, by the records' marker or else by their values."""
    known = store.built_in()
    stated = boxes.stated_layout(sample)
    if stated is None:
        without_notes = sample.with_more([])
        with_image = replace(template, image=image.find_image(without_notes, template.image))
        return known[boxes.roi_layout_name(sample, with_image)]
    if stated.marker == ADDED_LAYOUT_MARKER:  # It says nothing of the pixels.
        sample.note(f"“{stated.marker}” names the layout.")
        return replace(known[stated.name], image=ImageSpec(template.image.feature))
    sample.note(f"“{stated.marker}” says how “image/roi” is meant.")
    return known[stated.name]


def _matches(sample: Sample, template: Layout) -> bool:
    """Whether the sample has a template's features, and few records with more boxes than it allows."""
    if not template.matches or not set(template.matches) <= sample.kinds.keys():
        return False
    if template.traits.message not in (None, sample.message.name):
        return False
    if not template.boxes or not template.boxes.single:
        return True
    found = [record.get(template.boxes.features[0]) for record in sample.records]
    misfits = sum(1 for feature in found if feature and not (feature.is_numeric and len(feature) <= 4))
    return misfits <= len(found) // 10


def _fit_template(sample: Sample, template: Layout, trust_units: bool) -> Layout:
    """A built-in layout without what this dataset lacks, and with what only its content can say."""
    layout = replace(template, image=image.find_image(sample, template.image))
    label = template.label
    if sample.if_present(label.feature) or sample.message.holds_datum or not sample.records:
        layout = replace(layout, label=replace(label, text=sample.if_present(label.text)))
    else:
        layout = replace(layout, label=classes.find_label(sample, replace(layout, label=LabelSpec())))
    spec = template.boxes
    if spec and sample.records:
        if sample.if_present(spec.label) or sample.if_present(spec.text) or sample.features(spec.features[0]):
            spec = replace(spec, label=sample.if_present(spec.label), text=sample.if_present(spec.text))
            spec = classes.with_classes_by_kind(sample, spec)
        keeps_units = trust_units or template.traits.shared_roi
        layout = replace(layout, boxes=spec if keeps_units else boxes.with_units(sample, layout, spec))
    points = template.landmarks
    if points and sample.records:
        if sample.if_present(points.features[0]):
            points = replace(
                points,
                packing=sample.packing(points.features[0]),
                visibility=sample.if_present(points.visibility),
                labelled=sample.if_present(points.labelled),
            )
            layout = replace(
                layout, landmarks=landmarks.measure_landmarks(sample, layout, points, trust_units)
            )
        elif not sample.message.holds_datum:
            layout = replace(layout, landmarks=landmarks.find_landmarks(sample, layout))
    if layout.boxes and layout.boxes.features[0] in sample.kinds:
        layout = with_outlines(sample, layout)
    return replace(layout, masks=find_masks(sample, layout))


def _array_layout(sample: Sample) -> Layout:
    picture = arrays.find_picture(sample)
    if crops := mtcnn_layout(sample, picture):
        return crops
    arrays.note_channel_order(sample, picture)
    return _detect_by_names(sample, picture)


def _table_layout(sample: Sample) -> Layout:
    finder = tables.BoxFinder()
    layout = _detect_by_names(sample, tables.find_image(sample), finder.find)
    return tables.with_title(tables.with_stated_classes(sample, layout), finder.is_guess)


def _detect_by_names(
    sample: Sample,
    found: ImageSpec,
    find_boxes: Callable[[Sample, Layout], BoxSpec | None] = boxes.find_boxes,
) -> Layout:
    """Build a layout for records that match no template."""
    layout = Layout("custom", "Detected from names", image=found)
    if layout.has_image or layout.image.height:
        layout = _without_box_sizes(replace(layout, boxes=find_boxes(sample, layout)))
        layout = replace(layout, landmarks=landmarks.find_landmarks(sample, layout))
        layout = classes.with_box_classes(sample, _with_one_box_per_image(sample, layout))
        layout = classes.with_outline_classes(sample, with_outlines(sample, layout))
    layout = replace(layout, masks=find_masks(sample, layout))
    layout = replace(layout, label=classes.find_label(sample, layout))
    if not layout.boxes and layout.landmarks and layout.landmarks.skeleton == "face-68":
        return replace(layout, name="face-68", title=store.built_in()["face-68"].title)
    if layout.vector_codecs:
        return layout
    if not layout.has_image:
        sample.note("No feature holds an image.")
        return replace(layout, name="table", title="Table")
    if layout.masks.classes:
        return replace(layout, name="segmentation", title="Segmentation")
    title = "Classification" if layout.label.feature else "Images"
    return replace(layout, name="classification", title=title)


def _without_box_sizes(layout: Layout) -> Layout:
    """Stop reading `width` and `height` as the image's, if they turned out to be the box's."""
    if layout.boxes and layout.image.width in layout.boxes.features:
        return replace(layout, image=replace(layout.image, width=None, height=None))
    return layout


def _with_one_box_per_image(sample: Sample, layout: Layout) -> Layout:
    """Give each image its own box, if records hold as many boxes as images."""
    if not layout.boxes or sample.kinds.get(layout.image.feature) is not Kind.BYTES:
        return layout
    frames = [frame for frame in sample.frames(layout) if frame.count > 1 and frame.number == 0]
    are_steps = any(frame.whole[layout.image.feature].steps is not None for frame in frames)
    if not frames or are_steps or layout.image.others:
        return layout
    if any(len(frame.annotation.boxes) != frame.count for frame in frames):
        return layout
    sample.note("Records have as many boxes as images, so each image has one.")
    return replace(
        layout,
        boxes=replace(layout.boxes, single=True),
        landmarks=layout.landmarks and replace(layout.landmarks, single=True),
        objects=replace(layout.objects, per_image=True),
    )


def _blob_layout(sample: Sample) -> Layout:
    parts = caffe.blobs(sample.records[0]) if sample.records else []
    if sample.message.is_model or not parts:
        return Layout("blob", "Caffe blobs")
    sample.note(f"The record is a blob of shape {' × '.join(map(str, parts[0].values.shape))}.")
    spec = ImageSpec(parts[0].feature, "blob", channel_order="bgr", axis_order="chw")
    return Layout("blob", "Caffe blob", image=spec)
