"""Checks that every file of a dataset is there, and holds records."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from curator.audit.evidence import Evidence
from curator.audit.findings import Hits
from curator.dataset import Dataset
from curator.dataset.paths import missing_shards, shard_family
from curator.errors import explaining
from curator.save.side_files import tfds


def missing(evidence: Evidence) -> Iterator[Hits]:
    """Find absent shards that others promise. Whoever names one shard wants only that one."""
    dataset = evidence.snapshot.dataset
    if dataset.imported:
        return
    family_sizes = Counter(map(shard_family, dataset.paths))
    named = _named_files(dataset)
    wanted = [
        path for path in dataset.paths if family_sizes[shard_family(path)] > 1 or path.name not in named
    ]
    for folder in sorted({path.parent for path in dataset.paths}):
        with explaining(f"list {folder}"):
            by_name = missing_shards([path for path in wanted if path.parent == folder])
            by_info = _missing_by_info(dataset, folder, named)
        for name in dict.fromkeys([*by_name, *by_info]):
            yield Hits.of_dataset(f"{name} is missing from {folder}.")


def empty(evidence: Evidence) -> Iterator[Hits]:
    """Find sources with no records. A file of nothing but damage is for another check to report."""
    sources = evidence.snapshot.dataset.sources
    for source in sources[:-1] if evidence.snapshot.added_count else sources:  # Added records fill the last.
        if not len(source) and not source.damage:
            yield Hits.of_dataset(f"{source.path.name} is empty: it holds no records.")


def _named_files(dataset: Dataset) -> set[str]:
    """The names that the user gave, as opposed to those that a folder or a pattern led to."""
    return {path.name for path in dataset.asked_for or dataset.paths}


def _missing_by_info(dataset: Dataset, folder: Path, named: set[str]) -> Iterator[str]:
    """The absent shards that TensorFlow Datasets lists: of the open splits, or of all in an open folder."""
    opened = {path.name for path in dataset.paths if path.parent == folder}
    splits = tfds.listed_shards(folder / tfds.INFO_NAME)
    if not any(opened & split.keys() for split in splits):
        return
    is_whole_folder = any(folder.resolve().is_relative_to(path.resolve()) for path in dataset.asked_for)
    for split in splits:
        members = opened & split.keys()
        if is_whole_folder or len(members) > 1 or members - named:
            yield from (name for name in split if name not in opened and not (folder / name).exists())
