"""Which class gives an object its colour."""

from curator.layouts import Annotation, Label


def object_class(annotation: Annotation, index: int) -> Label | None:
    """Return what decides an object's colour: its class id, its class name, or else the record's label."""
    if index < len(annotation.classes):
        if annotation.classes[index] is not None:
            return annotation.classes[index]
        if annotation.names[index] is not None:
            return annotation.names[index]
    return annotation.label
