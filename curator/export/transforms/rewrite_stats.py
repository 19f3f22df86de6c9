"""What rewriting learns from the records. Each job keeps one, and they add up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from curator.errors import CuratorError, Remedy
from curator.exchange.losses import Losses
from curator.layouts import Undecodable
from curator.text import counted


class LossRefused(CuratorError):
    """The plan would lose something, and does not allow that."""


@dataclass
class RewriteStats:
    """The losses, class names and feature names that were met in some records."""

    losses: Losses = field(default_factory=Losses)
    """What the target cannot hold, and of how many of the source's records."""
    class_names: dict[int, str] = field(default_factory=dict)
    feature_names: dict[str, None] = field(default_factory=dict)
    """Those that the plan's choice of features met, in order."""
    column_facts: set[Hashable] = field(default_factory=set)
    """What the message of converted records needs for its definition."""
    remapped: set[str] = field(default_factory=set)
    undecodable: int = 0
    mtcnn_crops: Counter[int] = field(default_factory=Counter)
    """How many were drawn, by label."""

    def merge(self, other: RewriteStats) -> None:
        """Add what a later job met."""
        self.losses.merge(other.losses)
        self.class_names = other.class_names | self.class_names
        self.feature_names |= other.feature_names
        self.column_facts |= other.column_facts
        self.remapped |= other.remapped
        self.undecodable += other.undecodable
        self.mtcnn_crops += other.mtcnn_crops

    @contextmanager
    def skipping_undecodable(self, allowed: bool) -> Iterator[None]:
        """Count a record whose image cannot be read, or else refuse it."""
        try:
            yield
        except Undecodable as error:
            if not allowed:
                raise Undecodable(
                    f"{error} Correct it, or leave it out.", remedy=Remedy.SKIP_DAMAGED
                ) from error
            self.undecodable += 1

    def omissions(self) -> list[str]:
        """A note on the records that were left out, if there were any."""
        if not self.undecodable:
            return []
        return [f"Left out {counted(self.undecodable, 'record')} whose image cannot be read."]
