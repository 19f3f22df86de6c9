"""A second annotation beside a dataset's own: another version's, or a model's predictions."""

from typing import Protocol

from curator.layouts import Annotation, Frame


class AnnotationLayer(Protocol):
    """Read-only objects for some of a document's records. Any thread may ask."""

    @property
    def title(self) -> str:
        """Whose objects they are."""

    def annotation(self, number: int, frame: Frame) -> Annotation | None:
        """Return the objects for one frame of a record, in that frame's pixels. None if it has no say."""
