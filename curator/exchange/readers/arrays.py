"""Binary arrays: MNIST's idx files, CIFAR's batches, and NumPy's .npy as a Caffe blob."""

import gzip
import io
import math
import re
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError, explaining
from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.layouts.image import pixels
from curator.messages.generated import caffe_bvlc_pb2
from curator.text import size_text

MAX_BYTES = 1 << 30
_GZIP = b"\x1f\x8b"
_IDX_LABELS = b"\0\0\x08\x01"
_IDX_IMAGES = b"\0\0\x08\x03"
_CIFAR_SHAPE = (3, 32, 32)
_CIFAR_NAMES = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")


def _magic(head: FileHead) -> bytes:
    try:
        return zlib.decompressobj(31).decompress(head.data, 4) if head.data[:2] == _GZIP else head.data[:4]
    except zlib.error:
        return b""


def _read_mnist(files: list[Path], survey: Survey) -> AnnotationSet:
    """Read pairs of image and label files.

    Either file of a pair stands for both, and a pair that is also there unpacked counts once.
    """
    entries = []
    for folder, pair in dict.fromkeys((path.parent, _pair_name(path.name)) for path in files):
        names = [name for name in reversed(survey.listing(folder).files) if _pair_name(name) == pair]
        with explaining(f"read {folder / names[0]}"):
            found = {_magic(FileHead(folder / name)): survey.watch(folder / name) for name in names}
        if _IDX_IMAGES not in found:
            raise CuratorError(f"{folder / names[0]} holds labels only. Put its file of images beside it.")
        images = _idx(found[_IDX_IMAGES], survey)
        labels = _idx(found[_IDX_LABELS], survey).tolist() if _IDX_LABELS in found else [None] * len(images)
        if _IDX_LABELS not in found:
            survey.note("Images without a file of labels were kept unlabelled", found[_IDX_IMAGES].name)
        if len(labels) != len(images):
            raise CuratorError(f"{found[_IDX_LABELS]} has {len(labels):,} labels for {len(images):,} images.")
        entries += _entries(images, labels, pair or "mnist", survey)
    return AnnotationSet(entries, survey.class_names(files[0].parent, first=0, levels=1))


def _pair_name(name: str) -> str:
    return re.sub(r"[-_.]?(images|labels|idx[13]?|ubyte|gz)", "", name.lower())


def _idx(path: Path, survey: Survey) -> Array:
    data = survey.data(path, MAX_BYTES)
    with explaining(f"read {path}"):
        try:
            with gzip.open(io.BytesIO(data)) if data[:2] == _GZIP else io.BytesIO(data) as file:
                dimensions = file.read(4)[3]
                shape = struct.unpack(f">{dimensions}I", file.read(4 * dimensions))
                _require_small(path, math.prod(shape))
                if not all(shape):
                    raise CuratorError(f"{path} is empty.")
                return np.frombuffer(file.read(math.prod(shape)), np.uint8).reshape(shape)
        except (EOFError, ValueError, struct.error, zlib.error) as error:
            raise CuratorError(f"{path} is cut short or corrupt.") from error


@dataclass(frozen=True)
class _Cifar:
    """One of CIFAR's binary forms: rows of labels, the last of which is the class, and then the pixels."""

    label_counts: tuple[int, ...]
    """How many values each label can take."""
    file_names: str
    names_file: str
    usual_names: tuple[str, ...] = ()

    @property
    def row_bytes(self) -> int:
        return len(self.label_counts) + math.prod(_CIFAR_SHAPE)

    def recognises(self, head: FileHead) -> bool:
        """Whether a file is a batch. It has no signature: only its length, and small labels in every row."""
        is_whole = head.stored.stat().st_size % self.row_bytes == 0
        is_named = re.fullmatch(self.file_names, head.path.name.lower()) is not None
        are_labels = all(
            max(head.data[at :: self.row_bytes], default=count) < count
            for at, count in enumerate(self.label_counts)
        )
        return are_labels and (is_whole or is_named)

    def read(self, files: list[Path], survey: Survey) -> AnnotationSet:
        entries = [entry for path in files for entry in self._read_batch(path, survey)]
        if len(self.label_counts) > 1:
            survey.note("The fine labels are the classes, and the coarse ones were left out")
        listed = survey.child(files[0].parent, self.names_file)
        names = survey.class_names(files[0].parent, first=0, levels=0, named=listed)
        return AnnotationSet(entries, names or dict(enumerate(self.usual_names)))

    def _read_batch(self, path: Path, survey: Survey) -> list[ImageEntry]:
        with explaining(f"read {path}"):
            _require_small(path, path.stat().st_size)
            data = np.frombuffer(survey.data(path, MAX_BYTES), np.uint8)
        if len(data) % self.row_bytes:
            raise CuratorError(f"{path} is cut short: it ends inside image {len(data) // self.row_bytes:,}.")
        rows = data.reshape(-1, self.row_bytes)
        first_pixel = len(self.label_counts)
        images = rows[:, first_pixel:].reshape(-1, *_CIFAR_SHAPE).transpose(0, 2, 3, 1)
        entries = _entries(images, rows[:, first_pixel - 1].tolist(), path.stem, survey)
        for entry in entries:
            entry.split = "train" if path.stem.startswith("data_batch") else path.stem.removesuffix("_batch")
        return entries


def _entries(images: Array, labels: list[int | None], split: str, survey: Survey) -> list[ImageEntry]:
    return [
        ImageEntry(pixels.encode(images[at]), f"{split}-{at:05d}.png", label=labels[at], split=split)
        for at in survey.progress.over(range(len(images)))
    ]


def _read_npy(files: list[Path], survey: Survey) -> bytes:
    path = files[0]
    if len(files) > 1:
        raise CuratorError(f"{path} is one blob. Open .npy files one at a time.")
    with explaining(f"read {path}"):
        _require_small(path, path.stat().st_size)
        try:
            array = np.load(survey.watch(path), mmap_mode="r", allow_pickle=False)
        except Exception as error:  # Its header is parsed as Python, which fails in many ways.
            raise CuratorError(f"{path} is not a plain array of numbers: {error}.") from error
    if array.dtype.kind not in "biuf":
        raise CuratorError(f"{path} holds values of the type {array.dtype}, which a blob cannot.")
    is_exact = np.can_cast(array.dtype, np.float32)
    _require_small(path, array.size * (4 if is_exact else 8))
    blob = caffe_bvlc_pb2.BlobProto()
    blob.shape.dim.extend(array.shape or [1])
    (blob.data if is_exact else blob.double_data).extend(array.ravel().astype(float))
    return blob.SerializeToString()


def _require_small(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise CuratorError(f"{path} holds more than the limit of {size_text(MAX_BYTES)} for such a file.")


MNIST = SetReader("MNIST", lambda head: _magic(head) in (_IDX_IMAGES, _IDX_LABELS), _read_mnist)
_CIFAR_10 = _Cifar((10,), r"(data_batch_\d+|test_batch)\.bin", "batches.meta.txt", _CIFAR_NAMES)
_CIFAR_100 = _Cifar((20, 100), r"(train|test)\.bin", "fine_label_names.txt")
CIFAR_10 = SetReader("CIFAR-10", _CIFAR_10.recognises, _CIFAR_10.read)
CIFAR_100 = SetReader("CIFAR-100", _CIFAR_100.recognises, _CIFAR_100.read)
NPY = SetReader("NumPy array", lambda head: head.data.startswith(b"\x93NUMPY"), _read_npy)
