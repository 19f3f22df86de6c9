"""LevelDB's sorted tables: checksummed, compressed blocks, and an index of them."""

import functools
from collections.abc import Iterator

import numpy as np

from curator import wire
from curator.containers.checksums import masked_crc
from curator.containers.leveldb.entries import VALUE, EntryFile, KeyVersion, ValueLocation
from curator.containers.source import MAX_RECORD_BYTES, DamagedRecord, past_limit
from curator.containers.streams import FileStream
from curator.errors import Malformed

_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
_FOOTER = 48
_TRAILER = 5
_KEY_TRAILER = 8
_PLAIN = 0
_SNAPPY = 1
_ZSTD = 2


class TableFile(EntryFile):
    """One sorted table."""

    def entries(self) -> Iterator[KeyVersion]:
        try:
            handles = self._handles()
        except Malformed as error:
            self._note_damage(0, self.stream.size, error)
            return
        for offset, size in handles:
            try:
                yield from list(self._block_entries(offset, size))
            except Malformed as error:
                self._note_damage(offset, offset + size + _TRAILER, error)

    def value(self, location: ValueLocation) -> bytes:
        try:
            block = _recent_block(self.stream, location.block_start, location.block_size)
        except Malformed as error:
            raise DamagedRecord(f"{self.stream.path} has changed since it was opened: {error}.") from error
        return block[location.start : location.start + location.size]

    def _handles(self) -> list[tuple[int, int]]:
        """Return the offset and size of each block of entries."""
        footer = bytes(self.stream.read_at(max(self.stream.size - _FOOTER, 0), _FOOTER))
        if len(footer) < _FOOTER or not footer.endswith(_MAGIC):
            raise Malformed("the table is cut short, and its index is lost")
        footer_numbers, _ = _read_varints(footer, 0, 4)
        offset, size = footer_numbers[2:]  # The first two locate the metadata.
        index = _read_block(self.stream, offset, size)
        pairs = (_read_varints(index, start, 2)[0] for _, start, _ in _items(index))
        return [(offset, size) for offset, size in pairs]

    def _block_entries(self, offset: int, size: int) -> Iterator[KeyVersion]:
        for key, start, end in _items(_read_block(self.stream, offset, size)):
            if len(key) < _KEY_TRAILER:
                raise Malformed("a key is cut short")
            sequence, kind = divmod(int.from_bytes(key[-_KEY_TRAILER:], "little"), 256)
            location = ValueLocation(self.number, offset, size, start, end - start)
            yield KeyVersion(key[:-_KEY_TRAILER], -sequence, kind == VALUE, location)


def _read_varints(data: bytes, at: int, count: int) -> tuple[list[int], int]:
    numbers = []
    for _ in range(count):
        number, at = wire.read_varint(data, at)
        numbers.append(number)
    return numbers, at


def _items(block: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each key, which shares a prefix with the one before, and the start and end of its value."""
    end = len(block) - 4 * (int.from_bytes(block[-4:], "little") + 1)
    if end < 0:
        raise Malformed("a block is corrupt")
    key = b""
    at = 0
    while at < end:
        (shared, own, size), at = _read_varints(block, at, 3)
        if shared > len(key) or at + own + size > end:
            raise Malformed("a block is corrupt")
        key = key[:shared] + block[at : at + own]
        at += own + size
        yield key, at - size, at


def _read_block(stream: FileStream, offset: int, size: int) -> bytes:
    if offset + size + _TRAILER > stream.size:
        raise Malformed("a block lies outside its table")
    data = stream.read_at(offset, _within_limit(size) + _TRAILER)
    if masked_crc(data[: size + 1]) != data[size + 1 :]:
        raise Malformed("a block of records does not match its checksum")
    return bytes(data[:size]) if data[size] == _PLAIN else _inflate(bytes(data[:size]), data[size])


_recent_block = functools.lru_cache(maxsize=4)(_read_block)


def _inflate(data: bytes, compression: int) -> bytes:
    import cramjam

    if compression == _SNAPPY:
        size = wire.read_varint(data, 0)[0]
        inflate = cramjam.snappy.decompress_raw_into
    elif compression == _ZSTD:
        size = _zstd_size(data)
        inflate = cramjam.zstd.decompress_into
    else:
        raise Malformed(f"a block has the unknown compression {compression}")
    out = np.empty(_within_limit(size), np.uint8)
    try:
        return out[: inflate(data, out.data)].tobytes()
    except cramjam.DecompressionError as error:
        raise Malformed("a compressed block is corrupt") from error


def _zstd_size(frame: bytes) -> int:
    """The content size in the frame's header, which LevelDB always writes (RFC 8878, 3.1.1.1)."""
    flags = int.from_bytes(frame[4:5])
    single_segment = flags >> 5 & 1
    start = 6 - single_segment + (0, 1, 2, 4)[flags & 3]
    width = (single_segment, 2, 4, 8)[flags >> 6]
    return int.from_bytes(frame[start : start + width], "little") + (256 if width == 2 else 0)


def _within_limit(size: int) -> int:
    if size > MAX_RECORD_BYTES:
        raise Malformed(past_limit(size))
    return size
