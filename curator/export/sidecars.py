"""What an export writes beside its data: a label map, lists of shards, index files and a manifest.

None of their names begins with the data's, so that a glob for the shards does not match them.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from curator import schema
from curator.containers import Form, container_of, open_source
from curator.document import Snapshot
from curator.errors import explaining
from curator.export.ordering.sharding import Shard
from curator.export.plan import Plan
from curator.export.transforms import RewriteSpec
from curator.jobs import Progress
from curator.layouts.label_maps import label_map_text
from curator.save.side_files.indexes import index_text

MANIFEST_VERSION = 1


def label_map(out: Path, spec: RewriteSpec, names: Mapping[int, str]) -> dict[Path, bytes]:
    """The label map's path and content, if there is to be one.

    MTCNN's labels have names of their own, and need none.
    """
    plan = spec.plan
    target = spec.target
    is_new = spec.is_imported and not spec.layout.traits.mtcnn_labels
    is_described = spec.layout.traits.described_by_tfds  # Its files of class names stay behind.
    is_implied = (plan.changes_classes or target or is_new or is_described) and not (
        target and target.label.names
    )
    if not names or not (plan.write_label_map or is_implied):
        return {}
    field, suffix = ("label", "prototxt") if spec.new_message.name.endswith("datum") else ("id", "pbtxt")
    held = {id_: name for id_, name in names.items() if abs(id_) < 2**31}
    return {out.with_name(f"label_map_{out.stem}.{suffix}"): label_map_text(held, field).encode()}


def shard_lists(out: Path, form: Form | None, shards: Iterable[Shard]) -> dict[Path, bytes]:
    """The path and content of each split's list of shards, if the container's readers need one."""
    list_text = container_of(form).shard_list if form else None
    if list_text is None:
        return {}
    lists: dict[Path, list[Path]] = {}
    for shard in shards:
        split = f"-{shard.split}" if shard.split else ""
        lists.setdefault(out.with_name(f"list_{out.stem}{split}.txt"), []).append(shard.path)
    return {path: list_text(paths).encode(errors="surrogateescape") for path, paths in lists.items()}


def index_path(shard: Path) -> Path:
    """A shard's index file: where NVIDIA DALI's examples keep it, and where a save looks for it."""
    return shard.parent / "idx_files" / f"{shard.name}.idx"


def index_of(shard: Path, progress: Progress) -> bytes:
    """Read a shard, and make the content of its index file."""
    with closing(open_source(shard)) as source:
        source.index(progress)
        return index_text(source).encode()


def manifest_path(out: Path) -> Path:
    return out.with_name(f"manifest_{out.name}.json")


def manifest(
    snapshot: Snapshot, plan: Plan, counts: Mapping[Path, int], staged: Mapping[str, Path], progress: Progress
) -> bytes:
    """Make the manifest: the sources, the plan, the counts, and each file's hash.

    `staged` is each file's name beside the manifest, and where it is now. No time is recorded.
    """
    sources = [file for source in snapshot.dataset.sources for file in source.inputs]
    facts = {path: _size_and_hash(path, part) for path, part in progress.parts([*sources, *staged.values()])}
    content = {
        "version": MANIFEST_VERSION,
        "sources": {str(path): facts[path] for path in sources},
        "layout": snapshot.layout.name,
        "edited": len(snapshot.changed),
        "dropped": len(snapshot.dropped),
        "plan": schema.to_plain(replace(plan, overwrite=False)),
        "records": {path.name: count for path, count in counts.items()},
        "files": {name: facts[path] for name, path in staged.items()},
    }
    return json.dumps(content, indent=2).encode() + b"\n"


def _size_and_hash(path: Path, progress: Progress) -> dict[str, object]:
    digest = hashlib.sha256()
    with explaining(f"read {path}"), path.open("rb") as file:
        size = path.stat().st_size
        while block := file.read(1 << 20):
            digest.update(block)
            progress.update(file.tell(), size)
    return {"bytes": size, "sha256": digest.hexdigest()}
