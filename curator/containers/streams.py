"""Bytes at any offset of a file, compressed or not."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from zlib_ng import zlib_ng

from curator.arrays import Array
from curator.containers.files import FileStream as FileStream
from curator.containers.revisions import Reader

T = TypeVar("T")
WINDOW_BITS = {"gzip": 31, "zlib": 15}
_CHUNK = 4 << 20
_SHORTEST_FEED = 1 << 16
_FEED_DIVISOR = 256
"""How much shorter the feeds get each time that corrupt data is approached again."""
_CHUNKS_AHEAD = 4
_CHUNKS_BEHIND = 4


class Stream(Protocol):
    """Bytes that can be read at any offset, from any thread."""

    @property
    def fault(self) -> str | None:
        """Why the stream ended early, once reading has got that far."""

    def read_at(self, offset: int, size: int) -> memoryview:
        """Read into a fresh, writable buffer. It is short only at the end of the stream."""

    def fraction_at(self, offset: int) -> float:
        """Return how much of the stored file lies before this offset, for progress."""

    def close(self) -> None:
        """Release the file."""


class _Checkpoint(NamedTuple):
    offset: int
    inflater: Any
    """None between two members."""


class InflatedStream:
    """A GZIP or ZLIB stream. A copy of the inflater at every chunk makes seeking cheap."""

    def __init__(self, packed: Stream, compression: str) -> None:
        self.fault: str | None = None
        self._packed = packed
        self._compression = compression
        self.checkpoints = {0: _Checkpoint(0, None)}
        self._ahead: _ReadAhead | None = None

    def read_at(self, offset: int, size: int) -> memoryview:
        return np.concatenate([np.empty(0, np.uint8), *self._pieces(offset, offset + size)]).data

    def _pieces(self, start: int, stop: int) -> Iterator[Array]:
        """Yield each chunk's share of these bytes."""
        while start < stop:
            number, skip = divmod(start, _CHUNK)
            while number not in self.checkpoints:
                last = len(self.checkpoints) - 1
                if len(self._chunk(last)) < _CHUNK:
                    return
            chunk = self._chunk(number)
            yield np.frombuffer(chunk, np.uint8)[skip : skip + stop - start]
            if len(chunk) < _CHUNK:
                return
            start += _CHUNK - skip

    @contextmanager
    def reading_ahead(self) -> Iterator[None]:
        """Inflate on another thread meanwhile, a little ahead of a reader that goes from start to end."""
        pool = ThreadPoolExecutor(1, "curator-inflating")
        self._ahead = _ReadAhead(self, pool)
        try:
            yield
        finally:
            self._ahead = None
            pool.shutdown(cancel_futures=True)

    def _chunk(self, number: int) -> bytes:
        ahead = self._ahead
        chunk = ahead.take(number) if ahead else None
        return _cached_chunk(self, number) if chunk is None else chunk

    def peek(self, size: int) -> bytes:
        """Return the first bytes, without inflating a whole chunk."""
        return self._inflate(self.checkpoints[0], size)[0]

    def inflate_chunk(self, number: int) -> bytes:
        """Inflate one chunk from its checkpoint, and keep the checkpoint of the next."""
        data, after = self._inflate(self.checkpoints[number], _CHUNK)
        if len(data) == _CHUNK:
            self.checkpoints.setdefault(number + 1, after)
        return data

    def _inflate(
        self, start: _Checkpoint, size: int, short_feeds: Sequence[tuple[int, int]] = ()
    ) -> tuple[bytes, _Checkpoint]:
        """Inflate up to `size` bytes. Each of `short_feeds` is an offset, and the feeds' size from there."""
        at = start.offset
        inflater = start.inflater and start.inflater.copy()
        parts: list[bytes] = []
        wanted = size
        while wanted:
            usual_size = max(wanted // 4, _SHORTEST_FEED)  # Few calls, since each must wait for the GIL.
            if inflater is None:
                usual_size = _SHORTEST_FEED  # The member may be tiny.
            feed_size = min([usual_size, *(short for offset, short in short_feeds if at >= offset)])
            feed = self._packed.read_at(at, feed_size)
            if inflater is None:
                padding = len(feed) - len(bytes(feed).lstrip(b"\0")) if feed and feed[0] == 0 else 0
                if padding:
                    at += padding
                    continue
                if not feed:
                    break
                inflater = zlib_ng.decompressobj(WINDOW_BITS[self._compression])
            try:
                part = inflater.decompress(feed, wanted)
            except zlib_ng.error:  # type: ignore[misc]  # Its stub declares an instance.
                if feed_size > 1:  # The failed call took sound bytes with it. Go again, in shorter steps.
                    return self._inflate(
                        start, size, [*short_feeds, (at, max(feed_size // _FEED_DIVISOR, 1))]
                    )
                self.fault = f"the compressed data is corrupt at byte {at:,} of the file"
                break
            parts.append(part)
            wanted -= len(part)
            at += len(feed) - len(inflater.unused_data if inflater.eof else inflater.unconsumed_tail)
            if inflater.eof:
                inflater = None
            elif not feed and not part:
                self.fault = "the compressed data is cut short"
                break
        return b"".join(parts), _Checkpoint(at, inflater)

    def fraction_at(self, offset: int) -> float:
        number = min(offset // _CHUNK, len(self.checkpoints) - 1)
        return self._packed.fraction_at(self.checkpoints[number].offset)

    def close(self) -> None:
        self._packed.close()


class _ReadAhead:
    """The chunks around the place that one thread has reached. Other threads inflate their own."""

    def __init__(self, stream: InflatedStream, pool: ThreadPoolExecutor) -> None:
        self._stream = stream
        self._pool = pool
        self._reader = threading.get_ident()
        self._chunks: dict[int, Future[bytes]] = {}
        self._next = 0

    def take(self, number: int) -> bytes | None:
        """Return a chunk, or None if it is out of reach."""
        if threading.get_ident() != self._reader or number > self._next:
            return None
        while self._next <= number + _CHUNKS_AHEAD:
            self._chunks[self._next] = self._pool.submit(self._inflate, self._next)
            self._chunks.pop(self._next - _CHUNKS_AHEAD - _CHUNKS_BEHIND, None)
            self._next += 1
        return self._chunks[number].result() if number in self._chunks else None

    def _inflate(self, number: int) -> bytes:
        return self._stream.inflate_chunk(number) if number in self._stream.checkpoints else b""


@functools.lru_cache(maxsize=8)  # One cache for all streams, so that memory does not grow with the shards.
def _cached_chunk(stream: InflatedStream, number: int) -> bytes:
    return stream.inflate_chunk(number)


def read_pieces(stream: Stream, walk: Callable[[Reader], T]) -> T:
    """Let a function read many short pieces, in the stream's quickest way."""
    return stream.read_pieces(walk) if isinstance(stream, FileStream) else walk(stream.read_at)


def local_files(stream: Stream) -> list[FileStream]:
    """Return the file on this computer from which a stream reads, if there is one."""
    if isinstance(stream, InflatedStream):
        return local_files(stream._packed)
    return [stream] if isinstance(stream, FileStream) else []


def compression_of(head: bytes) -> str | None:
    """Return the compression that the first bytes suggest. A plain TFRecord can begin with the same ones."""
    if head[:3] == b"\x1f\x8b\x08":
        return "gzip"
    if len(head) >= 2 and head[0] & 0x8F == 0x08 and int.from_bytes(head[:2], "big") % 31 == 0:
        return "zlib"
    return None
