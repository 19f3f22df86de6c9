"""Sources whose payloads lie at offsets in one stream."""

from collections.abc import Generator, Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from curator.arrays import Array, Buffer, GrowingInts, Ints
from curator.containers.source import BATCH_RECORDS, Batch, Damage, Form, Source
from curator.containers.streams import InflatedStream, Stream, local_files
from curator.errors import CuratorError
from curator.jobs import Progress


class FramedSource(Source):
    """A source whose index is the offset and size of each payload."""

    def __init__(self, path: Path, form: Form, stream: Stream) -> None:
        super().__init__(path, form, [path], local_files(stream))
        self._stream = stream
        self._starts = GrowingInts()
        self._sizes = GrowingInts()

    def __len__(self) -> int:
        return len(self._sizes.values)

    @property
    def spans(self) -> tuple[Ints, Ints]:
        """Where each payload starts, and its size."""
        return self._starts.values, self._sizes.values

    def read(self, number: int) -> bytes:
        return bytes(self._read_exactly(*self._span(number)))

    def payload_bytes(self) -> int:
        return int(self._sizes.values.sum())

    def batches_while_indexing(self, progress: Progress) -> Generator[Batch, None, None]:
        """Read every record as soon as it is found. A compressed source is then inflated only once."""
        with self._stream.reading_ahead() if isinstance(self._stream, InflatedStream) else nullcontext():
            done = 0
            while not self.indexed or done < len(self):
                self.index(progress, until=done + 1)
                for batch in self.batches(done):
                    done += len(batch)
                    yield batch

    def close(self) -> None:
        self._stream.close()

    def take_index(self, earlier: Source) -> None:
        assert isinstance(earlier, FramedSource)
        self._starts = earlier._starts
        self._sizes = earlier._sizes
        if isinstance(self._stream, InflatedStream) and isinstance(earlier._stream, InflatedStream):
            self._stream.checkpoints = earlier._stream.checkpoints
        super().take_index(earlier)

    def index_buffers(self, start: int, stop: int) -> list[bytes]:
        return [part[start:stop].tobytes() for part in self.spans]

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        self._starts, self._sizes = map(GrowingInts.of, buffers)

    def _add_records(self, starts: Array, sizes: Array) -> None:
        self._starts.extend(starts)
        self._sizes.extend(sizes)  # Last, because other threads count the records by it.

    def _note_damage(self, offset: int, end: int, reason: str) -> None:
        self.damage.append(Damage(self.path, offset, end, reason))

    def _span(self, number: int) -> tuple[int, int]:
        return int(self._starts.values[number]), int(self._sizes.values[number])

    def _read_exactly(self, offset: int, size: int) -> memoryview:
        data = self._stream.read_at(offset, size)
        if len(data) < size:
            raise CuratorError(f"{self.path} has been cut short since it was opened.")
        return data

    def _read_frames(self, start: int, stop: int, header: int, footer: int) -> tuple[memoryview, Ints, Ints]:
        """Read a batch of adjacent frames. Return them, and their payloads' starts and sizes there."""
        stop = min(stop, start + BATCH_RECORDS)
        starts = self._starts.values[start:stop]
        sizes = self._sizes.values[start:stop]
        begin = int(starts[0]) - header
        ends = starts + sizes + footer
        follows_gap = starts[1:] - header != ends[:-1]
        is_past_batch = ends[1:] - begin > self.batch_bytes
        breaks = np.flatnonzero(follows_gap | is_past_batch)
        count = int(breaks[0]) + 1 if len(breaks) else len(starts)
        frames = self._read_exactly(begin, int(ends[count - 1]) - begin)
        return frames, starts[:count] - begin, sizes[:count]
