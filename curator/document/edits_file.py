"""Edits as JSON Lines, for scripts and for passing changes on."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from curator.document.edits import Edit, Step
from curator.document.operations import Drop, Operation, Rename, SetFeatures
from curator.document.recent_payloads import RecentPayloads
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, explaining, naming
from curator.jobs import SILENT, Progress
from curator.layouts import Editor, Frame
from curator.layouts.image import image_edits
from curator.messages import Feature, Kind, Message, Record, changed, differences
from curator.messages.values import from_json, to_json
from curator.text import read_text

VERSION = 1
Line = Mapping[str, Any]
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Entry(NamedTuple):
    position: int
    """The line's number."""
    record: int
    op: str
    line: Line


def read_edits(path: Path, snapshot: Snapshot, progress: Progress = SILENT) -> Edit:
    """The whole file as one edit. A bad line refuses all of it."""
    if not (whole := read_text(path)).strip():
        raise CuratorError(f"{path} is empty.")
    reader = _Reader(path, snapshot)
    steps = map(reader.step, reader.groups(progress.over(whole.split("\n"))))
    return Edit(f"Apply {path.name}", tuple(steps))


def write_edits(path: Path, snapshot: Snapshot, progress: Progress = SILENT) -> int:
    """Write what turns the sources into the snapshot. Returns the number of edits."""
    lines = [json.dumps(line) + "\n" for line in _pending_lines(snapshot, progress)]
    with explaining(f"write {path}"):
        path.write_text("".join([json.dumps({"version": VERSION}) + "\n", *lines]), "utf-8")
    return len(lines)


def _pending_lines(snapshot: Snapshot, progress: Progress) -> Iterator[Line]:
    dataset = snapshot.dataset
    for number in progress.over(snapshot.changed.tolist()):
        before = dataset.decode(dataset.payload(number))
        after = snapshot.record(number)
        yield from ({"record": number, **line} for line in _lines_between(before, after, dataset.message))
    yield from ({"record": number, "op": "drop"} for number in snapshot.dropped.tolist())


def _lines_between(before: Record, after: Record, message: Message) -> Iterator[Line]:
    changes = {name: new for name, new in differences(before, after).items() if name not in message.derived}
    removed = [name for name, feature in changes.items() if feature is None]
    for old in removed if message.has_free_features else []:
        new = next((name for name in changes if name not in before and after[name] == before[old]), None)
        if new is not None:
            del changes[old], changes[new]
            yield {"op": "rename", "feature": old, "to": new}
    for name, feature in changes.items():
        if feature is None:
            yield {"op": "remove", "feature": name}
        else:
            line = {"op": "set", "feature": name, "kind": feature.kind.value, "values": to_json(feature)}
            yield line if feature.steps is None else {**line, "steps": feature.steps}


class _Reader:
    """Turns lines into steps, each on the record as the lines before it left it."""

    def __init__(self, path: Path, snapshot: Snapshot) -> None:
        self._path = path
        self._snapshot = snapshot
        self._message = snapshot.dataset.message
        self._operations: dict[int, list[Operation]] = {}
        self._payloads = RecentPayloads()

    def groups(self, texts: Iterable[str]) -> Iterator[list[_Entry]]:
        """The lines of each step.

        SSD's lists can only change their length together. So where features are fixed, lines in a row that
        set or remove those of one record are one step.
        """

        def key(entry: _Entry) -> tuple[int, int | None]:
            joins = entry.op in ("set", "remove") and not self._message.has_free_features
            return entry.record, None if joins else entry.position

        return (list(group) for _, group in itertools.groupby(self._entries(texts), key))

    def step(self, group: list[_Entry]) -> Step:
        entry = group[0]
        if entry.op in _DROP_OPS:
            return Step.on(entry.record, Drop(entry.op == "drop"))
        with self._naming(*group):
            payload = self._payload(entry.record)
        record = self._snapshot.dataset.decode(payload)
        operation = self._operation(entry, record)
        for later in group[1:]:
            assert isinstance(operation, SetFeatures)
            more = self._operation(later, changed(record, operation.changes))
            assert isinstance(more, SetFeatures)
            operation = SetFeatures({**operation.changes, **more.changes})
        with self._naming(*group):
            self._payloads.put(entry.record, operation.apply(self._message, payload))
        self._operations.setdefault(entry.record, []).append(operation)
        return Step.on(entry.record, operation)

    def _payload(self, number: int) -> bytes:
        """A record as the lines so far have left it. Only the latest are kept, since they hold images."""
        payload = self._payloads.get(number)
        if payload is None:
            payload = self._snapshot.payload(number)
            for operation in self._operations.get(number, ()):
                payload = operation.apply(self._message, payload)
        return payload

    def _entries(self, texts: Iterable[str]) -> Iterator[_Entry]:
        dataset = self._snapshot.dataset
        for position, text in enumerate(texts, 1):
            with naming(f"{self._path}, line {position}"):
                if not text.strip() or _is_version(line := _parse(text)):
                    continue
                number = _integer(line, "record")
                op = _get(line, "op", str, "text")
                if op not in _OPS:
                    raise CuratorError(f"“{op}” is no op. The ops are {', '.join(_OPS)}.")
                dataset.index(until=number + 1 if number >= 0 else None)
                dataset.locate(number)
            yield _Entry(position, number, op, line)

    def _operation(self, entry: _Entry, record: Record) -> Operation:
        line = entry.line
        with self._naming(entry):
            if entry.op in _FEATURE_OPS:
                return _FEATURE_OPS[entry.op](line, record)
            wanted = _integer(line, "frame") if "frame" in line else 0
            frame = Frame(self._snapshot.layout, record, max(wanted, 0))
            if frame.number != wanted:
                raise CuratorError(f"There is no frame {wanted}: the record has {frame.count}.")
            editor = Editor(frame)
            _OBJECT_OPS[entry.op](line, editor)
            return SetFeatures(editor.changes)

    def _naming(self, *entries: _Entry) -> AbstractContextManager[None]:
        first = entries[0].position
        last = entries[-1].position
        lines = f"line {first}" if first == last else f"lines {first} to {last}"
        return naming(f"{self._path}, {lines}")


