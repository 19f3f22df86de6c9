"""The schema of a table that is made from other records, arranged as `datasets` arranges one.

Such records are encoded as loose rows. Once all have been seen, their facts decide the columns.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from curator.containers.columnar import class_names
from curator.containers.columnar.leaves import BINARY, NULL, TEXT, Leaf, with_values
from curator.containers.columnar.payloads import Row
from curator.errors import CannotHold

IMAGE = "image"
IMAGE_BYTES = "image/bytes"
IMAGE_PATH = "image/path"
OBJECTS = "objects"
BOXES = "objects/bbox"
CONVENTIONS_KEY = b"curator"
"""Under this key, the schema's metadata says how the boxes are meant."""
CONVENTIONS_VERSION = 1

_KEYPOINTS = "objects/keypoints"
_CLASS_TEXTS = {"objects/category": "objects/category_name", "label": "label_name"}
"""The features of class ids and of their names. The first that a table has gets the export's class names."""
_CONVENTIONS = {"version": CONVENTIONS_VERSION, "boxes": {BOXES: {"convention": "xywh", "units": "pixels"}}}
_VALUE_NAMES = {TEXT: "string"}

LooseFeatures = Mapping[str, Sequence[Any]]
"""For each feature, its type and its values."""


class ColumnFact(NamedTuple):
    """What one feature is like in some record."""

    name: str
    dtype: str
    is_single: bool
    class_: tuple[int, str] | None = None
    """One of its class ids, and its name."""


def facts_of(features: LooseFeatures) -> set[ColumnFact]:
    """Describe the features of a loose row."""
    facts = set()
    for name, (dtype, values) in features.items():
        is_text = dtype == BINARY and name != IMAGE_BYTES and all(map(_is_text, values))
        fact = ColumnFact(name, TEXT if is_text else dtype if values else NULL, len(values) == 1)
        facts.add(fact)
        if name in _CLASS_TEXTS and dtype == "int64":
            texts = dict(enumerate(features.get(_CLASS_TEXTS[name], (BINARY, ()))[1]))
            for at, id_ in enumerate(values):
                facts.add(fact._replace(class_=(id_, texts.get(at, b"").decode(errors="replace"))))
    return facts


def _is_text(value: bytes) -> bool:
    try:
        return "\0" not in value.decode()
    except UnicodeDecodeError:
        return False


def define(facts: Collection[ColumnFact], names: Mapping[int, str]) -> bytes:
    """Make the serialised schema that holds every record with these facts."""
    from curator.containers.columnar.types import definition_of

    by_name: dict[str, list[ColumnFact]] = defaultdict(list, {IMAGE_BYTES: [], IMAGE_PATH: []})
    for fact in sorted(facts, key=repr):
        by_name[fact.name].append(fact)
    named = next((name for name in _CLASS_TEXTS if name in by_name), None)
    features: dict[str, Any] = {IMAGE: {"_type": "Image"}}
    for name, own in by_name.items():
        if name in (IMAGE_BYTES, IMAGE_PATH):
            continue
        value = _class_label(own, names if name == named else {}) or _value(name, own)
        if name.startswith(f"{OBJECTS}/"):
            features.setdefault(OBJECTS, {})[name.removeprefix(f"{OBJECTS}/")] = _list_of_objects(name, value)
        else:
            features[name] = value if all(fact.is_single for fact in own) else _list(value)
    metadata = {class_names.METADATA_KEY: json.dumps({"info": {"features": features}})}
    if BOXES in by_name:
        metadata[CONVENTIONS_KEY] = json.dumps(_CONVENTIONS)
    import pyarrow as pa

    return definition_of(pa.schema(_arrow_type(features), metadata))


def _value(name: str, facts: list[ColumnFact]) -> dict[str, Any]:
    dtypes = {fact.dtype for fact in facts if fact.dtype != NULL} or {"float32"}
    if len(dtypes) > 1 and not dtypes <= {TEXT, BINARY} and dtypes & {TEXT, BINARY}:
        raise CannotHold(
            f"“{name}” holds numbers in some records and bytes in others, and a column has one type."
        )
    widest = BINARY if BINARY in dtypes else "float64"
    dtype = dtypes.pop() if len(dtypes) == 1 else widest
    return {"dtype": _VALUE_NAMES.get(dtype, dtype), "_type": "Value"}


def _class_label(facts: list[ColumnFact], names: Mapping[int, str]) -> dict[str, Any] | None:
    """Describe a column of class ids, if they have names and `datasets` accepts all of them."""
    seen = dict(fact.class_ for fact in facts if fact.class_)
    known = {id_: text for id_, text in seen.items() if text} | dict(names)
    ids = [*seen, *known]
    are_integers = all(fact.dtype in ("int64", NULL) for fact in facts)
    if not known or not are_integers or min(ids) < -1 or max(ids) >= class_names.MAX_CLASSES:
        return None
    listed = class_names.listed({max(ids): str(max(ids))} | known)
    return {"names": listed, "_type": "ClassLabel"} if len(set(listed)) == len(listed) > 0 else None


def _list(item: dict[str, Any], length: int = -1) -> dict[str, Any]:
    """Describe a list by its older name, which every version of `datasets` reads."""
    return {"feature": item, "length": length, "_type": "Sequence"}


def _list_of_objects(name: str, value: dict[str, Any]) -> dict[str, Any]:
    if name == BOXES:
        return _list(_list(value, 4))
    return _list(_list(value) if name == _KEYPOINTS else value)


def _arrow_type(feature: dict[str, Any]) -> Any:
    import pyarrow as pa

    match feature.get("_type"):
        case "Image":
            return pa.struct({"bytes": pa.binary(), "path": pa.string()})
        case "ClassLabel":
            return pa.int64()
        case "Value":
            return pa.type_for_alias(feature["dtype"])
        case "Sequence":
            return pa.list_(_arrow_type(feature["feature"]), feature["length"])
    return pa.struct({name: _arrow_type(inner) for name, inner in feature.items()})


def arrange(features: LooseFeatures, leaves: Sequence[Leaf]) -> Row:
    """Put the features of a loose row in their columns."""
    if unknown := features.keys() - {leaf.name for leaf in leaves}:
        raise CannotHold(f"The table has no column “{min(unknown)}”.")
    return with_values({}, leaves, {name: list(values) for name, (_, values) in features.items()})
