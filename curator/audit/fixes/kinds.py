"""The kinds of fix. Each turns some of a check's findings into the steps of one edit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import Ints, distinct
from curator.audit.findings import Listing
from curator.audit.fixes.repairs import Repair
from curator.document import Drop, SetFeatures, Snapshot, Step
from curator.errors import CuratorError, naming
from curator.jobs import Progress
from curator.layouts import Editor, Frame
from curator.messages import changed, differences


@dataclass(frozen=True)
class Fix:
    title: str
    steps: Callable[[Snapshot, Listing, Ints, Progress], list[Step]]
    """For these records, each of which has a finding in the listing."""
    routine: bool = True
    """Fixing everything at once applies it. The others are for a person who has looked."""

    @property
    def by_choice(self) -> "Fix":
        return replace(self, routine=False)


def repairing(title: str, repair: Repair) -> Fix:
    """A record that refuses the repair keeps its finding. If all refuse, so does the fix."""

    def steps(snapshot: Snapshot, listing: Listing, records: Ints, progress: Progress) -> list[Step]:
        made = []
        refusal = None
        for number in progress.over(records.tolist()):
            try:
                with naming(f"Record {number}"):
                    made += _repaired(snapshot, listing, number, repair)
            except CuratorError as error:
                refusal = refusal or error
        if refusal and not made:
            raise refusal
        return made

    return Fix(title, steps)


def _repaired(snapshot: Snapshot, listing: Listing, number: int, repair: Repair) -> list[Step]:
    findings = listing.of_record(number)
    before = snapshot.record(number)
    record = before
    for frame in {each.frame for each in findings}:
        editor = Editor(Frame(snapshot.layout, record, frame))
        objects = sorted(
            {each.object for each in findings if each.object is not None and each.frame == frame}
        )
        if objects and objects[-1] >= len(editor.annotation):
            raise CuratorError("It has changed since it was checked.")
        repair(editor, objects)
        record = changed(record, editor.changes)
    return [Step.on(number, SetFeatures(changes))] if (changes := differences(before, record)) else []


def _dropping(records: Ints) -> list[Step]:
    return [Step(records, Drop())] if len(records) else []


def _all_but_best(snapshot: Snapshot, listing: Listing, records: Ints, progress: Progress) -> list[Step]:
    """Of every group that one of the records is in. Its best member that is still kept stays."""
    chosen = np.zeros(len(snapshot), bool)
    kept = np.ones(len(snapshot), bool)
    chosen[records] = True
    kept[snapshot.dropped] = False
    groups = (group for group in progress.over(listing.groups) if chosen[group].any())
    return _dropping(distinct(*(group[kept[group]][1:] for group in groups)))


DROP = Fix("Drop the record", lambda snapshot, listing, records, progress: _dropping(records))
KEEP_BEST = Fix("Keep the best, drop the rest", _all_but_best)
