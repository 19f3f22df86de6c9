"""What a change to an image would lose. Every transform asks here, and then refuses or names the loss."""

from collections.abc import Iterable, Iterator

import numpy as np

from curator.errors import CuratorError
from curator.geometry import Size
from curator.layouts.editor import Editor
from curator.layouts.image import pixels
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import Layout
from curator.layouts.shapes import unmodelled
from curator.layouts.shapes.unmodelled import Motion
from curator.messages import Record

TRANSPARENCY = "The transparency of images"


def of_geometry(name: str) -> str:
    """Name the loss of a feature that cannot move with its image."""
    return f"The feature “{name}”, which seems to hold geometry that Curator cannot move with the image"


def of_decoding(image: StoredImage) -> list[str]:
    """List what an image file has beyond the pixels that can be read from it."""
    return pixels.beyond_decoding(image.content) if isinstance(image.content, bytes) else []


def of_further_images(layout: Layout, record: Record, size: Size) -> Iterator[str]:
    """List the same as `of_decoding`, for the masks and the other images that move with the image."""
    for name in (*layout.image.others, *unmodelled.mask_names(layout, record, size)):
        feature = record.get(name)
        if feature and not feature.is_numeric:
            for data in filter(pixels.is_file, feature.values):
                yield from (f"{what} in “{name}”" for what in pixels.beyond_decoding(data))


def of_flattening(image: StoredImage) -> list[str]:
    """List what is lost without an alpha channel, as in a JPEG. An opaque image loses nothing."""
    if isinstance(image.content, bytes):
        with pixels.opened(image.content) as file:
            if not file.has_transparency_data:
                return []
    array = image.array_with_alpha()
    has_alpha = array.shape[2] in (2, 4)
    opaque = np.iinfo(array.dtype).max if array.dtype.kind in "iu" else 1
    return [TRANSPARENCY] if has_alpha and (array[..., -1] != opaque).any() else []


def of_moving(editor: Editor, motion: Motion) -> list[str]:
    """List all that is lost when the editor's image moves together with its objects."""
    layout = editor.layout
    record = editor.record
    names = unmodelled.find_stale(layout, record, editor.annotation.size, motion)
    image = StoredImage(editor.frame.image.spec, record)
    further = of_further_images(layout, record, editor.annotation.size)
    return [*of_decoding(image), *further, *map(of_geometry, names)]


def listed(losses: Iterable[str]) -> str:
    """Join losses into the middle of a sentence, each once."""
    return "; ".join(what[0].lower() + what[1:] for what in dict.fromkeys(losses))


def refuse(action: str, losses: list[str], advice: str = "") -> None:
    """Raise if there are any losses. `action` begins the message, as in "Mirroring this image"."""
    if losses:
        raise CuratorError(f"{action} would lose {listed(losses)}. {advice}".strip())
