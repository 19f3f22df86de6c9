"""A remote file as a stream, fetched in blocks that are kept on disk within a limit."""

from __future__ import annotations

import functools
import itertools
import os
import threading

from curator import cache
from curator.remote.locating import identity
from curator.remote.paths import RemotePath
from curator.remote.store import require_waiting

BLOCK_BYTES = 1 << 20
MAX_CACHE_MIB = 4096
_MOST_AT_ONCE = 16
_CACHE_FOLDER = "blocks"
_fetched = itertools.count()


class RemoteStream:
    """A remote file as a `Stream`. It fetches on demand, and more at once while reading is sequential."""

    fault = None

    def __init__(self, path: RemotePath) -> None:
        self._path = path
        self._entry = path.entry
        self._fetching = threading.Lock()
        self._next_block = 0
        self._sequential_blocks = 0

    def read_at(self, offset: int, size: int) -> memoryview:
        stop = min(offset + size, self._entry.size)
        out = bytearray()
        while (at := offset + len(out)) < stop:
            number, skip = divmod(at, BLOCK_BYTES)
            out += _recent_block(self, number)[skip : skip + stop - at]
        return memoryview(out)

    def fraction_at(self, offset: int) -> float:
        return offset / max(self._entry.size, 1)

    def close(self) -> None:
        """Nothing is held open."""

    def block(self, number: int) -> memoryview:
        """Return one block, from the cache or else from the server."""
        if (block := self._cached(number)) is not None:
            return block
        require_waiting(self._path)
        with self._fetching:  # Threads that show neighbouring records want the same block.
            return self._cached(number) or self._fetch(number)

    def _cached(self, number: int) -> memoryview | None:
        buffers = cache.load(self._key(number), _CACHE_FOLDER)
        return buffers[0] if buffers else None

    def _fetch(self, first: int) -> memoryview:
        if first != self._next_block:
            self._sequential_blocks = 0
        wanted = min(self._sequential_blocks // 2, _MOST_AT_ONCE, _limit() // 8)
        count = max(wanted, 1)
        data = memoryview(self._path.read_range(first * BLOCK_BYTES, (first + count) * BLOCK_BYTES))
        for number, at in enumerate(range(0, len(data), BLOCK_BYTES), first):
            cache.store(self._key(number), [data[at : at + BLOCK_BYTES]], _CACHE_FOLDER)
            if next(_fetched) % (_limit() // 32 or 1) == 0:  # Trimming looks at every block.
                cache.trim(_limit() * BLOCK_BYTES, _CACHE_FOLDER)
        self._next_block = first + count
        self._sequential_blocks += count
        return memoryview(bytes(data[:BLOCK_BYTES]))

    def _key(self, number: int) -> object:
        return identity(self._path, with_signature=True), self._entry, number


@functools.lru_cache(maxsize=32)
def _recent_block(stream: RemoteStream, number: int) -> memoryview:
    return stream.block(number)


def _limit() -> int:
    """Return how many blocks the cache may hold."""
    setting = os.environ.get("CURATOR_BLOCK_CACHE_MIB", "")
    return int(setting) if setting.isdecimal() else MAX_CACHE_MIB
