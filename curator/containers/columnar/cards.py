"""A dataset's card: the YAML at the head of its README.md, with the place of each value in the text."""

from __future__ import annotations

import fnmatch
import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from curator.errors import CuratorError
from curator.text import decode_text, read_bytes

if TYPE_CHECKING:
    from yaml import Node

NAME = "README.md"
_DEFAULT = "default"
_MAX_BYTES = 16 << 20
_MAX_NODES = 100_000
"""Aliases can make a short text into a vast tree."""
_FOLDERS_ABOVE = 3
_HEAD = re.compile(r"\s*---[ \t]*\r?\n(.*?\n)---", re.DOTALL)
_OUTSIDE = re.compile(r"^$|^/|[:\\\x00]|(^|/)\.\.(/|$)")
_INNER_TYPES = ("dtype", "struct", "sequence", "list", "large_list")


def stays_inside(name: str) -> bool:
    """Tell whether a path or pattern is no URL, and cannot lead out of its folder."""
    return not _OUTSIDE.search(name)


def members(node: Node | None) -> dict[str, Node]:
    """Return the values of a mapping by key. Any other node has none."""
    pairs = node.value if node and node.id == "mapping" else []  # type: ignore[attr-defined]
    return {text_of(key): value for key, value in pairs}


def items(node: Node | None) -> list[Node]:
    """Return the items of a sequence. Any other node is its own only item."""
    if node is None:
        return []
    return node.value if node.id == "sequence" else [node]  # type: ignore[attr-defined]


def text_of(node: Node | None) -> str:
    return node.value if node and isinstance(node.value, str) else ""


class Config(NamedTuple):
    """One configuration of a dataset."""

    name: str
    node: Node
    splits: dict[str, list[str]]
    """The patterns of each split's files."""
    is_default: bool

    @property
    def patterns(self) -> list[str]:
        return [pattern for patterns in self.splits.values() for pattern in patterns]


class Entry(NamedTuple):
    """What a card says of one shard."""

    card: Card
    config: Config | None
    info: Node | None
    """The configuration's part of `dataset_info`."""
    split: str

    def class_lists(self) -> dict[str, Node]:
        """Find the class names of each feature that has some."""
        found = {}
        due = [("", node) for node in items(members(self.info).get("features"))]
        for _ in range(_MAX_NODES):
            if not due:
                break
            parent, node = due.pop()
            fields = members(node)
            name = "/".join(filter(None, [parent, text_of(fields.get("name"))]))
            if names := members(fields.get("class_label")).get("names"):
                found[name] = names
            due += [(name, inner) for key in _INNER_TYPES for inner in items(fields.get(key))]
        return found


def class_name_nodes(names: Node) -> list[Node]:
    """Return the names in a list of classes, or in a mapping from id to name, in the order of their ids."""
    by_id = members(names)
    if not by_id:
        return names.value if isinstance(names.value, list) else []
    return (
        [by_id[str(id_)] for id_ in range(len(by_id))]
        if by_id.keys() == set(map(str, range(len(by_id))))
        else []
    )


@dataclass(frozen=True, eq=False)
class Card:
    """A card as it was read."""

    path: Path
    data: bytes
    start: int
    """Where the YAML begins in the text."""
    root: Node | None

    @cached_property
    def configs(self) -> list[Config]:
        return [_read_config(node) for node in items(members(self.root).get("configs"))]

    def entries(self, shard: Path) -> Iterator[Entry]:
        """Yield an entry for each split of each configuration that has this shard."""
        name = shard.relative_to(self.path.parent).as_posix()
        infos = {_config_name(node): node for node in items(members(self.root).get("dataset_info"))}
        for config in sorted(self.configs, key=lambda config: not config.is_default):
            for split, patterns in config.splits.items():
                if any(_matches(name, pattern) for pattern in patterns):
                    yield Entry(self, config, infos.get(config.name), split)
        if self.configs or len(infos) != 1:
            return
        (info,) = infos.values()
        for node in items(members(info).get("splits")):
            split = text_of(members(node).get("name"))
            if re.match(rf"(data/)?{re.escape(split)}[-./]", name):
                yield Entry(self, None, info, split)


def _matches(name: str, pattern: str) -> bool:
    """Match a path as a glob does, where only `**` crosses folders."""
    if "**" in pattern:
        return fnmatch.fnmatchcase(name, pattern.replace("**/", "*"))
    return name.count("/") == pattern.count("/") and fnmatch.fnmatchcase(name, pattern)


def _config_name(node: Node) -> str:
    return text_of(members(node).get("config_name")) or _DEFAULT


def _read_config(node: Node) -> Config:
    fields = members(node)
    folder = text_of(fields.get("data_dir")).rstrip("/")
    splits: dict[str, list[str]] = {}
    for files in items(fields.get("data_files")):
        split = text_of(members(files).get("split")) or "train"
        for each in items(members(files).get("path", files)):
            pattern = "/".join(filter(None, [folder, text_of(each).removeprefix("./")]))
            if stays_inside(pattern):
                splits.setdefault(split, []).append(pattern)
    if not splits and stays_inside(folder):
        splits = {split: [f"{folder}/{split}*"] for split in ("train", "validation", "test")}
    name = _config_name(node)
    return Config(name, node, splits, name == _DEFAULT or text_of(fields.get("default")).lower() == "true")


def read_card(folder: Path) -> Card | None:
    """Read a folder's card. None if it has none that can be read."""
    path = folder / NAME
    with suppress(CuratorError, OSError):
        if path.is_file():
            return _parse(path, read_bytes(path, _MAX_BYTES))
    return None


@functools.lru_cache(maxsize=8)
def _parse(path: Path, data: bytes) -> Card | None:
    head = _HEAD.match(decode_text(data).exact_text)
    if head is None:
        return None
    import yaml

    try:
        return Card(path, data, head.start(1), yaml.compose(head[1], yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        return None


def entries_for(shard: Path) -> list[Entry]:
    """Find what the nearest card that has this shard says of it."""
    for folder in list(shard.parents)[:_FOLDERS_ABOVE]:
        card = read_card(folder)
        if card and (entries := list(card.entries(shard))):
            return entries
    return []
