"""The polygons, masks and rotated boxes of the sample. Only its last records have any, one kind each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curator.geometry import Affine, Mask, Polygon, RotatedBox
from curator.geometry.filling import fill, trace
from curator.geometry.outlines import simplify
from curator.layouts.image import pixels
from curator.layouts.shapes.codec import Context
from curator.layouts.shapes.masks import MaskCodec
from curator.layouts.shapes.polygons import PolygonCodec
from curator.layouts.shapes.rotated_boxes import RotatedCodec
from curator.layouts.specs import MaskSpec, standard_polygons, standard_rotated
from curator.messages import Feature
from curator.sample.figures import LABELS, Face
from curator.sample.pen import HEIGHT, WIDTH, Point

SHAPES = {44: "polygon", 45: "mask", 46: "class mask", 47: "rotated"}
"""Record number to the kind of shape that it shows."""

_SIZE = (WIDTH, HEIGHT)
_MASKS = MaskSpec("image/segmentation/class/encoded", "image/object/mask")


def with_fitting_boxes(number: int, faces: list[Face]) -> list[Face]:
    """Give the faces that get a rotated box the upright box around that."""
    if SHAPES.get(number) != "rotated":
        return faces
    return [replace(face, box=_rotated_box(face).bounds() or face.box) for face in faces]


def shape_features(number: int, faces: list[Face]) -> dict[str, Feature]:
    """Store the kind of shape that a record shows, if any."""
    context = Context(_SIZE)
    match SHAPES.get(number):
        case "polygon":
            outlines = [simplify(trace(_covered_by(face.head)), 1.5) for face in faces]
            return PolygonCodec(standard_polygons()).encode(outlines, context)
        case "rotated":
            return RotatedCodec(standard_rotated()).encode([_rotated_box(face) for face in faces], context)
        case "mask":
            return MaskCodec(_MASKS).encode([_covered_by(face.head) for face in faces], context)
        case "class mask":
            return _class_mask(faces)
    return {}


def _covered_by(strokes: Sequence[Sequence[Point]]) -> Mask:
    return fill(Polygon.of(*strokes), _SIZE)


def _rotated_box(face: Face) -> RotatedBox:
    """Enclose a head in a box that is tilted as it is."""
    across, down = np.cos(np.radians(face.tilt)), np.sin(np.radians(face.tilt))
    tilting = Affine(xx=across, xy=-down, yx=down, yy=across)
    upright = tilting.inverse().apply(Polygon.of(*face.head).vertices)
    low, high = upright.min(axis=0), upright.max(axis=0)
    width, height = high - low
    return RotatedBox.from_centre((low + high) / 2, width, height).transformed(tilting)


def _class_mask(faces: list[Face]) -> dict[str, Feature]:
    """Mark each head with its class. The bodies are ignored."""
    plane = np.zeros((HEIGHT, WIDTH), np.uint8)
    for face in faces:
        plane[_covered_by(face.body).in_image(_SIZE)] = _MASKS.ignore
        plane[_covered_by(face.head).in_image(_SIZE)] = LABELS[face.kind]
    return {
        "image/segmentation/class/encoded": Feature.of_bytes([pixels.encode(plane)]),
        "image/segmentation/class/format": Feature.of_bytes(["png"]),
    }
