"""Which features are the image, the label and the shapes, and in which convention."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal

from curator.layouts.shapes.codec import BLANKS, S, ShapeCodec
from curator.layouts.shapes.registry import make_codecs
from curator.layouts.specs import (
    BoxSpec,
    ClassFeatures,
    Convention,
    Coordinates,
    Dimension,
    Dtype,
    Encoding,
    ImageSpec,
    LabelSpec,
    LandmarkSpec,
    ListSpec,
    MaskSpec,
    ObjectSpec,
    Packing,
    PointOrder,
    PolygonSpec,
    RotatedSpec,
    Traits,
    Units,
)

__all__ = [
    "BoxSpec",
    "Convention",
    "Coordinates",
    "Dimension",
    "Dtype",
    "Encoding",
    "ImageSpec",
    "LabelSpec",
    "LandmarkSpec",
    "Layout",
    "ListSpec",
    "MaskSpec",
    "ObjectSpec",
    "Origin",
    "Packing",
    "PointOrder",
    "PolygonSpec",
    "RotatedSpec",
    "Traits",
    "Units",
]

Origin = Literal["given", "fitted", "detected"]
"""A layout is given in full, or is a built-in one that was fitted to a sample, or was detected from one."""


@dataclass(frozen=True)
class Layout:
    """How to read a record as an image with objects."""

    name: str
    """For people. It changes with any setting, so code asks `traits` instead."""
    title: str = ""
    matches: tuple[str, ...] = ()
    """The features by which a dataset is recognised as having this layout."""
    image: ImageSpec = field(default_factory=ImageSpec)
    label: LabelSpec = field(default_factory=LabelSpec)
    boxes: BoxSpec | None = None
    landmarks: LandmarkSpec | None = None
    objects: ObjectSpec = field(default_factory=ObjectSpec)
    masks: MaskSpec = field(default_factory=MaskSpec)
    traits: Traits = field(default_factory=Traits)
    label_map: str | None = field(default=None, compare=False)
    """The file that the class names came from."""
    evidence: tuple[str, ...] = field(default=(), compare=False)
    """Why detection chose what it did."""
    origin: Origin = field(default="given", compare=False)
    gaps: tuple[str, ...] = field(default=(), compare=False)
    """Of a layout that the user chose, what the records hold that it does not read."""
    polygons: PolygonSpec | None = None
    rotated: RotatedSpec | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the settings alone, so that the bytes do not depend on what has been cached."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def has_image(self) -> bool:
        return bool(self.image.feature)

    @cached_property
    def codecs(self) -> tuple[ShapeCodec[Any], ...]:
        """One for each kind of shape that the layout stores."""
        return make_codecs(getattr(self, each.name) for each in fields(self))

    @cached_property
    def vector_codecs(self) -> tuple[ShapeCodec[Any], ...]:
        """The codecs of the shapes that are stored as coordinates. These make up the objects."""
        return tuple(codec for codec in self.codecs if not codec.is_raster)

    def codec_of(self, kind: type[S]) -> ShapeCodec[S] | None:
        """Find the codec of a kind of shape, if the layout stores that kind."""
        return next((codec for codec in self.codecs if codec.kind is kind), None)

    @property
    def holds_one_object(self) -> bool:
        """Whether a record has room for no more than one object. Boxes and landmarks decide first."""
        leading = [codec for codec in self.vector_codecs if codec.kind not in BLANKS]
        return all(codec.single for codec in leading or self.vector_codecs)

    @cached_property
    def class_features(self) -> ClassFeatures:
        """Where the objects' classes are: as `[objects]` says, or else as `[boxes]` does."""
        if self.boxes is None or self.objects.label or self.objects.text:
            return ClassFeatures(self.objects.label, self.objects.text)
        return ClassFeatures(self.boxes.label, self.boxes.text)

    @property
    def has_object_classes(self) -> bool:
        return any(self.class_features)

    @property
    def holds_crops(self) -> bool:
        """Whether the images are MTCNN's: small windows on and beside faces."""
        return self.traits.holds_crops or (self.boxes is not None and self.boxes.convention == "offsets")

    @property
    def has_object_areas(self) -> bool:
        """Whether objects have a box or a region, by which they can be cut out."""
        return any((self.boxes, self.polygons, self.rotated, self.masks.instances))

    @property
    def mask_has_object_classes(self) -> bool:
        """Whether a class mask's values are the objects' class ids. Beside a label, they may be anything."""
        return bool(self.masks.classes) and self.has_object_classes and not self.masks.panoptic

    @property
    def has_box_classes(self) -> bool:
        return self.boxes is not None and self.has_object_classes

    @property
    def class_names(self) -> Mapping[int, str]:
        """The names that a label map gives: of the objects' classes if they have any, or else of labels."""
        return self.objects.names if self.has_object_classes else self.label.names

    @cached_property
    def image_features(self) -> frozenset[str]:
        """The features that hold the images, or state their size, format or digest."""
        image = self.image
        sizes = (image.height, image.width, image.channels, image.shape)
        return _names([image.feature, *image.others, *sizes, image.format, image.digest])

    @cached_property
    def annotation_features(self) -> frozenset[str]:
        """The features that an `Annotation` is read from: the label, the classes and all coordinates."""
        coordinates = [name for codec in self.vector_codecs for name in codec.features]
        return _names([self.label.feature, self.label.text, *self.class_features, *coordinates])

    @cached_property
    def mask_features(self) -> frozenset[str]:
        rasters = [name for codec in self.codecs if codec.is_raster for name in codec.features]
        return _names([self.masks.classes, *rasters])

    @cached_property
    def pixel_features(self) -> frozenset[str]:
        """The features that hold images or masks."""
        return _names([self.image.feature, *self.image.others]) | self.mask_features

    @cached_property
    def used_features(self) -> frozenset[str]:
        """Every feature that the layout reads or keeps true."""
        counts = _names([self.objects.count])
        return self.image_features | self.annotation_features | self.mask_features | counts


def _names(settings: Iterable[Dimension]) -> frozenset[str]:
    """Pick the settings that name a feature."""
    return frozenset(setting for setting in settings if setting and isinstance(setting, str))
