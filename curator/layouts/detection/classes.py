"""Which features hold a record's label, and the classes of its boxes."""

from dataclasses import replace

from curator.layouts.detection.lists import is_count_name, object_frames, strides_of
from curator.layouts.detection.sample import Sample
from curator.layouts.feature_names import words
from curator.layouts.layout import BoxSpec, LabelSpec, Layout
from curator.layouts.shapes import attributes
from curator.layouts.specs import ClassFeatures
from curator.messages import Kind
from curator.messages.values import as_text

LABEL_NAMES = (
    *("class_label", "class_labels", "label", "labels", "class_id", "class_ids", "label_id", "label_ids"),
    *("label_index", "label_idx", "category_id", "category_ids", "class", "classes", "category"),
    *("categories", "class_idx", "class_index", "classid", "cls", "cls_id", "cls_ids", "target"),
)
_TEXT_NAMES = (
    *("class_text", "classes_text", "label_text", "labels_text", "class_name", "class_names"),
    *("label_name", "label_names", "label_string", "category_name", "category_names", "classname"),
    "classifier",
)


def find_label(sample: Sample, layout: Layout) -> LabelSpec:
    """Find the features that hold a record's label and its text, by their names."""
    taken = {*attributes.list_names(layout, sample.kinds), layout.masks.classes}
    taken |= {*(layout.boxes.features if layout.boxes else ()), layout.image.feature}
    one_each = ({1}, sample.lengths(layout.image.feature) if layout.image.encoding == "auto" else None)
    scalars = [name for name in sample.kinds if name not in taken and sample.lengths(name) in one_each]
    scalars = [name for name in scalars if sample.lengths(name) and not is_count_name(name)]
    numbers = [name for name in scalars if name in sample.numeric]
    texts = [name for name in scalars if _holds_text(sample, name)]
    if sample.message.label_feature in numbers:
        numbers = [name for name in numbers if name == sample.message.label_feature]
    feature = sample.find_by_name(LABEL_NAMES, numbers) or (
        "y" if "y" in numbers and "x" not in numbers else None
    )
    text = sample.find_by_name((*_TEXT_NAMES, *LABEL_NAMES), texts)
    if not feature and not text and layout.has_image:
        text = sample.find_by_name(["text"], texts)  # What an OCR set's image says.
    if feature or text:
        sample.note(f"“{feature or text}” is the label, by its name.")
    return LabelSpec(feature, text) if feature else LabelSpec(text)


def with_box_classes(sample: Sample, layout: Layout) -> Layout:
    """Find the boxes' class lists, and the prefix that the boxes share with their attributes."""
    boxes = layout.boxes
    if boxes is None or boxes.single:
        return layout
    folders = boxes.features[0].split("/")[:-1]
    while folders and set(words(folders[-1])) & {"bbox", "box", "bndbox"} and len(folders) > 1:
        folders.pop()
    prefix = "/".join(folders) + "/" if folders else None
    described = (layout.image.feature, layout.image.height, layout.image.width)
    if prefix and any(isinstance(name, str) and name.startswith(prefix) for name in described):
        prefix = boxes.features[0].rpartition("/")[0] + "/" if len(boxes.features) == 4 else None
        prefix = None if prefix and layout.image.feature.startswith(prefix) else prefix
    layout = replace(layout, objects=replace(layout.objects, prefix=prefix))
    label, text = _find_class_lists(sample, layout)
    return replace(layout, boxes=replace(boxes, label=label, text=text))


def with_outline_classes(sample: Sample, layout: Layout) -> Layout:
    """Find the prefix and the class lists of objects that have a polygon or a rotated box, and no box."""
    outlines = layout.polygons or layout.rotated
    if layout.boxes or outlines is None or layout.holds_one_object:
        return layout
    prefix = "".join(f"{folder}/" for folder in outlines.features[0].split("/")[:-2])
    if prefix and not any(name.startswith(prefix) for name in layout.image_features):
        layout = replace(layout, objects=replace(layout.objects, prefix=prefix))
    label, text = _find_class_lists(sample, layout)
    return replace(layout, objects=replace(layout.objects, label=label, text=text))


def _find_class_lists(sample: Sample, layout: Layout) -> ClassFeatures:
    strides = strides_of(sample, object_frames(sample, layout))
    candidates = [name for name in strides if strides[name] == 1 and not is_count_name(name)]
    own = [name for name in candidates if name.startswith(layout.objects.prefix or "")]
    if sample.find_by_name(LABEL_NAMES, own):  # With one object in each image, the image's label fits too.
        candidates = own
    label = sample.find_by_name(LABEL_NAMES, [name for name in candidates if name in sample.numeric])
    texts = [name for name in candidates if _holds_text(sample, name)]
    text = sample.find_by_name((*_TEXT_NAMES, *LABEL_NAMES, "name", "names", "text"), texts)
    return ClassFeatures(label, text)


def with_classes_by_kind(sample: Sample, spec: BoxSpec) -> BoxSpec:
    """Correct for writers that store class names under the key for ids, or the reverse."""
    if spec.label and sample.usual_kind(spec.label) is Kind.BYTES and not spec.text:
        sample.note(f"“{spec.label}” holds text, which is taken as the class names.")
        return replace(spec, label=None, text=spec.label)
    if spec.text and sample.usual_kind(spec.text) is Kind.INT and not spec.label:
        sample.note(f"“{spec.text}” holds integers, which are taken as the class ids.")
        return replace(spec, label=spec.text, text=None)
    return spec


def _holds_text(sample: Sample, name: str) -> bool:
    values = [feature.values[0] for feature in sample.features(name)[:8]]
    return sample.kinds[name] is Kind.BYTES and all(len(v) < 1000 and as_text(v) is not None for v in values)
