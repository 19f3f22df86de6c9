"""Painting on a mask that a record already has. A stroke holds only the pixels that it changes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.geometry import Mask, Size
from curator.layouts.editor import Editor
from curator.layouts.image.mask_files import narrowed
from curator.layouts.image.pixels import Undecodable
from curator.layouts.shapes import areas, masks
from curator.messages import Feature


@dataclass(frozen=True, eq=False)
class Stroke:
    """New stored numbers for some pixels of one mask."""

    feature: str
    item: int
    """Which of the feature's masks."""
    size: Size
    """That of the mask."""
    pixels: Mask
    samples: tuple[float, ...]
    """What those pixels get in their first channels. In a palette image, this is an index."""

    def applied_to(self, feature: Feature) -> Feature:
        """Paint the mask, in its own mode, depth and palette. Refuses if the feature has no such mask."""
        stored = masks.stored_masks(feature, self.size)
        if self.item >= len(stored):
            raise Undecodable(f"“{self.feature}” has no mask {self.item}.")
        samples = masks.samples_of(stored[self.item]).copy()
        if samples.shape[:2] != self.size[::-1] or samples.shape[2] < len(self.samples):
            raise Undecodable(f"The mask in “{self.feature}” is not the one that was painted.")
        left, top, right, bottom = self.pixels.window
        patch = samples[top:bottom, left:right, : len(self.samples)]
        patch[self.pixels.inside] = narrowed(np.array(self.samples), samples.dtype)
        parts = [mask.record[mask.spec.feature].values for mask in stored]
        parts[self.item] = masks.with_samples(stored[self.item], samples).values
        return feature.with_values(np.concatenate(parts))


def paint_object(editor: Editor, index: int, area: Mask, erases: bool = False) -> list[Stroke]:
    """Add pixels to an object's mask, or take them away. Its box and area follow.

    Those go into the editor, and the mask's own change is returned. A mask that cannot take a stroke,
    such as one that is not there yet, goes into the editor whole.
    """
    area = _in_image(area, editor.annotation.size)
    old = editor.annotation.masks.get(index) or Mask.empty()
    new = old.without(area) if erases else old.united(area)
    changed = (old.without(new) if erases else area.without(old)).trimmed()
    if not changed.inside.size:
        return []
    name = editor.layout.masks.instances or ""
    samples = _stored_samples(editor, name, index)
    if samples is None:
        editor.set_shape(index, new)
        return []
    value = np.zeros(_colour_count(samples))
    if not erases:
        value = masks.inside_value(samples, masks.stored_masks(editor.record[name], editor.annotation.size))
    _follow(editor, index, new)
    return [Stroke(name, index, editor.annotation.size, changed, tuple(map(float, value)))]


def erase_objects(editor: Editor, indices: Iterable[int], area: Mask) -> list[Stroke]:
    """Take pixels away from the masks of several objects."""
    return [stroke for index in indices for stroke in paint_object(editor, index, area, erases=True)]


def paint_class(editor: Editor, area: Mask, value: int) -> list[Stroke]:
    """Give pixels of the class mask a value. As with `paint_object`, the editor may get the whole mask."""
    size = editor.annotation.size
    area = _in_image(area, size)
    name = editor.layout.masks.classes or ""
    samples = _stored_samples(editor, name, 0)
    if samples is not None and samples.shape[2] == 1 and samples.dtype.kind != "f":
        plane = samples[..., 0]
    else:
        stored = masks.class_mask(editor.layout.masks, editor.record, size)
        plane = np.zeros(size[::-1], np.int32) if stored is None else stored
    left, top, right, bottom = area.window
    changed = Mask(area.inside & (plane[top:bottom, left:right] != value), left, top).trimmed()
    if not changed.inside.size:
        return []
    if samples is None:
        editor.set_class_mask(np.where(changed.in_image(size), value, plane))
        return []
    if masks.is_coloured(samples):
        numbers = masks.to_colours(narrowed(np.array(value), np.dtype(np.uint8)).reshape(1))[0]
    else:
        numbers = narrowed(np.full(_colour_count(samples), value), samples.dtype)
    return [Stroke(name, 0, size, changed, tuple(map(float, numbers)))]


def _in_image(area: Mask, size: Size) -> Mask:
    """Leave out the pixels that lie beyond the image."""
    left, top, right, bottom = np.clip(area.window, 0, size * 2).tolist()
    return Mask(area.in_window((left, top, right, bottom)), left, top)


def _stored_samples(editor: Editor, name: str, item: int) -> Array | None:
    """Read the numbers of a mask that can take a stroke. Refuses one that painting would resize."""
    feature = editor.record.get(name)
    width, height = editor.annotation.size
    stored = masks.stored_masks(feature, (width, height))[item : item + 1] if feature else []
    if not stored:
        return None
    samples = masks.samples_of(stored[0])
    if samples.shape[:2] != (height, width):
        raise CuratorError(
            f"The mask in “{name}” is {samples.shape[1]}×{samples.shape[0]}, and the image is "
            f"{width}×{height}. Only a mask of the image's size can be painted."
        )
    return samples if editor.frame.whole.get(name) is feature else None


def _colour_count(samples: Array) -> int:
    """Count the channels that are not alpha."""
    return 3 if samples.shape[2] >= 3 else 1


def _follow(editor: Editor, index: int, mask: Mask) -> None:
    """Give an object the box and the area of a mask. An empty mask leaves the box where it is."""
    bounds = mask.bounds()
    if bounds is not None and index < len(editor.annotation.boxes):
        editor.place_boxes([index], np.array([bounds]))
        editor.set(areas.measure_boxes(editor.layout, editor.record, editor.annotation, [index]))
    editor.set(areas.measure_region(editor.layout, editor.record, editor.annotation, index, mask))
