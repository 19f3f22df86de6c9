"""The annotation set that a dataset is read from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from curator.text import counted


@dataclass(frozen=True)
class Imported:
    """What is known of an annotation set, beside its records."""

    paths: tuple[Path, ...]
    """What the user named."""
    title: str
    """The format, such as "COCO"."""
    read_notes: Callable[[], list[str]] = field(repr=False, compare=False)
    files: tuple[str, ...] = field(default=(), repr=False)
    """Every annotation file and label map that was looked at."""
    label_map: Path | None = None
    """The one that the user gave, if any."""
    marked_folders: tuple[Path, ...] = ()
    """Those of its folders in which a save was under way."""
    yolo_lines: str | None = None
    """What YOLO's lines were read as, if they hold more than boxes."""
    rounds_boxes: bool = False
    """Whether the format usually holds boxes in whole pixels."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or had to be assumed. More may come until the dataset is indexed."""
        return tuple(self.read_notes())

    @property
    def name(self) -> str:
        first = self.paths[0]
        if len(self.paths) == 1:
            return first.name
        return f"{first.parent.name} ({counted(len(self.paths), 'file')})"
