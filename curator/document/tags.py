"""Tags and notes on records. They live in the journal, never in the data."""

from collections.abc import Mapping

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.document.renumbering import Renumber

Marks = Mapping[str, Ints]
"""For each tag, its records in order. Curator's own tags are among them."""

REVIEWED = "reviewed"
"""The tag that marks a record as looked at."""
MODEL_LABELLED = "model-labelled"
"""The tag of the records in which a model's guess was accepted."""
DISMISSED = "dismissed: "
"""Begins the tag of the records whose findings of one check the user has dismissed."""
NOTE = "\tnote: "
"""Begins the tag of the records that have one note. The tab keeps it apart from any tag that is typed."""
WHOLE_DATASET = -1
"""Stands for a record's number where a finding, or its dismissal, is about no record."""


def is_user_tag(tag: str) -> bool:
    return tag != REVIEWED and not tag.startswith((DISMISSED, NOTE))


def user_tags(marks: Marks) -> Marks:
    """Return the tags that the user named."""
    return {tag: records for tag, records in marks.items() if is_user_tag(tag)}


def dismissals(marks: Marks) -> dict[str, Ints]:
    """Return, for each check, the records whose findings the user has dismissed."""
    return {
        tag.removeprefix(DISMISSED): records for tag, records in marks.items() if tag.startswith(DISMISSED)
    }


def notes_of(marks: Marks) -> dict[int, str]:
    """Return the note of each record that has one. Those of several people are joined."""
    notes: dict[int, str] = {}
    for tag in sorted(tag for tag in marks if tag.startswith(NOTE)):
        text = tag.removeprefix(NOTE)
        for number in marks[tag].tolist():
            notes[number] = f"{notes[number]} | {text}" if number in notes else text
    return notes


def with_note(marks: Marks, records: Ints, text: str) -> Marks:
    """Return the marks with this note in the place of the records' own. An empty one removes those."""
    noted = set(records.tolist())
    for tag in [tag for tag in marks if tag.startswith(NOTE) and not noted.isdisjoint(marks[tag].tolist())]:
        marks = with_tag(marks, tag, records, on=False)
    return with_tag(marks, NOTE + text, records, on=True) if text else marks


def with_tag(marks: Marks, tag: str, records: Ints, on: bool) -> Marks:
    """Return the marks with a tag put on these records, or taken off."""
    old = marks.get(tag, NO_INTS)
    new = distinct(old, records) if on else old[~np.isin(old, records)]
    return _without_empty({**marks, tag: new})


def unite_marks(one: Marks, other: Marks) -> Marks:
    return {tag: distinct(one.get(tag, NO_INTS), other.get(tag, NO_INTS)) for tag in {**one, **other}}


def renumber_marks(marks: Marks, renumber: Renumber) -> Marks:
    return _without_empty({tag: np.sort(renumber(records)) for tag, records in marks.items()})


def _without_empty(marks: Marks) -> Marks:
    return {tag: records for tag, records in marks.items() if len(records)}
