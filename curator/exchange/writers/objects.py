"""A frame's objects as detection formats want them: each with a box and a class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from curator.arrays import Array, Floats
from curator.exchange.writers.class_ids import ClassIds
from curator.exchange.writers.pictures import attribute_feature, label_is_class
from curator.exchange.writers.set_format import Losses
from curator.layouts import UNLABELLED, Frame, Layout


@dataclass(frozen=True)
class Object:
    frame: Frame
    index: int
    class_id: int
    box: Floats
    points: Floats
    """Shape (points, 2), with zeros for an unlabelled point."""
    visibility: Array

    def attribute(self, word: str) -> Any:
        """Its value in a list that runs parallel to the objects, or None."""
        feature = self.frame.record.get(attribute_feature(self.frame.layout, word))
        if feature is None or len(feature) != len(self.frame.annotation):
            return None
        value = feature.values[self.index : self.index + 1].tolist()[0]
        return value if isinstance(value, bytes) or np.isfinite(value) else None

    def number(self, word: str, default: float = 0) -> float:
        value = self.attribute(word)
        return value if isinstance(value, int | float) else default


def object_names(layout: Layout) -> dict[int, str]:
    return dict(layout.label.names if label_is_class(layout) else layout.objects.names)


def objects_of(frame: Frame, classes: ClassIds, losses: Losses) -> Iterator[Object]:
    annotation = frame.annotation
    for index in range(len(annotation)):
        points = np.empty((0, 2))
        visibility = np.empty(0, np.int8)
        if index < len(annotation.points):
            points = annotation.points[index]
            visibility = np.where(np.isfinite(points).all(axis=1), annotation.visibility[index], UNLABELLED)
        labelled = visibility != UNLABELLED
        if index < len(annotation.boxes):
            box = annotation.boxes[index]
            id_ = annotation.classes[index]
            name = annotation.names[index]
        elif labelled.any():
            box = np.concatenate([points[labelled].min(axis=0), points[labelled].max(axis=0)])
            id_ = None
            name = None
            losses.add("Landmarks without a box were given the box around them")
        else:
            continue
        if not np.isfinite(box).all():
            losses.add("Objects whose box is not a finite number were left out")
            continue
        if label_is_class(frame.layout):
            id_ = annotation.label if isinstance(annotation.label, int) else None
            name = annotation.label_name
        points = np.where(labelled[:, None], points, 0.0)
        yield Object(frame, index, classes.id_of(id_, name), box, points, visibility)
