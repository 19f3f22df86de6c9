"""The parts of a layout. Each is one table of its TOML file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from curator.geometry.skeleton import Skeleton
from curator.messages import Kind

Units = Literal["fractions", "pixels"]
Convention = Literal["xyxy", "yxyx", "xxyy", "xywh", "cxcywh", "offsets"]
PointOrder = Literal["xy", "yx", "xyv", "xyz", "planar"]
Encoding = Literal["auto", "encoded", "raw", "zlib", "tensor", "base64", "path", "blob"]
AxisOrder = Literal["hwc", "chw", "cwh"]
"""The stored order of height, width and channels."""
Dtype = Literal["uint8", "int8", "uint16", "int16", "int32", "int64", "float16", "float32", "float64"]
Packing = Literal["list", "tensor", "float32", "float64", "int32", "int64"]
"""How numbers are stored: as a list of numbers, or inside one bytes value."""
Dimension = str | int | None
"""The feature that holds a size, or the size itself."""


@dataclass(frozen=True)
class ImageSpec:
    """Where the image is, how it is stored, and which features describe it."""

    feature: str = ""
    encoding: Encoding = "auto"
    height: Dimension = None
    width: Dimension = None
    channels: Dimension = None
    shape: str | None = None
    """A feature that holds all the dimensions, in `axis_order`."""
    dtype: Dtype | None = None
    channel_order: Literal["rgb", "bgr"] = "rgb"
    axis_order: AxisOrder = "hwc"
    levels: tuple[float, ...] = ()
    """The values shown as black and white, for pixels that are not bytes."""
    root: str | None = None
    """Where the files are that an image path names."""
    format: str | None = None
    digest: str | None = None
    others: tuple[str, ...] = ()
    """Further features that hold images, stored in the same way."""

    @property
    def is_array_row(self) -> bool:
        """Whether the pixels are a row of one array, so that all images have the same shape."""
        return bool(self.shape) and self.encoding == "raw"

    @property
    def shown_axes(self) -> list[int]:
        """The stored axes that are the height, the width and the channels."""
        return [self.axis_order.index(axis) for axis in "hwc"]

    @property
    def stored_axes(self) -> list[int]:
        """Which of height, width and channels each stored axis is."""
        return ["hwc".index(axis) for axis in self.axis_order]


@dataclass(frozen=True)
class LabelSpec:
    """The class of the whole image."""

    feature: str | None = None
    text: str | None = None
    names: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Coordinates:
    """What boxes and landmarks have in common."""

    features: tuple[str, ...]
    units: Units = "fractions"
    packing: Packing = "list"
    single: bool = False
    """Every record has room for exactly one, and holds `placeholder` values when it has none."""
    placeholder: float = 0.0
    when_label: tuple[int, ...] = ()
    """The labels under which the values are real. If given, it decides instead of `placeholder`."""


@dataclass(frozen=True)
class BoxSpec(Coordinates):
    """How boxes are stored. `features` is one list of four values a box, or one list for each of the four."""

    convention: Convention = "xyxy"
    label: str | None = None
    text: str | None = None
    """The lists of the boxes' class ids and names. Read them through `Layout.class_features`."""


@dataclass(frozen=True)
class LandmarkSpec(Coordinates):
    """How landmarks are stored.

    `features` is one list in `order`; or an x list and a y list; or an x and a y for each point.
    """

    order: PointOrder = "xy"
    count: int = 0
    """Points to an object. With 0, a record's points are shared evenly among its boxes."""
    visibility: str | None = None
    labelled: str | None = None
    """A count of each object's labelled points, to be kept true."""
    skeleton: str | None = None
    two_states: bool = False
    """Visibility is 0 or 1, with no value for a hidden point."""
    stated: tuple[Skeleton, ...] = ()
    """The skeletons that the data defines. They count while `skeleton` names the first."""
    guessed_skeleton: str | None = field(default=None, compare=False)
    """The one that detection took with nothing but the number of points to go by."""

    @property
    def is_skeleton_guessed(self) -> bool:
        return self.skeleton is not None and self.skeleton == self.guessed_skeleton


