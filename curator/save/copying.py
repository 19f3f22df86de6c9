"""Copying records into a writer: unedited ones as ranges of bytes, and edited ones one by one."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import Ints, Mask
from curator.containers import Batch, Damage, Source, Writer
from curator.document import Snapshot
from curator.errors import CuratorError, Remedy, naming
from curator.jobs import Progress
from curator.save.side_files import keeping_positions


class DamageFound(CuratorError):
    """Writing was refused, because it would drop or copy damaged bytes."""

    @classmethod
    def at(cls, damage: Damage) -> "DamageFound":
        return cls(
            f"{damage}. Export a repaired copy, which leaves out what is damaged.", remedy=Remedy.SKIP_DAMAGED
        )


@dataclass
class RecordStream:
    """The records to be written. Reading them refuses damage, unless it is to be skipped and counted."""

    snapshot: Snapshot
    wanted: Mask
    skip_damaged: bool = False
    skipped: int = 0
    offset: int = 0
    """The number of the first record, if the snapshot's dataset is a part of the one that was edited."""
    has_added: bool = False
    """Whether the snapshot's added records follow its sources, as one more."""

    @classmethod
    def of(
        cls, snapshot: Snapshot, records: Ints | None = None, skip_damaged: bool = False
    ) -> "RecordStream":
        """Select these records, or all, without the dropped ones. The dataset must be indexed."""
        mask = np.full(len(snapshot), records is None)
        if records is not None:
            mask[records] = True
        mask[snapshot.dropped[snapshot.dropped < len(mask)]] = False
        return cls(snapshot, mask, skip_damaged, has_added=snapshot.added_count > 0)

    @property
    def positions(self) -> range:
        """The position of each source."""
        return range(len(self.snapshot.dataset.sources) + self.has_added)

    def source_at(self, position: int) -> tuple[Source, int]:
        """Return a source, and the number of its first record."""
        dataset = self.snapshot.dataset
        if position == len(dataset.sources):
            return self.snapshot.added, len(dataset)
        return dataset.sources[position], dataset.firsts[position]

    def batches(self, position: int, progress: Progress) -> Iterator[tuple[int, Batch, Ints]]:
        """Read one source's batches, each with the number of its first record and its selected rows."""
        source, first = self.source_at(position)
        if source.damage and not self.skip_damaged:
            raise DamageFound.at(source.damage[0])
        wanted = self.wanted[first : first + len(source)]
        low = 0
        high = 0
        if wanted.any():
            low = int(wanted.argmax())
            high = len(wanted) - int(wanted[::-1].argmax())
        for batch in _read_ahead(source.batches(low, high)):
            selected = wanted[batch.first : batch.first + len(batch)]
            bad = np.flatnonzero(selected & ~batch.sound)
            if len(bad) and not self.skip_damaged:
                raise DamageFound.at(source.payload_damage(batch.first + int(bad[0])))
            self.skipped += len(bad)
            yield self.offset + first + batch.first, batch, np.flatnonzero(selected & batch.sound)
            progress.update(batch.first + len(batch) - low, high - low)

    def records(self, progress: Progress) -> Iterator[tuple[int, bytes, bytes | None]]:
        """Yield each record's number, edited payload and key."""
        snapshot = self.snapshot
        for position, part in progress.parts(self.positions):
            for start, batch, rows in self.batches(position, part):
                for row in rows.tolist():
                    part.check()
                    origin = snapshot.origin(start + row, batch.payload(row))
                    yield start + row, snapshot.edited(start + row, origin), batch.key(row)


def copy_source(
    stream: RecordStream,
    position: int,
    writer: Writer,
    progress: Progress,
    *,
    keep_keys: bool = True,
    on_rewrite: Callable[[int, bytes, bytes], None] | None = None,
) -> None:
    """Write one source's selected records, with their edits.

    `on_rewrite` gets each rewritten record's number, new payload and origin.
    """
    snapshot = stream.snapshot
    source, _ = stream.source_at(position)
    if keep_keys and not stream.wanted.all():
        writer = keeping_positions(source, writer)
    for start, whole, rows in stream.batches(position, progress):
        batch = whole if keep_keys else replace(whole, keys=None)
        done = 0
        for count, at in enumerate(_positions(rows + start, snapshot.changed).tolist()):
            if at > done:
                writer.copy(batch, rows[done:at])
            row = int(rows[at])
            done = at + 1
            with naming(f"Record {start + row}"):
                origin = snapshot.origin(start + row, batch.payload(row))
                payload = snapshot.edited(start + row, origin)
                writer.write(payload, batch.key(row))
            if on_rewrite:
                on_rewrite(start + row, payload, origin)
            if count % 256 == 0:
                progress.update(batch.first + row, len(source))
        writer.copy(batch, rows[done:])
        writer.end_batch(batch)


def _positions(numbers: Ints, changed: Ints) -> Ints:
    """Find where in `numbers` the changed records are."""
    if not len(numbers):
        return numbers
    low, high = np.searchsorted(changed, [numbers[0], numbers[-1] + 1])
    return np.flatnonzero(np.isin(numbers, changed[low:high]))


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Read and verify each batch while the caller writes the one before."""
    with ThreadPoolExecutor(1, "curator-read-ahead") as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch
