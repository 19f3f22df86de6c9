"""A frame's objects as detection formats want them: each with a box and a class."""

import math
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from curator.exchange.losses import Losses
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.pictures import attribute_feature, label_is_class
from curator.geometry import UNLABELLED, Box, Instance, Keypoints, Polygon, Shape
from curator.layouts import Annotation, Frame, Layout, Undecodable
from curator.layouts.skeletons import Skeleton, class_skeleton, skeleton_of, skeletons_in
from curator.object_class import ObjectClass


def object_names(layout: Layout) -> dict[int, str]:
    """The layout's names for the classes that objects are written with."""
    return dict(layout.label.names if label_is_class(layout) else layout.objects.names)


def boxed_instances(
    frame: Frame,
    classes: ClassIds,
    losses: Losses,
    attributes: Iterable[str] = (),
    regions: Collection[type] = (),
) -> Iterator[tuple[Box, Instance]]:
    """Each object that can be written, with its box, the id and name from `classes`, and these attributes.

    It has its shapes of the kinds in `regions`.
    """
    annotation = frame.annotation
    lists = _attribute_lists(frame, attributes)
    for index, instance in enumerate(annotation.instances):
        keypoints = _finite_keypoints(instance.keypoints)
        class_ = ObjectClass(instance.class_id, instance.name)
        box = instance.box
        if box is None:
            box = instance.bounds()
            if box is None:
                continue
            if instance.region is None:
                losses.add("Landmarks without a box were given the box around them")
        if not all(map(math.isfinite, box)):
            losses.add("Objects whose box is not a finite number were left out")
            continue
        if label_is_class(frame.layout):
            label_id = annotation.label if isinstance(annotation.label, int) else None
            class_ = ObjectClass(label_id, annotation.label_name)
        id_ = classes.id_of(*class_)
        shapes: tuple[Shape, ...] = (box, keypoints) if keypoints else (box,)
        shapes += tuple(_usable_regions(annotation, index, regions, losses))
        own = {word: values[index] for word, values in lists.items() if _is_usable(values[index])}
        yield box, Instance(shapes, id_, classes.names[id_], own)


def own_keypoints(instance: Instance, layout: Layout) -> Keypoints | None:
    """Return an object's landmarks without the unlabelled ones that only fill its class's set up."""
    keypoints = instance.keypoints
    if keypoints is None or not skeletons_in(layout.landmarks):
        return keypoints
    skeleton = class_skeleton(layout.landmarks, instance.class_id)
    count = len(skeleton.points) if skeleton else 0
    if keypoints.visibility[count:].any():
        return keypoints
    return Keypoints(keypoints.points[:count], keypoints.visibility[:count]) if count else None


def skeleton_to_write(layout: Layout, class_id: int | None, count: int) -> Skeleton:
    """Return the skeleton of a class whose objects are written with `count` points."""
    own = class_skeleton(layout.landmarks, class_id)
    return own if own and len(own.points) == count else skeleton_of(layout.landmarks, count, class_id)


def numeric_attribute(instance: Instance, word: str) -> float:
    """An attribute's value, or 0 if it is missing or is not a number."""
    value = instance.attributes.get(word)
    return value if isinstance(value, int | float) else 0


def _usable_regions(
    annotation: Annotation, index: int, kinds: Collection[type], losses: Losses
) -> Iterator[Shape]:
    """Yield an object's shapes of these kinds, as far as they can be read and are finite."""
    for kind in kinds:
        try:
            shape: Shape | None = annotation.shape(index, kind)
        except Undecodable:
            losses.add("Masks that cannot be read were left out")
            continue
        if isinstance(shape, Polygon) and len(shape.rings) < len(shape.parts):
            losses.add("Parts of polygons with fewer than three vertices, or one not finite, were left out")
            shape = Polygon(tuple(shape.rings))
        if shape is not None and shape.bounds() is not None:
            yield shape


def _attribute_lists(frame: Frame, words: Iterable[str]) -> dict[str, list[bytes | float]]:
    """Those of the lists that have one value for each object."""
    lists = {}
    for word in words:
        feature = frame.record.get(attribute_feature(frame.layout, word))
        if feature is not None and len(feature) == len(frame.annotation):
            lists[word] = feature.values.tolist()
    return lists


def _is_usable(value: bytes | float) -> bool:
    return isinstance(value, bytes) or math.isfinite(value)


def _finite_keypoints(keypoints: Keypoints | None) -> Keypoints | None:
    """An object's landmarks, of which those that are not finite count as unlabelled."""
    if keypoints is None:
        return None
    points = keypoints.points
    is_finite = np.isfinite(points).all(axis=1)
    return Keypoints.of(points, np.where(is_finite, keypoints.visibility, UNLABELLED))
