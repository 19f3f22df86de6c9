"""What a plan's work on the pixels cannot carry over. It is named, and left out of the changed records."""

from collections.abc import Iterator

import numpy as np

from curator.export.plan import Plan
from curator.export.transforms import features, geometry
from curator.geometry import Size
from curator.layouts import Frame, Layout
from curator.layouts.image import losses
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes import attributes, unmodelled
from curator.layouts.shapes.unmodelled import Motion
from curator.messages import Record

_ROUNDING = 1.0
"""By how many pixels a side may miss the aspect ratio without counting as stretched."""


def resizing_motion(plan: Plan, size: Size) -> Motion:
    """Tell what the plan's resizing does to an image of this size."""
    new = geometry.size_after_resizing(size, plan.resize) if plan.resize else size
    if new == size:
        return Motion.NONE
    proportional = np.multiply(size, max(new) / max(size))
    is_stretched = np.abs(proportional - new).max() > _ROUNDING
    return Motion.SCALE | Motion.STRETCH if is_stretched else Motion.SCALE


def stale_features(layout: Layout, record: Record, size: Size, motion: Motion) -> list[str]:
    """Name the features to leave out of a record whose image moves."""
    names = unmodelled.find_stale(layout, record, size, motion)
    return unmodelled.with_companions(layout, record, names)


def moving_losses(plan: Plan, layout: Layout, record: Record, size: Size, motion: Motion) -> Iterator[str]:
    """List what cannot move with the image. What the plan drops anyway is no loss."""
    if not motion:
        return
    kept = {name: record[name] for name in record if _is_kept(plan, name)}
    yield from losses.of_further_images(layout, kept, size)
    for name in unmodelled.find_stale(layout, record, size, motion):
        if name in kept:
            yield losses.of_geometry(name)


def cropping_losses(plan: Plan, frame: Frame) -> Iterator[str]:
    """List what cutting out a frame's objects loses."""
    annotation = frame.annotation
    if not len(annotation.boxes):
        return
    yield from losses.of_decoding(frame.image)
    yield from moving_losses(plan, frame.layout, frame.record, annotation.size, Motion.CROP)
    for name in attributes.uneven_lists(frame.layout, frame.record, len(annotation)):
        if _is_kept(plan, name):
            yield f"The feature “{name}”, whose values cannot be divided among the objects"


def mtcnn_losses(frame: Frame) -> Iterator[str]:
    """List what MTCNN's crops lose: they hold three channels of bytes, from the record's first image."""
    yield from losses.of_decoding(frame.image)
    yield from losses.of_flattening(frame.image)
    if frame.is_divided and frame.count > 1:
        yield "The frames after the first"


def encoding_losses(plan: Plan, image: StoredImage, motion: Motion) -> Iterator[str]:
    """List what decoding the image, and encoding it again, loses."""
    is_file = isinstance(image.content, bytes)
    stays_png = plan.reencode == "png" and image.file_format == "png"
    if motion or plan.datums == "raw" or (is_file and plan.reencode and not stays_png):
        yield from losses.of_decoding(image)
    if plan.reencode == "jpeg" and plan.datums != "raw":
        yield from losses.of_flattening(image)


def _is_kept(plan: Plan, name: str) -> bool:
    return features.is_kept(name, plan.keep_features, plan.drop_features)
