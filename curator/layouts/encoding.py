"""Objects as the features of a new record. Import and conversion both write through this."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.geometry import Box, Instance, Shape, Size
from curator.layouts.layout import Layout
from curator.layouts.shapes.codec import BLANKS, Context
from curator.messages import Feature, Kind
from curator.object_class import Label

_MTCNN_POINTS = 5


def encode(
    instances: Sequence[Instance], layout: Layout, size: Size, label: Label | None = None
) -> dict[str, Feature]:
    """Store objects' shapes, classes and attributes as a layout does, for an image of this size.

    Kinds of shape that the layout has no place for are left out. `label` is the record's, which in some
    layouts decides whether its shapes count. Attributes go under the objects' prefix.
    """
    context = Context(size, label)
    shapes = _group_by_kind(instances)
    by_kind = {codec.kind: codec.encode(shapes[codec.kind], context) for codec in layout.codecs}
    classed = instances[: len(shapes[Box])] if layout.boxes else instances
    features = by_kind.pop(Box, {}) | _encode_classes(classed, layout) | _encode_attributes(instances, layout)
    for more in by_kind.values():
        features |= more
    return features


def mtcnn_record(rgb: Array, label: int, box: Box | None, points: Array | None) -> dict[str, Feature]:
    """Make one of MTCNN's training records from a crop's pixels, and its shapes in fractions of the crop.

    As in that network's own scripts, what is given is stored whatever the label.
    """
    bgr = np.broadcast_to(rgb, (*rgb.shape[:2], 3))[..., ::-1]
    offsets = np.zeros(4) if box is None else np.subtract(box, (0, 0, 1, 1))
    return {
        "image/encoded": Feature.of_bytes([bgr.tobytes()]),
        "image/label": Feature.of_ints([label]),
        "image/roi": Feature.of_floats(offsets),
        "image/landmark": Feature.of_floats(np.zeros((_MTCNN_POINTS, 2)) if points is None else points),
    }


def _group_by_kind(instances: Sequence[Instance]) -> defaultdict[type, list[Shape]]:
    """Collect the shapes of each kind. Only the last objects may lack a kind that has no blank."""
    shapes = defaultdict[type, list[Shape]](list)
    for index, instance in enumerate(instances):
        for shape in instance.shapes:
            of_kind = shapes[type(shape)]
            if type(shape) in BLANKS:
                of_kind += [BLANKS[type(shape)]] * (index - len(of_kind))
            if len(of_kind) != index:
                raise CuratorError("An object lacks a kind of shape that a later one has.")
            of_kind.append(shape)
    for kind in BLANKS.keys() & shapes.keys():
        shapes[kind] += [BLANKS[kind]] * (len(instances) - len(shapes[kind]))
    return shapes


def _encode_classes(instances: Sequence[Instance], layout: Layout) -> dict[str, Feature]:
    """Store the ids if every object has one, and the names if any has."""
    id_feature, name_feature = layout.class_features
    ids = [instance.class_id for instance in instances if instance.class_id is not None]
    names = [instance.name or "" for instance in instances]
    features = {}
    if id_feature and len(ids) == len(instances):
        features[id_feature] = Feature.of_ints(ids)
    if name_feature and (any(names) or not instances):
        features[name_feature] = Feature.of_bytes(name.encode(errors="replace") for name in names)
    return features


def _encode_attributes(instances: Sequence[Instance], layout: Layout) -> dict[str, Feature]:
    """Store each attribute that the layout lists with one value for each object. A missing one is blank."""
    features = {}
    for spec in layout.objects.lists:
        if spec.stride != 1:
            continue
        word = spec.feature.removeprefix(layout.objects.prefix or "")
        blank: Any = "" if spec.kind is Kind.BYTES else 0
        values = [instance.attributes.get(word, blank) for instance in instances]
        features[spec.feature] = Feature.of(spec.kind, values)
    return features
