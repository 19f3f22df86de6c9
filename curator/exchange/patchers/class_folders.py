"""Saving into class folders: a photo with another label or split moves to that folder."""

import itertools
import re
from pathlib import Path

from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, SetChange
from curator.exchange.entries import ImageEntry
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher, image_file, is_free
from curator.exchange.source import SetSource
from curator.exchange.vocabulary import UNLABELLED_FOLDER, class_name
from curator.text import first_few

_NO_FOLDER_NAME = re.compile(r'^\.|[<>:"/\\|?*\x00-\x1f]|[. ]$|^$')


def _split_path(entry: ImageEntry) -> tuple[list[str], str | None, list[str]]:
    """Divide a photo's name: the folders above its class, its class's folder if any, and the rest."""
    parts = entry.name.split("/")
    start = parts.index(entry.split) + 1 if entry.split in parts[:-1] else 0
    for at in range(start, len(parts) - 1):
        if class_name(parts[at]) == (entry.label_name or UNLABELLED_FOLDER):
            return parts[:at], parts[at], parts[at + 1 :]
    return parts[:-1], None, parts[-1:]


def _target(change: EntryChange, folders: dict[str | None, str | None]) -> Path:
    """Say where a photo belongs. `folders` has the name that each class's folder has on disk."""
    entry = change.entry
    above, folder, rest = _split_path(entry)
    if change.label is not None:
        folder = folders.get(change.label) or _require_folder_name(change.label or UNLABELLED_FOLDER)
    if change.split is not None:
        if entry.split not in above:
            raise CannotHold(f"{entry.name} cannot change its split: the set has no folders of splits.")
        above[above.index(entry.split)] = _require_folder_name(change.split)
    top = image_file(entry).parents[entry.name.count("/")]
    return top.joinpath(*above, folder or "", *rest)


def _require_folder_name(name: str) -> str:
    if _NO_FOLDER_NAME.search(name):
        raise CannotHold(f"“{name}” cannot be the name of a folder.")
    return name


def _patch(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    one_of_each = {entry.label_name: entry for entry in source.found.entries}
    folders = {name: _split_path(entry)[1] for name, entry in one_of_each.items()}
    renamed = []
    for each in change.entries:
        if each.is_dropped:
            continue
        wanted = _target(each, folders)
        if wanted == each.entry.image:
            continue
        others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
        target = next(path for path in itertools.chain([wanted], others) if is_free(path, files.changes))
        files.changes.move(image_file(each.entry), target)
        if target != wanted:
            renamed.append(f"{each.entry.name} is now {target.parent.name}/{target.name}")
    if renamed:
        files.changes.warnings.append(f"Some names were taken in the new folder, so {first_few(renamed)}.")


PATCHER = Patcher("A set of class folders", _patch, has_labels=True)
