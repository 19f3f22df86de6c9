"""An object taken out of its record, to be pasted into another, whatever its layout."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.layouts.editor import Editor
from curator.layouts.frames import Frame
from curator.layouts.image import losses
from curator.layouts.shapes import areas, unmodelled
from curator.layouts.shapes import attributes as parallel
from curator.layouts.shapes.box_conventions import Size


@dataclass(frozen=True)
class CopiedObject:
    box: Array | None
    class_id: int | None
    name: str | None
    points: Array | None
    visibility: Array | None
    attributes: Mapping[str, Any]
    image_size: Size
    geometry: tuple[str, ...]
    """The attributes that are only true in an image of that size."""


def copy_object(frame: Frame, index: int) -> CopiedObject:
    annotation = frame.annotation
    boxed = index < len(annotation.boxes)
    pointed = index < len(annotation.points)
    names = parallel.attribute_names(frame.layout, frame.record, len(annotation))
    derived = areas.names(frame.layout, frame.record, len(annotation))
    placed = unmodelled.left_behind(frame.layout, frame.record, annotation.size, unmodelled.Motion.CROP)
    return CopiedObject(
        annotation.boxes[index] if boxed else None,
        annotation.classes[index] if boxed else None,
        annotation.names[index] if boxed else None,
        annotation.points[index] if pointed else None,
        annotation.visibility[index] if pointed else None,
        {name: frame.record[name].values[index] for name in names if name not in derived},
        annotation.size,
        tuple(name for name in names if name in placed),
    )


def paste_object(editor: Editor, copied: CopiedObject) -> int:
    """Add the object at the same pixels or, in an image of another size, as near to them as it fits.

    Where a record holds one object, it takes that one's place.
    """
    size = editor.frame.image.size
    if size and size != copied.image_size:
        stale = [losses.of_geometry(name) for name in copied.geometry if name in editor.record]
        losses.refuse("Pasting into an image of another size", stale)
        copied = _fitted(copied, size)
    boxes = editor.layout.boxes
    landmarks = editor.layout.landmarks
    index = None
    if copied.box is not None and boxes:
        index = editor.put_box(copied.box, copied.class_id, copied.name)
    if copied.points is not None and landmarks and landmarks.count in (0, len(copied.points)):
        if index is None and not landmarks.single:
            index = editor.add_points(copied.points, copied.visibility)
        else:
            editor.set_points(index := index or 0, copied.points, copied.visibility)
    if index is None:
        raise CuratorError("This layout has no place for the copied object.")
    for name in parallel.attribute_names(editor.layout, editor.record, len(editor.annotation)):
        if name in copied.attributes:
            editor.set_value(name, index, copied.attributes[name])
    return index


def _fitted(copied: CopiedObject, size: Size) -> CopiedObject:
    """The object moved into an image, and shrunk if it is too large. It keeps its shape."""
    parts = [part.reshape(-1, 2) for part in (copied.box, copied.points) if part is not None]
    places = np.concatenate(parts)
    places = places[np.isfinite(places).all(axis=1)]
    if not len(places):
        return copied
    start = places.min(axis=0)
    extent = places.max(axis=0) - start
    scale = 1 / max(1.0, *(extent / size))
    new_start = np.maximum(np.minimum(start, size - extent * scale), 0)

    def moved(part: Array | None) -> Array | None:
        if part is None:
            return None
        points = (part.reshape(-1, 2) - start) * scale + new_start
        return np.reshape(np.clip(points, 0, size), part.shape)

    return replace(copied, box=moved(copied.box), points=moved(copied.points))
