"""A source before and after a save, and the side files that follow it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from curator.containers import Source
from curator.document import Snapshot


@dataclass(frozen=True)
class Rewrite:
    old: Source
    new: Source
    """Indexed and closed, in the staging folder."""

    @property
    def changes_count(self) -> bool:
        return len(self.old) != len(self.new)


@dataclass(frozen=True)
class Update:
    """A side file that a save may outdate."""

    path: Path
    new_content: Callable[[], bytes | str | None]
    """Gives None if the file is still true. A `CuratorError` leaves it alone, and becomes a warning."""


Updater = Callable[[Snapshot, Sequence[Rewrite]], Iterable[Update]]
"""Finds one kind of side file. It is given the rewrites of every container, and picks its own."""
