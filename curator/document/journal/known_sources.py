"""What a journal knows of its sources, by which it recognises them under another name."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from curator.containers import Checksum, Source, Stamp, take_checksums
from curator.dataset import Dataset
from curator.errors import CuratorError
from curator.remote import identity


@dataclass(frozen=True)
class KnownFile:
    """A file's size, time and inode, and its checksum if that was taken."""

    stamp: Stamp
    checksum: Checksum | None = None


@dataclass(frozen=True)
class KnownSource:
    """A source's name and files."""

    name: str
    files: tuple[KnownFile, ...]

    @classmethod
    def of(cls, source: Source) -> KnownSource:
        files = []
        for file, stamp in zip(source.files, source.stamps, strict=True):
            stream = source.streams.get(file)
            files.append(KnownFile(stamp, stream.revision.checksum if stream else None))
        return cls(identity(source.path), tuple(files))

    @property
    def stamps(self) -> tuple[Stamp, ...]:
        return tuple(file.stamp for file in self.files)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(file.stamp[0] for file in self.files)

    def resembles(self, source: Source) -> bool:
        """Tell whether the source has this content, as far as checksums or, without any, times can tell."""
        if self.sizes != tuple(size for size, _, _ in source.stamps):
            return False
        if not any(file.checksum for file in self.files):
            is_moved = Path(self.name).name == source.path.name and self.has_times_of(source)
            return is_moved or self.stamps == source.stamps
        pairs = zip(self.files, source.files, strict=True)
        return all(_checksum_matches(known, source, file) for known, file in pairs)

    def is_surely(self, source: Source) -> bool:
        """Tell whether nothing about the source has changed that samples could have missed."""
        return (self.is_wholly_summed or self.stamps == source.stamps) and self.resembles(source)

    def has_times_of(self, source: Source) -> bool:
        return [stamp[1] for stamp in self.stamps] == [stamp[1] for stamp in source.stamps]

    @property
    def is_wholly_summed(self) -> bool:
        checksums = [file.checksum for file in self.files if file.checksum]
        return bool(checksums) and not any(checksum.samples for checksum in checksums)


@dataclass(frozen=True)
class KnownSources:
    """All of a dataset's sources, and the annotation set that they were made from, if any."""

    sources: tuple[KnownSource, ...]
    imported_from: tuple[str, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> KnownSources:
        streams = (stream for source in dataset.sources for stream in source.streams.values())
        if not all(stream.revision.checksum for stream in streams):
            with suppress(CuratorError):  # A file that has changed meanwhile is known by its stamp alone.
                take_checksums(dataset.sources)
        imported_from = tuple(map(identity, dataset.imported.paths)) if dataset.imported else ()
        return cls(tuple(map(KnownSource.of, dataset.sources)), imported_from)

    @classmethod
    def from_stamps(cls, names: Sequence[str], fingerprint: Sequence[Stamp]) -> KnownSources | None:
        """Describe the sources of a journal without checksums. None if the stamps do not fit the names."""
        files = tuple(map(KnownFile, fingerprint))
        if len(names) == 1:
            return cls((KnownSource(names[0], files),))
        if len(names) != len(files):
            return None
        return cls(tuple(KnownSource(name, (file,)) for name, file in zip(names, files, strict=True)))

    @classmethod
    def from_json(cls, text: str) -> KnownSources:
        stored = json.loads(text)
        sources = []
        for name, files in stored["sources"]:
            known = (KnownFile(tuple(stamp), checksum and Checksum(*checksum)) for stamp, checksum in files)
            sources.append(KnownSource(name, tuple(known)))
        return cls(tuple(sources), tuple(stored["imported_from"]))

    def to_json(self) -> str:
        sources = [(each.name, [(file.stamp, file.checksum) for file in each.files]) for each in self.sources]
        return json.dumps({"sources": sources, "imported_from": self.imported_from})

    @property
    def named_paths(self) -> list[str]:
        """Where the user knew the data to be."""
        return list(self.imported_from) or [source.name for source in self.sources]

    def with_stamps(self, fingerprint: Sequence[Stamp]) -> KnownSources:
        """Return the sources as a save leaves them. The files that it rewrites have no checksum yet."""
        if len(fingerprint) != sum(len(source.files) for source in self.sources):
            return self
        stamps = iter(fingerprint)
        sources = []
        for source in self.sources:
            pairs = zip(source.files, stamps, strict=False)
            files = tuple(file if file.stamp == stamp else KnownFile(stamp) for file, stamp in pairs)
            sources.append(replace(source, files=files))
        return replace(self, sources=tuple(sources))

    def are_surely(self, dataset: Dataset) -> bool:
        if len(self.sources) != len(dataset.sources):
            return False
        return all(
            known.is_surely(source) for known, source in zip(self.sources, dataset.sources, strict=True)
        )

    def positions_in(self, dataset: Dataset) -> list[int] | None:
        """Find where each of these is among the dataset's sources. None unless all are there."""
        by_sizes = defaultdict(list)
        for position, source in enumerate(dataset.sources):
            by_sizes[tuple(size for size, _, _ in source.stamps)].append(position)
        by_stamps = {source.stamps: position for position, source in enumerate(dataset.sources)}
        by_name = {source.path.name: position for position, source in enumerate(dataset.sources)}
        positions = []
        for known in self.sources:
            free = by_sizes[known.sizes]
            # Shards may be copies of one another, so the same file comes first, and then the same name.
            likely = [by_stamps.get(known.stamps), by_name.get(Path(known.name).name)]
            tried = [at for at in likely if at is not None and at in free] + free
            found = next((at for at in tried if known.resembles(dataset.sources[at])), None)
            if found is None:
                return None
            free.remove(found)
            positions.append(found)
        return positions


def _checksum_matches(known: KnownFile, source: Source, file: Path) -> bool:
    stream = source.streams.get(file)
    if known.checksum is None:
        return True
    if stream is None:
        return False
    own = stream.revision.checksum
    if own and own.samples == known.checksum.samples:
        return own == known.checksum
    return known.checksum.matches(stream.read_at)
