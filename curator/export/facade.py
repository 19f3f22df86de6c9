"""The names that `curator.export` offers and loads on first use."""

from curator.export.conversion import target_layouts
from curator.export.dry_run import Preview, preview
from curator.export.formats import FORMATS
from curator.export.ordering.choice import Groups
from curator.export.run import Report, export, quickest_executor
from curator.export.transforms import LossRefused
from curator.export.validation import check_plan

__all__ = [
    "FORMATS",
    "Groups",
    "LossRefused",
    "Preview",
    "Report",
    "check_plan",
    "export",
    "preview",
    "quickest_executor",
    "target_layouts",
]
