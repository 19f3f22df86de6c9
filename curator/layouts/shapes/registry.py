"""The kinds of shape that a layout can store."""

from collections.abc import Callable, Iterable
from typing import Any

from curator.layouts.shapes.boxes import BoxCodec
from curator.layouts.shapes.codec import ShapeCodec
from curator.layouts.shapes.landmarks import LandmarkCodec
from curator.layouts.shapes.masks import MaskCodec
from curator.layouts.shapes.polygons import PolygonCodec
from curator.layouts.shapes.rotated_boxes import RotatedCodec
from curator.layouts.specs import BoxSpec, LandmarkSpec, MaskSpec, PolygonSpec, RotatedSpec

CODECS: dict[type, Callable[[Any], ShapeCodec[Any]]] = {
    BoxSpec: BoxCodec,
    LandmarkSpec: LandmarkCodec,
    MaskSpec: MaskCodec,
    PolygonSpec: PolygonCodec,
    RotatedSpec: RotatedCodec,
}
"""The codec that each type of spec configures. A new kind adds a line here, and its spec to `Layout`."""


def make_codecs(settings: Iterable[object]) -> tuple[ShapeCodec[Any], ...]:
    """Make a codec for each of a layout's settings that is a spec of shapes and names a feature."""
    codecs = [CODECS[type(setting)](setting) for setting in settings if type(setting) in CODECS]
    return tuple(codec for codec in codecs if codec.features)
