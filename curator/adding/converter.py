"""One incoming photo or record, as a payload of the dataset."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from curator.adding.classes import ClassMatcher
from curator.adding.conventions import Conventions
from curator.adding.images import is_stored_alike, template_with_image
from curator.adding.incoming import Incoming
from curator.adding.remarks import Remarks
from curator.arrays import Floats
from curator.errors import CuratorError, Malformed
from curator.exchange.vocabulary import FILE_NAME, SOURCE_ID
from curator.export.conversion import objects
from curator.geometry import Affine, Mask, Polygon, RotatedBox
from curator.geometry.conversions import outline_of
from curator.layouts import Annotation, Editor, Frame, Layout, Undecodable
from curator.layouts.class_edits import label_changes
from curator.layouts.clipboard import Clipping, paste_object
from curator.layouts.markers import MARKERS
from curator.layouts.shapes import attributes, unmodelled
from curator.messages import Feature, Kind
from curator.object_class import ObjectClass

_NEGATIVE = ObjectClass(0, "negative")
"""MTCNN's label for a crop with no face."""
_DATUM_FIELDS = ("encoded", "data", "float_data", "label")
_NAME_WORDS = ("filename", "file_name", "source_id")


class RecordConverter:
    """Builds each record on one of the dataset's own, with the same edits that a person would make."""

    def __init__(self, conventions: Conventions, labels: ClassMatcher, classes: ClassMatcher) -> None:
        self._conventions = conventions
        self._layout = conventions.layout
        self._labels = labels
        self._classes = classes
        self._labels_are_text = conventions.kinds.get(self._layout.label.feature or "") is Kind.BYTES

    def convert(self, incoming: Incoming, remarks: Remarks) -> bytes:
        """Return the payload. A record that fits the dataset as it is keeps every byte."""
        source = incoming.frame
        annotation = self._with_own_classes(incoming, remarks)
        if incoming.payload is not None and self._fits(source, incoming.payload, annotation):
            return incoming.payload
        editor = Editor(Frame(self._layout, template_with_image(incoming, self._conventions, remarks)))
        remarks.lose(*objects.unread_lists(source))
        if source.count > 1:
            remarks.lose("The images after the first")
        self._fill_other_features(editor, incoming, remarks)
        self._add_objects(editor, annotation)
        self._set_label(editor, incoming, annotation, remarks)
        self._carry_features(editor, incoming, remarks)
        if self._layout.has_object_classes:  # The layout keeps the names, even where the records do not.
            annotation = replace(annotation, names=(None,) * len(annotation.names))
        if self._labels_are_text and annotation.label_name:
            annotation = replace(annotation, label=annotation.label_name)
        remarks.lose(*objects.object_losses(annotation, editor.annotation))
        return self._conventions.message.encode(editor.record)

    def _with_own_classes(self, incoming: Incoming, remarks: Remarks) -> Annotation:
        """Return the incoming annotation with the dataset's class ids."""
        layout = self._layout
        source = incoming.frame
        annotation = source.annotation
        if layout.boxes:
            annotation = objects.with_boxes(annotation, source.layout)
        if source.layout.traits.mtcnn_labels and not layout.traits.mtcnn_labels:
            if annotation.label is not None:
                remarks.lose("MTCNN's label, which tells the kind of sample")
            annotation = replace(annotation, label=None, label_name=None)
        annotation = objects.adapt_classes(annotation, source.layout, layout)
        if layout.has_object_classes:
            pairs = map(ObjectClass, annotation.classes, annotation.names)
            matched = [self._classes.match(each, remarks) for each in pairs]
            if any(each.key is None for each in matched):
                lowest = self._classes.lowest
                remarks.guess(f"Objects that have no class get “{lowest.name or lowest.id}”")
                matched = [lowest if each.key is None else each for each in matched]
            ids = tuple(each.id for each in matched)
            annotation = replace(annotation, classes=ids, names=tuple(each.name for each in matched))
        holds_ids = layout.label.feature in self._conventions.kinds and not self._labels_are_text
        if annotation.label is None or not holds_ids or layout.traits.mtcnn_labels:
            return annotation
        label = self._labels.match(ObjectClass.of_label(annotation.label, annotation.label_name), remarks)
        return replace(annotation, label=label.key, label_name=label.name)

    def _fits(self, source: Frame, payload: bytes, wanted: Annotation) -> bool:
        """Tell whether the dataset reads this payload as its own does, and finds all that it needs."""
        conventions = self._conventions
        try:
            record = conventions.message.decode(payload)
        except Malformed:
            return False
        if dict(record) != dict(source.whole) or not conventions.common <= record.keys():
            return False
        if any(
            each and conventions.kinds.get(name, each.kind) is not each.kind for name, each in record.items()
        ):
            return False
        frame = Frame(self._layout, record)
        if not _reads_alike(source.layout, self._layout) or not _is_same(frame.annotation, wanted):
            return False
        if not self._layout.has_image or frame.count > 1 or self._layout.image.encoding == "path":
            return True
        return is_stored_alike(frame.image, conventions)

    def _fill_other_features(self, editor: Editor, incoming: Incoming, remarks: Remarks) -> None:
        """Replace what the template says of its own image, in the features that the layout does not write."""
        layout = self._layout
        conventions = self._conventions
        written = _written_features(layout) | set(attributes.list_names(layout, editor.record)) | MARKERS
        if conventions.message.holds_datum and not conventions.message.has_free_features:
            return  # A Datum's other fields say how to read it.
        changes: dict[str, Feature | None] = {}
        for name in sorted(editor.record.keys() - written):
            if self._can_carry(incoming, name, editor):
                continue
            if name == conventions.message.key_feature:
                changes[name] = None
            elif incoming.name and name.endswith(_NAME_WORDS) and conventions.kinds[name] is Kind.BYTES:
                changes[name] = Feature.of_bytes([incoming.name.encode(errors="replace")])
                if name == SOURCE_ID and not conventions.is_empty:
                    remarks.guess(f"“{name}” is the file's name")
            elif (usual := conventions.usual_value(name)) is not None:
                changes[name] = usual
                remarks.guess(f"“{name}” has the value that a sample of the records shares")
            else:
                changes[name] = conventions.blank_value(name)
                remarks.guess(f"“{name}”, which the records usually have, is zero or empty")
        editor.set(changes)

    def _add_objects(self, editor: Editor, annotation: Annotation) -> None:
        """Add as many of the objects as have a place. Comparing the result tells which were lost."""
        size = editor.annotation.size
        scaling = Affine.scaling(size[0] / annotation.size[0], size[1] / annotation.size[1])
        count = min(len(annotation), 1) if self._layout.holds_one_object else len(annotation)
        for index in range(count):
            instance = annotation.instance(index)
            if self._layout.masks.instances:
                with suppress(Undecodable):
                    instance = annotation.whole_instance(index)
            with suppress(CuratorError):
                paste_object(editor, Clipping(instance.transformed(scaling), size, ()))

    def _set_label(
        self, editor: Editor, incoming: Incoming, annotation: Annotation, remarks: Remarks
    ) -> None:
        layout = self._layout
        name = layout.label.feature
        if name not in self._conventions.kinds or name is None:
            return
        label = ObjectClass.of_label(annotation.label, annotation.label_name)
        if layout.traits.mtcnn_labels and not incoming.frame.layout.traits.mtcnn_labels:
            if len(annotation):
                remarks.guess("MTCNN's label follows from the box or the landmarks")
                return
            label = ObjectClass(None, None)
        if label.key is None:
            if name not in self._conventions.common:
                return
            label = self._guess_label(incoming, remarks)
        value = label.name if self._labels_are_text and label.name is not None else label.key
        assert value is not None
        named = {label.id: label.name} if label.id is not None and label.name else {}
        editor.set(
            label_changes(replace(layout, label=replace(layout.label, names=named)), editor.record, value)
        )

    def _guess_label(self, incoming: Incoming, remarks: Remarks) -> ObjectClass:
        if of_folder := self._labels.find(incoming.folder or ""):
            remarks.guess(f"The label is “{of_folder.name or of_folder.id}”, after the photo's folder")
            return of_folder
        if self._labels_are_text:
            remarks.guess("The label is empty, until you give one")
            return ObjectClass(None, "")
        label = _NEGATIVE if self._layout.traits.mtcnn_labels else self._labels.lowest
        remarks.guess(f"The label is “{label.name or label.id}”, until you give another")
        return label

    def _carry_features(self, editor: Editor, incoming: Incoming, remarks: Remarks) -> None:
        """Copy the features that neither layout writes, where the dataset has them too. Name the others."""
        source = incoming.frame
        for name, feature in source.record.items():
            if not feature or name in _written_features(source.layout) or name in MARKERS:
                continue
            if self._can_carry(incoming, name, editor):
                editor.set({name: feature})
            elif name == source.layout.masks.instances and _has_mask_for_each(editor, source):
                continue
            elif editor.record.get(name) != feature and not self._is_in_key(name, feature, incoming):
                remarks.lose(f"The feature “{name}”")

    def _can_carry(self, incoming: Incoming, name: str, editor: Editor) -> bool:
        source = incoming.frame
        feature = source.record.get(name)
        if not feature or name in _written_features(self._layout) | _written_features(source.layout):
            return False
        conventions = self._conventions
        takes_any = conventions.is_empty and conventions.message.has_free_features
        if conventions.kinds.get(name) not in (feature.kind, Kind.NONE) and not takes_any:
            return False
        is_list = bool(attributes.list_names(source.layout, [name]))
        if is_list and len(editor.annotation) != len(source.annotation):
            return False
        size = source.annotation.size
        if editor.annotation.size == size:
            return True
        stale = unmodelled.find_stale(source.layout, source.record, size, unmodelled.Motion.CROP)
        return name not in stale and name not in source.layout.pixel_features

    def _is_in_key(self, name: str, feature: Feature, incoming: Incoming) -> bool:
        """Tell whether a feature only repeats the file name, and the database key will hold that."""
        is_name = name in (FILE_NAME, SOURCE_ID) and feature.values.tolist() == [incoming.name.encode()]
        return is_name and self._conventions.keys_hold_names


