"""Ways to read a stream: as the file object that pyarrow takes, and in many small reads."""

import io
import os
from collections.abc import Callable
from typing import TypeVar

from curator.containers.revisions import Reader
from curator.containers.streams import FileStream, Stream

T = TypeVar("T")


def read_many(stream: Stream, read_all: Callable[[Reader], T]) -> T:
    """Let a function make many small reads, in the stream's quickest way."""
    return stream.read_many(read_all) if isinstance(stream, FileStream) else read_all(stream.read_at)


class StreamFile(io.RawIOBase):
    """Reads a stream from a position of its own. Closing it leaves the stream open."""

    def __init__(self, stream: Stream, size: int) -> None:
        self._stream = stream
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        self._position = max(origin + offset, 0)
        return self._position

    def read(self, size: int = -1) -> memoryview:  # pyarrow takes any buffer.
        data = self._stream.read_at(self._position, self._size if size < 0 else size)
        self._position += len(data)
        return data
