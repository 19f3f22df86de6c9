"""Class 0, which the Object Detection API and SSD keep for the background."""

from collections.abc import Mapping

from curator.layouts.layout import Layout

_OBJECT_DETECTION_CLASS = "image/object/class/label"
_SSD_SLIM_CLASS = "image/object/bbox/label"
_SSD_BACKGROUNDS = ("background", "__background__", "_background_", "none_of_the_above", "none")


def reserves_class_0(layout: Layout) -> bool:
    """Whether the trainers that read this layout take class 0 for the background."""
    if layout.boxes is None or layout.traits.described_by_tfds:
        return False
    return layout.traits.reserves_class_0 or layout.class_features.label in (
        _OBJECT_DETECTION_CLASS,
        _SSD_SLIM_CLASS,
    )


def is_background(name: str | None) -> bool:
    """Whether a class's name is one of those that stand for the background."""
    return name in _SSD_BACKGROUNDS


def misnamed_background(layout: Layout, names: Mapping[int, str]) -> str | None:
    """The name of class 0, unless it is the background's. The Object Detection API accepts only one name."""
    name = names.get(0)
    is_strict = layout.class_features.label == _OBJECT_DETECTION_CLASS
    accepted = ("background",) if is_strict else _SSD_BACKGROUNDS
    return None if name in accepted else name
