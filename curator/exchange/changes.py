"""What a save changes in an annotation set: first as objects and classes, and then as files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curator.arrays import Array
from curator.exchange.entries import ImageEntry
from curator.exchange.photos import Photo
from curator.geometry import Instance


@dataclass(frozen=True)
class ObjectChange:
    """An object as the file has it and as it is to be, both in the file's coordinates.

    A value that was not edited is the very same in both, and so is a shape. Compare them with `==` and `is`.
    Neither has a late shape. A polygon, mask or rotated box that was removed is missing from `new`.
    """

    place: int
    old: Instance
    new: Instance

    @property
    def changes_class(self) -> bool:
        return (self.old.class_id, self.old.name) != (self.new.class_id, self.new.name)

    @property
    def attributes(self) -> dict[str, object]:
        """The attributes that have new values."""
        old = self.old.attributes
        return {word: value for word, value in self.new.attributes.items() if old.get(word) != value}


@dataclass
class EntryChange:
    """What becomes of one image's annotation."""

    number: int
    photo: Photo
    edited: list[ObjectChange] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    """The places of the objects that go."""
    added: list[Instance] = field(default_factory=list)
    label: str | None = None
    """The name of the image's new class, if it has another."""
    split: str | None = None
    """Its new split, if it has another."""
    class_mask: Array | None = None
    """The new class of each pixel, if any has another."""
    is_dropped: bool = False

    @property
    def entry(self) -> ImageEntry:
        return self.photo.entry

    @property
    def changes_objects(self) -> bool:
        return bool(self.edited or self.deleted or self.added)

    @property
    def instances(self) -> list[Instance]:
        """All its objects, as they are to be."""
        edited = {change.place: change.new for change in self.edited}
        placed = zip(self.entry.object_places, self.entry.instances, strict=False)
        kept = [edited.get(place, old) for place, old in placed if place not in self.deleted]
        return kept + self.added


@dataclass(frozen=True)
class SetChange:
    """All that one save changes."""

    entries: Sequence[EntryChange]
    old_names: Mapping[int, str]
    """The classes as they were read."""
    new_names: Mapping[int, str]
    """The classes that are new, or have a new name."""


@dataclass
class FileChanges:
    """What to do to a set's files. No path is the subject of two of these."""

    writes: dict[Path, bytes] = field(default_factory=dict)
    moves: dict[Path, Path] = field(default_factory=dict)
    """Where each file goes, unchanged. Nothing is there yet."""
    removals: list[Path] = field(default_factory=list)
    """Annotation files whose text is written under another name."""
    set_aside: list[Path] = field(default_factory=list)
    """The photos of dropped records, and their own annotation files. They leave the set, but are kept."""
    warnings: list[str] = field(default_factory=list)
    targets: set[Path] = field(default_factory=set)
    """Where files are moving to."""

    def move(self, path: Path, target: Path) -> None:
        self.moves[path] = target
        self.targets.add(target)
