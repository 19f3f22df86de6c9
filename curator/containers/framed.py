"""Sources whose payloads lie at offsets in one stream."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curator.arrays import Array, Buffer, GrowingInts, Ints
from curator.containers.source import BATCH_RECORDS, Damage, Form, Source
from curator.containers.streams import InflatedStream, Stream, local_files
from curator.errors import CuratorError


class FramedSource(Source):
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

    def close(self) -> None:
        self._stream.close()

    def take_index(self, twin: Source) -> None:
        assert isinstance(twin, FramedSource)
        self._starts = twin._starts
        self._sizes = twin._sizes
        if isinstance(self._stream, InflatedStream) and isinstance(twin._stream, InflatedStream):
            self._stream.checkpoints = twin._stream.checkpoints
        super().take_index(twin)

    def index_buffers(self, start: int, stop: int) -> list[bytes]:
        return [part[start:stop].tobytes() for part in self.spans]

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        self._starts, self._sizes = map(GrowingInts.of, buffers)

    def _found(self, starts: Array, sizes: Array) -> None:
        self._starts.extend(starts)
        self._sizes.extend(sizes)  # Last, because it publishes the records.

    def _damaged(self, offset: int, end: int, reason: str) -> None:
        self.damage.append(Damage(self.path, offset, end, reason))

    def _span(self, number: int) -> tuple[int, int]:
        return int(self._starts.values[number]), int(self._sizes.values[number])

    def _read_exactly(self, offset: int, size: int) -> memoryview:
        data = self._stream.read_at(offset, size)
        if len(data) < size:
            raise CuratorError(f"{self.path} has been cut short since it was opened.")
        return data

    def _read_frames(self, start: int, stop: int, header: int, footer: int) -> tuple[memoryview, Ints, Ints]:
        """A batch's worth of frames that lie end to end, and where their payloads are in the buffer."""
        stop = min(stop, start + BATCH_RECORDS)
        starts = self._starts.values[start:stop]
        sizes = self._sizes.values[start:stop]
        begin = int(starts[0]) - header
        ends = starts + sizes + footer
        breaks = np.flatnonzero((ends[:-1] != starts[1:] - header) | (ends[1:] - begin > self.batch_bytes))
        count = int(breaks[0]) + 1 if len(breaks) else len(starts)
        return self._read_exactly(begin, int(ends[count - 1]) - begin), starts[:count] - begin, sizes[:count]
