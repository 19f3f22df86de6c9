"""Sources that make up their records on demand, and so know the features without reading any image."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from curator.arrays import Ints, Mask
from curator.containers import Source
from curator.messages import Feature


class FeatureRun(NamedTuple):
    """One feature of several consecutive records."""

    joined: Feature
    """Their values, end to end. A value of bytes that only the image can tell is None."""
    lengths: Ints
    is_present: Mask | None = None
    """Which records have the feature, unless all do."""
    has_values: bool = True
    """Without them, `joined` is empty and tells only their kind."""


class ImageFacts(NamedTuple):
    """What the headers of several images say."""

    byte_counts: Ints
    formats: Sequence[str]
    shapes: Ints
    """A row of height, width and channels for each."""


class KnownFeatures(NamedTuple):
    """All that some consecutive records hold, short of their images."""

    features: Mapping[str, FeatureRun]
    image_feature: str
    images: ImageFacts


class PhotoKey(NamedTuple):
    """What a record is known by while others come and go. Journals store it."""

    path: str
    """Of its image, from the set's folder."""
    digest: str
    """Of that path, the image's length, its annotation and the set's classes."""


class MadeUpSource(Source):
    """A source whose columns need no payloads."""

    only_split: str | None = None
    """The split of all its records, which they do not repeat."""

    @abstractmethod
    def photo_key(self, number: int) -> PhotoKey:
        """Say which photo a record is, without reading it."""

    @abstractmethod
    def known_features(self, start: int, stop: int) -> KnownFeatures | None:
        """Return the features of these records, or None if only their payloads can tell."""
