"""Tags on records. They live in the journal, never in the data."""

from collections.abc import Mapping

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.document.renumbering import Renumber

Marks = Mapping[str, Ints]
"""For each tag, its records in order. Curator's own tags are among them."""

REVIEWED = "reviewed"
"""The tag that marks a record as looked at."""
DISMISSED = "dismissed: "
"""Begins the tag of the records whose findings of one check the user has dismissed."""


def user_tags(marks: Marks) -> Marks:
    """Return the tags that the user named."""
    return {
        tag: records for tag, records in marks.items() if tag != REVIEWED and not tag.startswith(DISMISSED)
    }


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
