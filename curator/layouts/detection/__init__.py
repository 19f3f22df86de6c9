"""Choosing a dataset's layout from a sample of its records, with the reasons.

`choice` leads. It asks `image`, `boxes`, `landmarks`, `masks`, `classes` and `lists` for their parts of the
layout, or `tfds` where a description lies beside the data, and then `class_names`. Later, `coverage` spots
records that show something new, `widening` takes them into the layout, and `conflicts` tells whether two
sources can share it.
"""

from curator.layouts.detection.choice import LayoutDoesNotFit, resolve_layout
from curator.layouts.detection.sample import Sample

__all__ = ["LayoutDoesNotFit", "Sample", "resolve_layout"]