def _parse(text: str) -> Line:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too large")
        raise CuratorError(f"this is not JSON ({cause}). Put one edit on each line.") from None
    if not isinstance(line, dict):
        raise CuratorError('each line must be one object, such as {"record": 7, "op": "drop"}.')
    return line


def _is_version(line: Line) -> bool:
    if line.keys() != {"version"}:
        return False
    if line["version"] != VERSION:
        raise CuratorError(f"this has format version {line['version']}, and this Curator reads {VERSION}.")
    return True


def _get(line: Line, key: str, kind: Any, wanted: str) -> Any:
    if key not in line:
        raise CuratorError(f"“{key}” is missing.")
    if not isinstance(line[key], kind) or isinstance(line[key], bool):
        raise CuratorError(f"“{key}” must be {wanted}, not {json.dumps(line[key]):.60}.")
    if isinstance(line[key], str) and _SURROGATE.search(line[key]):
        raise CuratorError(f"“{key}” is not valid text.")
    return line[key]


def _integer(line: Line, key: str) -> int:
    value = _get(line, key, int | float, "a whole number")
    if not abs(value) < 2**63 or value != int(value):
        raise CuratorError(f"“{key}” must be a whole number, not {value!s:.60}.")
    return int(value)


def _coordinates(line: Line, key: str, count: int) -> list[float]:
    values = _get(line, key, list, f"a list of {count} numbers")
    are_finite = all(type(value) in (int, float) and abs(value) < 1e30 for value in values)
    if len(values) != count or not are_finite:
        raise CuratorError(f"“{key}” must be a list of {count} numbers, not {json.dumps(values):.60}.")
    return list(map(float, values))


def _class(line: Line) -> tuple[int | None, str | None]:
    return (
        _integer(line, "label") if line.get("label") is not None else None,
        _get(line, "name", str, "text") if line.get("name") is not None else None,
    )


def _set_class(line: Line, editor: Editor) -> None:
    label, name = _class(line)
    class_ = _get(line, "name", str, "text") if label is None else label
    editor.set_class([_integer(line, "box")], class_, name)


def _set(line: Line, record: Record) -> Operation:
    name = _get(line, "feature", str, "text")
    values = _get(line, "values", list, "a list")
    old = record.get(name)
    kind: Kind | None = old.kind if old is not None and old.kind is not Kind.NONE else None
    if "kind" in line:
        if line["kind"] not in list(Kind):
            raise CuratorError(f"“kind” must be one of {', '.join(Kind)}.")
        kind = Kind(line["kind"])
    dtype = old.values.dtype if old is not None and old.kind is Kind.FLOAT else np.float32
    with naming(name):
        new = from_json(values, kind, dtype)
        steps = line.get("steps", old.steps if old is not None else None)
        if steps is not None:
            valid = isinstance(steps, list | tuple) and all(type(step) is int and step >= 0 for step in steps)
            if not valid or sum(steps) != len(new):
                raise CuratorError("“steps” must list how many of the values each step holds.")
            new = Feature(new.kind, new.values, tuple(steps))
    return SetFeatures({name: new})


def _existing(line: Line, record: Record) -> str:
    name: str = _get(line, "feature", str, "text")
    if name not in record:
        raise CuratorError(f"the record has no feature “{name}”.")
    return name


def _rename(line: Line, record: Record) -> Operation:
    new = _get(line, "to", str, "text")
    if new in record:
        raise CuratorError(f"the record already has a feature “{new}”.")
    return Rename(_existing(line, record), new)


_FEATURE_OPS: dict[str, Callable[[Line, Record], Operation]] = {
    "set": _set,
    "remove": lambda line, record: SetFeatures({_existing(line, record): None}),
    "rename": _rename,
}
_OBJECT_OPS: dict[str, Callable[[Line, Editor], object]] = {
    "move-box": lambda line, editor: editor.move_box(_integer(line, "box"), _coordinates(line, "xyxy", 4)),
    "add-box": lambda line, editor: editor.add_box(_coordinates(line, "xyxy", 4), *_class(line)),
    "delete-box": lambda line, editor: editor.delete([_integer(line, "box")]),
    "set-class": _set_class,
    "move-landmark": lambda line, editor: editor.move_landmark(
        _integer(line, "point"), _coordinates(line, "xy", 2)
    ),
    "mirror": lambda line, editor: image_edits.mirror(editor),
}
_DROP_OPS = ("drop", "restore")
_OPS = (*_OBJECT_OPS, *_FEATURE_OPS, *_DROP_OPS)
