"""What every patcher of annotation sets offers, and the lookups that they share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from curator.errors import CannotHold
from curator.exchange.changes import FileChanges, SetChange
from curator.exchange.entries import ImageEntry
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.source import SetSource
from curator.geometry import Instance


@dataclass(frozen=True)
class Patcher:
    """How to save one annotation format in place, and what that format can hold."""

    title: str
    patch: Callable[[SetChange, SetSource, PatchedFiles], None]
    shapes: Collection[type] = ()
    """The kinds of shape that it writes. With none, it has no objects."""
    attributes: Collection[str] = ()
    has_labels: bool = False
    has_splits: bool = True


@dataclass(frozen=True)
class Starter:
    """How to give bare photos their first annotation files."""

    patcher: Patcher
    in_fractions: bool = False
    upright: bool = False


def class_text(instance: Instance) -> str:
    """Name an object's class, for a format that has no ids."""
    return instance.name or str(instance.class_id)


def image_file(entry: ImageEntry) -> Path:
    """Return the path of an image, in a format that never holds the image itself."""
    assert isinstance(entry.image, Path)
    return entry.image


def is_free(target: Path, changes: FileChanges) -> bool:
    """Tell whether no file has this path, and none is about to."""
    return not (target.exists() or target.is_symlink() or target in changes.targets)


def require_free(target: Path, changes: FileChanges) -> None:
    if not is_free(target, changes):
        raise CannotHold(f"A file cannot move to {target}, because another has that name.")


def outline_error(entry: ImageEntry) -> CannotHold:
    """Make the refusal of a new place for a box that the file does not hold."""
    return CannotHold(
        f"A box of {entry.name} was changed, but it is only the extent of an outline or of points, "
        "which is what the file holds."
    )
