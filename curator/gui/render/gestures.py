"""What a drag does. It shows a preview while it lasts, and makes one edit on release."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from curator.arrays import Array, Floats
from curator.gui.render.boxes import Handle
from curator.layouts import Annotation, Editor, Layout
from curator.layouts.editor import carried
from curator.layouts.shapes.box_conventions import ordered
from curator.text import counted


@dataclass
class Reshape:
    """Moves boxes and points from where they are in `before`."""

    before: Annotation
    layout: Layout
    indices: Sequence[int]
    start: Floats = field(default_factory=lambda: np.zeros(2))

    @property
    def title(self) -> str:
        if len(self.indices) > 1:
            return f"Move {counted(len(self.indices), 'object')}"
        return "Move box" if self.indices[0] < len(self.before.boxes) else "Move landmarks"

    def preview(self, at: Floats, together: bool) -> Annotation:
        """`together` takes an object's landmarks along with its box."""
        boxes = self.before.boxes.copy()
        points = self.before.points.copy()
        boxed = [index for index in self.indices if index < len(boxes) and np.isfinite(boxes[index]).all()]
        shift = at - self.start
        if boxed:
            corners = ordered(boxes[boxed])
            low, high = limits(self.before, self.layout, corners)
            shift = np.clip(shift, low - corners[:, :2].min(axis=0), high - corners[:, 2:].max(axis=0))
            boxes[boxed] = corners + np.tile(shift, 2)
        points[[i for i in self.indices if i < len(points) and (together or i not in boxed)]] += shift
        return replace(self.before, boxes=boxes, points=points)

    def commit(self, editor: Editor, after: Annotation) -> None:
        if boxed := [index for index in self.indices if index < len(after.boxes)]:
            editor.move_boxes(boxed, after.boxes[boxed])
        for index in self.indices:
            if (
                index < len(after.points)
                and after.points[index].tobytes() != self.before.points[index].tobytes()
            ):
                editor.set_points(index, after.points[index])


@dataclass
class Resize(Reshape):
    handle: Handle = Handle(1, 1)  # noqa: RUF009

    @property
    def title(self) -> str:
        return "Resize box"

    def preview(self, at: Floats, together: bool) -> Annotation:
        (index,) = self.indices
        boxes = self.before.boxes.copy()
        points = self.before.points.copy()
        corners = ordered(boxes[index])
        low, high = limits(self.before, self.layout, corners)
        for axis, side in enumerate(self.handle):
            if side:
                edge = axis + (2 if side > 0 else 0)
                corners[edge] = np.clip(corners[edge] + at[axis] - self.start[axis], low[axis], high[axis])
        boxes[index] = ordered(corners)  # Past the opposite edge, the two change roles.
        if together and index < len(points):
            points[index] = carried(points[index], self.before.boxes[index], boxes[index])
        return replace(self.before, boxes=boxes, points=points)


@dataclass
class MovePoints(Reshape):
    point: int | None = None
    """None moves the object's whole set."""

    @property
    def title(self) -> str:
        return "Move landmarks" if self.point is None else "Move landmark"

    def preview(self, at: Floats, together: bool) -> Annotation:
        points = self.before.points.copy()
        points[self.indices[0], slice(None) if self.point is None else self.point] += at - self.start
        return replace(self.before, points=points)


def limits(annotation: Annotation, layout: Layout, corners: Array | None = None) -> tuple[Floats, Floats]:
    """How far a drag may take a box: to the image's edge, or no further out than `corners` already are."""
    if layout.boxes and layout.boxes.convention == "offsets":
        return np.full(2, -np.inf), np.full(2, np.inf)
    known = np.vstack([[0, 0], annotation.size, *([] if corners is None else [corners.reshape(-1, 2)])])
    return np.nanmin(known, axis=0), np.nanmax(known, axis=0)
