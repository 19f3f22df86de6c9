"""The order of preference: the user's saved layouts, the built-in ones, then names and shapes."""

from dataclasses import replace
from pathlib import Path

from curator.errors import CuratorError
from curator.layouts import store
from curator.layouts.annotation_features import ROI_LAYOUT_FEATURE
from curator.layouts.detection import boxes, classes, image, landmarks
from curator.layouts.detection.boxes import ROI_LAYOUTS
from curator.layouts.detection.class_names import with_names
from curator.layouts.detection.lists import with_lists
from curator.layouts.detection.masks import find_masks
from curator.layouts.detection.sample import Sample
from curator.layouts.detection.tfds import tfds_layout
from curator.layouts.layout import ImageSpec, LabelSpec, Layout
from curator.messages import Kind, caffe


class LayoutDoesNotFit(CuratorError):
    """The sample lacks the features of the built-in layout that was asked for."""


def resolve_layout(
    sample: Sample, wanted: str | Path | Layout | None = None, label_map: Path | None = None
) -> Layout:
    """The layout that was asked for by name or file, or else the detected one, with its class names."""
    sample.evidence = []
    saved = _saved_for(sample) if wanted is None else None
    if wanted is None:
        layout = saved or replace(_detected(sample), origin="detected")
    else:
        layout = _chosen(sample, wanted)
    if layout.image.encoding == "path" and not layout.image.root:
        layout = replace(layout, image=replace(layout.image, root=str(sample.folder)))
    layout = with_names(sample, with_lists(sample, layout), label_map, is_borrowed=saved is not None)
    return replace(layout, evidence=tuple(sample.evidence), gaps=())


def detect_layout(sample: Sample) -> Layout:
    """What the records themselves suggest, whatever the user has saved, and without class names."""
    return _detected(sample)


def _chosen(sample: Sample, wanted: str | Path | Layout) -> Layout:
    layout = wanted if isinstance(wanted, Layout) else store.find_layout(wanted)
    sample.note("This layout was chosen, not detected.")
    if layout is not store.built_in().get(layout.name):
        return replace(layout, origin="given")
    needed = layout.boxes.features if layout.boxes and layout.matches and sample.records else ()
    if missing := next((name for name in needed if name not in sample.kinds), None):
        raise LayoutDoesNotFit(f"The layout “{layout.name}” does not fit: the records have no “{missing}”.")
    return replace(_fitted(sample, layout, trust_units=layout.name in ROI_LAYOUTS), origin="fitted")


def _saved_for(sample: Sample) -> Layout | None:
    for layout in store.saved().values():
        if layout.matches and set(layout.matches) == sample.kinds.keys():
            sample.note(f"You saved “{layout.title}” for datasets with exactly these features.")
            return layout
    return None


def _detected(sample: Sample) -> Layout:
    if sample.message.holds_blobs:
        return _blob_layout(sample)
    known = store.built_in()
    if template := known.get(sample.message.name.replace("_", "-")):
        sample.note(f"The records are of the type “{template.title}”.")
        if template.image.encoding == "encoded":  # Its images may all lie beyond the sample.
            return template
        floats = template.image.feature.removesuffix("data") + "float_data"
        if sample.features(floats) and not any(f.values[0] for f in sample.features(template.image.feature)):
            template = replace(template, image=replace(template.image, feature=floats))
        return _fitted(sample, template, trust_units=False)
    if described := tfds_layout(sample):
        return described
    matching = [each for each in known.values() if _matches(sample, each)]
    if not matching:
        return _home_made(sample, ImageSpec())
    template = max(matching, key=lambda each: (each.boxes is not None, len(each.matches)))
    if template.boxes is None:
        return _home_made(sample, template.image)
    sample.note(f"The records have {' and '.join(f'“{name}”' for name in template.matches)}.")
    if template.name in ROI_LAYOUTS and (stated := sample.text(ROI_LAYOUT_FEATURE)) in ROI_LAYOUTS:
        sample.note(f"“{ROI_LAYOUT_FEATURE}” names the layout.")
        template = replace(known[stated], image=ImageSpec(template.image.feature))
    elif template.name in ROI_LAYOUTS:
        quiet = Sample(sample.records, sample.message, sample.folder)
        pictured = replace(template, image=image.find_image(quiet, template.image))
        template = known[boxes.roi_layout_name(sample, pictured)]
    return _fitted(sample, template, trust_units=False)


