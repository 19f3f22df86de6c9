"""Bytes at any offset of a file, compressed or not."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple, Protocol

from zlib_ng import zlib_ng

from curator.containers.files import FileStream as FileStream

WINDOW_BITS = {"gzip": 31, "zlib": 15}
_CHUNK = 4 << 20
_FEED = 1 << 16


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

    def read_at(self, offset: int, size: int) -> memoryview:
        out = bytearray()
        while len(out) < size:
            number, skip = divmod(offset + len(out), _CHUNK)
            while number not in self.checkpoints:
                last = len(self.checkpoints) - 1
                if len(_chunk(self, last)) < _CHUNK:
                    return memoryview(out)
            chunk = _chunk(self, number)
            out += memoryview(chunk)[skip : skip + size - len(out)]
            if len(chunk) < _CHUNK:
                break
        return memoryview(out)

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
        self, start: _Checkpoint, size: int, bytewise_from: int | None = None
    ) -> tuple[bytes, _Checkpoint]:
        at = start.offset
        inflater = start.inflater and start.inflater.copy()
        parts: list[bytes] = []
        wanted = size
        while wanted:
            is_bytewise = bytewise_from is not None and at >= bytewise_from
            feed = self._packed.read_at(at, 1 if is_bytewise else _FEED)
            if inflater is None:
                padding = len(feed) - len(bytes(feed).lstrip(b"\0"))
                if padding:
                    at += padding
                    continue
                if not feed:
                    break
                inflater = zlib_ng.decompressobj(WINDOW_BITS[self._compression])
            try:
                part = inflater.decompress(feed, wanted)
            except zlib_ng.error:  # type: ignore[misc]  # Its stub declares an instance.
                if not is_bytewise:  # The failed call took sound bytes with it. Go again, a byte at a time.
                    return self._inflate(start, size, bytewise_from=at)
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


@functools.lru_cache(maxsize=8)  # One cache for all streams, so that memory does not grow with the shards.
def _chunk(stream: InflatedStream, number: int) -> bytes:
    return stream.inflate_chunk(number)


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
