"""Cropping and resizing an image together with its masks, boxes and landmarks."""

from dataclasses import replace

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError, Remedy
from curator.export.transforms.draft import Draft
from curator.export.transforms.resampling import Picture, Window
from curator.layouts import Annotation, Editor, Frame, Layout
from curator.layouts.image import pixels
from curator.layouts.image.image_edits import described, size_features
from curator.layouts.image.stored import StoredImage, stored_images
from curator.layouts.shapes import areas, attributes
from curator.layouts.shapes.box_conventions import Size, ordered
from curator.layouts.shapes.masks import stored_masks
from curator.layouts.shapes.unmodelled import mask_names, stems
from curator.messages import Record

_HOLD_NUMBERS = {"depth", "panoptic", "instance", "semantic", "id", "index", "part"}
"""Words in the names of further images whose pixels are not colours."""


def changeable(draft: Draft) -> Frame:
    """The draft's frame, if its pixels can be changed with everything else kept true."""
    frame = draft.frame
    if frame.is_divided:
        raise CuratorError("Curator cannot transform the images of a sequence.")
    if frame.image.spec.encoding == "path":
        raise CuratorError(
            "The record holds only the path of its image. Convert it too.", remedy=Remedy.CONVERT_LAYOUT
        )
    return frame


def of_any_size(layout: Layout) -> Layout:
    """Without a width and height of the layout's own, which new pixels would belie."""
    spec = layout.image
    height, width = (side if isinstance(side, str) else None for side in (spec.height, spec.width))
    return replace(layout, image=replace(spec, height=height, width=width))


def fitted_size(size: Size, wanted: str) -> Size:
    """For `WIDTHxHEIGHT`, or the length of the longer side."""
    width, *height = map(int, wanted.lower().split("x"))
    if height:
        return width, height[0]
    scale = width / max(size)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def window_of(box: Array, size: Size) -> Window | None:
    """The pixels that a box touches, if there are any."""
    if not np.isfinite(box).all():
        return None
    corners = np.round(ordered(box), 2)  # A stored fraction comes back a hair beside its pixel.
    edges = np.clip(np.r_[np.floor(corners[:2]), np.ceil(corners[2:])], 0, size * 2)
    left, top, right, bottom = map(int, edges)
    return (left, top, right, bottom) if right > left and bottom > top else None


def shared_pictures(frame: Frame) -> dict[str, list[Picture]]:
    """By feature, the frame's images and masks that belong to no one object."""
    spec = frame.image.spec
    record = frame.record
    of_objects = attributes.list_names(frame.layout, record)
    pictures = {spec.feature: [Picture(frame.image, holds_numbers=False, file_format="tiff")]}
    for name in spec.others:
        if record.get(name) and name != spec.feature and name not in of_objects:
            pictures[name] = [
                Picture(each, _holds_numbers(each)) for each in stored_images(spec, record, name)
            ]
    size = frame.annotation.size
    masks = [name for name in mask_names(frame.layout, record, size) if name not in of_objects]
    return pictures | _masks(record, masks, size)


def _masks(record: Record, names: list[str], size: Size) -> dict[str, list[Picture]]:
    return {
        name: [Picture(mask, holds_numbers=True) for mask in stored_masks(record[name], size)]
        for name in names
    }


def _holds_numbers(image: StoredImage) -> bool:
    if not _HOLD_NUMBERS.isdisjoint(stems(image.spec.feature)):
        return True
    if not isinstance(image.content, bytes):
        return False
    with pixels.opened(image.content) as file:
        return file.mode.startswith(("P", "I", "F", "1"))


def reframe(editor: Editor, shared: dict[str, list[Picture]], window: Window, size: Size) -> None:
    """Make `window` the whole image, at `size`. An image file becomes a plain TIFF, to be encoded later."""
    before = editor.annotation
    of_objects = {name: editor.record[name] for name in attributes.list_names(editor.layout, editor.record)}
    own_masks = _masks(of_objects, mask_names(editor.layout, of_objects, before.size), before.size)
    for name, pictures in (shared | own_masks).items():
        values = [picture.cut(window, before.size, size) for picture in pictures]
        editor.set({name: editor.record[name].with_values(np.concatenate(values))})
    new_spec = of_any_size(editor.frame.layout).image
    editor.set(size_features(new_spec, editor.record, (*size[::-1], editor.frame.image.shape[2])))
    if (image := StoredImage(new_spec, editor.record)).size != size:
        raise CuratorError(
            f"These records hold raw pixels without their size, so they cannot be {size[0]}×{size[1]}. "
            "Convert them to a layout that stores it.",
            remedy=Remedy.CONVERT_LAYOUT,
        )
    editor.set(described(image))
    editor.annotation = replace(editor.annotation, size=size)
    _move_objects(editor, before, window, size)


def _move_objects(editor: Editor, before: Annotation, window: Window, size: Size) -> None:
    origin = np.array(window[:2])
    scale = np.array(size) / (np.array(window[2:]) - origin)
    if len(before.boxes):
        editor.place_boxes(range(len(before.boxes)), (before.boxes - np.tile(origin, 2)) * np.tile(scale, 2))
    for index, points in enumerate(before.points):
        editor.set_points(index, (points - origin) * scale, before.visibility[index])
    image_growth = float(np.prod(size) / np.prod(before.size))
    editor.set(areas.scaled(editor.layout, editor.record, len(before.boxes), scale.prod(), image_growth))
