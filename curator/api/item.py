"""One record, as indexing a dataset gives it."""

from __future__ import annotations

from dataclasses import dataclass

from curator.api.refusals import naming_keywords
from curator.arrays import Array, Pixels
from curator.layouts import Annotation, Frame, Label


@dataclass(frozen=True)
class Item:
    """One record, with the edits made so far."""

    number: int
    frame: Frame
    dropped: bool
    note: str = ""
    split: str | None = None
    """The one that it states, or else what the name of its file or folder suggests."""
    model_objects: tuple[int, ...] = ()
    """The positions in `annotation` of the objects that were taken from a model."""

    @property
    def features(self) -> dict[str, Array]:
        """A copy of each feature's values, by name."""
        return {name: feature.values.copy() for name, feature in self.frame.whole.items()}

    @property
    @naming_keywords()
    def image(self) -> Pixels:
        """The pixels as displayed: height × width × 3 bytes of RGB, or × 1 of grey."""
        return self.frame.image.pixels().copy()

    @property
    def annotation(self) -> Annotation:
        """The boxes, classes and landmarks, in pixels."""
        return self.frame.annotation

    @property
    def label(self) -> Label | None:
        """The class of the whole record, if the layout has one."""
        return self.annotation.label

    @property
    def frames(self) -> list[Frame]:
        """Every image of a sequence. `image` and `annotation` are those of the first."""
        return list(self.frame.every())
