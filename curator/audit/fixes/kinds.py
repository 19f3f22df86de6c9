"""The kinds of fix. Each turns some of a check's findings into the steps of one edit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import Ints, Mask, distinct
from curator.audit.findings import Hits, Listing
from curator.audit.fixes.repairs import Repair
from curator.document import Drop, Snapshot, Step
from curator.document.bulk_edits import edit_frames
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.layouts import Editor


@dataclass(frozen=True)
class Fix:
    """One way of mending what a check finds."""

    title: str
    steps: Callable[[Snapshot, Listing, Ints, Progress], list[Step]]
    """For these records, each of which has a finding in the listing."""
    routine: bool = True
    """Fixing everything at once applies it. The others are for a person who has looked."""

    @property
    def by_choice(self) -> "Fix":
        return replace(self, routine=False)

    def only_where(self, applies: Callable[[Hits], Mask]) -> "Fix":
        """Return a fix that passes over the findings for which it would not be sound."""

        def steps(snapshot: Snapshot, listing: Listing, records: Ints, progress: Progress) -> list[Step]:
            sound = replace(listing, parts=()).plus(hits.rows(applies(hits)) for hits in listing.parts)
            return self.steps(snapshot, sound, np.intersect1d(records, sound.records), progress)

        return replace(self, steps=steps)


def repairing(title: str, repair: Repair) -> Fix:
    """Make a fix of a repair. A record that refuses it keeps its finding; if all refuse, so does the fix."""

    def steps(snapshot: Snapshot, listing: Listing, records: Ints, progress: Progress) -> list[Step]:
        findings = {
            number: listing.of_record(number) for number in progress.part(0, 0.1).over(records.tolist())
        }
        frames = {number: sorted({each.frame for each in own}) for number, own in findings.items()}

        def repair_frame(editor: Editor, number: int) -> None:
            named = {each.object for each in findings[number] if each.frame == editor.frame.number}
            objects = sorted(index for index in named if index is not None)
            if objects and objects[-1] >= len(editor.annotation):
                raise CuratorError("It has changed since it was checked.")
            repair(editor, objects)

        return list(
            edit_frames(
                title, snapshot, frames, repair_frame, progress.part(0.1, 1), skip_refusals=True
            ).steps
        )

    return Fix(title, steps)


def _drop_steps(records: Ints) -> list[Step]:
    return [Step(records, Drop())] if len(records) else []


def _drop_all_but_best(snapshot: Snapshot, listing: Listing, records: Ints, progress: Progress) -> list[Step]:
    """Drop all but the best kept member of every group that one of these records is in."""
    chosen = np.zeros(len(snapshot), bool)
    kept = np.ones(len(snapshot), bool)
    chosen[records] = True
    kept[snapshot.dropped] = False
    groups = (group for group in progress.over(listing.groups) if chosen[group].any())
    return _drop_steps(distinct(*(group[kept[group]][1:] for group in groups)))


def _drop_leaks(snapshot: Snapshot, listing: Listing, records: Ints, progress: Progress) -> list[Step]:
    """Drop what another dataset holds too. Of copies in this one's own splits, one stays."""
    if listing[0].group is None:
        return _drop_steps(records)
    return _drop_all_but_best(snapshot, listing, records, progress)


DROP = Fix("Drop the record", lambda snapshot, listing, records, progress: _drop_steps(records))
DROP_LEAKS = Fix("Drop the leaked copy", _drop_leaks)
KEEP_BEST = Fix("Keep the best, drop the rest", _drop_all_but_best)
