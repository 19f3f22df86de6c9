"""Where a dataset came from, if its source is a cached copy."""

from dataclasses import dataclass, field
from pathlib import Path

from curator.text import counted


@dataclass(frozen=True)
class Imported:
    """The annotation set that a dataset was made from."""

    paths: tuple[Path, ...]
    """What the user named."""
    title: str
    """The format, such as "COCO"."""
    notes: tuple[str, ...] = ()
    """What was left out or had to be assumed."""
    files: tuple[str, ...] = field(default=(), repr=False)
    """Every annotation file, photo and label map that the import looked at."""

    @property
    def name(self) -> str:
        first = self.paths[0]
        if len(self.paths) == 1:
            return first.name
        return f"{first.parent.name} ({counted(len(self.paths), 'file')})"
