"""A stream as the file object that pyarrow reads."""

import io
import os

from curator.containers.streams import Stream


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
