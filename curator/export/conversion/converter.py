"""One record at a time: its annotation, its label, its key and every feature that no layout names."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from curator.containers import Framework, numbered_key
from curator.errors import CuratorError
from curator.export.conversion import datums, objects
from curator.export.conversion.datums import holds_datums
from curator.export.conversion.images import image_features, image_losses, size_names
from curator.layouts import Annotation, Frame, Layout
from curator.layouts.annotation import read_annotation
from curator.layouts.class_table import ClassTable
from curator.layouts.label_maps import with_class_names
from curator.layouts.markers import (
    CONVERTED_LAYOUT_MARKER,
    LAYOUT_MARKERS,
)
from curator.layouts.shapes import attributes
from curator.messages import Feature, Kind, Message, Record, changed, first
from curator.messages.registry import is_stated
from curator.object_class import ObjectClass

_FILE_NAME = "image/filename"
_SOURCE_ID = "image/source_id"
CAFFE_KEY = re.compile(rb"\d{8}_(.+)", re.DOTALL)
_MAX_KEY_BYTES = 511
_CAFFE_PIXEL_FIELDS = ("data", "float_data", "double_data", "encoded", "shape/dim", "num")
_CAFFE_SIZE_FIELDS = ("channels", "height", "width")


@dataclass(frozen=True)
class Converted:
    """A converted record whose image is not yet encoded: that is slow, and not needed to tell the losses."""

    frame: Frame
    target: Layout
    features: Record
    key: bytes | None
    lost: list[str]
    """What the target cannot hold."""

    def payload(self, message: Message) -> bytes:
        """Encode the image, and with it the whole record."""
        image = image_features(self.frame.image, self.target)
        if datums.holds_annotated_datums(self.target):
            return datums.encode_annotated(image, self.features)
        record = {**image, **self.features}
        if holds_datums(self.target):
            return datums.encode_datum(record, message.dialect or "bvlc")
        return message.encode(record)


class Converter:
    """Converts records from one layout to another, and gathers their class names. Give them in order."""

    def __init__(self, source: Layout, message: Message, target: Layout, new_message: Message) -> None:
        self._source = source
        self._message = message
        self._new_message = new_message
        self.target = objects.fit_target(self._source, target, new_message)
        self._takes_box_classes = objects.has_placed_classes(self._source) and self.target.boxes is not None
        self._takes_box_classes &= self.target.has_box_classes or not self._source.label.feature
        self.classes = ClassTable(
            self._source.objects.names if self._takes_box_classes else self._source.label.names
        )
        self._replaced = _rewritten_features(self._source) | {*LAYOUT_MARKERS}
        if message.framework is not Framework.TENSORFLOW and not is_stated(message):
            folder = self._source.image.feature[: self._source.image.feature.rfind("/") + 1]
            self._replaced |= {folder + name for name in (*_CAFFE_PIXEL_FIELDS, *_CAFFE_SIZE_FIELDS)}
        self._reserved = _rewritten_features(self.target) - {target.label.feature, target.label.text}
        self._last_reader: tuple[tuple[bool, int], Layout] | None = None

    @property
    def layout(self) -> Layout:
        """The layout that reads the converted records."""
        height, width, channels = size_names(self.target.image)
        image = replace(self.target.image, height=height, width=width, channels=channels)
        if holds_datums(self.target):
            return replace(self.target, image=image)
        # Masks and further images are copied as they are, and must still move with the image.
        masks = self._source.masks
        instances = masks.instances and self._stored_name(masks.instances, is_list=True)
        classes = masks.classes and self._stored_name(masks.classes, is_list=False)
        masks = replace(masks, instances=instances, classes=classes)
        others = [self._stored_name(name, is_list=False) for name in self._source.image.others]
        return replace(self.target, image=replace(image, others=tuple(filter(None, others))), masks=masks)

    def convert(self, frame: Frame, key: bytes | None) -> Converted:
        """Convert one record. `key` is its key in a database."""
        lost = [*image_losses(frame.image, self.target), *objects.unread_lists(frame)]
        if frame.is_divided and any(frame.record[name] != frame.whole[name] for name in frame.whole):
            lost.append("The frames after the first")
        features = self._annotation_features(frame, lost)
        copied = self._copy_other_features(frame, {*self._reserved, *features}, lost)
        if holds_datums(self.target):
            key = _datum_key(copied, key)
            if self.target.boxes:
                features |= _object_fields(copied, len(frame.annotation.boxes))
            lost += [f"The feature “{name}”" for name, feature in copied.items() if feature]
        elif self.target.traits.message:
            features |= self._adopted(_key_features(key, copied) | copied, key, features, lost)
            key = None
        else:
            features |= _key_features(key, copied) | copied
            # A layout is recognised by these features, so they are there even if they hold nothing.
            required = set(self.target.matches if self.target.boxes else ()) - {self.target.image.feature}
            features |= dict.fromkeys(sorted(required - features.keys()), Feature(Kind.NONE))
            key = None
        return Converted(frame, self.target, features, key, lost)

    def _adopted(self, copied: Record, key: bytes | None, taken: Record, lost: list[str]) -> Record:
        """Name the copied features as the new message does, and list those that it cannot hold."""
        message = self._new_message
        taken_names = {*self._reserved, *taken}
        adopted: dict[str, Feature] = {}
        for name, feature in copied.items():
            new = message.own_name(name)
            is_free = new and not any(message.clash(new, other) for other in (*taken_names, *adopted))
            if new and is_free and message.can_hold(new, feature):
                adopted[new] = feature
            elif feature and not _is_numbering(feature, key):
                lost.append(f"The feature “{name}”")
        return adopted

    def _annotation_features(self, frame: Frame, lost: list[str]) -> dict[str, Feature]:
        target = self.target
        before = objects.with_boxes(frame.annotation, self._source) if target.boxes else frame.annotation
        self._learn_names(before)
        annotation = objects.adapt_classes(before, self._source, target)
        if len(before) and frame.image.size is None and _units(self._source) != _units(target):
            lost.append("The scale of objects whose image has no known size")
        labels = self._label_features(frame, annotation).items()
        features = {name: feature for name, feature in labels if self._new_message.can_hold(name, feature)}
        features |= objects.object_features(annotation, target)
        # Placeholders alone would not tell these layouts apart.
        if target.boxes and target.boxes.single and not target.traits.message:
            features[CONVERTED_LAYOUT_MARKER] = Feature.of_bytes([target.name])
        reader = self._reading_layout(has_label_id=target.label.feature in features)
        lost += objects.object_losses(before, read_annotation(reader, features, before.size))
        return features

    def _reading_layout(self, has_label_id: bool) -> Layout:
        """Return the layout that reads a converted record back, with the class names seen so far."""
        key = (has_label_id, len(self.classes.names))
        if self._last_reader is None or self._last_reader[0] != key:
            layout = self.target
            if not layout.label.names:
                layout = with_class_names(layout, dict(self.classes.names))
            if not has_label_id:
                layout = replace(layout, label=replace(layout.label, feature=layout.label.text))
            self._last_reader = (key, layout)
        return self._last_reader[1]

    def _learn_names(self, annotation: Annotation) -> None:
        of_boxes = zip(annotation.classes, annotation.names, strict=True)
        for id_, name in of_boxes if self._takes_box_classes else [(annotation.label, annotation.label_name)]:
            if isinstance(id_, int) and name and abs(id_) < 2**31:
                self.classes.add(ObjectClass(id_, name))

    def _label_features(self, frame: Frame, annotation: Annotation) -> dict[str, Feature]:
        spec = self.target.label
        label = annotation.label
        if label is None or spec.feature is None:
            return {}
        if holds_datums(self.target):
            fits = isinstance(label, int) and -(2**31) <= label < 2**31
            return {spec.feature: Feature.of_ints([label])} if fits else {}
        if isinstance(label, str):
            stored = frame.record.get(self._source.label.feature or "")
            if stored and stored.is_numeric:
                return {spec.feature: stored}
            return {spec.text or spec.feature: Feature.of_bytes([label])}
        features = {spec.feature: Feature.of_ints([label])}
        if spec.text and annotation.label_name:
            features[spec.text] = Feature.of_bytes([annotation.label_name])
        return features

    def _copy_other_features(self, frame: Frame, taken: set[str], lost: list[str]) -> dict[str, Feature]:
        """Copy the features that the source's layout does not name. Lists follow their objects."""
        record = frame.record
        if datums.holds_annotated_datums(self._source):
            record = datums.without_placeholders(record)
        count = len(frame.annotation)
        boxes = self.target.boxes
        lists = set(attributes.list_names(self._source, record))
        if boxes and boxes.single and count > 1:
            with suppress(CuratorError):
                record = changed(record, attributes.select_objects(self._source, record, count, [0]))
        label = self._source.label
        unread = {label.feature, label.text} if frame.annotation.label is None else set()
        copied = {}
        for name, feature in record.items():
            common = self._message.common_name(name)
            if name in self._replaced - unread or common is None or common in LAYOUT_MARKERS:
                continue
            new = self._list_name(name) if name in lists else common
            if new is not None and new not in taken and new not in copied:
                copied[new] = feature
            elif feature:
                lost.append(f"The feature “{name}”")
        return copied

    def _stored_name(self, name: str, is_list: bool) -> str | None:
        """Say what a copied feature is called in the converted records."""
        common = self._list_name(name) if is_list else self._message.common_name(name)
        return common and self._new_message.own_name(common)

    def _list_name(self, name: str) -> str | None:
        """Rename one of the objects' lists for the target. None if that has no objects."""
        prefix = self.target.objects.prefix
        if self.target.boxes is None:
            return None
        if not prefix:
            return self._message.common_name(name)
        if name.startswith(prefix):
            return name
        return prefix + name.removeprefix(self._source.objects.prefix or "")


