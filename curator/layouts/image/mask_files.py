"""Writing a mask's numbers into an image file like the one that they came from."""

import io
from typing import Any

import numpy as np
from PIL import Image

from curator.arrays import Array
from curator.errors import CuratorError
from curator.layouts.image import pixels

_LOSSLESS = ("PNG", "TIFF", "BMP")
_PNG_DEPTH = 24
"""Where a PNG states its bits to a sample."""


def encode_like(old: bytes, samples: Array) -> bytes:
    """Encode height × width × channels in the format, mode, depth and palette of another file.

    A lossy format gives way to PNG. A palette grows only if a value lies beyond its end.
    """
    new = Image.fromarray(np.ascontiguousarray(samples[..., 0] if samples.shape[2] == 1 else samples))
    with pixels.opened(old) as model:
        file_format = model.format if model.format in _LOSSLESS else "PNG"
        options: dict[str, Any] = {}
        if "transparency" in model.info:
            options["transparency"] = model.info["transparency"]
        if model.mode == "P":
            palette = model.getpalette() or []
            highest = int(samples.max())
            added = np.arange(len(palette) // 3, highest + 1).repeat(3).tolist()
            new.putpalette(palette + added)
            depth = old[_PNG_DEPTH] if model.format == "PNG" else 8
            if highest < 1 << depth and len(palette) // 3 <= 1 << depth // 2:
                options["bits"] = depth
    out = io.BytesIO()
    new.save(out, file_format, **options)
    return out.getvalue()


def narrowed(values: Array, dtype: np.dtype[Any]) -> Array:
    """Convert class ids to a mask's own type, or refuse one that it cannot hold."""
    stored = values.astype(dtype)
    changed = values[stored != values]
    if len(changed):
        raise CuratorError(f"This mask is stored as {dtype.name}, which cannot hold the value {changed[0]}.")
    return stored
