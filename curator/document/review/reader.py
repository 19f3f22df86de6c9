"""Reading a review file, and taking it into a document."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from curator import schema
from curator.arrays import distinct
from curator.document.confirmation import with_layout
from curator.document.document import Document
from curator.document.edits import Edit
from curator.document.edits_file.placing import Notify
from curator.document.edits_file.reader import EditsReader
from curator.document.guesses import Guesses, guess_rows
from curator.document.references import RecordFinder, Reference
from curator.document.review.layout import adapt_layout
from curator.document.review.stored import FORMAT, SUFFIX, VERSION, MarkedRecord, StoredReview
from curator.document.snapshot import Snapshot
from curator.document.tags import DISMISSED, NOTE, REVIEWED, WHOLE_DATASET, Marks
from curator.errors import CuratorError, naming
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.text import counted, read_text

_HEAD_BYTES = 256


@dataclass(frozen=True)
class Review:
    """A review file's contents, for the records of one dataset."""

    edit: Edit
    marks: Marks
    guesses: Guesses
    layout: Layout | None
    """None if the layout stays as it is."""
    remarks: tuple[str, ...]
    """What did not match, record by record, and whatever else the user should know."""

    def describe(self) -> str:
        """Say how much it brings, as in "edits of 3 records, and marks on 12"."""
        marked = distinct(*self.marks.values())
        return f"edits of {counted(len(self.edit.records), 'record')}, and marks on {(marked >= 0).sum():,}"


def is_review(path: Path) -> bool:
    """Tell a review file by its name, or by how it begins."""
    if path.name.lower().endswith(SUFFIX):
        return True
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return f'"{FORMAT}"'.encode() in file.read(_HEAD_BYTES)
    return False


def read_review(
    path: Path,
    snapshot: Snapshot,
    progress: Progress = SILENT,
    skip_unmatched: bool = False,
    keep_layout: bool = False,
) -> Review:
    """Read a review, and find its records in the snapshot, whose layout should be confirmed.

    Marks without a record are named and left out. Edits without one refuse the review, unless skipped.
    """
    text = read_text(path)
    remarks: list[str] = []
    with naming(path):
        stored, edits = _parse(text)
        layout = snapshot.layout if keep_layout else adapt_layout(stored, snapshot, remarks.append)
    finder = RecordFinder(with_layout(snapshot, layout), progress.part(0, 0.7))
    reader = EditsReader(path, finder, unit="edit", skip_unmatched=skip_unmatched, notify=remarks.append)
    edit = reader.build_edit(enumerate(edits, 1), progress.part(0.7, 1))
    marks, guesses = _place_marks(stored, finder, reader.added_numbers, remarks.append)
    if stored.records and edit.is_empty and not any((records >= 0).any() for records in marks.values()):
        raise CuratorError(
            f"{path} is a review of {stored.dataset:.80}, and none of its records is in "
            f"{snapshot.dataset.name}. {remarks[-1]}"
        )
    return Review(edit, marks, guesses, None if layout is snapshot.layout else layout, tuple(remarks))


def take_review(document: Document, review: Review) -> None:
    """Give a document a review's layout and edits, and add its marks to those that it has."""
    if review.layout:
        document.set_layout(review.layout)
    document.apply(review.edit)
    document.add_marks(review.marks, review.guesses)


def _parse(text: str) -> tuple[StoredReview, list[Any]]:
    table = schema.parse_json(text)
    if not isinstance(table, dict) or table.pop("format", None) != FORMAT:
        raise CuratorError("this is not a review file.")
    version = table.pop("version", None)
    if version not in range(1, VERSION + 1):
        raise CuratorError(f"this has format version {version!s:.20}, and this Curator reads 1 to {VERSION}.")
    edits = table.pop("edits", [])
    if not isinstance(edits, list):
        raise CuratorError("“edits” must be a list.")
    stored = schema.from_plain(StoredReview, table)
    for marked in stored.records:
        if not all(len(each.xyxy) == 4 and np.isfinite(each.xyxy).all() for each in marked.model_objects):
            raise CuratorError(
                f"in record {marked.record}, “model_objects.xyxy” must be four finite numbers."
            )
    return stored, edits


def _place_marks(
    stored: StoredReview, finder: RecordFinder, added: Mapping[int, int], notify: Notify
) -> tuple[Marks, Guesses]:
    """Find the marked records. `added` gives the numbers of those that the review itself adds."""
    references = [Reference(marked.record, marked.identity) for marked in stored.records]
    placement = finder.find([each for each in dict.fromkeys(references) if each.record not in added])
    records_of = defaultdict(list)
    places: list[tuple[float, ...]] = []
    for check in stored.dismissed:
        records_of[DISMISSED + check].append(WHOLE_DATASET)
    for marked, reference in zip(stored.records, references, strict=True):
        number = added.get(marked.record, placement.numbers.get(reference))
        if number is not None:
            for tag in _tags_of(marked):
                records_of[tag].append(number)
            places += [(number, each.frame, *each.xyxy) for each in marked.model_objects]

    changed = sum(finder.has_changed(*place) for place in placement.numbers.items())
    if changed:
        notify(f"Marks were put on {counted(changed, 'record')} that the reviewer saw with other features.")
    for missing in placement.describe_missing():
        notify(f"Marks were left out: {missing}.")
    marks = {
        tag.encode(errors="replace").decode(): distinct(np.array(records, np.int64))
        for tag, records in records_of.items()
    }
    rows = guess_rows(places)
    batch_id = zlib.crc32(rows.tobytes())  # So that importing a review twice adds nothing.
    return marks, {batch_id: rows} if places else {}


def _tags_of(marked: MarkedRecord) -> Iterator[str]:
    yield from marked.tags
    yield from (DISMISSED + check for check in marked.dismissed)
    if marked.reviewed:
        yield REVIEWED
    if marked.note:
        yield NOTE + marked.note
