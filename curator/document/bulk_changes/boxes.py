"""Scaling, shifting, padding and squaring boxes, and exchanging x with y."""

import math
from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass

import numpy as np

from curator.arrays import Floats, Ints
from curator.document.bulk_changes.change import EditorChange, is_main_image
from curator.document.bulk_edits import boxes_of_class
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, Remedy
from curator.geometry import Affine, Mask, Polygon, RotatedBox, Size, transform_boxes
from curator.geometry.box_adjustments import box_sides, cut_to_image, slide_into_image, with_sides
from curator.layouts import Editor, Frame, Label
from curator.layouts.layout import Coordinates
from curator.layouts.shapes import areas
from curator.layouts.shapes.box_conventions import unit

_LARGEST_SETTING = 1e9


@dataclass(frozen=True)
class _BoxChange(EditorChange):
    """New corners for every box whose own are finite."""

    _: KW_ONLY
    only_class: Label | None = None
    """An id or a name."""
    keep_inside: bool = False
    """Let no box reach outside its image."""

    def covered(self, snapshot: Snapshot, records: Ints) -> Ints:
        _require_part(snapshot.layout.boxes, "boxes")
        return records

    def _change(self, editor: Editor) -> None:
        frame = editor.frame
        annotation = frame.annotation
        assert frame.layout.boxes is not None
        indices = np.flatnonzero(np.isfinite(annotation.boxes).all(axis=1))
        if self.only_class is not None:
            indices = indices[np.isin(indices, boxes_of_class(frame, self.only_class))]
        if not len(indices) or not _has_own(frame, frame.layout.boxes):
            return
        if frame.image.size is None and (self.keep_inside or frame.layout.boxes.units == "fractions"):
            raise CuratorError("The size of its image is not known, so its boxes have no place in pixels.")
        corners = self._corners(annotation.boxes[indices], annotation.size)
        editor.move_boxes(
            indices.tolist(), cut_to_image(corners, annotation.size) if self.keep_inside else corners
        )
        if by := self._map_of_points():
            for index in indices[indices < len(annotation.points)].tolist():
                editor.set_points(index, by.apply(annotation.points[index]))
            for index in indices.tolist():
                _move_regions(editor, index, by)

    @abstractmethod
    def _corners(self, boxes: Floats, size: Size) -> Floats: ...

    def _map_of_points(self) -> Affine | None:
        """Return how the other shapes of the changed objects move, if they do."""
        return None


@dataclass(frozen=True)
class ScaleBoxes(_BoxChange):
    """Multiply each box's width and height, about its centre."""

    title = "Scale boxes"
    x: float
    y: float
    from_origin: bool = False
    """Multiply the coordinates instead, all shapes' too, as for labels that were made at another size."""

    def __post_init__(self) -> None:
        _require_numbers(self.x, self.y)
        if min(self.x, self.y) <= 0:
            raise CuratorError("A factor must be more than 0.")

    def _corners(self, boxes: Floats, size: Size) -> Floats:
        if self.from_origin:
            return transform_boxes(boxes, Affine.scaling(self.x, self.y))
        return with_sides(boxes, box_sides(boxes) * (self.x, self.y))

    def _map_of_points(self) -> Affine | None:
        return Affine.scaling(self.x, self.y) if self.from_origin else None


@dataclass(frozen=True)
class ShiftBoxes(_BoxChange):
    """Move each box right and down, by pixels."""

    title = "Shift boxes"
    x: float
    y: float
    with_landmarks: bool = False
    """Move the objects' other shapes too: landmarks, polygons, rotated boxes and masks."""

    def __post_init__(self) -> None:
        _require_numbers(self.x, self.y)

    def _corners(self, boxes: Floats, size: Size) -> Floats:
        return transform_boxes(boxes, Affine.translation(self.x, self.y))

    def _map_of_points(self) -> Affine | None:
        return Affine.translation(self.x, self.y) if self.with_landmarks else None


