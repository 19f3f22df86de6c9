"""Edits as the journal stores them: JSON, with numbers kept bit for bit."""

import base64
import json
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from curator.arrays import Ints
from curator.document.edits import Cancel, Drop, Edit, Operation, Rename, SetFeatures, Step
from curator.messages import Feature, Kind

_PLAIN: dict[str, type[Rename | Drop | Cancel]] = {"rename": Rename, "drop": Drop, "cancel": Cancel}
_NAMES = {kind: name for name, kind in _PLAIN.items()}


def pack_numbers(numbers: Ints) -> bytes:
    """Differences compress to almost nothing for a range of records."""
    return zlib.compress(np.diff(numbers, prepend=0).astype("<i8").tobytes(), 1)


def unpack_numbers(data: bytes) -> Ints:
    return np.frombuffer(zlib.decompress(data), "<i8").cumsum()


def encode_edit(edit: Edit) -> str:
    steps = [
        {
            "records": step.records.tolist() if len(step.records) < 16 else _text(pack_numbers(step.records)),
            **_encode_operation(step.operation),
        }
        for step in edit.steps
    ]
    return json.dumps({"id": edit.id, "title": edit.title, "steps": steps})


def decode_edit(text: str) -> Edit:
    stored = json.loads(text)
    steps = []
    for step in stored["steps"]:
        records = step.pop("records")
        if isinstance(records, str):
            numbers = unpack_numbers(base64.b64decode(records))
        else:
            numbers = np.array(records, np.int64)
        steps.append(Step(numbers, _decode_operation(step)))
    return Edit(stored["title"], tuple(steps), stored["id"])


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _encode_operation(operation: Operation) -> dict[str, Any]:
    if not isinstance(operation, SetFeatures):
        return {"op": _NAMES[type(operation)], **asdict(operation)}
    changes = {
        name: None if feature is None else _encode_feature(feature)
        for name, feature in operation.changes.items()
    }
    return {"op": "set", "changes": changes, "only_missing": operation.only_missing}


def _decode_operation(stored: dict[str, Any]) -> Operation:
    if (name := stored.pop("op")) != "set":
        return _PLAIN[name](**stored)
    changes = {name: feature and _decode_feature(feature) for name, feature in stored["changes"].items()}
    return SetFeatures(changes, stored["only_missing"])


def _encode_feature(feature: Feature) -> dict[str, Any]:
    values = _text(feature.values.tobytes()) if feature.is_numeric else list(map(_text, feature.values))
    return {
        "kind": feature.kind.value,
        "dtype": feature.values.dtype.str,
        "values": values,
        "steps": feature.steps,
    }


def _decode_feature(stored: dict[str, Any]) -> Feature:
    if isinstance(stored["values"], str):
        values = np.frombuffer(base64.b64decode(stored["values"]), stored["dtype"])
    else:
        values = Feature.of_bytes(map(base64.b64decode, stored["values"])).values
    return Feature(Kind(stored["kind"]), values, None if stored["steps"] is None else tuple(stored["steps"]))
