"""A source before and after a save."""

from dataclasses import dataclass

from curator.containers import Source


@dataclass(frozen=True)
class Rewrite:
    old: Source
    new: Source
    """Indexed and closed, in the staging folder."""

    @property
    def changes_count(self) -> bool:
        return len(self.old) != len(self.new)