def _has_mask_for_each(editor: Editor, source: Frame) -> bool:
    """Tell whether all the source's masks were pasted with their objects."""
    try:
        wanted = sum(mask.area() > 0 for mask in source.shapes(Mask))
    except Undecodable:
        return False
    annotation = editor.annotation
    return wanted == sum(annotation.masks.get(index) is not None for index in range(len(annotation)))


def _written_features(layout: Layout) -> frozenset[str]:
    """Name the features that storing an image, objects and a label writes."""
    further = set(layout.image.others) - {layout.image.feature}
    folder = layout.image.feature[: layout.image.feature.rfind("/") + 1]
    of_datum = {folder + name for name in _DATUM_FIELDS} if layout.image.axis_order == "chw" else set()
    if folder == "datum/":
        of_datum.add("type")
    derived = {layout.objects.count}
    if layout.landmarks:
        derived |= {layout.landmarks.visibility, layout.landmarks.labelled}
    return (
        (layout.image_features - further) | layout.annotation_features | of_datum | set(filter(None, derived))
    )


def _reads_alike(one: Layout, other: Layout) -> bool:
    """Tell whether two layouts take the same pixels from one record."""
    settings = ("feature", "channel_order", "axis_order", "dtype")
    return all(getattr(one.image, name) == getattr(other.image, name) for name in settings)


def _is_same(one: Annotation, other: Annotation) -> bool:
    return (
        (one.label, one.classes) == (other.label, other.classes)
        and np.array_equal(one.boxes, other.boxes, equal_nan=True)
        and np.array_equal(one.points.ravel(), other.points.ravel(), equal_nan=True)
        and np.array_equal(_vertices(one), _vertices(other), equal_nan=True)
    )


def _vertices(annotation: Annotation) -> Floats:
    """List the vertices of all polygons and rotated boxes."""
    kinds = (Polygon, RotatedBox)
    shapes = [shape for kind in kinds for shape in annotation.other_shapes.get(kind, ())]
    return Polygon(tuple(outline_of(shape).vertices for shape in shapes)).vertices
