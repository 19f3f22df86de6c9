"""Moving a frame's images, masks and shapes together. Mirror, crop, resize and turn all come here."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from curator.errors import CuratorError, Remedy
from curator.geometry import Affine, Size
from curator.layouts.annotation import Annotation
from curator.layouts.feature_names import stems, vocabulary
from curator.layouts.frames import Frame
from curator.layouts.image import pixels
from curator.layouts.image.description import describe, describe_frame, editable_image, size_features
from curator.layouts.image.raster import Raster, is_turn, warp_rasters
from curator.layouts.image.stored import StoredImage, stored_images
from curator.layouts.layout import Layout
from curator.layouts.shapes import areas, attributes
from curator.layouts.shapes.masks import mask_rasters
from curator.layouts.shapes.unmodelled import mask_names
from curator.messages import Changes, Record, changed

Rasters = Mapping[str, list[Raster]]
"""The images in each of several features."""

_HOLD_NUMBERS = vocabulary("depth panoptic instance semantic id index part")
"""Words in the names of further images whose pixels are not colours."""


def warp_changes(
    frame: Frame, record: Record, annotation: Annotation, by: Affine, size: Size, rasters: Rasters | None
) -> Changes:
    """Move all that the layout knows how to move. `record` and `annotation` are the frame's, as edited."""
    if not by.is_axis_aligned:
        raise CuratorError("An image can only be turned by right angles.")
    layout = frame.layout
    old_size = annotation.size
    if rasters is None:
        rasters = shared_rasters(frame, record, old_size)
    all_rasters = {**rasters, **_object_rasters(layout, record, old_size)}
    changes = {
        name: warp_rasters(record[name], each, by, old_size, size) for name, each in all_rasters.items()
    }
    if size == old_size and is_turn(by, old_size, size):
        description = _describe_file(frame, changed(record, changes))
    else:
        description = _describe_resized(frame, changed(record, changes), size)
    moves = dict(description)
    for codec in layout.codecs:
        moves |= codec.warp(record, by, annotation.context, size)
    image_growth = float(np.prod(size) / np.prod(old_size))
    new_areas = areas.scale(
        layout, record, len(annotation.boxes) or len(annotation), abs(by.determinant), image_growth
    )
    return {**changes, **moves, **new_areas}


def shared_rasters(frame: Frame, record: Record, size: Size, file_format: str | None = None) -> Rasters:
    """Collect the images and masks that belong to no one object. The frame's own gets `file_format`."""
    layout = frame.layout
    spec = editable_image(frame, record).spec
    of_objects = attributes.list_names(layout, record)
    own_images = stored_images(spec, record, spec.feature)
    rasters = {spec.feature: [Raster(image, False, file_format) for image in own_images]}
    for name in (layout.image.feature, *layout.image.others):
        if record.get(name) and name != spec.feature and name not in of_objects:
            rasters[name] = [Raster(each, _holds_numbers(each)) for each in stored_images(spec, record, name)]
    for name in mask_names(layout, record, size):
        if name not in of_objects:
            rasters[name] = mask_rasters(record[name], size)
    return rasters


def without_fixed_size(layout: Layout) -> Layout:
    """Remove a width and height that the layout itself states, because new pixels would belie them."""
    image = layout.image
    height = image.height if isinstance(image.height, str) else None
    width = image.width if isinstance(image.width, str) else None
    return replace(layout, image=replace(image, height=height, width=width))


def _object_rasters(layout: Layout, record: Record, size: Size) -> Rasters:
    """Collect the lists of one mask for each object, apart from those that a codec moves."""
    of_codecs = {name for codec in layout.codecs for name in codec.features}
    lists = {name: record[name] for name in attributes.list_names(layout, record) if name not in of_codecs}
    return {name: mask_rasters(lists[name], size) for name in mask_names(layout, lists, size)}


def _holds_numbers(image: StoredImage) -> bool:
    if not _HOLD_NUMBERS.isdisjoint(stems(image.spec.feature)):
        return True
    if not isinstance(image.content, bytes):
        return False
    with pixels.opened(image.content) as file:
        return file.mode.startswith(("P", "I", "F", "1"))


def _describe_file(frame: Frame, record: Record) -> Changes:
    """Update the format and digest alone, for an image that has kept its size."""
    spec = frame.layout.image
    changes = describe_frame(frame, record)
    return {name: feature for name, feature in changes.items() if name in (spec.format, spec.digest)}


def _describe_resized(frame: Frame, record: Record, size: Size) -> Changes:
    """Update all that describes the image, or refuse if its new size cannot be stored."""
    width, height = size
    spec = without_fixed_size(frame.layout).image
    sizes = size_features(spec, record, (height, width, frame.image.shape[2]))
    image = StoredImage(spec, changed(record, sizes))
    if image.size != size:
        raise CuratorError(
            f"These records hold raw pixels without their size, so they cannot be {width}×{height}. "
            "Convert them to a layout that stores it.",
            remedy=Remedy.CONVERT_LAYOUT,
        )
    return {**sizes, **describe(image)}
