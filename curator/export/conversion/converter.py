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
from curator.messages import Feature, Kind, Message, Record, changed, encode_example, first
from curator.object_class import ObjectClass

_FILE_NAME = "image/filename"
_SOURCE_ID = "image/source_id"
CAFFE_KEY = re.compile(rb"\d{8}_(.+)", re.DOTALL)
_MAX_KEY_BYTES = 511
_CAFFE_PIXEL_FIELDS = ("data", "float_data", "double_data", "encoded", "shape/dim", "num")
_CAFFE_SIZE_FIELDS = ("channels", "height", "width")


@dataclass(frozen=True)
class Converted:
    """A record but for its image, which is the dear part and is not needed to tell what is lost."""

    frame: Frame
    target: Layout
    features: Record
    key: bytes | None
    lost: list[str]
    """What the target cannot hold."""

    def payload(self, dialect: str) -> bytes:
        image = image_features(self.frame.image, self.target)
        if self.target.name == datums.ANNOTATED:
            return datums.encode_annotated(image, self.features)
        record = {**image, **self.features}
        return datums.encode_datum(record, dialect) if holds_datums(self.target) else encode_example(record)


class Converter:
    """Give it the records in order. It gathers their class names."""

    def __init__(self, source: Layout, message: Message, target: Layout) -> None:
        self._source = source
        self.target = objects.fitted(self._source, target)
        self._of_boxes = self._source.has_box_classes and self.target.boxes is not None
        self._of_boxes &= self.target.has_box_classes or not self._source.label.feature
        self.classes = ClassTable(self._source.objects.names if self._of_boxes else self._source.label.names)
        self._replaced = _named_by(self._source) | {*LAYOUT_MARKERS}
        if message.framework is not Framework.TENSORFLOW:
            folder = self._source.image.feature[: self._source.image.feature.rfind("/") + 1]
            self._replaced |= {folder + name for name in (*_CAFFE_PIXEL_FIELDS, *_CAFFE_SIZE_FIELDS)}
        self._reserved = _named_by(self.target) - {target.label.feature, target.label.text}

    @property
    def layout(self) -> Layout:
        """What reads the converted records."""
        height, width, channels = size_names(self.target.image)
        image = replace(self.target.image, height=height, width=width, channels=channels)
        if holds_datums(self.target):
            return replace(self.target, image=image)
        # Masks and further images are carried as they are, and must still move with the image.
        masks = self._source.masks
        masks = replace(masks, instances=masks.instances and self._list_name(masks.instances))
        return replace(self.target, image=replace(image, others=self._source.image.others), masks=masks)

    def convert(self, frame: Frame, key: bytes | None) -> Converted:
        lost = [*image_losses(frame.image, self.target), *objects.unread_lists(frame)]
        if frame.is_divided and any(frame.record[name] != frame.whole[name] for name in frame.whole):
            lost.append("The frames after the first")
        features = self._annotation_features(frame, lost)
        carried = self._carried(frame, {*self._reserved, *features}, lost)
        if holds_datums(self.target):
            key = _datum_key(carried, key)
            if self.target.boxes:
                features |= _object_fields(carried, len(frame.annotation.boxes))
            lost += [f"The feature “{name}”" for name, feature in carried.items() if feature]
        else:
            features |= _key_features(key, carried) | carried
            # A layout is recognised by these features, so they are there even if they hold nothing.
            telltales = set(self.target.matches if self.target.boxes else ()) - {self.target.image.feature}
            features |= dict.fromkeys(sorted(telltales - features.keys()), Feature(Kind.NONE))
            key = None
        return Converted(frame, self.target, features, key, lost)

    def _annotation_features(self, frame: Frame, lost: list[str]) -> dict[str, Feature]:
        before = frame.annotation
        target = self.target
        self._learn_names(before)
        annotation = objects.adapted(before, self._source, target)
        if len(before) and frame.image.size is None and _units(self._source) != _units(target):
            lost.append("The scale of objects whose image has no known size")
        features = self._label_features(frame, annotation) | objects.object_features(annotation, target)
        if target.boxes and target.boxes.single:  # Placeholders alone would not tell these layouts apart.
            features[CONVERTED_LAYOUT_MARKER] = Feature.of_bytes([target.name])
        named = target if target.label.names else with_class_names(target, self.classes.names)
        if target.label.feature not in features:
            named = replace(named, label=replace(named.label, feature=named.label.text))
        lost += objects.object_losses(before, read_annotation(named, features, before.size))
        return features

    def _learn_names(self, annotation: Annotation) -> None:
        of_boxes = zip(annotation.classes, annotation.names, strict=True)
        for id_, name in of_boxes if self._of_boxes else [(annotation.label, annotation.label_name)]:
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
        text = {spec.text: Feature.of_bytes([name])} if spec.text and (name := annotation.label_name) else {}
        return {spec.feature: Feature.of_ints([label]), **text}

    def _carried(self, frame: Frame, taken: set[str | int | None], lost: list[str]) -> dict[str, Feature]:
        """The features that the source's layout does not name. Those of objects go where the objects go."""
        record = frame.record
        count = len(frame.annotation)
        boxes = self.target.boxes
        lists = set(attributes.list_names(self._source, record))
        if boxes and boxes.single and count > 1:
            with suppress(CuratorError):
                record = changed(record, attributes.selected(self._source, record, count, [0]))
        label = self._source.label
        unread = {label.feature, label.text} if frame.annotation.label is None else set()
        carried = {}
        for name, feature in record.items():
            if name in self._replaced - unread:
                continue
            new = self._list_name(name) if name in lists else name
            if new is not None and new not in taken and new not in carried:
                carried[new] = feature
            elif feature:
                lost.append(f"The feature “{name}”")
        return carried

    def _list_name(self, name: str) -> str | None:
        prefix = self.target.objects.prefix
        if self.target.boxes is None:
            return None
        if not prefix or name.startswith(prefix):
            return name
        return prefix + name.removeprefix(self._source.objects.prefix or "")


