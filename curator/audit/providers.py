"""Evidence that takes work of its own to get, such as a pass over the images.

A new kind is one `Provider`. A check asks for it through its `Stage`, and reads it from `Evidence.provided`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from curator.arrays import Ints
from curator.document import Snapshot
from curator.jobs import Progress
from curator.jobs.executors import Executor

T = TypeVar("T")


@dataclass(frozen=True)
class AuditRequest:
    """What a full run was asked to do."""

    snapshot: Snapshot
    checks: Collection[str]
    other: Snapshot | None
    """The dataset to compare with."""
    executor: Executor | None


@dataclass(frozen=True)
class Change:
    """What a recheck follows."""

    snapshot: Snapshot
    records: Ints
    """Those that were edited, dropped or restored."""


class Provider(ABC, Generic[T]):
    """Works out one kind of evidence, and keeps it true. `provided` has that of the providers before it."""

    cost: float
    """Its share of the progress bar, where scanning the columns has 1."""
    decodes_images = False
    needs_other_dataset = False

    @abstractmethod
    def compute(self, request: AuditRequest, provided: Provided, progress: Progress) -> T:
        """Work out the evidence for every record."""

    @abstractmethod
    def update(self, old: T, change: Change, provided: Provided, progress: Progress) -> T:
        """Return the evidence after a change. `old` must stay as it is."""


@dataclass(frozen=True, eq=False)
class Provided:
    """The evidence of some providers, in the order in which they ran."""

    by_provider: Mapping[Provider[Any], Any] = field(default_factory=dict)

    def __contains__(self, provider: Provider[Any]) -> bool:
        return provider in self.by_provider

    def __getitem__(self, provider: Provider[T]) -> T:
        return cast(T, self.by_provider[provider])

    def plus(self, provider: Provider[T], evidence: T) -> Provided:
        """Return this with one more provider's evidence."""
        return Provided({**self.by_provider, provider: evidence})

    def after(self, change: Change, progress: Progress) -> Provided:
        """Bring all the evidence up to date."""
        updated = Provided()
        for (provider, old), share in progress.parts(list(self.by_provider.items())):
            updated = updated.plus(provider, provider.update(old, change, updated, share))
        return updated
