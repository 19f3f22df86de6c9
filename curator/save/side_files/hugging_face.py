"""The side files of Hugging Face `datasets`. Unless they change, it serves the old rows from its cache."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curator.containers import Source
from curator.containers.columnar import cards, class_names, folders
from curator.containers.columnar.cards import Card, Entry, items, members, text_of
from curator.containers.format import ClassNames
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.save.class_names import changed_class_names, edited_class_names
from curator.save.side_files.rewrite import Rewrite, Update
from curator.text import read_bytes
from curator.text_patches.json_text import Node as JsonNode
from curator.text_patches.text_patch import TextPatch

if TYPE_CHECKING:
    from yaml import Node

_FINGERPRINT_DIGITS = 16
_VERSION = re.compile(r"(\d+\.\d+\.)(\d+)")
_FIRST_VERSION = "0.0.1"
"""It follows the one that `datasets` assumes."""


def updates(snapshot: Snapshot, rewrites: Sequence[Rewrite]) -> Iterator[Update]:
    """Yield the card, the state and the info of each dataset with a rewritten shard or a new class name."""
    if not snapshot.dataset.message.has_columns:
        return
    names = edited_class_names(snapshot)
    rewritten = {rewrite.old.path: rewrite for rewrite in rewrites}
    sources = [each for each in snapshot.dataset.sources if names or each.path in rewritten]
    by_card: dict[Path, list[tuple[Entry, Source]]] = {}
    for source in sources:
        for entry in cards.entries_for(source.path):
            by_card.setdefault(entry.card.path, []).append((entry, source))
    for path, entries in by_card.items():
        yield Update(path, partial(_updated_card, entries, rewritten, names))
    for folder in dict.fromkeys(source.path.parent for source in sources):
        listed = folders.listed_in_state(folder) or ()
        own = [source for source in sources if source.path in listed]
        own_rewrites = [rewritten[source.path] for source in own if source.path in rewritten]
        changes = _changed_lists(own[0], names) if own else {}
        if own_rewrites or changes:
            yield Update(folder / folders.STATE_NAME, partial(_updated_state, folder, own_rewrites, changes))
            yield Update(folder / folders.INFO_NAME, partial(_updated_info, folder, own_rewrites, changes))


def _changed_lists(source: Source, names: ClassNames) -> dict[str, list[str]]:
    return {feature: class_names.listed(new) for feature, new in changed_class_names(source, names).items()}


# A dataset from `save_to_disk`


def _json_patch(path: Path) -> tuple[TextPatch, JsonNode]:
    patch = TextPatch(path, read_bytes(path, folders.MAX_BYTES))
    return patch, JsonNode.of(patch)


def _updated_state(folder: Path, rewrites: Sequence[Rewrite], changes: dict[str, list[str]]) -> bytes:
    """Give the dataset a new fingerprint, by which `map` and `filter` find their cached results."""
    patch, state = _json_patch(folder / folders.STATE_NAME)
    history = repr((patch.text, [rewrite.new.stamps for rewrite in rewrites], changes))
    state.update({"_fingerprint": hashlib.sha256(history.encode()).hexdigest()[:_FINGERPRINT_DIGITS]})
    return patch.result()


def _updated_info(folder: Path, rewrites: Sequence[Rewrite], changes: dict[str, list[str]]) -> bytes | None:
    """Update the class names, and the count of the split that the folder holds."""
    info = folders.read_object(folder / folders.INFO_NAME)
    if not info:
        return None
    patch, root = _json_patch(folder / folders.INFO_NAME)
    for feature, keys, label in class_names.class_labels(info.get("features")):
        if feature in changes:
            node = _follow(root, ("features", *keys))
            _set_json_names(node["names"], changes[feature])
            if "num_classes" in label:
                node["num_classes"].set(len(changes[feature]))
    split = str(folders.read_object(folder / folders.STATE_NAME).get("_split"))
    count = _follow_members(root, ("splits", split, "num_examples"))
    if count and count.text.isdecimal():
        count.set(count.value + sum(len(each.new) - len(each.old) for each in rewrites))
    return patch.result() if patch.is_changed else None


def _follow(node: JsonNode, keys: class_names.Keys) -> JsonNode:
    for key in keys:
        node = node[key] if isinstance(key, str) else node.children[key]
    return node


def _follow_members(node: JsonNode | None, keys: Sequence[str]) -> JsonNode | None:
    for key in keys:
        node = node.members.get(key) if node else None
    return node


def _set_json_names(node: JsonNode, names: list[str]) -> None:
    for child, name in zip(node.children, names, strict=False):
        if child.value != name:
            child.set(name)
    node.edit_items((), names[len(node.children) :])


# A dataset's card


class _CardPatch:
    """Replaces values in a card's YAML, and leaves every other character."""

    def __init__(self, card: Card) -> None:
        self.text = TextPatch(card.path, card.data)
        self._start = card.start

    def set(self, node: Node, spelling: str) -> None:
        self.text.replace(self._start + node.start_mark.index, self._start + node.end_mark.index, spelling)

    def add(self, collection: Any, after: Node, entries: Sequence[str]) -> None:
        """Put more entries in a mapping or a list, after the value of one of its own."""
        position = self._start + after.end_mark.index
        if collection.flow_style:
            self.text.insert(position, "".join(f", {entry}" for entry in entries))
            return
        if collection.id == "mapping":
            margin = " " * collection.value[0][0].start_mark.column
        else:
            margin = self.text.margin_at(position) + "- "
        line = re.compile(r"[^\r\n]*").match(self.text.text, position)
        assert line is not None
        self.text.insert(line.end(), "".join(self.text.line_end + margin + entry for entry in entries))


