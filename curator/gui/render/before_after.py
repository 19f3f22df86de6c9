"""A record's pictures around an edit."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPainter

from curator.arrays import Floats
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.geometry.conversions import outline_of
from curator.gui.render.ghosts import paint_ghosts
from curator.gui.render.layer import image_extent
from curator.gui.render.placement import Placement
from curator.gui.render.thumbnails import Thumbnail, make_thumbnail
from curator.layouts import Annotation


def thumbnail_after(before: Snapshot, after: Snapshot, number: int, side: int, ratio: float) -> Thumbnail:
    """Paint a record after an edit, with its earlier objects as ghosts if they lay on the same image."""
    thumbnail = make_thumbnail(after, number, side, ratio)
    try:
        old = before.frame(number)
        new = after.frame(number)
    except CuratorError:
        return thumbnail
    image_feature = new.layout.image.feature
    if old.record.get(image_feature) != new.record.get(image_feature):
        return thumbnail
    image = thumbnail.image.copy()
    placement = Placement.fitting(image_extent(new.annotation, new.layout), side, side)
    with QPainter(image) as painter:
        paint_ghosts(painter, _only_moved(old.annotation, new.annotation), placement, is_small=True)
    return replace(thumbnail, image=image)


def _only_moved(old: Annotation, new: Annotation) -> Annotation:
    """Blank out the shapes that are still where they were."""
    others = {}
    for kind, shapes in old.other_shapes.items():
        kept = {outline_of(shape).vertices.tobytes() for shape in new.other_shapes.get(kind, ())}
        others[kind] = [shape for shape in shapes if outline_of(shape).vertices.tobytes() not in kept]
    boxes = _blank_kept(old.boxes, new.boxes)
    return replace(old, boxes=boxes, points=_blank_kept(old.points, new.points), other_shapes=others)


def _blank_kept(old: Floats, new: Floats) -> Floats:
    rows = old.reshape(-1, old.shape[-1]).copy()
    kept = set(map(tuple, new.reshape(-1, new.shape[-1]).tolist()))
    rows[np.array([tuple(row) in kept for row in rows.tolist()], bool)] = np.nan
    return rows.reshape(old.shape)


def thumbnails_around(
    before: Snapshot, after: Snapshot, number: int, side: int, ratio: float
) -> tuple[Thumbnail | None, Thumbnail | None]:
    """Paint a record before an edit and after it. It has no picture where it is absent or dropped."""
    old = make_thumbnail(before, number, side, ratio) if number < len(before) else None
    new = None if after.is_dropped(number) else thumbnail_after(before, after, number, side, ratio)
    return old, new
