"""What an export should produce. The dialog and the command line both make one of these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Compression = Literal["none", "gzip", "zlib"]
Dialect = Literal["bvlc", "tutorial"]
DatumPixels = Literal["raw", "encoded"]
ImageFormat = Literal["jpeg", "png"]

MAX_SHARDS = 99_999
MAX_SPLITS = 100
MTCNN_SIDES = (12, 24, 48)
MTCNN_KINDS = {"negative": 0, "positive": 1, "part": -1, "landmark": -2}
"""The label of each kind of crop."""
ARRAY_FORMATS = {"mean": "Caffe mean (BlobProto)", "npy": "NumPy array of a blob"}


@dataclass(frozen=True)
class Plan:
    """The settings of an export. With every default, it copies the dataset as one source of its own kind."""

    format: str | None = None
    compression: Compression | None = None
    to_layout: str | None = None
    dialect: Dialect | None = None
    datums: DatumPixels | None = None
    """By default, a Datum holds an image file if the source did."""

    where: str | None = None
    sample: float | None = None
    """The fraction of each class to keep."""
    per_class: int | None = None
    """The most records to keep of any class."""
    balance: bool = False
    """Keep as many records of each class as the rarest has."""

    split: Mapping[str, float] = field(default_factory=dict)
    """Each split's name and share. Only the ratios matter."""
    keep_splits: bool | None = None
    """Write the dataset's own splits. By default, formats that are folders of images do."""
    stratify: bool = False
    group_duplicates: bool = False
    group_by: str | None = None
    """A feature. Records with the same value of it stay in one split."""
    shuffle: bool = False
    seed: int = 0
    shards: int = 1
    """Of each split."""
    shard_size: int | None = None
    """In bytes of records, before compression."""

    keep_features: tuple[str, ...] = ()
    """Names or patterns such as `image/object/*`, as in `drop_features`."""
    drop_features: tuple[str, ...] = ()
    rename_features: Mapping[str, str] = field(default_factory=dict)
    remap_classes: Mapping[str, str] = field(default_factory=dict)
    """From a class's id or name to another id or name. Classes that meet are merged."""
    renumber_classes: bool = False
    """Count the classes from the target's first id, without gaps. This follows remapping."""

    crop_objects: bool = False
    mtcnn_crops: int | Literal["all"] | None = None
    """The side of the crops: one of `MTCNN_SIDES`, or all of them, each in files of its own."""
    mtcnn_ratios: Mapping[str, float] = field(default_factory=dict)
    """The share of each of `MTCNN_KINDS`. Only the ratios matter, and a kind that is left out has none."""
    resize: str | None = None
    """`WIDTHxHEIGHT`, or one number for the longer side."""
    reencode: ImageFormat | None = None
    quality: int = 95
    """Of the JPEGs that the export encodes."""
    mirror: bool = False
    """Follow each record with a mirrored copy."""
    polygons_to_masks: bool = False
    """Store each object's polygon as a mask, as the Object Detection API wants it."""

    index_files: bool = False
    write_label_map: bool = False
    """A conversion to another layout, or a remapping of classes, writes one anyway."""
    manifest: bool = False

    skip_damaged: bool = False
    allow_loss: bool = False
    overwrite: bool = False

    diverse: int | None = None
    """How many records to keep, chosen by their embeddings to cover all that the dataset shows."""
    group_scenes: float | None = None
    """A cosine. Records whose embeddings are at least so alike stay in one split."""

    @property
    def is_sharded(self) -> bool:
        """Whether the files have shards' names, even if there is only one."""
        return bool(self.split or self.keep_splits or self.shards > 1 or self.shard_size)

    @property
    def changes_classes(self) -> bool:
        return bool(self.remap_classes or self.renumber_classes)

    @property
    def mtcnn_sides(self) -> tuple[int, ...]:
        """The sides at which each crop is made."""
        if self.mtcnn_crops is None:
            return ()
        return MTCNN_SIDES if self.mtcnn_crops == "all" else (self.mtcnn_crops,)

    @property
    def samples(self) -> bool:
        """Whether only a share of each class is kept."""
        return self.balance or self.sample is not None or self.per_class is not None
