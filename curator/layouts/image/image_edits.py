"""Mirroring and replacing a frame's image."""

import numpy as np
from PIL import Image

from curator.arrays import Array
from curator.errors import CuratorError
from curator.geometry import Affine
from curator.layouts.editor import Editor
from curator.layouts.image import losses, pixels
from curator.layouts.image.description import describe_frame, editable_image
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes import areas, unmodelled
from curator.layouts.shapes.unmodelled import Motion
from curator.messages import Feature


def mirror(editor: Editor, allow_loss: bool = False) -> None:
    """Flip the image, its masks and its objects. A JPEG becomes a PNG, so that no pixel changes."""
    shapes = [name for codec in editor.layout.vector_codecs for name in codec.features]
    if any(editor.record.get(name) and not editor.frame.owns(name) for name in shapes):
        raise CuratorError("The record's images share their objects, so one cannot be mirrored alone.")
    editable_image(editor.frame, editor.record)
    if not allow_loss:
        advice = "An export can mirror it, if you allow the loss."
        losses.refuse("Mirroring this image", losses.of_moving(editor, Motion.TURN), advice)
    size = editor.annotation.size
    editor.warp(Affine.mirror(size[0]), size)


def replace_image(editor: Editor, data: bytes) -> None:
    """Put an image file in the place of the image. Where pixels are stored raw, it must have their size."""
    image = editable_image(editor.frame, editor.record)
    new = pixels.decode(data)
    try:
        old = image.content
    except pixels.Undecodable:
        if image.spec.encoding not in ("auto", "encoded", "base64"):
            raise
        old = b""
    if isinstance(old, bytes):
        size = editor.annotation.size
        if new.shape[1::-1] != size and unmodelled.mask_names(editor.layout, editor.record, size):
            raise CuratorError("The record has masks, so the new image must have the size of the old one.")
        set_content(editor, data)
        return
    if new.shape[:2] != old.shape[:2]:
        raise CuratorError(
            f"The record holds raw pixels of {old.shape[1]}×{old.shape[0]}, "
            f"and the new image is {new.shape[1]}×{new.shape[0]}."
        )
    set_content(editor, image.reordered(convert_like(new, old, image.spec.levels)))


def image_file(image: StoredImage) -> tuple[bytes, str]:
    """Return the image as a file, and its format: the stored bytes if they are one, or else a PNG."""
    if isinstance(image.content, bytes):
        return image.content, pixels.format_of(image.content) or "bin"
    return pixels.encode(image.pixels()), "png"


def set_content(editor: Editor, content: bytes | Array) -> None:
    """Store other pixels. Stored coordinates stay as they are, and the areas follow what they then mean."""
    old = editable_image(editor.frame, editor.record)
    name = old.spec.feature
    feature = old.with_content(content) if old.record.get(name) else Feature.of_bytes([bytes(content)])
    old_size = editor.annotation.size
    editor.set({name: feature})
    new_size = StoredImage(old.spec, editor.record).size or old_size
    editor.set(describe_frame(editor.frame, editor.record), new_size)
    if old.size and editor.layout.boxes:
        image_growth = float(np.prod(new_size) / np.prod(old_size))
        growth = image_growth if editor.layout.boxes.units == "fractions" else 1.0
        count = len(editor.annotation.boxes)
        editor.set(areas.scale(editor.layout, editor.record, count, growth, image_growth))


def convert_like(new: Array, old: Array, levels: tuple[float, ...]) -> Array:
    """Give `new` the channels, type and scale of `old`."""
    modes = {1: "L", 3: "RGB", 4: "RGBA"}
    if old.shape[2] not in modes:
        raise CuratorError(f"An image file cannot stand in for {old.shape[2]} channels of raw pixels.")
    shown = pixels.for_display(new)
    image = Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown).convert(modes[old.shape[2]])
    low, high = (0, 255) if old.dtype == np.uint8 else levels or (0, 255)
    scaled = np.atleast_3d(np.asarray(image)) * ((high - low) / 255) + low
    return np.asarray(scaled if old.dtype.kind == "f" else np.rint(scaled), old.dtype)
