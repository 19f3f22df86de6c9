"""What a dataset's records have in common beyond their layout, and so what a new one must have too."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from curator.dataset.columns import Columns
from curator.dataset.columns.features import lists_by_kind
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.exchange.vocabulary import FILE_NAME, SOURCE_ID
from curator.export.conversion import datums
from curator.export.conversion.converter import CAFFE_KEY
from curator.export.conversion.images import image_features
from curator.layouts import Editor, Frame, Layout
from curator.layouts.encoding import encode
from curator.layouts.image import pixels
from curator.layouts.image.stored import Shape, StoredImage
from curator.layouts.layout import ImageSpec
from curator.layouts.markers import CONVERTED_LAYOUT_MARKER, SKELETON_MARKER
from curator.layouts.shapes import attributes
from curator.messages import Feature, Kind, Message, Record

_SAMPLED = 32
_FEWEST_TO_AGREE = 2
_USUAL_SIDE = 48


class Conventions:
    """Read from records all over a dataset. An empty one follows its layout alone."""

    def __init__(self, snapshot: Snapshot, columns: Columns) -> None:
        self.layout = snapshot.layout
        self.message = snapshot.dataset.message
        self.is_empty = not len(snapshot)
        last_key = b"" if self.is_empty else snapshot.key(len(snapshot) - 1) or b""
        self.keys_hold_names = snapshot.dataset.container.keyed and bool(
            self.is_empty or CAFFE_KEY.fullmatch(last_key)
        )
        if self.is_empty and self.layout.has_image:
            self._frames = [Frame(self.layout, _first_record(self.layout, self.message))]
        else:
            self._frames = _sample(snapshot)
        records = [frame.whole for frame in self._frames]
        self.kinds = {name: each.kind for record in records for name, each in record.items()}
        self.kinds |= {name: each.kind for record in records for name, each in record.items() if each}
        for name in columns.feature_counts.keys() - self.kinds.keys():  # The sample misses rare features.
            self.kinds[name] = next(iter(lists_by_kind(columns.feature(name), name)), Kind.NONE)
        self.common = {name for name in self.kinds if all(name in record for record in records)}
        """The features that every sampled record has."""

    def usual_value(self, name: str) -> Feature | None:
        """Return the value of a common feature, if all sampled records have the same."""
        values = [frame.whole[name] for frame in self._frames]
        agrees = len(values) >= _FEWEST_TO_AGREE and all(each == values[0] for each in values)
        return values[0] if agrees else None

    def blank_value(self, name: str) -> Feature:
        """Make zeros or empty texts for a common feature: as many as all records have, or else none."""
        lengths = {len(frame.whole[name]) for frame in self._frames}
        kind = self.kinds[name]
        count = lengths.pop() if len(lengths) == 1 else 0
        return Feature.of(kind, [b"" if kind is Kind.BYTES else 0] * count)

    @cached_property
    def file_format(self) -> str | None:
        """The format of the image files, if they all have one."""
        formats = {frame.image.file_format for frame in self._frames}
        return formats.pop() if len(formats) == 1 and not self.is_empty else None

    @cached_property
    def shape(self) -> Shape | None:
        """The shape that every image must have: that of raw pixels or of plain Datums, where all agree."""
        image = self.template.image
        spec = image.spec
        is_raw = not isinstance(image.content, bytes)
        if isinstance(spec.height, int) and isinstance(spec.width, int):
            return image.shape
        if is_raw and not any(image.stated_shape[:2]):
            return image.shape
        is_batched = (
            self.message.holds_datum and not self.layout.boxes and len(self._frames) >= _FEWEST_TO_AGREE
        )
        shapes = {frame.image.shape for frame in self._frames}
        return shapes.pop() if (is_raw or is_batched) and len(shapes) == 1 else None

    @cached_property
    def template(self) -> Frame:
        """One of the records without its objects, and with only the features that a new record needs."""
        layout = self.layout
        if not layout.has_image:
            raise CuratorError("This dataset has no images, so it takes only records like its own.")
        if layout.image.encoding == "path":
            raise CuratorError(
                "These records hold only the paths of their images, so they cannot take others."
            )
        for frame in self._frames:
            if frame.count > 1 or frame.is_divided:
                raise CuratorError("These records hold several images each, so they take only their like.")
            editor = Editor(frame)
            with suppress(CuratorError):  # Its lists do not line up. Another record's may.
                editor.delete(range(len(editor.annotation)))
                needed = (
                    self.common | layout.image_features | set(attributes.list_names(layout, editor.record))
                )
                return Frame(layout, {name: each for name, each in editor.record.items() if name in needed})
        raise CuratorError("No record of this dataset can be read, so there is none to model a new one on.")


def _sample(snapshot: Snapshot) -> list[Frame]:
    """Read records from all over the dataset. Those whose image cannot be read are no model."""
    frames = []
    for number in np.linspace(0, len(snapshot) - 1, min(len(snapshot), _SAMPLED), dtype=int).tolist():
        with suppress(CuratorError):
            frame = snapshot.frame(number)
            if not snapshot.layout.has_image or frame.image.shape:
                frames.append(frame)
    return frames


def _first_record(layout: Layout, message: Message) -> Record:
    """Make a record with a black image and no objects, as an export to this layout would write it."""
    spec = layout.image
    height = spec.height if isinstance(spec.height, int) else _USUAL_SIDE
    width = spec.width if isinstance(spec.width, int) else _USUAL_SIDE
    file = pixels.encode(np.zeros((height, width, 3), np.uint8))
    image = image_features(StoredImage(ImageSpec("file"), {"file": Feature.of_bytes([file])}), layout)
    if datums.holds_annotated_datums(layout):
        return message.decode(datums.encode_annotated(image, {}))
    label = {}
    if layout.label.feature and not layout.has_object_classes:
        label[layout.label.feature] = Feature.of_ints([0])
        if layout.label.text and layout.label.names:
            label[layout.label.text] = Feature.of_bytes([b""])
    if datums.holds_datums(layout):
        return {**image, **label}
    record = {**image, **label, **encode([], layout, (width, height), 0)}
    record |= dict.fromkeys((FILE_NAME, SOURCE_ID), Feature.of_bytes([b""]))
    if layout.boxes and layout.boxes.single:
        record[CONVERTED_LAYOUT_MARKER] = Feature.of_bytes([layout.name])
    if layout.landmarks and layout.landmarks.skeleton:
        record[SKELETON_MARKER] = Feature.of_bytes([layout.landmarks.skeleton])
    return record
