"""Reading an edits file as one edit."""

import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from curator.dataset.identities import content_digest
from curator.document.edits import Edit, Step
from curator.document.edits_file import lines
from curator.document.edits_file.additions import AddedRecord, place_additions
from curator.document.edits_file.placing import Notify, NumberedLine, place_lines
from curator.document.operations import Drop, Operation, SetFeatures
from curator.document.recent_payloads import RecentPayloads
from curator.document.references import RecordFinder, Reference
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, Remedy, naming
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.messages import Feature, Record, changed
from curator.text import read_text

_CACHE_BYTES = 8 << 20


def read_edits(
    path: Path,
    snapshot: Snapshot,
    progress: Progress = SILENT,
    layout: Callable[[], Layout] | None = None,
    skip_unmatched: bool = False,
    notify: Notify = warnings.warn,
) -> Edit:
    """Read the whole file as one edit. A bad line refuses all of it, as does a record that is not found.

    `layout` gives one in the place of the snapshot's. It is called only if a line edits objects.
    """
    text = read_text(path)
    if not text.strip():
        raise CuratorError(f"{path} is empty.")
    finder = RecordFinder(snapshot, progress.part(0, 0.5))
    reader = EditsReader(path, finder, "line", skip_unmatched, notify, layout)
    return reader.build_edit(_parse_lines(path, text), progress.part(0.5, 1))


def _parse_lines(path: Path, text: str) -> Iterator[tuple[int, object]]:
    for position, line in enumerate(text.split("\n"), 1):
        if line.strip():
            with naming(f"{path}, line {position}"):
                parsed = lines.parse_line(line)
            yield position, parsed


class EditsReader:
    """Turns lines into steps, each on the record as the lines before it left it.

    `unit` is what a refusal calls one of them, such as "line".
    """

    def __init__(
        self,
        path: Path,
        finder: RecordFinder,
        unit: str,
        skip_unmatched: bool,
        notify: Notify,
        layout: Callable[[], Layout] | None = None,
    ) -> None:
        snapshot = finder.snapshot
        self._path = path
        self._finder = finder
        self._unit = unit
        self._skip_unmatched = skip_unmatched
        self._notify = notify
        self._snapshot = snapshot
        self._layout: Callable[[], Layout] = cache(layout or (lambda: snapshot.layout))
        self._message = snapshot.dataset.message
        self._operations: dict[int, list[Operation]] = {}
        self._payloads = RecentPayloads(_CACHE_BYTES)
        self._added: list[AddedRecord] = []
        self.added_numbers: dict[int, int] = {}
        """Once the edit is built, the number here of each record that the file adds, by that in the file."""

    def build_edit(self, parsed: Iterable[tuple[int, object]], progress: Progress) -> Edit:
        """Make one edit of parsed lines, each after its position in the file."""
        checked = list(self._check(parsed))
        with naming(self._path):
            placed = place_lines(checked, self._finder, self._skip_unmatched, self._notify)
            additions = place_additions(self._added, self._finder, self._skip_unmatched, self._notify)
        self.added_numbers = additions.numbers
        steps = tuple(map(self._build_step, self._group_lines(progress.over(placed))))
        for entry in placed:
            if entry.op == "mirror":
                self._require_same_mirror(entry)
        return Edit(f"Apply {self._path.name}", (*additions.steps, *steps))

    def _group_lines(self, entries: Iterable[NumberedLine]) -> Iterator[list[NumberedLine]]:
        """Yield the lines of each step.

        SSD's lists can only change their length together. So where features are fixed, lines in a row that
        set or remove those of one record are one step.
        """

        def step_key(entry: NumberedLine) -> tuple[int, int | None]:
            joins = entry.op in ("set", "remove") and not self._message.has_free_features
            return entry.record, None if joins else entry.position

        return (list(group) for _, group in itertools.groupby(entries, step_key))

    def _build_step(self, group: list[NumberedLine]) -> Step:
        number = group[0].record
        if group[0].op in lines.DROP_OPS:
            return Step.on(number, Drop(group[0].op == "drop"))
        with self._naming(*group):
            payload = self._payload(number)
        record = self._snapshot.dataset.decode(payload)
        operation = self._operation(group[0], record) if len(group) == 1 else self._join(group, record)
        with self._naming(*group):
            self._payloads.put(number, operation.apply(self._message, payload))
        self._operations.setdefault(number, []).append(operation)
        return Step.on(number, operation)

    def _check(self, parsed: Iterable[tuple[int, object]]) -> Iterator[NumberedLine]:
        """Yield the lines that edit records, set aside those that add one, and tell of unknown keys."""
        dataset = self._snapshot.dataset
        unread: dict[str, int] = {}
        for position, value in parsed:
            with naming(f"{self._path}, {self._unit} {position}"):
                line = lines.require_object(value)
                if lines.is_version(line):
                    continue
                number, op = lines.record_and_op(line)
                for key in lines.unread_keys(line):
                    unread.setdefault(key, position)
                if op == lines.ADD:
                    self._added.append(AddedRecord.of_line(line, self._snapshot))
                    continue
                reference = Reference.from_json(number, line["identity"]) if "identity" in line else None
                if reference is None:
                    dataset.index(until=number + 1 if number >= 0 else None)
                    dataset.locate(number)
            yield NumberedLine(position, number, op, line, reference)
        for key, position in unread.items():
            where = f"{self._path}, {self._unit} {position}"
            self._notify(f"{where}: “{key:.60}” is no key of an edit, and is ignored.")

    def _require_same_mirror(self, entry: NumberedLine) -> None:
        """Refuse a mirror that comes out otherwise than where the file was written, by another layout."""
        expected = entry.reference.fingerprint.edited if entry.reference else ""
        if (
            expected
            and content_digest(self._snapshot.dataset.decode(self._payload(entry.record))) != expected
        ):
            with self._naming(entry):
                raise CuratorError(
                    "mirroring gives another record here than where the file was written. "
                    "Use the layout that its writer had.",
                    remedy=Remedy.CHOOSE_LAYOUT,
                )

    def _payload(self, number: int) -> bytes:
        """Return a record as the lines so far have left it. Only the latest are kept: they hold images."""
        payload = self._payloads.get(number)
        if payload is None:
            payload = self._snapshot.payload(number)
            for operation in self._operations.get(number, ()):
                payload = operation.apply(self._message, payload)
        return payload

    def _operation(self, entry: NumberedLine, record: Record) -> Operation:
        if entry.op in lines.FEATURE_OPS:
            with self._naming(entry):
                return lines.FEATURE_OPS[entry.op](entry.line, record)
        layout = self._layout()  # A refusal here is not the line's fault.
        with self._naming(entry):
            return lines.object_operation(entry.line, record, layout)

    def _join(self, group: list[NumberedLine], record: Record) -> Operation:
        """Make one operation of several lines that set or remove features."""
        changes: dict[str, Feature | None] = {}
        for entry in group:
            changes.update(self._operation(entry, changed(record, changes)).written)
        return SetFeatures(changes)

    def _naming(self, *entries: NumberedLine) -> AbstractContextManager[None]:
        first = entries[0].position
        last = entries[-1].position
        where = f"{self._unit} {first}" if first == last else f"{self._unit}s {first} to {last}"
        return naming(f"{self._path}, {where}")
