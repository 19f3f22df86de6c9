"""Which photo each edited or tagged record of an annotation set is, so that the journal can follow it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import Ints, distinct
from curator.dataset import Dataset
from curator.dataset.made_up import MadeUpSource
from curator.document.journal.contents import Contents
from curator.text import counted, first_few

if TYPE_CHECKING:  # Opening a dataset must not wait for pyarrow.
    from curator.dataset.identities import Identity


@dataclass(frozen=True)
class Followed:
    """A journal's contents, renumbered for a set that has changed."""

    contents: Contents
    notices: list[str]
    records_changed: bool
    """Whether an edited photo, or its annotation, is no longer what the edits were made on."""


def records_named(contents: Contents) -> Ints:
    """Return the records that any edit or tag is about."""
    edits = contents.history.edits
    return distinct(edits.records_between(0, len(edits)), contents.history.orphaned, *contents.marks.values())


def with_roster(contents: Contents, dataset: Dataset) -> Contents:
    """Add to the roster the records that it lacks. Only an annotation set has one."""
    source = dataset.sources[0]
    if not isinstance(source, MadeUpSource):
        return contents
    count = len(source)
    new = [each for each in records_named(contents).tolist() if each < count and each not in contents.roster]
    if not new:
        return contents
    return replace(contents, roster={**contents.roster, **{each: source.photo_key(each) for each in new}})


def follow_photos(contents: Contents, dataset: Dataset) -> Followed | None:
    """Renumber the contents by the roster. None if that does not name every record."""
    source = dataset.sources[0]
    numbers = records_named(contents).tolist()
    if not isinstance(source, MadeUpSource) or not all(number in contents.roster for number in numbers):
        return None
    from curator.dataset.identities import Identity

    dataset.index()
    # No name is given, as a namesake in another folder is another photo.
    old = {number: contents.roster[number] for number in numbers}
    wanted = {number: Identity(key=each.path, content=each.digest) for number, each in old.items()}
    present = map(source.photo_key, range(len(source)))
    return follow(contents, wanted, [Identity(key=each.path, content=each.digest) for each in present])


def follow(contents: Contents, wanted: Mapping[int, Identity], found: list[Identity]) -> Followed:
    """Move edits and tags from the `wanted` records, by their old numbers, to the same among `found`."""
    from curator.dataset.identities import UNMATCHED, match_identities

    matches = match_identities(list(wanted.values()), found).numbers.tolist()
    moves = {old: new for old, new in zip(wanted, matches, strict=True) if new != UNMATCHED}

    def renumber(numbers: Ints) -> Ints:
        return np.array([moves[number] for number in numbers.tolist() if number in moves], np.int64)

    notices = []
    if any(old != new for old, new in moves.items()):
        notices.append("Photos were added or removed. Earlier edits and tags follow their photos.")
    if gone := [identity.title for number, identity in wanted.items() if number not in moves]:
        notices.append(
            f"The edits and tags of {counted(len(gone), 'photo')} that the set no longer has are left out: "
            f"{first_few(gone)}."
        )
    edited = [number for number in contents.history.touched.tolist() if number in moves]
    is_changed = any(wanted[number].content != found[moves[number]].content for number in edited)
    roster = {moves[number]: key for number, key in contents.roster.items() if number in moves}
    return Followed(replace(contents.with_numbers(renumber), roster=roster), notices, is_changed)
