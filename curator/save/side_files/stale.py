"""Warnings about what a save makes untrue, and Curator cannot correct."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from curator.document import Snapshot
from curator.errors import CuratorError
from curator.layouts.detection.tfds_features import read_leaves
from curator.messages import Feature, Kind
from curator.save.class_names import edited_class_names
from curator.save.side_files.rewrite import Rewrite
from curator.text import first_few

MEAN = re.compile(r".*\.binaryproto|(.*[\W_])?mean([\W_].*)?", re.IGNORECASE)
MTCNN_LIST = re.compile(r"train_\w+_landmark\.txt", re.IGNORECASE)
_SHARD_NUMBERS = re.compile(r"\d+-of-\d+")
_CHECKSUM_SUFFIXES = (".md5", ".sha256", ".dvc")


class StaleMean(str):
    """The warning about a mean file, which knows the file so that a front end can offer to compute it."""

    path: Path

    @classmethod
    def at(cls, path: Path) -> Self:
        warning = cls(f"{path.name} is the mean of the old images. Compute it again.")
        warning.path = path
        return warning


def warnings(snapshot: Snapshot, rewrites: Sequence[Rewrite]) -> Iterator[str]:
    """Yield a warning for each mean image, list, count or checksum that the save outdates."""
    folders = sorted({rewrite.old.path.parent for rewrite in rewrites})
    beside = [entry for folder in folders for entry in sorted(folder.glob("*"))]
    recounted = any(rewrite.changes_count for rewrite in rewrites)
    if snapshot.dataset.message.holds_datum and (recounted or _changes_pixels(snapshot)):
        for path in named(beside, MEAN):
            yield StaleMean.at(path)
    if recounted and snapshot.layout.traits.mtcnn_labels:
        for path in named(beside, MTCNN_LIST):
            yield f"{path.name} no longer lists just these records. MTCNN's trainer counts its lines."
    for path in beside:
        if path.name == "features.json":
            yield from _beyond_class_counts(snapshot, path)
    yield from _beyond_stated_classes(snapshot)
    for rewrite in rewrites:
        yield from _about_source(rewrite)


def _beyond_class_counts(snapshot: Snapshot, path: Path) -> Iterator[str]:
    """Warn of ids past the class count that TensorFlow Datasets states. Models are sized by that."""
    try:
        leaves = [leaf for leaf in read_leaves(path) if leaf.class_count]
    except CuratorError:
        return
    for leaf in leaves:
        if (id_ := _id_beyond(snapshot, leaf.name, leaf.class_count)) is not None:
            yield (
                f"{path.name} gives “{leaf.name}” the ids below {leaf.class_count}, "
                f"and a record now has {id_}. Raise its numClasses, and add the name to its labels file."
            )


def _beyond_stated_classes(snapshot: Snapshot) -> Iterator[str]:
    """Warn of ids that a source's own list of classes does not reach. Its library refuses to load those."""
    names = edited_class_names(snapshot)
    for feature, stated in snapshot.dataset.sources[0].stated_classes.items():
        count = max([len(stated.names), *(id_ + 1 for id_ in names.get(feature, ()))])
        if (id_ := _id_beyond(snapshot, feature, count)) is not None:
            yield (
                f"The class names of “{feature}” end at id {count - 1}, and a record now has {id_}. "
                "Name that class and save again, or the dataset may not load."
            )


def _id_beyond(snapshot: Snapshot, name: str, class_count: int) -> int | None:
    """Find an id past a feature's classes that an edit has set, and that a kept record still has."""

    def highest(feature: Feature | None) -> int:
        return int(feature.values.max()) if feature and feature.kind is Kind.INT else 0

    for edit in snapshot.history.done:
        for step in edit.steps:
            if highest(step.operation.written.get(name)) < class_count:
                continue
            for number in step.records.tolist():
                if number >= len(snapshot) or snapshot.is_dropped(number):
                    continue
                if (id_ := highest(snapshot.record(number).get(name))) >= class_count:
                    return id_
    return None


def _about_source(rewrite: Rewrite) -> Iterator[str]:
    old = rewrite.old
    path = rewrite.old.path
    numbers = re.findall(r"(?<![^\W_])[1-9]\d*(?![^\W_])", _SHARD_NUMBERS.sub("", path.name))
    if rewrite.changes_count and str(len(old)) in numbers:
        yield f"The name {path.name} says {len(old):,} records, and it now holds {len(rewrite.new):,}."
    carried = [part for part in old.left_out_of(None) if part not in old.unread]
    if rewrite.changes_count and carried:
        yield f"{path.name} keeps {first_few(carried)} unchanged. Check any that count or follow the records."
    for suffix in _CHECKSUM_SUFFIXES:
        if path.with_name(path.name + suffix).exists():
            yield f"{path.name}{suffix} is the checksum of the old data."
    if old.files[0].stat().st_nlink > 1:
        yield f"{old.files[0].name} has other hard links. They keep the old data."


def named(paths: list[Path], pattern: re.Pattern[str]) -> list[Path]:
    return [path for path in paths if pattern.fullmatch(path.name) and path.is_file()]


def _changes_pixels(snapshot: Snapshot) -> bool:
    history = snapshot.history
    unsaved = (history.edits[position] for position in history.unsaved_positions)
    image = snapshot.layout.image.feature
    return any(image in step.operation.features for edit in unsaved for step in edit.steps)
