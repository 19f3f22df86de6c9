"""Choosing a dataset's layout from a sample of its records, with the reasons."""

from curator.layouts.detection.choice import LayoutDoesNotFit, resolve_layout
from curator.layouts.detection.sample import Sample

__all__ = ["LayoutDoesNotFit", "Sample", "resolve_layout"]
