"""Writing records: saving in place, and exporting by a plan.

These names are imported on first use: they bring in every format, which the window can start without.
"""

import importlib
from typing import TYPE_CHECKING, Any

from curator.export.plan import Plan

if TYPE_CHECKING:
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
    "Plan",
    "Preview",
    "Report",
    "check_plan",
    "export",
    "preview",
    "quickest_executor",
    "target_layouts",
]
_MODULES = {
    "target_layouts": "conversion",
    "FORMATS": "formats",
    "Groups": "ordering.choice",
    "Preview": "dry_run",
    "preview": "dry_run",
    "check_plan": "validation",
    "Report": "run",
    "export": "run",
    "quickest_executor": "run",
    "LossRefused": "transforms",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
