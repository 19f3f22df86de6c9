"""What a check is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from curator.audit.checks.stages import COLUMNS, Stage
from curator.audit.checks.thresholds import Threshold, Tunable
from curator.audit.evidence import Evidence
from curator.audit.findings import Hits, Listing, Severity
from curator.audit.fixes.kinds import Fix
from curator.document import Snapshot


@dataclass(frozen=True)
class Check:
    """One kind of problem: how to find it, why it matters, and how to fix it."""

    name: str
    title: str
    severity: Severity
    why: str
    find: Callable[[Evidence], Iterable[Hits]] | Tunable
    fixes: tuple[Fix, ...] = ()
    stage: Stage = COLUMNS
    needs: tuple[str, ...] = ()
    """Kinds of attachment. If it names any, it runs only where one of them is attached."""

    def can_run(self, snapshot: Snapshot) -> bool:
        return not self.needs or any(kind in snapshot.attachments for kind in self.needs)

    @property
    def needs_pixels(self) -> bool:
        return any(provider.decodes_images for provider in self.stage.providers)

    @property
    def thresholds(self) -> dict[str, Threshold]:
        """What a user can set, by names such as `box-duplicate.iou`."""
        declared = self.find.thresholds if isinstance(self.find, Tunable) else {}
        return {f"{self.name}.{keyword}": threshold for keyword, threshold in declared.items()}

    def run(self, evidence: Evidence, kept: Listing | None = None) -> Listing:
        """Return its findings, after any that are `kept` from before."""
        listing = Listing(self.name, self.severity) if kept is None else kept
        with np.errstate(all="ignore"):  # NaN is expected, and fails every comparison.
            return listing.plus(self._hits(evidence))

    def _hits(self, evidence: Evidence) -> Iterable[Hits]:
        if not isinstance(self.find, Tunable):
            return self.find(evidence)
        values = {
            keyword: evidence.thresholds.get(f"{self.name}.{keyword}", threshold.default)
            for keyword, threshold in self.find.thresholds.items()
        }
        return self.find.function(evidence, **values)
