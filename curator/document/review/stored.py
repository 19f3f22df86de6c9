"""What a review file holds, apart from its edits, which are those of an edits file."""

from dataclasses import dataclass

from curator.document.references import Fingerprint
from curator.layouts import Layout
from curator.layouts.skeletons import Skeleton

FORMAT = "curator-review"
VERSION = 2
"""Version 2 brings `model_objects`. A review that has none is written as version 1."""
SUFFIX = ".review.json"


@dataclass(frozen=True)
class ModelObject:
    """An object that was taken from a model, as it is after the review's edits."""

    object: int
    """Its position in the frame. It is for people and other programs: Curator goes by the corners."""
    xyxy: tuple[float, ...]
    frame: int = 0


@dataclass(frozen=True)
class MarkedRecord:
    """What the reviewer said about one record."""

    record: int
    identity: Fingerprint
    reviewed: bool = False
    tags: tuple[str, ...] = ()
    note: str = ""
    dismissed: tuple[str, ...] = ()
    """The checks whose findings in this record are dismissed."""
    model_objects: tuple[ModelObject, ...] = ()


@dataclass(frozen=True)
class StoredReview:
    """The keys of a review file, beside `format`, `version` and `edits`."""

    dataset: str
    """The name of the data that was reviewed. It is for people."""
    layout: Layout
    skeleton: Skeleton | None = None
    dismissed: tuple[str, ...] = ()
    """The checks whose findings about the whole dataset are dismissed."""
    records: tuple[MarkedRecord, ...] = ()
