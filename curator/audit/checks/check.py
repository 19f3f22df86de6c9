"""What a check is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from curator.audit.evidence import Evidence
from curator.audit.findings import Hits, Listing, Severity
from curator.audit.fixes.kinds import Fix


class Stage(IntEnum):
    """What a check reads. Stages run in this order, the quickest first."""

    COLUMNS = 0
    """Its own record's columns, and perhaps what is usual in the dataset."""
    DATASET = 1
    """The dataset as a whole. An edit does not make it run again."""
    IMAGES = 2
    """Its own record's signature."""
    GROUPS = 3
    """Other records' signatures too, so an edit to one record can change the findings of another."""
    LEAKS = 4
    """The signatures of another dataset."""


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    severity: Severity
    why: str
    find: Callable[[Evidence], Iterable[Hits]]
    fixes: tuple[Fix, ...] = ()
    stage: Stage = Stage.COLUMNS

    @property
    def needs_pixels(self) -> bool:
        return self.stage >= Stage.IMAGES

    def run(self, evidence: Evidence, kept: Listing | None = None) -> Listing:
        """Its findings, after any that are `kept` from before. NaN is expected, and fails every test."""
        with np.errstate(all="ignore"):
            return (Listing(self.name, self.severity) if kept is None else kept).plus(self.find(evidence))
