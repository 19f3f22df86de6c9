"""TensorFlow Datasets' dataset_info.json, whose counts are asserted when a split is read."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from curator.containers import Framework, usual_container
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.save.side_files.rewrite import Rewrite, Update
from curator.text import read_text

_USUAL_TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}"
INFO_NAME = "dataset_info.json"
MAX_BYTES = 64 << 20


def updates(snapshot: Snapshot, rewrites: Sequence[Rewrite]) -> Iterator[Update]:
    """Yield the info files of the rewritten shards. Other libraries' files can have the same name."""
    of_tfds = [rewrite for rewrite in rewrites if rewrite.old.schema is None]
    for path in info_files(of_tfds):
        yield Update(path, partial(updated_info, path, of_tfds))


def info_files(rewrites: Sequence[Rewrite]) -> list[Path]:
    """Find the info files beside the rewritten shards."""
    paths = {rewrite.old.path.with_name(INFO_NAME) for rewrite in rewrites}
    return sorted(path for path in paths if path.is_file())


def updated_info(path: Path, rewrites: Sequence[Rewrite]) -> str | None:
    """Return the file's text with true counts and sizes, or None if they are true already."""
    due = {
        rewrite.old.path.name: rewrite
        for rewrite in rewrites
        if rewrite.old.path.parent == path.parent and (rewrite.changes_count or _growth(rewrite))
    }
    if not due:
        return None
    try:
        info = json.loads(read_text(path, MAX_BYTES))
        for split in info["splits"]:
            for index, name in enumerate(shard_names(info, split)):
                if rewrite := due.pop(name, None):
                    split["shardLengths"][index] = str(len(rewrite.new))
                    if "numBytes" in split:
                        split["numBytes"] = str(int(split["numBytes"]) + _growth(rewrite))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CuratorError("It does not list splits as TensorFlow Datasets does.") from error
    if due:
        raise CuratorError(f"It does not list {min(due)}.")
    return json.dumps(info, indent=2)


def listed_shards(path: Path) -> list[dict[str, int]]:
    """Read each split's shard names and lengths. A file of another kind has no splits."""
    try:
        info = json.loads(read_text(path, MAX_BYTES))
        return [
            dict(zip(shard_names(info, split), map(int, split.get("shardLengths", ())), strict=True))
            for split in info["splits"]
        ]
    except (CuratorError, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return []


def shard_names(info: dict[str, Any], split: dict[str, Any]) -> list[str]:
    """Name a split's shards by its template, as TensorFlow Datasets does."""
    count = len(split.get("shardLengths", ()))
    digits = max(len(str(count)), 5)
    name: str = split.get("filepathTemplate", _USUAL_TEMPLATE)
    fields = {
        "DATASET": info["name"],
        "SPLIT": split["name"],
        "FILEFORMAT": info.get("fileFormat", usual_container(Framework.TENSORFLOW).name),
        "SHARD_X_OF_Y": "{SHARD_INDEX}-of-{NUM_SHARDS}",
        "NUM_SHARDS": f"{count:0{digits}d}",
    }
    for field, value in fields.items():
        name = name.replace(f"{{{field}}}", value)
    return [name.replace("{SHARD_INDEX}", f"{index:0{digits}d}") for index in range(count)]


def _growth(rewrite: Rewrite) -> int:
    return rewrite.new.payload_bytes() - rewrite.old.payload_bytes()