def _updated_card(
    entries: Sequence[tuple[Entry, Source]], rewritten: dict[Path, Rewrite], names: ClassNames
) -> bytes | None:
    """Update the counts, the sizes and the class names, and raise each changed configuration's version."""
    patch = _CardPatch(entries[0][0].card)
    growth: Counter[Node] = Counter()
    renamed: dict[Node, list[str]] = {}
    changed_configs: dict[Node, None] = {}
    for entry, source in entries:
        changes = _changed_lists(source, names)
        renamed |= {node: changes[name] for name, node in entry.class_lists().items() if name in changes}
        if rewrite := rewritten.get(source.path):
            growth.update(_growth(entry, rewrite))
        if entry.config and (rewrite or changes):
            changed_configs[entry.config.node] = None
    for node, amount in growth.items():
        patch.set(node, str(max(int(node.value) + amount, 0)))
    for node, new in renamed.items():
        _set_card_names(patch, node, new)
    for config in changed_configs:
        _raise_version(patch, config)
    return patch.text.result() if patch.text.is_changed else None


def _growth(entry: Entry, rewrite: Rewrite) -> dict[Node, int]:
    """Say how much each of the card's numbers grows. The size in memory is taken to grow as the file does."""
    info = members(entry.info)
    splits = {text_of(members(node).get("name")): members(node) for node in items(info.get("splits"))}
    split = splits.get(entry.split, {})
    sizes = [info.get("download_size"), info.get("dataset_size"), split.get("num_bytes")]
    amounts = dict.fromkeys(sizes, rewrite.new.size - rewrite.old.size)
    amounts[split.get("num_examples")] = len(rewrite.new) - len(rewrite.old)
    return {node: amount for node, amount in amounts.items() if node and text_of(node).isdecimal()}


def _set_card_names(patch: _CardPatch, node: Node, names: list[str]) -> None:
    stored = cards.class_name_nodes(node)
    if not stored:
        raise CuratorError("Its classes are not numbered from 0.")
    spellings = [json.dumps(name, ensure_ascii=False) for name in names]
    for old, name, spelling in zip(stored, names, spellings, strict=False):
        if old.value != name:
            patch.set(old, spelling)
    added = list(enumerate(spellings))[len(stored) :]
    is_mapping = bool(members(node))
    patch.add(node, stored[-1], [f"'{id_}': {name}" if is_mapping else name for id_, name in added])


def _raise_version(patch: _CardPatch, config: Node) -> None:
    """Make `load_dataset` build its cache anew. It does not look at the files that a card lists."""
    fields = members(config)
    if "version" not in fields:
        if "config_name" not in fields:
            raise CuratorError("Its configuration has no name.")
        patch.add(config, fields["config_name"], [f"version: {_FIRST_VERSION}"])
    elif version := _VERSION.fullmatch(text_of(fields["version"])):
        patch.set(fields["version"], f"{version[1]}{int(version[2]) + 1}")
    else:
        raise CuratorError("Its version is not three numbers, so `load_dataset` may serve the old rows.")
