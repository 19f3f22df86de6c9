"""A shard as a source. A payload is a sample's members as they lie in the file, with their headers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curator.arrays import Buffer
from curator.containers.framed import FramedSource
from curator.containers.source import Batch, Form, Source
from curator.containers.streams import InflatedStream, Stream
from curator.containers.webdataset.members import END_BYTES
from curator.containers.webdataset.walk import Walk
from curator.remote import is_remote

_MEMBERS_AT_ONCE = 192
_REMOTE_BYTES_AT_ONCE = 1 << 19


class ShardSource(FramedSource):
    """A tar file, plain or compressed. Damage is noted, and reading goes on at the next member."""

    def __init__(self, path: Path, stream: Stream, form: Form) -> None:
        is_plain = form.compression == "none"
        super().__init__(path, form, stream if is_plain else InflatedStream(stream, form.compression))
        self._walk = Walk(path, self._stream, self.size if is_plain else None)
        self.damage = self._walk.damage
        self.unread = self._walk.loose
        self.members_end = 0
        """Where the zeros at the end begin, once it is indexed."""

    def batch(self, start: int, stop: int) -> Batch:
        samples, starts, sizes = self._read_frames(start, stop, 0, 0)
        return Batch(start, samples, starts, sizes, np.ones(len(sizes), bool), framing=self.form)

    def read_between(self, start: int, end: int) -> memoryview:
        """Return a stretch of the tar file."""
        return self._read_exactly(start, end - start)

    def is_padded(self) -> bool:
        """Tell whether more zeros end it than the two blocks that must."""
        return bool(self._stream.read_at(self.members_end + END_BYTES, 1))

    def take_index(self, earlier: Source) -> None:
        assert isinstance(earlier, ShardSource)
        self.members_end = earlier.members_end
        super().take_index(earlier)

    def index_buffers(self, start: int, stop: int) -> list[bytes]:
        loose = "\0".join(self.unread).encode(errors="surrogateescape")
        return [*super().index_buffers(start, stop), b"%d" % self.members_end, loose]

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        *spans, members_end, loose = buffers
        super()._restore(spans)
        self.members_end = int(bytes(members_end))
        self.unread += filter(None, bytes(loose).decode(errors="surrogateescape").split("\0"))

    def _index_more(self) -> float | None:
        walk = self._walk
        limit = walk.at + _REMOTE_BYTES_AT_ONCE if is_remote(self.path) else None
        for _ in range(_MEMBERS_AT_ONCE):
            if walk.is_done or (limit is not None and walk.at > limit):
                break
            walk.step()
        starts, ends = np.array(walk.spans, np.int64).reshape(-1, 2).T
        walk.spans.clear()
        self._add_records(starts, ends - starts)
        self.members_end = walk.at
        return None if walk.is_done else self._stream.fraction_at(walk.at)
