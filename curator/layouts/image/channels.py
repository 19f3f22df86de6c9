"""Exchanging the red and the blue of an image."""

import io
from typing import Any

from PIL import Image, JpegImagePlugin, PngImagePlugin

from curator.errors import CuratorError, Remedy
from curator.layouts.editor import Editor
from curator.layouts.image import losses, pixels
from curator.layouts.image.description import editable_image
from curator.layouts.image.image_edits import set_content
from curator.layouts.image.stored import StoredImage

REENCODING = "A little detail of JPEG images, which are encoded again at their own quality"
_METADATA = ("exif", "icc_profile", "dpi", "comment", "xmp")


def swap_red_blue(editor: Editor, allow_loss: bool = False) -> None:
    """Exchange the red and the blue of the frame's image. A grey one stays as it is.

    Raw pixels lose nothing. A JPEG stays a JPEG, and any other file becomes a PNG.
    """
    image = editable_image(editor.frame, editor.record)
    if not _has_colour(image):
        return
    lost = [] if allow_loss else swapping_losses(image)
    if lost:
        message = f"Swapping red and blue would lose {losses.listed(lost)}. To go on, accept the loss."
        raise CuratorError(message, remedy=Remedy.ALLOW_REENCODING)
    content = image.content
    if isinstance(content, bytes):
        set_content(editor, _swap_in_file(content))
    else:
        set_content(editor, content[..., [2, 1, 0, *range(3, content.shape[2])]])


def swapping_losses(image: StoredImage) -> list[str]:
    """List what `swap_red_blue` loses of this image."""
    if not _has_colour(image):
        return []
    reencoding = [REENCODING] if image.file_format == "jpeg" else []
    return [*reencoding, *losses.of_decoding(image)]


def _has_colour(image: StoredImage) -> bool:
    return image.shape[2] >= 3


def _swap_in_file(data: bytes) -> bytes:
    with pixels.opened(data) as file:
        red, green, blue, *alpha = file.convert("RGBA" if file.has_transparency_data else "RGB").split()
        swapped = Image.merge("RGBA" if alpha else "RGB", [blue, green, red, *alpha])
        out = io.BytesIO()
        swapped.save(out, **_saving_options(file))
    return out.getvalue()


def _saving_options(file: Image.Image) -> dict[str, Any]:
    """Choose the format of a file's changed copy, and carry over its metadata and its JPEG quality."""
    options: dict[str, Any] = {name: file.info[name] for name in _METADATA if name in file.info}
    if file.mode == "CMYK":  # Its profile does not describe RGB.
        options.pop("icc_profile", None)
    if isinstance(file, JpegImagePlugin.JpegImageFile):
        sampling = JpegImagePlugin.get_sampling(file)
        return {**options, "format": "jpeg", "qtables": file.quantization, "subsampling": sampling}
    texts = PngImagePlugin.PngInfo()
    if isinstance(file, PngImagePlugin.PngImageFile):
        for key, text in file.text.items():
            texts.add_text(key, text)
    return {**options, "format": "png", "pnginfo": texts}
