"""What every writer of annotation sets offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from curator.exchange.losses import Losses
from curator.exchange.vocabulary import SPLIT
from curator.layouts import Frame, Layout


@dataclass(frozen=True)
class OutputRecord:
    """A record to be written, with its number in the dataset and its database key."""

    number: int
    frame: Frame
    key: bytes | None = None


Splits = Mapping[str | None, Iterable[OutputRecord]]
"""The items of each split, under None if there is no split."""


class SetFormat(ABC):
    """A writer of one annotation format."""

    title: str
    is_folder: bool

    def write(self, out: Path, splits: Splits, layout: Layout) -> list[str]:
        """Stream the items into `out`, which does not exist yet. Returns what was left out or changed."""
        losses = Losses()
        self._write(out, splits, layout, losses)
        if self.is_folder and any(splits):
            losses.features.pop(SPLIT, None)
        return [*self.leaves_out(layout, losses.features), *(f"{loss}." for loss in losses.describe())]

    @abstractmethod
    def leaves_out(self, layout: Layout, feature_names: Iterable[str]) -> list[str]:
        """What the format has no place for, as far as that can be told without reading records."""

    @abstractmethod
    def _write(self, out: Path, splits: Splits, layout: Layout, losses: Losses) -> None: ...
