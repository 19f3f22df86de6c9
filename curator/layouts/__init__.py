"""Records to and from pixels and annotations."""

from curator.geometry import HIDDEN, UNLABELLED, VISIBLE
from curator.layouts.annotation import Annotation, Label
from curator.layouts.editor import Editor
from curator.layouts.frames import Frame
from curator.layouts.image.pixels import Undecodable
from curator.layouts.layout import Layout

__all__ = [
    "HIDDEN",
    "UNLABELLED",
    "VISIBLE",
    "Annotation",
    "Editor",
    "Frame",
    "Label",
    "Layout",
    "Undecodable",
]