def _matches(sample: Sample, template: Layout) -> bool:
    """It needs its features, and a layout of one box needs most records to have no more than that."""
    if not template.matches or not set(template.matches) <= sample.kinds.keys():
        return False
    if not template.boxes or not template.boxes.single:
        return True
    found = [record.get(template.boxes.features[0]) for record in sample.records]
    odd = sum(1 for feature in found if feature and not (feature.is_numeric and len(feature) <= 4))
    return odd <= len(found) // 10


def _fitted(sample: Sample, template: Layout, trust_units: bool) -> Layout:
    """A built-in layout without what this dataset lacks, and with what only its content can say."""
    layout = replace(template, image=image.find_image(sample, template.image))
    label = template.label
    if sample.present(label.feature) or sample.message.holds_datum or not sample.records:
        layout = replace(layout, label=replace(label, text=sample.present(label.text)))
    else:
        layout = replace(layout, label=classes.find_label(sample, replace(layout, label=LabelSpec())))
    if (spec := template.boxes) and sample.records:
        if sample.present(spec.label) or sample.present(spec.text) or sample.features(spec.features[0]):
            spec = replace(spec, label=sample.present(spec.label), text=sample.present(spec.text))
            spec = classes.with_classes_by_kind(sample, spec)
        keeps_units = trust_units or template.name in ROI_LAYOUTS
        layout = replace(layout, boxes=spec if keeps_units else boxes.with_units(sample, layout, spec))
    if (points := template.landmarks) and sample.records:
        if sample.present(points.features[0]):
            points = replace(
                points,
                packing=sample.packing(points.features[0]),
                visibility=sample.present(points.visibility),
                labelled=sample.present(points.labelled),
            )
            layout = replace(layout, landmarks=landmarks.measured(sample, layout, points, trust_units))
        elif not sample.message.holds_datum:
            layout = replace(layout, landmarks=landmarks.find_landmarks(sample, layout))
    return replace(layout, masks=find_masks(sample, layout))


def _home_made(sample: Sample, template: ImageSpec) -> Layout:
    layout = Layout("custom", "Detected from names", image=image.find_image(sample, template))
    if layout.has_image or layout.image.height:
        layout = _without_box_sizes(replace(layout, boxes=boxes.find_boxes(sample, layout)))
        layout = replace(layout, landmarks=landmarks.find_landmarks(sample, layout))
        layout = classes.with_box_classes(sample, _with_shares(sample, layout))
    layout = replace(layout, masks=find_masks(sample, layout))
    layout = replace(layout, label=classes.find_label(sample, layout))
    if not layout.boxes and layout.landmarks and layout.landmarks.skeleton == "face-68":
        return replace(layout, name="face-68", title=store.built_in()["face-68"].title)
    if layout.boxes or layout.landmarks:
        return layout
    if not layout.has_image:
        sample.note("No feature holds an image.")
        return replace(layout, name="table", title="Table")
    if layout.masks.classes:
        return replace(layout, name="segmentation", title="Segmentation")
    title = "Classification" if layout.label.feature else "Images"
    return replace(layout, name="classification", title=title)


def _without_box_sizes(layout: Layout) -> Layout:
    """A `width` and `height` that turned out to be the box's do not describe the image."""
    if layout.boxes and layout.image.width in layout.boxes.features:
        return replace(layout, image=replace(layout.image, width=None, height=None))
    return layout


def _with_shares(sample: Sample, layout: Layout) -> Layout:
    """Several images in one list, with as many boxes, have one box each."""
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
