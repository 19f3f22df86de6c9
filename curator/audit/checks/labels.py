"""Labels that a model doubts."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Ints
from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence
from curator.audit.findings import Hits, Listing
from curator.audit.fixes.kinds import Fix
from curator.document import Snapshot, Step
from curator.document.bulk_edits import edit_frames
from curator.embeddings.opinions import OBJECT_OPINIONS, OPINIONS, opinions_of
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.layouts import Editor
from curator.messages import Feature
from curator.object_class import ObjectClass

NEEDS = (OPINIONS, OBJECT_OPINIONS)
_OF_RECORD = "Labelled “{given}”, but it looks more like “{suggested}” (doubt {score:.0%})."
_OF_BOX = "Box {object} is labelled “{given}”, but looks more like “{suggested}” (doubt {score:.0%})."


@tunable(doubt=Threshold(0.1, 0, 1, "The least chance that the label is wrong"))
def suspect(evidence: Evidence, doubt: float) -> Iterator[Hits]:
    for opinions in opinions_of(evidence.snapshot):
        doubts = opinions.doubts(evidence.whole, evidence.numbers)
        are_boxes = doubts.items.are_boxes
        yield Hits.at(
            (doubts.scores > doubt) & ~doubts.is_settled,
            doubts.records,
            _OF_BOX if are_boxes else _OF_RECORD,
            score=doubts.scores,
            given=doubts.titles(doubts.given),
            suggested=doubts.titles(doubts.suggested),
            suggested_class=np.fromiter(doubts.classes, object)[doubts.suggested],
            **({"object": doubts.items.objects[doubts.positions]} if are_boxes else {}),
        )


def only_of_object(listing: Listing, index: int | None) -> Listing:
    """Keep the findings of the boxes at one position or, with None, those of whole records."""
    if index is None:
        parts = [hits for hits in listing.parts if "object" not in hits.columns]
    else:
        parts = [
            hits.rows(hits.columns["object"] == index) for hits in listing.parts if "object" in hits.columns
        ]
    return Listing(listing.check, listing.severity).plus(parts)


def _suggestion_steps(snapshot: Snapshot, listing: Listing, records: Ints, progress: Progress) -> list[Step]:
    def relabel(editor: Editor, number: int) -> None:
        for hits in listing.parts:
            for row in range(*hits.records.searchsorted([number, number + 1])):
                index = hits.columns["object"].item(row) if "object" in hits.columns else None
                _set_class(editor, index, hits.columns["suggested_class"][row])

    frames = {number: [0] for number in records.tolist()}
    return list(edit_frames(TAKE_SUGGESTION.title, snapshot, frames, relabel, progress).steps)


def _set_class(editor: Editor, index: int | None, class_: ObjectClass) -> None:
    if class_.key is None:
        raise CuratorError("The suggested class has neither an id nor a name.")
    if index is not None:
        editor.set_class([index], class_.key, class_.name)
        return
    editor.set_label(class_.key)
    text = editor.layout.label.text
    if text and text in editor.record and class_.name:  # There may be no label map to take it from.
        editor.set({text: Feature.of_bytes([class_.name])})


TAKE_SUGGESTION = Fix("Take the suggested class", _suggestion_steps, routine=False)
