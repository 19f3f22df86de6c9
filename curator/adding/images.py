"""An incoming image, stored as the dataset stores its own."""

import numpy as np
from PIL import Image, ImageOps

from curator.adding.conventions import Conventions
from curator.adding.incoming import Incoming
from curator.adding.remarks import Remarks
from curator.arrays import Array
from curator.exchange.orientation import orientation_of
from curator.layouts.image import losses, pixels
from curator.layouts.image.description import describe, size_features
from curator.layouts.image.image_edits import convert_like
from curator.layouts.image.stored import StoredImage
from curator.messages import Record, changed

_TRAINABLE_FORMATS = ("jpeg", "png")
_UPRIGHT = 1


def is_stored_alike(image: StoredImage, conventions: Conventions) -> bool:
    """Tell whether an image has the dataset's format, and its shape if that is fixed."""
    own = conventions.template.image.content
    if conventions.shape not in (None, image.shape):
        return False
    if isinstance(own, bytes):
        wanted = (conventions.file_format,) if conventions.file_format else _TRAINABLE_FORMATS
        return image.file_format in wanted
    content = image.content
    return not isinstance(content, bytes) and (content.dtype, content.shape[2]) == (own.dtype, own.shape[2])


def template_with_image(incoming: Incoming, conventions: Conventions, remarks: Remarks) -> Record:
    """Put the image in the dataset's template, with its size, format and digest. Raises `Undecodable`."""
    own = conventions.template.image
    content = _content(incoming, conventions, remarks)
    record = changed(own.record, {own.spec.feature: own.with_content(content)})
    if not isinstance(content, bytes):
        height, width, channels = content.shape
        record = changed(record, size_features(own.spec, record, (height, width, channels)))
    return changed(record, describe(StoredImage(own.spec, record)))


def _content(incoming: Incoming, conventions: Conventions, remarks: Remarks) -> bytes | Array:
    image = incoming.frame.image
    own = conventions.template.image
    array = image.array()  # Even a file that is kept as it is must decode.
    is_turned = incoming.folder is not None and orientation_of(bytes(image.content)) != _UPRIGHT
    if is_stored_alike(image, conventions) and not is_turned:
        return image.content if isinstance(image.content, bytes) else own.reordered(array)

    remarks.lose(*losses.of_decoding(image), *losses.of_flattening(image))
    if array.dtype != np.uint8:
        remarks.lose("The precision of pixels beyond 8 bits")
    shown = pixels.for_display(array, image.spec.levels)
    if is_turned:
        remarks.guess("The photo is turned upright, as its EXIF data says")
        with pixels.opened(bytes(image.content)) as opened:
            shown = np.asarray(ImageOps.exif_transpose(opened).convert("RGB"))
    picture = Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown)
    channels = None if isinstance(own.content, bytes) else own.shape[2]
    if conventions.shape:
        height, width, channels = conventions.shape
        if picture.size != (width, height):
            remarks.lose(f"The image's size: it is stretched to {width}×{height}, like the others")
            picture = picture.resize((width, height), Image.Resampling.LANCZOS)
    if channels == 1 and picture.mode != "L":
        remarks.lose("Colour")
    if not isinstance(own.content, bytes):
        return own.reordered(convert_like(np.atleast_3d(np.asarray(picture)), own.content, own.spec.levels))
    if channels:
        picture = picture.convert("L" if channels == 1 else "RGB")
    format_ = conventions.file_format or image.file_format
    if format_ != "jpeg":
        return pixels.encode(picture)
    remarks.lose("Some of the image's quality: it is encoded as a JPEG")
    return pixels.encode(picture, "jpeg")
