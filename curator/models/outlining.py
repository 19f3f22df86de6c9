"""From clicks and a rough box to an object's mask, polygon or tight box."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from curator.arrays import Array, Floats, Pixels
from curator.errors import CuratorError
from curator.geometry import Box, Mask, Polygon, Shape, outlines
from curator.geometry.affine import Size
from curator.geometry.brushes import flood
from curator.geometry.conversions import convert
from curator.geometry.filling import trace
from curator.jobs import SILENT, Progress
from curator.models.catalogue import Model
from curator.models.pictures import rgb_image
from curator.models.worker import Worker

_LARGEST_SIDE = 1024
"""The model sees no more than this."""
_SPECK_SHARE = 0.03
"""A part that is smaller than this share of the largest is noise."""
_TOLERANCE_SHARE = 0.005
"""How far a polygon may lie from its mask's edge, as a share of the mask's diagonal."""
_LEAST_TOLERANCE = 0.75
"""In pixels. It is enough to take out the steps of a slanting edge."""


@dataclass(frozen=True)
class Click:
    """A place, in image pixels, that is part of the object or is not."""

    x: float
    y: float
    includes: bool = True


@dataclass(frozen=True)
class Prompt:
    """All that the user has said of one object."""

    box: Box | None = None
    clicks: tuple[Click, ...] = ()

    def with_click(self, click: Click) -> Prompt:
        return replace(self, clicks=(*self.clicks, click))


class Outliner:
    """Outlines objects in one image. Its methods block, and go on working after the worker has died."""

    def __init__(self, worker: Worker, model: Model, pixels: Pixels) -> None:
        self._worker = worker
        self._folder = model.folder
        self.pixels = pixels
        self.size = (pixels.shape[1], pixels.shape[0])

    def prepare(self, progress: Progress = SILENT) -> None:
        """Embed the image, so that the first prompt is as quick as the others."""
        self._worker.call(
            "segmentation.embed", progress, folder=self._folder, key=self._key, pixels=self._reduced
        )

    def mask(self, prompt: Prompt, progress: Progress = SILENT) -> Mask:
        """Find the object's pixels. There may be none."""
        logits = self._logits(prompt, progress)
        if logits is None:
            self.prepare(progress)
            logits = self._logits(prompt, progress)
        if logits is None:
            raise CuratorError("The model's process was stopped. Try again.")
        return mask_of(logits, self.size, prompt)

    def _logits(self, prompt: Prompt, progress: Progress) -> Array | None:
        answer = self._worker.call(
            "segmentation.segment",
            progress,
            folder=self._folder,
            key=self._key,
            points=_places(prompt) / self.size,
            labels=np.array([click.includes for click in prompt.clicks], np.int32),
            box=None if prompt.box is None else np.array(prompt.box) / (self.size * 2),
        )
        return answer.get("logits")

    @cached_property
    def _reduced(self) -> Pixels:
        width, height = (min(side, _LARGEST_SIDE) for side in self.size)
        return np.asarray(rgb_image(self.pixels).resize((width, height), Image.Resampling.BILINEAR))

    @cached_property
    def _key(self) -> str:
        return f"{self._reduced.shape} {hashlib.sha256(self._reduced.data).hexdigest()}"


def mask_of(logits: Array, size: Size, prompt: Prompt) -> Mask:
    """Enlarge the model's coarse map to the image's pixels. Only the window around the object is made."""
    logits = _without_specks(logits, size, prompt)
    cells = Mask(logits > 0).bounds()
    if cells is None:
        return Mask.empty()
    cell_size = np.tile(np.divide(size, logits.shape[::-1]), 2)
    window = np.add(cells, (-1, -1, 1, 1)) * cell_size
    window = np.concatenate([np.floor(window[:2]), np.ceil(window[2:])]).clip(0, size * 2)
    left, top, right, bottom = window.astype(int).tolist()
    source = np.minimum(window / cell_size, logits.shape[::-1] * 2)
    enlarged = Image.fromarray(logits).resize(
        (right - left, bottom - top), Image.Resampling.BILINEAR, tuple(source.tolist())
    )
    return Mask(np.asarray(enlarged) > 0, left, top).trimmed()


def shape_of(mask: Mask, kind: type[Shape], size: Size) -> Shape:
    """Turn a mask that is not empty into a kind of shape. A polygon gets few enough vertices to edit."""
    if kind is not Polygon:
        return convert(mask, kind, size).shape
    tolerance = max(_TOLERANCE_SHARE * float(np.hypot(*mask.inside.shape)), _LEAST_TOLERANCE)
    polygon = outlines.simplify(trace(mask), tolerance)
    return outlines.untangle(polygon) if outlines.crosses_itself(polygon) else polygon


def _without_specks(logits: Array, size: Size, prompt: Prompt) -> Array:
    """Remove stray parts, which would stretch the box. A part that was clicked on stays."""
    rows, columns = logits.shape
    cells = (_places(prompt) / size * (columns, rows)).astype(int).clip(0, (columns - 1, rows - 1))
    is_clicked = np.zeros(logits.shape, bool)
    is_clicked[cells[:, 1], cells[:, 0]] = [click.includes for click in prompt.clicks]
    parts = _parts(logits > 0)
    least = _SPECK_SHARE * max((part.sum() for part in parts), default=0)
    cleaned = logits.astype(np.float32)
    for part in parts:
        if part.sum() < least and not is_clicked[part].any():
            cleaned[part] *= -1
    return cleaned


def _parts(inside: Array) -> list[Array]:
    """Split a plane of booleans into one for each joined part."""
    rows, columns = inside.shape
    left = inside.copy()
    parts = []
    while left.any():
        y, x = divmod(int(left.argmax()), columns)
        parts.append(flood(left, x, y).in_image((columns, rows)))
        left &= ~parts[-1]
    return parts


def _places(prompt: Prompt) -> Floats:
    return np.array([(click.x, click.y) for click in prompt.clicks], float).reshape(-1, 2)
