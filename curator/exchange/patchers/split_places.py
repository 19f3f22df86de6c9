"""Where the files of an image go when it changes its split."""

import os
import re
from dataclasses import replace
from pathlib import Path

from curator.dataset.splits import split_in_name
from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, FileChanges
from curator.exchange.entries import ImageEntry
from curator.exchange.patchers.patcher import image_file, require_free
from curator.exchange.source import SetSource


class SplitPlaces:
    """Knows where a set keeps each split, and where it would keep a new one."""

    def __init__(self, source: SetSource) -> None:
        self._folder = source.path if source.path.is_dir() else source.path.parent
        self._examples = {entry.split: entry for entry in reversed(source.found.entries)}

    def example(self, change: EntryChange) -> ImageEntry | None:
        """Find an image of the split to which another is moving. None if that split is new."""
        if not change.split:
            raise CannotHold(f"{change.entry.name} cannot be left without a split: its place gives it one.")
        return self._examples.get(change.split)

    def neighbour(self, change: EntryChange) -> ImageEntry:
        """Return the example, or for a new split the image itself, with that split's name in its paths."""
        entry = change.entry
        if example := self.example(change):
            return example
        image = image_file(entry)
        new = replace(
            entry,
            image=self.renamed(image.parent, change) / image.name,
            file=entry.file and self.renamed(entry.file.parent, change) / entry.file.name,
        )
        if (new.image, new.file) == (entry.image, entry.file):
            raise self.no_place(change)
        return new

    def file_of_split(self, change: EntryChange) -> Path:
        """Say which file is to list an image, in a format that has one file for each split."""
        example = self.example(change)
        old = change.entry.file
        assert old is not None
        new = example.file if example else self.renamed(old, change)
        if new is None or new == old:
            raise self.no_place(change)
        return new

    def renamed(self, path: Path, change: EntryChange) -> Path:
        """Put the name of a new split in the place of the old one's, in the part of a path inside the set."""
        name = change.split or ""
        if split_in_name(name) != name:
            raise CannotHold(
                f"A new split of this set needs a usual name, such as train, val or test, and not “{name}”."
            )
        top = Path(os.path.commonpath([self._folder, path]))
        return top.joinpath(*(with_split(part, name) for part in path.relative_to(top).parts))

    def move_photo(self, change: EntryChange, changes: FileChanges) -> None:
        """Move a photo to its split's folder, unless the annotation names its folder and so finds it."""
        image = image_file(change.entry)
        example = self.example(change)
        folder = image_file(example).parent if example else self.renamed(image.parent, change)
        if not {"/", "\\"}.intersection(change.entry.name):
            move(image, folder / image.name, changes)

    def move_pair(self, change: EntryChange, changes: FileChanges) -> None:
        """Move a photo and its own annotation file to the folders of another split."""
        entry = change.entry
        neighbour = self.neighbour(change)
        assert entry.file is not None and neighbour.file is not None
        move(entry.file, neighbour.file.with_name(entry.file.name), changes)
        move(image_file(entry), image_file(neighbour).with_name(image_file(entry).name), changes)

    @staticmethod
    def no_place(change: EntryChange) -> CannotHold:
        return CannotHold(
            f"{change.entry.name} cannot move to “{change.split}”: none of the set's files or folders is "
            "named for a split. An export can start splits."
        )


def with_split(name: str, split: str) -> str:
    """Replace the last word of a name or path that names a split, if it has one."""
    old = split_in_name(name)
    if old is None:
        return name
    last = list(re.finditer(rf"(?<![A-Za-z]){re.escape(old)}(?![A-Za-z0-9])", name))[-1]
    return name[: last.start()] + split + name[last.end() :]


def move(path: Path, target: Path, changes: FileChanges) -> None:
    """Have a file moved, unless it is there already."""
    if target != path:
        require_free(target, changes)
        changes.move(path, target)