def _datum_key(copied: dict[str, Feature], old: bytes | None) -> bytes:
    """Make a key of the file's name, after a number that the writer corrects.

    The features that the key now holds are removed from `copied`.
    """
    key = numbered_key(0)
    listed = CAFFE_KEY.fullmatch(old or b"")
    name = first(copied, _FILE_NAME) or (listed and listed[1])
    if isinstance(name, bytes) and len(key) + len(name) < _MAX_KEY_BYTES:
        key += b"_" + name
        copied.pop(_FILE_NAME, None)
    id_ = first(copied, _SOURCE_ID)
    if id_ == name or (isinstance(id_, bytes) and re.fullmatch(rb"\d{8}" + re.escape(key[8:]), id_)):
        copied.pop(_SOURCE_ID, None)
    return key


def _object_fields(copied: dict[str, Feature], count: int) -> dict[str, Feature]:
    """Take out of `copied` the attributes that an AnnotatedDatum can hold."""
    held = [name for name in datums.OBJECT_FIELDS if name in copied and copied[name].is_numeric]
    return {name: copied.pop(name) for name in held if len(copied[name]) == count}


def _key_features(key: bytes | None, copied: Record) -> dict[str, Feature]:
    if key is None:
        return {}
    features = {"database/key" if _SOURCE_ID in copied else _SOURCE_ID: Feature.of_bytes([key])}
    if listed := CAFFE_KEY.fullmatch(key):
        features[_FILE_NAME] = Feature.of_bytes([listed[1]])
    return features


def _is_numbering(feature: Feature, key: bytes | None) -> bool:
    """Tell whether a feature only repeats a key that is a record's position, with or without a file name."""
    is_numbered = key is not None and (key.isdigit() or CAFFE_KEY.fullmatch(key) is not None)
    return is_numbered and feature.values.tolist() == [key]


def _units(layout: Layout) -> set[str]:
    return {spec.units for spec in (layout.boxes, layout.landmarks, layout.polygons, layout.rotated) if spec}


def _rewritten_features(layout: Layout) -> frozenset[str]:
    """Name the features that a conversion writes anew. Further images and masks are copied as they are."""
    further = set(layout.image.others) - {layout.image.feature}
    return (layout.image_features - further) | layout.annotation_features
