"""The records that detection looks at, and the reasons that it gives."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from curator.arrays import Array
from curator.containers import StatedClasses
from curator.layouts.feature_names import vocabulary, words
from curator.layouts.frames import Frame
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import ImageSpec, Layout, Packing
from curator.messages import Feature, Kind, Message, Record, tensors

_MASK_WORDS = vocabulary("mask masks segmentation seg segm annotation anno label labels gt trimap")


class Sample:
    """Some decoded records of a dataset, and the evidence that detection has noted from them."""

    def __init__(
        self,
        records: Sequence[Record],
        message: Message,
        folder: Path,
        class_names: Mapping[int, str] | None = None,
        remarks: Sequence[str] = (),
        stated_classes: Mapping[str, StatedClasses] | None = None,
    ) -> None:
        self.records = records
        self.message = message
        self.folder = folder
        """Where side files would be."""
        self.class_names = class_names
        """Set if the source lists its own classes. It then has no side files."""
        self.remarks = remarks
        """What the source says of how its records were chosen. The evidence begins with it."""
        self.stated_classes = stated_classes or {}
        """The class names that the source's schema gives, by feature."""
        self.evidence: list[str] = []
        self._images: dict[tuple[int, ImageSpec], StoredImage] = {}

    def with_more(self, records: Iterable[Record]) -> "Sample":
        """Return a new sample, without evidence, that has these records too."""
        return Sample(
            [*self.records, *records],
            self.message,
            self.folder,
            self.class_names,
            self.remarks,
            self.stated_classes,
        )

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Every feature's name, and the kind that it first has."""
        kinds: dict[str, Kind] = {}
        for record in self.records:
            for name, feature in record.items():
                if kinds.get(name, Kind.NONE) is Kind.NONE:
                    kinds[name] = feature.kind
        return kinds

    @cached_property
    def numeric(self) -> list[str]:
        """The names of the features that hold numbers."""
        return [name for name, kind in self.kinds.items() if kind in (Kind.FLOAT, Kind.INT)]

    def features(self, name: str) -> list[Feature]:
        """One feature from each record in which it has the usual kind and holds any values."""
        found = (record.get(name) for record in self.records)
        return [feature for feature in found if feature and feature.kind is self.kinds[name]]

    def usual_kind(self, name: str) -> Kind:
        """The kind that the feature has in most of the records where it holds any values."""
        counts = Counter(record[name].kind for record in self.records if record.get(name))
        return counts.most_common(1)[0][0] if counts else Kind.NONE

    def lengths(self, name: str) -> set[int]:
        """The lengths above 0 that a feature, or one step of it, has."""
        return {size for feature in self.features(name) for size in feature.steps or [len(feature)] if size}

    def if_present(self, name: str | None) -> str | None:
        """The name, or None if no record has such a feature."""
        return name if name in self.kinds else None

    def first_values(self, name: str) -> list[bytes]:
        """Of a bytes feature, the first value in each of a few records."""
        found = self.features(name)[:16] if self.kinds.get(name) is Kind.BYTES else []
        return [feature.values[0] for feature in found if feature.values[0]]

    def marker(self, name: str) -> str | None:
        """Return the text of one of Curator's markers, under the name that this message gives it."""
        return self.text(self.message.own_name(name) or name)

    def text(self, name: str) -> str | None:
        """A bytes feature's first value, as text."""
        return next((value.decode(errors="replace") for value in self.first_values(name)), None)

    def find_by_name(self, endings: Iterable[str], among: Iterable[str]) -> str | None:
        """The feature whose name best ends in one of `endings`: earlier endings and shorter names win."""
        spelled = {name: "_" + "_".join(words(name)) for name in among}
        for ending in endings:
            if found := [name for name, text in spelled.items() if text.endswith("_" + ending)]:
                return min(found, key=lambda name: len(spelled[name]))
        return None

    def packing(self, name: str) -> Packing:
        """How numbers would be stored in this feature, judged by which reading gives plausible ones."""
        if self.kinds[name] is not Kind.BYTES:
            return "list"
        values = self.first_values(name)
        if values and tensors.decode(values[0]) is not None:
            return "tensor"
        types = [] if any(len(value) % 4 for value in values) else wide_types(b"".join(values))
        return types[0] if types else "list"

    def frames(self, layout: Layout) -> list[Frame]:
        """Each record's first frame, and more of them where records are few."""
        frames = [Frame(layout, record) for record in self.records]
        for frame in frames:  # Each guess asks for the sizes again, and reading a header is the slow part.
            if not frame.is_divided:
                key = id(frame.whole), layout.image
                frame.image = self._images.setdefault(key, frame.image)
        spare = 64 // max(len(frames), 1)
        return frames + [f.at(number) for f in frames for number in range(1, min(f.count, spare))]

    @cached_property
    def side_files(self) -> list[Path]:
        """Everything in the dataset's folder."""
        if self.class_names is not None:
            return []
        try:
            return sorted(self.folder.iterdir())
        except OSError:
            return []

    def note(self, reason: str) -> None:
        """Add a reason to the evidence."""
        self.evidence.append(reason)


def is_mask_name(name: str) -> bool:
    return not _MASK_WORDS.isdisjoint(words(name))


WideType = Literal["float64", "float32", "int64", "int32"]


def wide_types(data: bytes) -> list[WideType]:
    """The item types under which the bytes are plausible numbers. A wrong one gives extreme exponents."""
    found: list[WideType] = []
    for dtype in ("float64", "float32", "int64", "int32"):
        values = np.frombuffer(data, dtype, len(data) // np.dtype(dtype).itemsize)
        # Two float32s can pass for a float64, but the low half of a real float64 is never plausible.
        is_pair = dtype == "float64" and _are_plausible(np.frombuffer(data, "<f4", len(values) * 2)[::2])
        if _are_plausible(values) and not is_pair:
            found.append(dtype)
    return found


def _are_plausible(values: Array) -> bool:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(values[values != 0].astype(np.float64))
        return bool(len(sizes) and ((sizes >= 1e-9) & (sizes <= 65535)).all())
