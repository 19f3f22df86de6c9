"""Moving the lines of an edits file to the records that they mean."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from curator.document.edits_file.lines import Line
from curator.document.references import Placement, RecordFinder, Reference
from curator.errors import CuratorError, Remedy
from curator.text import counted, first_few

Notify = Callable[[str], object]
"""Takes a sentence that the user should see, though the work goes on."""


class NumberedLine(NamedTuple):
    """One edit, with its place in the file."""

    position: int
    record: int
    op: str
    line: Line
    reference: Reference | None
    """None for a line that goes by its record's number alone."""


def place_lines(
    lines: Sequence[NumberedLine], finder: RecordFinder, skip_unmatched: bool, notify: Notify
) -> list[NumberedLine]:
    """Give the lines their records' numbers in this data. Edits that are made already are left out.

    An edit is only made on a record that is exactly as the file's writer had it.
    """
    references = list(dict.fromkeys(line.reference for line in lines if line.reference))
    if not references:
        return list(lines)
    placement = finder.find(references)
    dropping = {line.reference for line in lines if line.op == "drop"}
    done = set()
    for reference, number in list(placement.numbers.items()):
        if finder.current_content(number) == reference.fingerprint.edited != "":
            done.add(reference)
        elif reason := _conflict(finder, reference, number, reference in dropping):
            placement.reject(reference, reason)

    name = finder.snapshot.dataset.name
    if placement.missing and not skip_unmatched:
        raise _refusal(placement, name)
    moved = sum(reference.record != number for reference, number in placement.numbers.items())
    bare = next((line for line in lines if line.reference is None), None)
    if bare and (moved or placement.missing):
        raise CuratorError(
            f"the edits were made on other data than {name}, and that of record {bare.record} "
            "has no “identity” to find its record by."
        )
    for missing in placement.describe_missing():
        notify(f"Edits were left out: {missing}.")
    if moved:
        notify(f"The edits of {counted(moved, 'record')} were matched to other record numbers.")
    if done:
        notify(f"The edits of {counted(len(done), 'record')} had been made already.")

    placed = []
    for line in lines:
        if line.reference is None:
            placed.append(line)
        elif line.reference in placement.numbers and (line.reference not in done or line.op == "drop"):
            placed.append(line._replace(record=placement.numbers[line.reference]))
    return placed


def _conflict(finder: RecordFinder, reference: Reference, number: int, is_dropped: bool) -> str | None:
    """Say why the record that was found cannot take the file's edits, if it cannot."""
    if finder.has_changed(reference, number):
        return "has changed since"
    if finder.current_content(number) != reference.fingerprint.content:
        return "has other unsaved edits here"
    if is_dropped and not finder.has_same_copies(reference, number):
        return "cannot be told from its copies"
    return None


def _refusal(placement: Placement, dataset_name: str) -> CuratorError:
    total = len(placement.numbers) + len(placement.missing)
    problem = (
        f"the edits of {len(placement.missing):,} of {counted(total, 'record')} do not fit {dataset_name}: "
        f"{first_few(placement.describe_missing(), 10)}."
    )
    if not placement.numbers:
        return CuratorError(f"{problem} They were made on other data, or are saved already.")
    return CuratorError(f"{problem} The others can be applied without them.", remedy=Remedy.SKIP_UNMATCHED)
