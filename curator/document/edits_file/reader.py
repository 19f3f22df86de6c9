"""Reading an edits file as one edit."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from curator.document.edits import Edit, Step
from curator.document.edits_file import lines
from curator.document.operations import Drop, Operation, SetFeatures
from curator.document.recent_payloads import RecentPayloads
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, naming
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.messages import Feature, Record, changed
from curator.text import read_text

_CACHE_BYTES = 8 << 20


class _NumberedLine(NamedTuple):
    position: int
    """The line's number in the file."""
    record: int
    op: str
    line: lines.Line


def read_edits(
    path: Path, snapshot: Snapshot, progress: Progress = SILENT, layout: Callable[[], Layout] | None = None
) -> Edit:
    """Read the whole file as one edit. A bad line refuses all of it.

    `layout` gives one in the place of the snapshot's. It is called only if a line edits objects.
    """
    text = read_text(path)
    if not text.strip():
        raise CuratorError(f"{path} is empty.")
    builder = _StepBuilder(path, snapshot, cache(layout) if layout else lambda: snapshot.layout)
    groups = builder.group_lines(progress.over(text.split("\n")))
    return Edit(f"Apply {path.name}", tuple(map(builder.build_step, groups)))


class _StepBuilder:
    """Turns lines into steps, each on the record as the lines before it left it."""

    def __init__(self, path: Path, snapshot: Snapshot, layout: Callable[[], Layout]) -> None:
        self._path = path
        self._snapshot = snapshot
        self._layout = layout
        self._message = snapshot.dataset.message
        self._operations: dict[int, list[Operation]] = {}
        self._payloads = RecentPayloads(_CACHE_BYTES)

    def group_lines(self, texts: Iterable[str]) -> Iterator[list[_NumberedLine]]:
        """Yield the lines of each step.

        SSD's lists can only change their length together. So where features are fixed, lines in a row that
        set or remove those of one record are one step.
        """

        def step_key(entry: _NumberedLine) -> tuple[int, int | None]:
            joins = entry.op in ("set", "remove") and not self._message.has_free_features
            return entry.record, None if joins else entry.position

        return (list(group) for _, group in itertools.groupby(self._parse(texts), step_key))

    def build_step(self, group: list[_NumberedLine]) -> Step:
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

    def _parse(self, texts: Iterable[str]) -> Iterator[_NumberedLine]:
        dataset = self._snapshot.dataset
        for position, text in enumerate(texts, 1):
            if not text.strip():
                continue
            with naming(f"{self._path}, line {position}"):
                line = lines.parse_line(text)
                if lines.is_version(line):
                    continue
                number, op = lines.record_and_op(line)
                dataset.index(until=number + 1 if number >= 0 else None)
                dataset.locate(number)
            yield _NumberedLine(position, number, op, line)

    def _payload(self, number: int) -> bytes:
        """Return a record as the lines so far have left it. Only the latest are kept: they hold images."""
        payload = self._payloads.get(number)
        if payload is None:
            payload = self._snapshot.payload(number)
            for operation in self._operations.get(number, ()):
                payload = operation.apply(self._message, payload)
        return payload

    def _operation(self, entry: _NumberedLine, record: Record) -> Operation:
        if entry.op in lines.FEATURE_OPS:
            with self._naming(entry):
                return lines.FEATURE_OPS[entry.op](entry.line, record)
        layout = self._layout()  # A refusal here is not the line's fault.
        with self._naming(entry):
            return lines.object_operation(entry.line, record, layout)

    def _join(self, group: list[_NumberedLine], record: Record) -> Operation:
        """Make one operation of several lines that set or remove features."""
        changes: dict[str, Feature | None] = {}
        for entry in group:
            changes.update(self._operation(entry, changed(record, changes)).written)
        return SetFeatures(changes)

    def _naming(self, *entries: _NumberedLine) -> AbstractContextManager[None]:
        first = entries[0].position
        last = entries[-1].position
        where = f"line {first}" if first == last else f"lines {first} to {last}"
        return naming(f"{self._path}, {where}")
