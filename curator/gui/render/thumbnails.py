"""A record as a small picture with its objects, painted off the GUI thread."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from curator.document import Snapshot
from curator.gui.render import objects
from curator.gui.render.ghosts import paint_dashed_boxes
from curator.gui.render.layer import Layer, image_extent
from curator.gui.render.painting import as_qimage
from curator.gui.render.placement import Placement
from curator.gui.state.colouring import object_class
from curator.gui.state.current_record import LoadedRecord
from curator.layouts import Annotation, Label
from curator.layouts.mask_overlay import without_classes
from curator.messages.events import scalars
from curator.messages.opaque import PAYLOAD
from curator.messages.values import summary

_CROP_SOURCE_SIDE = 1600
"""Crops are cut from an image no larger than this."""
_CROP_MARGIN = 0.1
_MOST_CAPTIONED_OBJECTS = 50


@dataclass(frozen=True)
class Thumbnail:
    """A square picture of a record or an object, and the words that go with it."""

    image: QImage
    caption: str
    problem: str
    """Why the image cannot be shown, if it cannot."""
    stand_in: str = ""
    """A few words to paint in the place of such an image."""


def make_thumbnail(
    snapshot: Snapshot,
    number: int,
    side: int,
    ratio: float,
    hidden_classes: Collection[Label | None] = (),
    with_predictions: bool = False,
) -> Thumbnail:
    """Read a record and paint it, `side` points wide at `ratio` device pixels to a point."""
    record = LoadedRecord.load(snapshot, number, at_most=round(side * ratio))
    annotation = record.frame.annotation
    indices = None
    if hidden_classes:
        indices = [at for at in range(len(annotation)) if object_class(annotation, at) not in hidden_classes]
    image = paint_thumbnail(record, side, ratio, indices=indices, hidden_classes=hidden_classes)
    if with_predictions and snapshot.attachments and record.origin is not None:
        _paint_predictions(image, record, side)
    return Thumbnail(image, caption_of(annotation), record.problem, _placeholder(record))


def make_crop(snapshot: Snapshot, number: int, index: int, side: int, ratio: float) -> Thumbnail:
    """Read a record and paint one of its objects, with a little of what surrounds it."""
    record = LoadedRecord.load(snapshot, number, at_most=_CROP_SOURCE_SIDE)
    annotation = record.frame.annotation
    image = paint_thumbnail(record, side, ratio, _crop_area(annotation, index), [index])
    return Thumbnail(image, annotation.caption(index) or "", record.problem, _placeholder(record))


def paint_thumbnail(
    record: LoadedRecord,
    side: int,
    ratio: float,
    part: QRectF | None = None,
    indices: Sequence[int] | None = None,
    hidden_classes: Collection[Label | None] = (),
) -> QImage:
    """Paint a record; or only a `part` of its image, and only the objects with these `indices`.

    The class mask is left clear where it has one of the `hidden_classes`.
    """
    annotation = record.frame.annotation
    layout = record.frame.layout
    placement = Placement.fitting(part or image_extent(annotation, layout), side, side)
    underlay = without_classes(record.underlay, hidden_classes)
    layer = Layer(annotation, layout, placement, underlay, is_thumbnail=True)
    area = placement.rect([0, 0, *annotation.size])
    image = QImage(round(side * ratio), round(side * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        if record.pixels is None:
            painter.fillRect(area, QColor(128, 128, 128, 50))
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, placement.is_smoothed)
            painter.drawImage(area, as_qimage(record.pixels))
        objects.paint_underlays(painter, layer)
        objects.paint_objects(painter, layer, range(len(annotation)) if indices is None else indices)
    return image


def caption_of(annotation: Annotation) -> str:
    """Return a record's label, or else the classes of its objects."""
    if annotation.label is not None:
        return annotation.label_name or str(annotation.label)
    count = min(len(annotation), _MOST_CAPTIONED_OBJECTS)
    captions = dict.fromkeys(annotation.caption(index) for index in range(count))
    return ", ".join(caption for caption in captions if caption)


def _paint_predictions(image: QImage, record: LoadedRecord, side: int) -> None:
    from curator.predictions.pairing import pair_frame
    from curator.predictions.predictions import predictions_of
    from curator.predictions.rejections import on_show

    predictions = predictions_of(record.snapshot)
    pairing = pair_frame(predictions, record.number, record.frame) if predictions else None
    if predictions is None or pairing is None:
        return
    shown = on_show(pairing, predictions.confidence, record.snapshot.marks)
    placement = Placement.fitting(image_extent(record.frame.annotation, record.frame.layout), side, side)
    with QPainter(image) as painter:
        paint_dashed_boxes(painter, placement.rects(shown.corners), captions=())


def _crop_area(annotation: Annotation, index: int) -> QRectF | None:
    bounds = (annotation.box(index) or annotation.instance(index)).bounds()
    if bounds is None:
        return None
    margin = max(bounds.width, bounds.height, 1) * _CROP_MARGIN
    area = QRectF(bounds.left, bounds.top, bounds.width, bounds.height)
    return area.adjusted(-margin, -margin, margin, margin)


def _placeholder(record: LoadedRecord) -> str:
    if not record.problem:
        return ""
    if record.origin is None:
        return "Not downloaded" if record.is_unfetched else "Damaged record"
    features = record.frame.whole
    if record.snapshot.dataset.message.holds_scalars:
        lines = [f"step {step}: {value:.5g}" for _, step, value in scalars(features)[:4]]
        return "\n".join(lines) or "No image"
    if record.snapshot.dataset.message.bookkeeping_feature in features:
        return "\n".join(f"{name}: {summary(feature)[:40]}" for name, feature in features.items())
    if features.keys() == {PAYLOAD}:
        return summary(features[PAYLOAD])[:60]
    if record.frame.image.spec.encoding == "path":
        return "Image file not found"
    return record.problem if len(record.problem) < 90 else record.problem[:88] + "…"
