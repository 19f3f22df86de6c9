"""Writing a copy of a dataset as a plan describes it.

An export goes through these in order:

1. `Plan` (plan.py) is what the user asks for. It knows no dataset, and can be saved as a preset.
2. `ResolvedPlan` (resolved_plan.py) is that plan, checked against one snapshot and one `Destination`.
   Its `RewriteSpec` is the part that says what happens to each record, and can go to another process.
3. `ChosenRecords` (ordering/) are the records that the plan takes, with the split of each.
4. A `Chunk` (writing/) is the chosen records in one range of one source: the work of one job.
   The job reads it through a `RecordStream`.
5. The `Rewriter` (transforms/, conversion/) passes each record through the transforms as a `WorkingRecord`,
   and counts losses and class names in `RewriteStats`.
6. `export` (run.py) writes each `Shard` and the sidecar files, puts them in place, and returns a `Report`.

`preview` (dry_run.py) follows the same steps without writing, and returns a `Preview`.
"""

from typing import TYPE_CHECKING, Any

from curator.export.plan import Plan

if TYPE_CHECKING:
    from curator.export.facade import (
        FORMATS,
        Groups,
        LossRefused,
        Preview,
        Report,
        check_plan,
        export,
        preview,
        quickest_executor,
        target_layouts,
    )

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


def __getattr__(name: str) -> Any:
    """Import on first use all but `Plan`: the rest brings in every format, which start-up can do without."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from curator.export import facade

    return getattr(facade, name)
