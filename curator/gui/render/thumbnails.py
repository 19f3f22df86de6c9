"""A record as a small picture with its overlays, painted off the GUI thread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from curator.document import Snapshot
from curator.gui.render import painting
from curator.gui.render.painting import Placement
from curator.gui.state.current_record import LoadedRecord
from curator.layouts import Annotation
from curator.messages.events import scalars
from curator.messages.opaque import PAYLOAD
from curator.messages.values import summary

_CROP_SOURCE = 1600
"""Crops are cut from an image no larger than this."""


@dataclass(frozen=True)
class Thumbnail:
    image: QImage
    caption: str
    problem: str
    stand_in: str = ""
    """A few words in the place of the picture."""


def make_thumbnail(snapshot: Snapshot, number: int, side: int, ratio: float) -> Thumbnail:
    shown = LoadedRecord.load(snapshot, number, at_most=round(side * ratio))
    caption = caption_of(shown.frame.annotation)
    return Thumbnail(paint_thumbnail(shown, side, ratio), caption, shown.problem, _stand_in(shown))


def _stand_in(shown: LoadedRecord) -> str:
    record = shown.frame.whole
    if not shown.problem:
        return ""
    if shown.origin is None:
        return "Not downloaded" if shown.is_unfetched else "Damaged record"
    if shown.snapshot.dataset.message.name == "event":
        return "\n".join(f"step {step}: {value:.5g}" for _, step, value in scalars(record)[:4]) or "No image"
    if record.keys() == {PAYLOAD}:
        return summary(record[PAYLOAD])[:60]
    if shown.frame.image.spec.encoding == "path":
        return "Image file not found"
    return shown.problem if len(shown.problem) < 90 else shown.problem[:88] + "…"


def make_crop(snapshot: Snapshot, number: int, index: int, side: int, ratio: float) -> Thumbnail:
    """One box with a little of what surrounds it."""
    shown = LoadedRecord.load(snapshot, number, at_most=_CROP_SOURCE)
    frame = shown.frame
    boxes = frame.annotation.boxes
    area = None
    if index < len(boxes) and np.isfinite(boxes[index]).all():
        box = Placement(0, 0, 1).rect(boxes[index])
        margin = max(box.width(), box.height(), 1) * 0.1
        area = box.adjusted(-margin, -margin, margin, margin)
    image = paint_thumbnail(shown, side, ratio, area, [index])
    return Thumbnail(image, frame.annotation.caption(index) or "", shown.problem, _stand_in(shown))


def paint_thumbnail(
    shown: LoadedRecord,
    side: int,
    ratio: float,
    part: QRectF | None = None,
    indices: Sequence[int] | None = None,
) -> QImage:
    annotation = shown.frame.annotation
    layout = shown.frame.layout
    image = QImage(round(side * ratio), round(side * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    placement = Placement.fitting(part or painting.extent(annotation, layout), side, side)
    area: QRectF = placement.rect([0, 0, *annotation.size])
    with QPainter(image) as painter:
        if shown.pixels is None:
            painter.fillRect(area, QColor(128, 128, 128, 50))
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, placement.scale < 2)
            painter.drawImage(area, painting.to_image(shown.pixels))
        if shown.tint is not None:
            painter.drawImage(area, painting.to_image(shown.tint))
        painting.paint_objects(
            painter, annotation, layout, placement, indices or range(len(annotation)), small=True
        )
    return image


def caption_of(annotation: Annotation) -> str:
    if annotation.label is not None:
        return annotation.label_name or str(annotation.label)
    return ", ".join(
        dict.fromkeys(filter(None, map(annotation.caption, range(min(len(annotation.boxes), 50)))))
    )
