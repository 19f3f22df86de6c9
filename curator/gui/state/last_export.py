"""The latest export, which the dialog begins with the next time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from curator import schema
from curator.errors import CuratorError
from curator.export import Plan
from curator.gui.state.settings import Settings

_KEY = "last_export"
_CONSENTS = ("overwrite", "allow_loss", "skip_damaged")
_ABOUT_ONE_DATASET = (
    *("group_by", "remap_classes", "keep_features", "drop_features", "rename_features"),
    *("where", "sample", "per_class", "balance", "diverse", "group_scenes"),
    *("to_layout", "crop_objects", "mtcnn_crops", "mtcnn_ratios", "resize", "reencode", "quality", "mirror"),
)
"""They name its parts, leave records out, or change what records hold."""


@dataclass(frozen=True)
class LastExport:
    """A plan, the paths of the first dataset that it was used on, and the folder that it wrote into."""

    plan: Plan
    paths: tuple[str, ...]
    folder: str

    def was_of(self, paths: Sequence[Path]) -> bool:
        """Tell whether it exported the dataset at these paths."""
        return self.paths == tuple(map(str, paths))

    def plan_for(self, paths: Sequence[Path]) -> Plan:
        """Return the plan to begin with. Consents are asked afresh, and another dataset starts whole."""
        forgotten = _CONSENTS if self.was_of(paths) else (*_CONSENTS, *_ABOUT_ONE_DATASET)
        return replace(self.plan, **{name: getattr(Plan(), name) for name in forgotten})


def load_last_export(settings: Settings) -> LastExport | None:
    """Read the stored export, if there is one that can be read."""
    stored: dict[str, Any] = settings.get(_KEY, {})
    try:
        plan = schema.from_plain(Plan, stored["plan"])
        return LastExport(plan, tuple(stored["paths"]), str(stored["folder"]))
    except (CuratorError, KeyError, TypeError):
        return None


def store_last_export(settings: Settings, plan: Plan, paths: Sequence[Path], folder: Path) -> None:
    """Remember an export for later runs."""
    plain = schema.to_plain(replace(plan, overwrite=False))
    settings.set(_KEY, {"plan": plain, "paths": list(map(str, paths)), "folder": str(folder)})
