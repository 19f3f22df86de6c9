"""What the values in a class mask are called."""

from curator.layouts.layout import Layout


def mask_value_names(layout: Layout) -> dict[int, str]:
    """Name the classes, the background unless 0 is a class, and the ignore value."""
    classes = {} if layout.masks.panoptic else layout.class_names
    return {0: "background", **classes, layout.masks.ignore: "ignore"}