def _datum_key(carried: dict[str, Feature], old: bytes | None) -> bytes:
    """The file's name after a number that the writer corrects. What the key holds leaves `carried`."""
    key = numbered_key(0)
    listed = CAFFE_KEY.fullmatch(old or b"")
    name = first(carried, _FILE_NAME) or (listed and listed[1])
    if isinstance(name, bytes) and len(key) + len(name) < _MAX_KEY_BYTES:
        key += b"_" + name
        carried.pop(_FILE_NAME, None)
    id_ = first(carried, _SOURCE_ID)
    if id_ == name or (isinstance(id_, bytes) and re.fullmatch(rb"\d{8}" + re.escape(key[8:]), id_)):
        carried.pop(_SOURCE_ID, None)
    return key


def _object_fields(carried: dict[str, Feature], count: int) -> dict[str, Feature]:
    """Those that an AnnotatedDatum holds leave `carried`."""
    held = [name for name in datums.OBJECT_FIELDS if name in carried and carried[name].is_numeric]
    return {name: carried.pop(name) for name in held if len(carried[name]) == count}


def _key_features(key: bytes | None, carried: Record) -> dict[str, Feature]:
    if key is None:
        return {}
    features = {"database/key" if _SOURCE_ID in carried else _SOURCE_ID: Feature.of_bytes([key])}
    if listed := CAFFE_KEY.fullmatch(key):
        features[_FILE_NAME] = Feature.of_bytes([listed[1]])
    return features


def _units(layout: Layout) -> set[str]:
    return {spec.units for spec in (layout.boxes, layout.landmarks) if spec}


def _named_by(layout: Layout) -> set[str | int | None]:
    image = layout.image
    boxes = layout.boxes
    points = layout.landmarks
    return {
        *(image.feature, image.height, image.width, image.channels, image.shape, image.format, image.digest),
        *(layout.label.feature, layout.label.text),
        *((*boxes.features, boxes.label, boxes.text) if boxes else ()),
        *((*points.features, points.visibility, points.labelled) if points else ()),
    }