@dataclass(frozen=True)
class PolygonSpec:
    """How polygons are stored. `features` is an x and a y list, with the vertices of all objects."""

    features: tuple[str, ...]
    units: Units = "fractions"
    lengths: str | None = None
    """The number of vertices of each object."""
    index: str | None = None
    """Instead of `lengths`: the object of each vertex, in ascending order."""
    parts: str | None = None
    """The part of its object that each vertex is in. Without this list, a polygon has one part."""


@dataclass(frozen=True)
class RotatedSpec:
    """How rotated boxes are stored. `features` is an x and a y list, with four corners an object."""

    features: tuple[str, ...]
    units: Units = "fractions"


OBJECT_PREFIX = "image/object/"
"""The Object Detection API's, which Curator uses for objects that have no prefix of their own."""
CLASS_MASK = "image/segmentation/class/encoded"
CLASS_MASK_FORMAT = "image/segmentation/class/format"
"""DeepLab's features."""


def standard_masks(prefix: str = OBJECT_PREFIX) -> str:
    """Name the list in which Curator stores instance masks, among objects' lists with this prefix."""
    return f"{prefix}mask"


def standard_polygons(prefix: str = OBJECT_PREFIX) -> PolygonSpec:
    """Describe the lists in which Curator stores polygons, among objects' lists with this prefix."""
    folder = f"{prefix}polygon/"
    return PolygonSpec((f"{folder}x", f"{folder}y"), lengths=f"{folder}length", parts=f"{folder}part")


def standard_rotated(prefix: str = OBJECT_PREFIX) -> RotatedSpec:
    """Describe the lists in which Curator stores rotated boxes, among objects' lists with this prefix."""
    return RotatedSpec((f"{prefix}rotated/x", f"{prefix}rotated/y"))


@dataclass(frozen=True)
class ListSpec:
    """A list that runs parallel to the objects. It tells how to start one in a record that has none."""

    feature: str
    kind: Kind
    stride: int = 1


@dataclass(frozen=True)
class ObjectSpec:
    """What objects have in common, whatever their shapes."""

    prefix: str | None = None
    """Every feature whose name starts so runs parallel to the objects."""
    lists: tuple[ListSpec, ...] = ()
    names: Mapping[int, str] = field(default_factory=dict)
    per_image: bool = False
    """A record holds several images in one list, and each has an equal share of the objects."""
    count: str | None = None
    """A feature that holds the number of objects, to be kept true."""
    same_classes: bool = False
    """The objects' classes are those of the label."""
    label: str | None = None
    text: str | None = None
    """The lists of class ids and names, for objects that need have no box."""

    @cached_property
    def ids(self) -> Mapping[str, int]:
        """The id of each class name."""
        return {name: id_ for id_, name in self.names.items()}


@dataclass(frozen=True)
class MaskSpec:
    """The mask of class ids for the whole image, and the list with one mask for each object."""

    classes: str | None = None
    instances: str | None = None
    raw: bool = False
    """An instance mask in bytes is one byte a pixel, and not a PNG."""
    ignore: int = 255
    """The value in the class mask of pixels that training leaves out. It is no class."""
    panoptic: bool = False
    """The class mask numbers its classes in a way of its own, and not as the label map does."""


class ClassFeatures(NamedTuple):
    """The lists that hold the objects' class ids and class names."""

    label: str | None
    text: str | None


@dataclass(frozen=True)
class Traits:
    """What is known of the data and its trainers, beyond how a record is read."""

    holds_crops: bool = False
    """The images are small windows on and beside faces."""
    mtcnn_labels: bool = False
    """The labels are MTCNN's kinds of sample, and not classes."""
    shared_roi: bool = False
    """Other layouts give the same box feature another meaning."""
    lists_every_class: bool = False
    """The class names are complete, even without a label map."""
    counts_from_one: bool = False
    """A label map without ids usually starts at class 1."""
    reserves_class_0: bool = False
    """Class 0 is the background, whatever the class feature is called."""
    described_by_tfds: bool = False
    """A TensorFlow Datasets `features.json` states the conventions and class names."""
    holds_sequences: bool = False
    """A record has a step for each frame, so single images cannot be converted to it."""
    writes_datums: bool = False
    """Records that are converted to it become Caffe's, and not Examples."""
    message: str | None = None
    """The name of the message that they become, if it is neither."""


TFDS_TRAITS = Traits(described_by_tfds=True, lists_every_class=True)
"""Those of a layout that is made from a `features.json`."""
