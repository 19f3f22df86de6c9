"""Sources read as one numbered sequence."""

from __future__ import annotations

import bisect
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from curator.containers import (
    Batch,
    Checksum,
    ContainerFormat,
    Damage,
    DamagedRecord,
    Form,
    Source,
    Stamp,
    container_of,
    open_source,
    take_checksums,
)
from curator.dataset.imported import Imported
from curator.dataset.made_up import MadeUpSource
from curator.dataset.paths import open_sources
from curator.errors import CuratorError, Malformed
from curator.jobs import SILENT, Progress
from curator.layouts.detection import Sample
from curator.messages import OPAQUE, Message, Record, detect_message, stated_message
from curator.messages.opaque import PAYLOAD
from curator.remote import is_remote, locate
from curator.text import counted

_SAMPLE_RECORDS = 192
_FEWEST_RECORDS = 3
_SAMPLE_BYTES = 8 << 20
_SAMPLED_SOURCES = 4
_MOST_SHARES = 12
_DETECTED_PAYLOADS = 24
_EMPTY_SHARD_BYTES = 24
"""A compressed shard with no records is no larger than this."""


class Dataset:
    """Sources read as one numbered sequence.

    A number gives the same payload for as long as the dataset is open.
    The length grows until `index` has run to the end.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        message: Message | None = None,
        imported: Imported | None = None,
        asked_for: Sequence[Path] = (),
    ) -> None:
        self.sources = tuple(sources)
        self.imported = imported
        self.asked_for = tuple(asked_for)
        """The files, folders and patterns that led to the sources, if they are known."""
        self._firsts = [0]
        self.later_records: list[Record] = []
        """What a full scan has added to the sample: records that are unlike the first ones."""
        self.message = message or self._detect_message().fitted_to(self.sample_payloads())

    @classmethod
    def open(cls, paths: Sequence[str | Path]) -> Dataset:
        """Open files, folders, patterns and URLs. Only the first records are indexed."""
        sources = open_sources(paths)
        try:
            take_checksums(sources)
            return cls(sources, asked_for=[locate(path) for path in paths])
        except BaseException:
            for source in sources:
                source.close()
            raise

    def close(self) -> None:
        """Close every source."""
        for source in self.sources:
            source.close()

    def reopen(self, positions: Iterable[int]) -> None:
        """Undo the closing of these sources, after a save could not replace them.

        Each gets a new `Source` only if its files are still the same, so no record changes.
        One that makes up its records holds no file open, and stays.
        """
        closed = (at for at in positions if not isinstance(self.sources[at], MadeUpSource))
        again = {at for at in closed if self.sources[at].is_unchanged()}
        self.sources = tuple(
            reopen_source(source.path, source) if at in again else source
            for at, source in enumerate(self.sources)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def paths(self) -> list[Path]:
        """The path of each source."""
        return [source.path for source in self.sources]

    @property
    def named_paths(self) -> list[Path]:
        """What opens this dataset again. An annotation set is one source, but may be named by many paths."""
        return list(self.imported.paths) if self.imported else self.paths

    @cached_property
    def is_remote(self) -> bool:
        return any(map(is_remote, self.paths))

    @property
    def name(self) -> str:
        """A short name to show."""
        if self.imported:
            return self.imported.name
        if len(self.sources) == 1:
            return self.paths[0].name
        stem = os.path.commonprefix([path.name for path in self.paths]).rstrip("-_.0123456789")  # noqa: RUF071
        return f"{stem or self.paths[0].parent.name} ({counted(len(self.sources), 'source')})"

    @property
    def size(self) -> int:
        """The bytes in all its sources."""
        return sum(source.size for source in self.sources)

    @property
    def form(self) -> Form:
        """The form of the first source that has any content."""
        return next((source for source in self.sources if source.size), self.sources[0]).form

    @property
    def container(self) -> ContainerFormat:
        """The format that `form` belongs to."""
        return container_of(self.form)

    @property
    def fingerprint(self) -> list[Stamp]:
        """The stamp of each file as it was opened."""
        return [stamp for source in self.sources for stamp in source.stamps]

    @property
    def checksums(self) -> list[Checksum | None]:
        """The checksum of each local file as it was opened. They tell a rewrite that kept the fingerprint."""
        return [stream.revision.checksum for source in self.sources for stream in source.streams.values()]

    def has_checksums(self, checksums: Sequence[Sequence[int] | None]) -> bool:
        """Whether the local files match what `checksums` gave earlier, perhaps by way of JSON."""
        streams = [stream for source in self.sources for stream in source.streams.values()]
        if len(streams) != len(checksums):
            return False
        for stream, stored in zip(streams, checksums, strict=True):
            if stored is None or tuple(stored) == stream.revision.checksum:
                continue
            if not Checksum(*stored).matches(stream.read_at):
                return False
        return True

    @property
    def firsts(self) -> list[int]:
        """The number of each source's first record, for as many sources as that is known."""
        firsts = self._firsts
        while len(firsts) < len(self.sources) and self.sources[len(firsts) - 1].indexed:
            firsts = [*firsts, firsts[-1] + len(self.sources[len(firsts) - 1])]
        self._firsts = firsts
        return firsts

    @property
    def indexed(self) -> bool:
        """Whether all records have been found."""
        return len(self.firsts) == len(self.sources) and self.sources[-1].indexed

    def __len__(self) -> int:
        firsts = self.firsts
        return firsts[-1] + len(self.sources[len(firsts) - 1])

    def index(self, progress: Progress = SILENT, until: int | None = None) -> None:
        """Find all records, or at least `until` of them."""
        for position, (source, part) in enumerate(progress.parts(self.sources)):
            if until is not None and len(self) >= until:
                return
            source.index(part, None if until is None else until - self.firsts[position])

    def locate(self, number: int) -> tuple[Source, int]:
        """Return a record's source, and its number there."""
        if not 0 <= number < len(self):
            raise CuratorError(
                f"There is no record {number}: {self.name} has {counted(len(self), 'record')}."
            )
        firsts = self.firsts
        position = bisect.bisect_right(firsts, number) - 1
        return self.sources[position], number - firsts[position]

    def payload(self, number: int) -> bytes:
        """Read one record as it is on disk."""
        source, local = self.locate(number)
        return source.read(local)

    def key(self, number: int) -> bytes | None:
        """Return a record's key, or None if its container has no keys."""
        source, local = self.locate(number)
        return source.key(local)

    def decode(self, payload: bytes) -> Record:
        """Decode a payload. One that is not the dataset's message becomes one opaque feature."""
        try:
            return self.message.decode(payload)
        except Malformed:
            return OPAQUE.decode(payload)

    def batches(self) -> Iterator[tuple[int, Batch]]:
        """Yield each batch, after the number of its first record."""
        for first, source in zip(self.firsts, self.sources, strict=False):
            for batch in source.batches():
                yield first + batch.first, batch

    @property
    def damage(self) -> list[Damage]:
        """The damage that indexing has met."""
        return [stretch for source in self.sources for stretch in source.damage]

    def verify(self, progress: Progress = SILENT) -> tuple[int, list[Damage]]:
        """Check every checksum. Return the number of sound records, and the damaged stretches."""
        results = [source.verify(part) for source, part in progress.parts(self.sources)]
        return sum(sound for sound, _ in results), [stretch for _, damage in results for stretch in damage]

    def sample_payloads(self) -> list[bytes]:
        """Return the payloads from which the message and the layout are detected."""
        return [payload for payloads in self._sampled.values() for payload in payloads]

    def sample(self) -> Sample:
        """Return the records for detection, as a new sample: detection writes its evidence into it."""
        return self._new_sample([*self._sample_records, *self.later_records], self.sources[0])

    @property
    def is_all_sampled(self) -> bool:
        """Whether the sample has every record."""
        return self.indexed and len(self.sample_payloads()) == len(self)

    def sample_of(self, source: Source, numbers: Iterable[int] | None = None) -> Sample:
        """Return a sample of these records of one source, or of its first ones. Damaged ones are left out."""
        if numbers is None:
            payloads = self._sampled.get(source) or _first_payloads(source, _MOST_SHARES)
        else:
            payloads = []
            for number in numbers:
                with suppress(DamagedRecord):
                    payloads.append(source.read(number))
        records = [record for record in map(self.decode, payloads) if record.keys() != {PAYLOAD}]
        return self._new_sample(records, source)

    def _new_sample(self, records: Sequence[Record], source: Source) -> Sample:
        if source.class_names is None:
            return Sample(
                records,
                self.message,
                source.path.parent,
                remarks=source.notes,
                stated_classes=source.stated_classes,
            )
        return Sample(records, self.message, source.path, source.class_names)

    @property
    def sampled_sources(self) -> list[Source]:
        """The sources that the sample comes from."""
        return list(self._sampled)

    @cached_property
    def _sample_records(self) -> list[Record]:
        records = [self.decode(payload) for payload in self.sample_payloads()]
        own = [record for record in records if record.keys() != {PAYLOAD}]
        return own or records

    @cached_property
    def _sampled(self) -> dict[Source, list[bytes]]:
        """The first payloads of a few sources, spread over the set: shards are often sorted by label.

        Of a remote set, only what the first screen fetches anyway.
        """
        filled = [source for source in self.sources if source.size > _EMPTY_SHARD_BYTES] or list(self.sources)
        count = 1 if self.is_remote else min(len(filled), _SAMPLED_SOURCES)
        chosen = [filled[(len(filled) - 1) * step // max(count - 1, 1)] for step in range(count)]
        return {source: _first_payloads(source, count) for source in chosen}

    def _detect_message(self) -> Message:
        """Return the message that the sources state, or that the sampled ones hold. Raises if they differ."""
        found = {
            source: detect_message(payloads[:_DETECTED_PAYLOADS])
            for source, payloads in self._sampled.items()
            if payloads and source.schema is None
        }
        stating = {source.schema: source for source in self.sources if source.schema}
        found |= {source: stated_message(schema) for schema, source in stating.items()}
        by_family = {message.family: _describe(source, message) for source, message in found.items()}
        if len(by_family) > 1:
            _refuse_other_definitions(found)
            one, other, *_ = by_family.values()
            raise CuratorError(f"These cannot be one dataset: {one}, but {other}. Open them one at a time.")
        # A message with steps also reads the records of its family that have none.
        return max(found.values(), key=lambda message: message.has_steps, default=detect_message([]))


def reopen_source(path: Path, earlier: Source) -> Source:
    """Open the source at `path`. It needs no indexing if it is the same file as `earlier`."""
    source = open_source(path)
    if source.stamps == earlier.stamps:
        source.take_checksums_of(earlier)
        if earlier.indexed and source.form == earlier.form:
            source.take_index(earlier)
    return source


def _refuse_other_definitions(found: Mapping[Source, Message]) -> None:
    (first, message), *others = found.items()
    for source, other in others:
        if other.family != message.family and (difference := message.difference_from(other)):
            raise CuratorError(
                f"These cannot be one dataset: {first.path} and {source.path} differ in {difference}. "
                "Open them one at a time."
            )


def _describe(source: Source, message: Message) -> str:
    dialect = f" in the {message.dialect} dialect" if message.dialect else ""
    return f"{source.path.name} holds the message “{message.title}”{dialect}"


def _first_payloads(source: Source, shares: int) -> list[bytes]:
    count = _SAMPLE_RECORDS // shares
    source.index(until=_FEWEST_RECORDS if is_remote(source.path) else count)
    if is_remote(source.path) and not source.indexed:  # The last one found ends in a block not yet fetched.
        count = min(count, max(len(source) - 1, _FEWEST_RECORDS))
    payloads: list[bytes] = []
    for batch in source.batches(0, min(len(source), count)):
        payloads += [batch.payload(row) for row in range(len(batch)) if batch.sound[row]]
        if sum(map(len, payloads)) * shares >= _SAMPLE_BYTES // 2 and len(payloads) >= _FEWEST_RECORDS:
            break
    return payloads
