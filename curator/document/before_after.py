"""What an edit does to records, as lines of text to show."""

from collections.abc import Iterator
from typing import NamedTuple

from curator.arrays import holds
from curator.document.edits import Edit
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.messages import differences
from curator.messages.values import summary
from curator.text import counted


class Difference(NamedTuple):
    """One thing that an edit changes: a record's feature, or whether the record is dropped."""

    record: str
    feature: str
    before: str
    after: str


def list_differences(edit: Edit, before: Snapshot, after: Snapshot, most_records: int) -> list[Difference]:
    """Compare an edit's first records in the snapshots around it. A last line counts the others."""
    lines = []
    for number in edit.records[:most_records].tolist():
        if holds(edit.added_records, number):
            lines.append(Difference(str(number), "", "", "added"))
            continue
        if before.is_dropped(number) != after.is_dropped(number):
            lines.append(Difference(str(number), "", _fate(before, number), _fate(after, number)))
        if edit.rewrites:
            lines += _compare_features(before, after, number)
    others = len(edit.records) - most_records
    if others > 0:
        lines.append(Difference("…", f"and {counted(others, 'more record')}", "", ""))
    return lines


def _fate(snapshot: Snapshot, number: int) -> str:
    return "dropped" if snapshot.is_dropped(number) else "kept"


def _compare_features(before: Snapshot, after: Snapshot, number: int) -> Iterator[Difference]:
    try:
        old = before.record(number)
        new = after.record(number)
    except CuratorError as error:
        yield Difference(str(number), "(cannot be read)", str(error), "")
        return
    for name in differences(old, new):
        yield Difference(str(number), name, summary(old.get(name)), summary(new.get(name)))
