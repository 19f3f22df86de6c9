"""What the fixes do to one frame. Each takes its editor and the objects that the check named."""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageOps

from curator.arrays import Array, Mask
from curator.audit.signatures import orientation
from curator.errors import CuratorError
from curator.geometry import Affine, sort_corners
from curator.layouts import Editor, Layout
from curator.layouts.image import channels, image_edits, losses, pixels
from curator.layouts.image.description import describe
from curator.layouts.mtcnn_labels import PART, POSITIVE
from curator.layouts.shapes import unmodelled
from curator.layouts.shapes.unmodelled import Motion
from curator.layouts.warping import shared_rasters

Repair = Callable[[Editor, Sequence[int]], None]


def are_pixels(layout: Layout, coordinates: Array, sizes: Array) -> Mask:
    """Say which rows of x, y, x, y… were stored as pixels, where the layout has fractions."""
    spec = layout.boxes or layout.landmarks
    extent = np.tile(sizes, coordinates.shape[-1] // 2)
    stored = np.nan_to_num(coordinates / extent)
    fitting = ((stored >= -1) & (stored <= extent + 1)).all(axis=-1) & ((stored > 2).sum(axis=-1) >= 2)
    return np.asarray(fitting & (spec is not None and spec.units == "fractions"))


def swap_corners(editor: Editor, objects: Sequence[int]) -> None:
    editor.move_boxes(objects, sort_corners(editor.annotation.boxes[list(objects)]))


def clip_boxes(editor: Editor, objects: Sequence[int]) -> None:
    """Clip boxes, but for those of which nothing would be left and those that need renormalising."""
    size = np.array(editor.annotation.size)
    boxes = editor.annotation.boxes[list(objects)]
    clipped = boxes.clip(0, np.tile(size, 2))
    kept = (clipped[:, :2] != clipped[:, 2:]).all(axis=1) & ~are_pixels(editor.layout, boxes, size)
    editor.move_boxes(np.array(objects)[kept].tolist(), clipped[kept])


def renormalise_boxes(editor: Editor, objects: Sequence[int]) -> None:
    size = np.array(editor.annotation.size)
    boxes = editor.annotation.boxes[list(objects)]
    wrong = are_pixels(editor.layout, boxes, size)
    editor.place_boxes(np.array(objects)[wrong].tolist(), boxes[wrong] / np.tile(size, 2))


def delete_objects(editor: Editor, objects: Sequence[int]) -> None:
    editor.delete(objects)


def renormalise_landmarks(editor: Editor, objects: Sequence[int]) -> None:
    size = np.array(editor.annotation.size)
    for index in objects:
        points = editor.annotation.points[index]
        if are_pixels(editor.layout, points.ravel(), size):
            editor.set_points(index, points / size)


def clip_landmarks(editor: Editor, objects: Sequence[int]) -> None:
    size = np.array(editor.annotation.size)
    for index in objects:
        points = editor.annotation.points[index]
        if not are_pixels(editor.layout, points.ravel(), size):
            editor.set_points(index, points.clip(0, size))


def unlabel_landmarks(editor: Editor, objects: Sequence[int]) -> None:
    for index in objects:
        points = editor.annotation.points[index]
        outside = ((points < 0) | (points > editor.annotation.size)).any(axis=1, keepdims=True)
        editor.set_points(index, np.where(outside, np.nan, points))


def swap_sides(editor: Editor, objects: Sequence[int]) -> None:
    for index in objects:
        editor.swap_sides(index)


def trust_text(editor: Editor, objects: Sequence[int]) -> None:
    annotation = editor.annotation
    for index in objects:
        editor.set_class([index], annotation.names[index] or "")
    if not objects:
        editor.set_label(annotation.label_name or "")


def trust_id(editor: Editor, objects: Sequence[int]) -> None:
    annotation = editor.annotation
    for index in objects:
        if (id_ := annotation.classes[index]) is not None:
            editor.set_class([index], id_)
    if not objects and annotation.label is not None:
        editor.set_label(annotation.label)


def exchange_positive_and_part(editor: Editor, _: Sequence[int]) -> None:
    editor.set_label(PART if editor.annotation.label == POSITIVE else POSITIVE)


def correcting(*fields: str) -> Repair:
    """Make a repair that corrects the features which these fields of the layout's image name."""

    def correct(editor: Editor, _: Sequence[int]) -> None:
        image = editor.frame.image
        names = {getattr(image.spec, field) for field in fields}
        editor.set({name: new for name, new in describe(image).items() if name in names})

    return correct


def convert_to_rgb(editor: Editor, _: Sequence[int]) -> None:
    with pixels.opened(image_edits.image_file(editor.frame.image)[0]) as image:
        lost = losses.of_decoding(editor.frame.image)
        if image.mode.startswith(("I", "F")):
            lost.append("The values of pixels beyond 8 bits")
        losses.refuse("Converting this image", lost)
        image_edits.replace_image(editor, _encoded(image.convert("RGB"), image))


def swap_red_blue(editor: Editor, _: Sequence[int]) -> None:
    lost = channels.swapping_losses(editor.frame.image)
    losses.refuse("Swapping red and blue", [loss for loss in lost if loss != channels.REENCODING])
    channels.swap_red_blue(editor, allow_loss=True)


def bake_rotation(editor: Editor, _: Sequence[int]) -> None:
    """Turn the pixels upright. Objects turn too, unless the stated size shows that they were drawn so."""
    stored = editor.frame.image
    height, width = stored.shape[:2]
    _bake(editor, with_objects=width == height or stored.stated_shape[:2] != (width, height))


def bake_rotation_alone(editor: Editor, _: Sequence[int]) -> None:
    _bake(editor, with_objects=False)


def _bake(editor: Editor, with_objects: bool) -> None:
    """Store the pixels upright. A JPEG stays one."""
    frame = editor.frame
    size = editor.annotation.size
    if unmodelled.mask_names(editor.layout, editor.record, size) or frame.count > 1:
        raise CuratorError("The record has masks or further images, which would no longer fit this one.")
    with pixels.opened(image_edits.image_file(frame.image)[0]) as image:
        code = orientation(image)
        if not code:
            return
        if not with_objects:
            losses.refuse("Turning this image", losses.of_decoding(frame.image))
            image_edits.replace_image(editor, _encoded(ImageOps.exif_transpose(image), image))
            return
    losses.refuse("Turning this image", losses.of_moving(editor, Motion.TURN))
    turn = Affine.exif(code, size)
    file_format = "jpeg" if frame.image.file_format == "jpeg" else None
    editor.warp(turn, turn.size_after(size), shared_rasters(frame, editor.record, size, file_format))


def _encoded(new: Image.Image, old: Image.Image) -> bytes:
    return pixels.encode(new, "jpeg") if old.format in ("JPEG", "MPO") else pixels.encode_exactly(new)
