"""The words for a difference between two versions of a record."""

from enum import IntFlag, auto
from typing import NamedTuple

ABSENT = "(none)"


class Part(IntFlag):
    """What of a record can differ."""

    BOXES = auto()
    LANDMARKS = auto()
    CLASSES = auto()
    """The classes of objects, and the label of the record."""
    MASKS = auto()
    """Masks, and any other shape."""
    IMAGE = auto()
    FEATURES = auto()
    """Whatever else the record holds."""

    @property
    def names(self) -> list[str]:
        """Name each of these parts, as filters and JSON do."""
        return [str(part.name).lower() for part in self]


class Change(NamedTuple):
    """One difference, as text."""

    part: Part
    subject: str
    """Such as "box 2", "label", or the name of a feature."""
    ours: str
    theirs: str
