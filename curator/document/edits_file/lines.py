"""One line of an edits file: checking its keys, and turning it into an operation."""

import difflib
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from curator.document.operations import Operation, Rename, SetFeatures, smallest_operation
from curator.errors import CuratorError, naming
from curator.layouts import Editor, Frame, Layout
from curator.layouts.image import image_edits
from curator.messages import Feature, Kind, Record
from curator.messages.values import from_json

VERSION = 2
"""Version 2 adds “identity” to a line, and the op “add”."""
Line = Mapping[str, Any]
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_line(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too large")
        raise CuratorError(f"this is not JSON ({cause}). Put one edit on each line.") from None


def require_object(line: object) -> Line:
    if not isinstance(line, dict):
        raise CuratorError('each line must be one object, such as {"record": 7, "op": "drop"}.')
    return line


def is_version(line: Line) -> bool:
    """Tell whether the line only states the format's version. An unknown version is refused."""
    if line.keys() != {"version"}:
        return False
    if line["version"] not in range(1, VERSION + 1):
        raise CuratorError(
            f"this has format version {line['version']}, and this Curator reads up to {VERSION}."
        )
    return True


def record_and_op(line: Line) -> tuple[int, str]:
    """Read the two keys that every edit has."""
    number = _integer(line, "record")
    op = _get(line, "op", str, "text")
    if op not in _OPS:
        raise CuratorError(f"“{op}” is no op. The ops are {', '.join(_OPS)}.")
    return number, op


def unread_keys(line: Line) -> list[str]:
    """List the keys that the line's op does not read, such as a comment.

    One that is, or looks like, a key of some op is refused: the line would not do what its writer meant.
    """
    known = (*_COMMON_KEYS, *_KEYS[line["op"]])
    unread = [key for key, value in line.items() if key not in known and value is not None]
    for key in unread:
        if difflib.get_close_matches(key.lower(), _ALL_KEYS, 1, cutoff=0.8):
            raise CuratorError(f"“{line['op']}” takes no “{key:.60}”. Its keys are {', '.join(known)}.")
    return unread


def object_operation(line: Line, record: Record, layout: Layout) -> Operation:
    """Work out what a line does whose op is one of `OBJECT_OPS`."""
    wanted = _integer(line, "frame") if "frame" in line else 0
    frame = Frame(layout, record, max(wanted, 0))
    if frame.number != wanted:
        raise CuratorError(f"There is no frame {wanted}: the record has {frame.count}.")
    editor = Editor(frame)
    OBJECT_OPS[line["op"]](line, editor)
    return smallest_operation(record, editor.changes)


def _get(line: Line, key: str, kind: Any, wanted: str) -> Any:
    """Read a key that must be there and of this type. `wanted` names the type for the user."""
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
    label = None if line.get("label") is None else _integer(line, "label")
    name = None if line.get("name") is None else _get(line, "name", str, "text")
    return label, name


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


FEATURE_OPS: dict[str, Callable[[Line, Record], Operation]] = {
    "set": _set,
    "remove": lambda line, record: SetFeatures({_existing(line, record): None}),
    "rename": _rename,
}
OBJECT_OPS: dict[str, Callable[[Line, Editor], object]] = {
    "move-box": lambda line, editor: editor.move_box(_integer(line, "box"), _coordinates(line, "xyxy", 4)),
    "add-box": lambda line, editor: editor.add_box(_coordinates(line, "xyxy", 4), *_class(line)),
    "delete-box": lambda line, editor: editor.delete([_integer(line, "box")]),
    "set-class": _set_class,
    "move-landmark": lambda line, editor: editor.move_landmark(
        _integer(line, "point"), _coordinates(line, "xy", 2)
    ),
    "mirror": lambda line, editor: image_edits.mirror(editor),
}
DROP_OPS = ("drop", "restore")
ADD = "add"
_OPS = (*OBJECT_OPS, *FEATURE_OPS, *DROP_OPS, ADD)
_COMMON_KEYS = ("record", "op", "identity")
_KEYS = {
    "move-box": ("box", "xyxy", "frame"),
    "add-box": ("xyxy", "label", "name", "frame"),
    "delete-box": ("box", "frame"),
    "set-class": ("box", "label", "name", "frame"),
    "move-landmark": ("point", "xy", "frame"),
    "mirror": ("frame",),
    "set": ("feature", "values", "kind", "steps"),
    "remove": ("feature",),
    "rename": ("feature", "to"),
    "drop": (),
    "restore": (),
    ADD: ("payload", "name", "beside", "copies"),
}
_ALL_KEYS = sorted({*_COMMON_KEYS, *(key for keys in _KEYS.values() for key in keys)})
