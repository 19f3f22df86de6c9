"""The label map, after classes have been added or renamed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from curator.document import Snapshot
from curator.layouts.label_map_renaming import renamed_label_map
from curator.layouts.label_maps import MAX_BYTES, extended_label_map
from curator.save.side_files.rewrite import Rewrite, Update
from curator.text import read_bytes


def updates(snapshot: Snapshot, rewrites: Sequence[Rewrite]) -> Iterator[Update]:
    """Yield the label map, if the layout has one."""
    if snapshot.layout.label_map:
        path = Path(snapshot.layout.label_map)
        yield Update(path, partial(updated_label_map, path, snapshot))


def updated_label_map(path: Path, snapshot: Snapshot) -> bytes | None:
    """Return the label map's new content, or None if it is up to date."""
    names = snapshot.layout.class_names
    stored = read_bytes(path, MAX_BYTES)
    data = renamed_label_map(path, stored, names, _former_names(snapshot))
    data = extended_label_map(path, names, data) or data
    return None if data == stored else data


def _former_names(snapshot: Snapshot) -> dict[int, set[str]] | None:
    """Gather the names that each class has had. After a save, edits that gave one may be forgotten."""
    history = snapshot.history
    if history.origins:
        return None
    layouts = [snapshot.base_layout, *(history.edits[at].layout for at in history.edits.layout_positions)]
    former = defaultdict(set)
    for layout in filter(None, layouts):
        for id_, name in layout.class_names.items():
            former[id_].add(name)
    return former
