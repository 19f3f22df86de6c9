"""The lines that add records: writing them, and telling whether they fit the data at hand."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from curator import schema
from curator.dataset.appending import obstacle_to_adding
from curator.dataset.identities import content_digest
from curator.document.edits import Step
from curator.document.edits_file.lines import ADD, Line
from curator.document.edits_file.placing import Notify
from curator.document.operations import Add
from curator.document.references import RecordFinder
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, Malformed, Remedy
from curator.text import counted

_NEIGHBOURS = 3


@dataclass(frozen=True)
class AddedRecord:
    """The keys of an `add` line, beside `op`."""

    record: int
    payload: str
    """In Base64."""
    name: str = ""
    beside: tuple[str, ...] = ()
    """The digests of a few records of the data that it was added to."""
    copies: int = 0
    """How many equal records that data had before. More than these tell that it has been added already."""

    @classmethod
    def of_line(cls, line: Line, snapshot: Snapshot) -> "AddedRecord":
        """Read a line. Refuses one whose payload is not the dataset's message."""
        added = schema.from_plain(cls, {key: line[key] for key in cls.__annotations__ if key in line})
        message = snapshot.dataset.message
        try:
            message.decode(added.data)
        except (ValueError, Malformed):
            raise CuratorError(f"“payload” is no {message.title} in Base64.") from None
        return added

    @property
    def data(self) -> bytes:
        return base64.b64decode(self.payload, validate=True)


@dataclass
class PlacedAdditions:
    """What a file's `add` lines come to in the data at hand."""

    steps: tuple[Step, ...] = ()
    numbers: dict[int, int] = field(default_factory=dict)
    """By its number in the file, each record's number here."""


def add_lines(finder: RecordFinder) -> Iterator[Line]:
    """Yield a line for each added record that is kept, with its edits."""
    snapshot = finder.snapshot
    kept = _kept_additions(snapshot)
    if not kept:
        return
    known = [each for each in finder.identities if each.content]
    neighbours = known[:: len(known) // _NEIGHBOURS + 1]
    beside = tuple(each.image or each.content for each in neighbours)
    copies = Counter(each.content for each in known)
    for number, name in kept.items():
        content = content_digest(snapshot.record(number))
        payload = base64.b64encode(snapshot.payload(number)).decode()
        added = AddedRecord(number, payload, name, beside, copies[content])
        copies[content] += 1
        yield {"record": number, "op": ADD, **schema.to_plain(added)}


def place_additions(
    records: Sequence[AddedRecord], finder: RecordFinder, skip_unmatched: bool, notify: Notify
) -> PlacedAdditions:
    """Put the records after the last one. Those that have been added already are left out."""
    if not records:
        return PlacedAdditions()
    snapshot = finder.snapshot
    if obstacle := _find_obstacle(records, finder):
        if not skip_unmatched:
            raise CuratorError(obstacle, remedy=Remedy.SKIP_UNMATCHED)
        notify(f"Left out {counted(len(records), 'added record')}: {obstacle}")
        return PlacedAdditions()
    contents = {number: each.content for number, each in enumerate(finder.identities)}
    contents |= {number: content_digest(snapshot.record(number)) for number in _kept_additions(snapshot)}
    copies = Counter(contents.values())
    number_of = {content: number for number, content in contents.items()}
    placed = PlacedAdditions()
    new: list[AddedRecord] = []
    for added in records:
        content = content_digest(snapshot.dataset.decode(added.data))
        if copies[content] <= max(added.copies, 0):
            copies[content] += 1
            number_of[content] = len(snapshot) + len(new)
            new.append(added)
        placed.numbers[added.record] = number_of[content]
    if len(new) < len(records):
        notify(f"{counted(len(records) - len(new), 'record')} had been added already.")
    if new:
        operation = Add(tuple(each.data for each in new), tuple(each.name for each in new))
        placed.steps = (Step(np.arange(len(new)) + len(snapshot), operation),)
    return placed


def _find_obstacle(records: Sequence[AddedRecord], finder: RecordFinder) -> str | None:
    dataset = finder.snapshot.dataset
    if obstacle := obstacle_to_adding(dataset):
        return obstacle
    known = {digest for each in finder.identities for digest in (each.image, each.content)}
    if any(added.beside and known.isdisjoint(added.beside) for added in records):
        return f"its records were added to other data than {dataset.name}."
    return None


def _kept_additions(snapshot: Snapshot) -> dict[int, str]:
    """Return the file name of each unsaved added record that is not dropped, by its number."""
    if not snapshot.added_count:
        return {}
    edits = snapshot.history.unsaved_additions
    names = (name for edit in edits for each in edit.additions for name in each.names)
    numbered = enumerate(names, len(snapshot.dataset))
    return {number: name for number, name in numbered if not snapshot.is_dropped(number)}
