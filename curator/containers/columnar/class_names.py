"""The class names of a table's columns. `datasets` keeps them in the schema, and again in a side file."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from curator.containers.columnar import cards, folders
from curator.containers.format import ClassNames
from curator.containers.source import Form, StatedClasses

METADATA_KEY = b"huggingface"
MAX_CLASSES = 1_000_000
_MAX_DEPTH = 64

Keys = tuple[str | int, ...]


def class_labels(node: Any, name: str = "", keys: Keys = ()) -> Iterator[tuple[str, Keys, dict[str, Any]]]:
    """Yield each `ClassLabel` in a tree of features, after its name and the keys that lead to it."""
    if len(keys) > _MAX_DEPTH:
        return
    if isinstance(node, list) and node:
        yield from class_labels(node[0], name, (*keys, 0))
    elif not isinstance(node, dict):
        return
    elif not isinstance(node.get("_type"), str):
        for key, inner in node.items():
            yield from class_labels(inner, f"{name}/{key}" if name else key, (*keys, key))
    elif node["_type"] == "ClassLabel" and isinstance(node.get("names"), list):
        yield name, keys, node
    else:
        yield from class_labels(node.get("feature"), name, (*keys, "feature"))


def _description(metadata: Mapping[bytes, bytes]) -> tuple[Any, Any]:
    """Return what `datasets` has put in a schema's metadata, and the tree of features in it."""
    try:
        description = json.loads(metadata[METADATA_KEY])
        return description, description["info"]["features"]
    except (LookupError, TypeError, ValueError, RecursionError):
        return None, None


def stated_classes(path: Path, metadata: Mapping[bytes, bytes]) -> dict[str, StatedClasses]:
    """Find each feature's class names. As in `datasets`, a side file overrules the schema."""
    trees = {"the file's metadata": _description(metadata)[1]}
    if path in (folders.listed_in_state(path.parent) or ()):
        trees[folders.INFO_NAME] = folders.read_object(path.with_name(folders.INFO_NAME)).get("features")
    stated = {
        feature: StatedClasses(tuple(map(str, label["names"])), origin)
        for origin, tree in trees.items()
        for feature, _, label in class_labels(tree)
    }
    for entry in cards.entries_for(path)[:1]:
        for feature, node in entry.class_lists().items():
            if names := tuple(map(cards.text_of, cards.class_name_nodes(node))):
                stated[feature] = StatedClasses(names, cards.NAME)
    return stated


def listed(names: Mapping[int, str]) -> list[str]:
    """List names by id, from 0. An id in a gap is named by its number."""
    count = max((id_ + 1 for id_ in names if id_ < MAX_CLASSES), default=0)
    return [names.get(id_, str(id_)) for id_ in range(count)]


def with_class_names(form: Form, names: ClassNames) -> Form:
    """Return a form with these names in its schema, for those features that have names there."""
    if form.schema is None or not form.schema.definition:
        return form
    from curator.containers.columnar.types import definition_of, schema_in

    schema = schema_in(form.schema.definition)
    description, features = _description(schema.metadata or {})
    is_changed = False
    for feature, _, label in class_labels(features):
        new = listed(names.get(feature, {}))
        if new and new != label["names"]:
            is_changed = True
            label["names"] = new
            if "num_classes" in label:
                label["num_classes"] = len(new)
    if not is_changed:
        return form
    schema = schema.with_metadata({**schema.metadata, METADATA_KEY: json.dumps(description).encode()})
    return replace(form, schema=replace(form.schema, definition=definition_of(schema)))
