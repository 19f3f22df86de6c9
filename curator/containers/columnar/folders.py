"""The folders that `datasets` writes, and which shards they hold."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from curator.containers.columnar import cards
from curator.errors import CuratorError
from curator.text import first_few, read_text

STATE_NAME = "state.json"
INFO_NAME = "dataset_info.json"
MAX_BYTES = 64 << 20
_SPLITS_NAME = "dataset_dict.json"
_USUAL_SHARDS = "data/*-of-*.parquet"
_SUFFIXES = (".parquet", ".arrow")


def read_object(path: Path) -> dict[str, Any]:
    """Read a file that holds a JSON object. One that is missing, or holds something else, is empty."""
    with suppress(CuratorError, OSError, ValueError, RecursionError):
        content = json.loads(read_text(path, MAX_BYTES)) if path.is_file() else None
        if isinstance(content, dict):
            return content
    return {}


def shards_of_saved(folder: Path) -> list[Path] | None:
    """List the shards of a dataset from `save_to_disk`, or those of each split of a `DatasetDict`."""
    if not folder.is_dir():
        return None
    splits = read_object(folder / _SPLITS_NAME).get("splits")
    if not isinstance(splits, list):
        return listed_in_state(folder)
    shards = []
    for split in splits:
        listed = listed_in_state(_inside(folder, split, _SPLITS_NAME))
        if listed is None:
            raise CuratorError(
                f"{folder / _SPLITS_NAME} lists the split “{split}”, which has no {STATE_NAME}."
            )
        shards += listed
    return shards


def listed_in_state(folder: Path) -> list[Path] | None:
    """Return the shards that a folder's state file lists, in order."""
    files = read_object(folder / STATE_NAME).get("_data_files")
    if not isinstance(files, list) or not all(isinstance(file, dict) for file in files):
        return None
    return [_inside(folder, file.get("filename"), STATE_NAME) for file in files]


def _inside(folder: Path, name: object, listing: str) -> Path:
    if not isinstance(name, str) or "/" in name or not cards.stays_inside(name):
        raise CuratorError(f"{folder / listing} lists “{name}”, which is no name in its own folder.")
    return folder / name


def shards_of_repository(folder: Path) -> list[Path] | None:
    """List the shards of a dataset as the Hub has it: by its card, or else by their usual place."""
    if not folder.is_dir():
        return None
    card = cards.read_card(folder)
    configs = [config for config in card.configs if _tables(folder, config.patterns)] if card else []
    if not configs:
        return _tables(folder, [_USUAL_SHARDS]) or None
    chosen = [config for config in configs if config.is_default or len(configs) == 1]
    if not chosen:
        names = first_few([config.name for config in configs])
        raise CuratorError(f"{folder} has several configurations: {names}. Open the files of one of them.")
    return _tables(folder, chosen[0].patterns)


def _tables(folder: Path, patterns: list[str]) -> list[Path]:
    found: list[Path] = []
    for pattern in patterns:
        with suppress(OSError, ValueError):  # Many web servers list nothing.
            found += sorted(path for path in folder.glob(pattern) if path.name.endswith(_SUFFIXES))
    return list(dict.fromkeys(found))