@dataclass(frozen=True)
class PadBoxes(_BoxChange):
    """Move each box's edges outwards by pixels, or inwards by a negative number."""

    title = "Pad boxes"
    x: float
    y: float

    def __post_init__(self) -> None:
        _require_numbers(self.x, self.y)

    def _corners(self, boxes: Floats, size: Size) -> Floats:
        old_sides = box_sides(boxes)
        sides = old_sides + 2 * np.array([self.x, self.y])
        if ((sides <= 0) & (sides < old_sides)).any():
            raise CuratorError("One of its boxes is too small to lose that much.")
        return with_sides(boxes, sides)


@dataclass(frozen=True)
class SquareBoxes(_BoxChange):
    """Make each box as wide as it is high, about its centre. To stay inside, it slides and stays square."""

    title = "Square boxes"
    shrink: bool = False
    """Take the shorter side, and not the longer."""

    def _corners(self, boxes: Floats, size: Size) -> Floats:
        pick = np.min if self.shrink else np.max
        sides = pick(box_sides(boxes), axis=1, keepdims=True)
        if self.keep_inside:
            return slide_into_image(with_sides(boxes, np.minimum(sides, min(size))), size)
        return with_sides(boxes, sides)


@dataclass(frozen=True)
class SwapXY(EditorChange):
    """Exchange the stored x and y values, as for a writer that mixed them up. The image stays as it is."""

    title = "Swap x and y"
    boxes: bool = True
    landmarks: bool = True

    def covered(self, snapshot: Snapshot, records: Ints) -> Ints:
        layout = snapshot.layout
        if not (self.boxes or self.landmarks):
            raise CuratorError("Choose boxes, landmarks or both.")
        parts = {"boxes": self.boxes, "landmarks": self.landmarks}
        found = (self.boxes and layout.boxes) or (self.landmarks and layout.landmarks)
        _require_part(found, " or ".join(name for name, is_chosen in parts.items() if is_chosen))
        return records

    def _change(self, editor: Editor) -> None:
        frame = editor.frame
        annotation = frame.annotation
        boxes = frame.layout.boxes
        landmarks = frame.layout.landmarks
        if self.boxes and boxes and len(annotation.boxes) and _has_own(frame, boxes):
            corners = _swap_stored(annotation.boxes.reshape(-1, 2), boxes, annotation.size)
            editor.place_boxes(range(len(annotation.boxes)), corners.reshape(-1, 4))
        if self.landmarks and landmarks and _has_own(frame, landmarks):
            for index, points in enumerate(annotation.points):
                editor.set_points(index, _swap_stored(points, landmarks, annotation.size))


def _move_regions(editor: Editor, index: int, by: Affine) -> None:
    """Move an object's polygon and rotated box. A mask has its image's size, so it is never scaled."""
    is_shift = by.xx == by.yy == 1
    for kind in (Polygon, RotatedBox, Mask) if is_shift else (Polygon, RotatedBox):
        old = editor.annotation.shape(index, kind)
        if old is None:
            continue
        new = old.transformed(by)
        if isinstance(new, Mask) and new.in_image(editor.annotation.size).sum() < new.area():
            raise CuratorError("Part of one of its masks would leave the image, and be lost.")
        editor.place_shape(index, new)
    region = None if is_shift else editor.annotation.instance(index).region
    if region:
        editor.set(areas.measure_region(editor.layout, editor.record, editor.annotation, index, region))


def _swap_stored(points: Floats, spec: Coordinates, size: Size) -> Floats:
    """Exchange x and y in the units in which they are stored."""
    scale = unit(spec.units, size)
    return np.asarray((points / scale)[:, ::-1] * scale)


def _has_own(frame: Frame, spec: Coordinates) -> bool:
    """Whether these shapes are not also those of an earlier frame, where they have been changed already."""
    return frame.number == 0 or (is_main_image(frame) and frame.owns(spec.features[0]))


def _require_part(part: object, noun: str) -> None:
    if not part:
        raise CuratorError(f"The layout has no {noun}. Choose one that does.", remedy=Remedy.CHOOSE_LAYOUT)


def _require_numbers(*numbers: float) -> None:
    for number in numbers:
        if not (math.isfinite(number) and abs(number) <= _LARGEST_SETTING):
            raise CuratorError(f"{number} is not a number that boxes can be changed by.")
