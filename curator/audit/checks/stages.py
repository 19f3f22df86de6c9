"""What checks read, and so when they can run. A new stage is one more value here."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from curator.audit import image_evidence, shape_evidence
from curator.audit.providers import Provider


class Recheck(Enum):
    """Which records a check judges again after an edit."""

    NONE = auto()
    EDITED = auto()
    ALL = auto()


@dataclass(frozen=True)
class Stage:
    """The evidence that some checks need beside the columns."""

    providers: tuple[Provider[Any], ...] = ()
    """Each after those that it builds on."""
    recheck: Recheck = Recheck.EDITED


COLUMNS = Stage()
"""A record's own columns, and perhaps what is usual in the dataset."""
DATASET = Stage(recheck=Recheck.NONE)
"""The dataset as a whole, and the files beside it."""
IMAGES = Stage((image_evidence.IMAGES,))
"""A record's own signature."""
SHAPES = Stage((shape_evidence.SHAPES,))
"""The figures of a record's own polygons, masks and rotated boxes."""
GROUPS = Stage((image_evidence.IMAGES, image_evidence.DUPLICATES), Recheck.ALL)
"""Other records' signatures too, so an edit to one record can change the findings of another."""
LEAKS = Stage((*GROUPS.providers, image_evidence.LEAKS), Recheck.ALL)
"""The signatures of another dataset too, if one is given."""
