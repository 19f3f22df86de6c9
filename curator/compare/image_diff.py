"""How the images and masks of two frames differ."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from curator.arrays import Array
from curator.compare.changes import ABSENT, Change, Part
from curator.geometry import Mask, Size
from curator.layouts import Frame, Undecodable
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes.masks import mask_plane, stored_masks
from curator.text import counted

CLASS_MASK = "class mask"


class ImageDiff(NamedTuple):
    """Two images that are not stored alike."""

    change: Change
    has_same_pixels: bool


def compare_images(ours: StoredImage, theirs: StoredImage) -> ImageDiff | None:
    """Say how two images differ, if they do. They are decoded only if their stored contents differ."""
    if _is_stored_alike(ours, theirs):
        return None
    try:
        remark = _compare_pixels(ours.array(), theirs.array())
    except Undecodable:
        remark = "cannot be compared"
    their_text = f"{_describe(theirs)}, {remark or 'the same pixels'}"
    return ImageDiff(Change(Part.IMAGE, "image", _describe(ours), their_text), not remark)


def _is_stored_alike(ours: StoredImage, theirs: StoredImage) -> bool:
    try:
        our_content = ours.content
        their_content = theirs.content
    except Undecodable:
        return ours.record.get(ours.spec.feature) == theirs.record.get(theirs.spec.feature)
    if isinstance(our_content, bytes) or isinstance(their_content, bytes):
        return type(our_content) is type(their_content) and our_content == their_content
    return np.array_equal(ours.array(), theirs.array(), equal_nan=True)


def _compare_pixels(ours: Array, theirs: Array) -> str:
    """Say how decoded pixels differ, or nothing. Grey equals three equal channels."""
    if ours.shape[:2] != theirs.shape[:2]:
        return "another size"
    if ours.shape[2] != theirs.shape[2] and 1 not in (ours.shape[2], theirs.shape[2]):
        return "other channels"
    if (ours == theirs).all():
        return ""
    with np.errstate(invalid="ignore", over="ignore"):
        distance = np.abs(np.subtract(ours, theirs, dtype=np.float32)).mean()
    return f"values differ by {distance:.3g} on average"


def _describe(image: StoredImage) -> str:
    if not image.record.get(image.spec.feature):
        return ABSENT
    try:
        return image.description()
    except Undecodable:
        return "(unreadable)"


def compare_masks(ours: Frame, theirs: Frame, pairs: Sequence[tuple[int, int]]) -> Iterator[Change]:
    """Compare the class masks, and the masks of these pairs of objects, at the size of our image."""
    size = ours.annotation.size
    try:
        yield from _compare_planes(CLASS_MASK, class_plane(ours, size), class_plane(theirs, size))
        our_masks = _instance_masks(ours)
        their_masks = _instance_masks(theirs)
        for own, other in pairs if our_masks or their_masks else ():
            if _is_same_mask(our_masks[own : own + 1], their_masks[other : other + 1]):
                continue
            our_plane = _instance_plane(our_masks, own, size)
            yield from _compare_planes(f"mask of {own}", our_plane, _instance_plane(their_masks, other, size))
    except Undecodable as error:
        if _mask_features(ours) != _mask_features(theirs):
            yield Change(Part.MASKS, "masks", "", f"cannot be compared: {error}")


def instance_mask(frame: Frame, index: int, size: Size) -> Mask:
    """Read one object's mask at some size. It is blank if the object has none."""
    plane = _instance_plane(_instance_masks(frame), index, size)
    return Mask(np.zeros(size[::-1], bool) if plane is None else plane)


def _mask_features(frame: Frame) -> list[object]:
    masks = frame.layout.masks
    return [frame.record.get(name or "") for name in (masks.classes, masks.instances)]


def _stored(frame: Frame, name: str | None) -> list[StoredImage]:
    feature = frame.record.get(name or "")
    return stored_masks(feature, frame.annotation.size) if feature else []


def _instance_masks(frame: Frame) -> list[StoredImage]:
    return _stored(frame, frame.layout.masks.instances)


def _is_same_mask(ours: list[StoredImage], theirs: list[StoredImage]) -> bool:
    return [mask.record for mask in ours] == [mask.record for mask in theirs]


def class_plane(frame: Frame, size: Size) -> Array | None:
    """Read a frame's class mask at some size, if it has one."""
    masks = _stored(frame, frame.layout.masks.classes)
    return mask_plane(masks[0], size) if masks else None


def _instance_plane(masks: list[StoredImage], index: int, size: Size) -> Array | None:
    plane = mask_plane(masks[index], size) != 0 if index < len(masks) else None
    return plane if plane is not None and plane.any() else None


def _compare_planes(subject: str, ours: Array | None, theirs: Array | None) -> Iterator[Change]:
    if ours is None or theirs is None:
        if ours is not theirs:
            yield Change(Part.MASKS, subject, _describe_plane(ours), _describe_plane(theirs))
    elif count := int(np.count_nonzero(ours != theirs)):
        their_text = f"{_describe_plane(theirs)}, {count:,} changed"
        yield Change(Part.MASKS, subject, _describe_plane(ours), their_text)


def _describe_plane(plane: Array | None) -> str:
    return ABSENT if plane is None else counted(int(np.count_nonzero(plane)), "pixel")
