"""LMDB's tree of pages, read without mapping the file.

The library trusts the sizes in a page, so a corrupt one makes it read past the file and kills the process.
"""

import bisect
import functools
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from curator.arrays import Ints, Mask, distinct
from curator.containers.lmdb_leaves import IN_OVERFLOW_PAGES, LEAF, NODE, Leaves, Paging, read_usual_leaves
from curator.containers.source import MAX_RECORD_BYTES
from curator.containers.streams import FileStream
from curator.errors import CuratorError

_MAGIC = (0xBEEFC0DE).to_bytes(4, "little")
_BRANCH = 1
_NAMED_DATABASE = 2
_SEVERAL_VALUES = 4
_VERSION_0_9 = 1
_VERSION_1_0 = 3
_MAX_DEPTH = 32
_KEPT_PAGES = 64
_BYTES_AT_ONCE = 2 << 20
_PAGE_SIZES = [1 << bits for bits in range(8, 17)]


class Page(NamedTuple):
    """A leaf's entries, with the places of their values in the file."""

    offset: int
    keys: list[bytes]
    spans: list[tuple[int, int]]
    unread: list[str]
    """The entries that are sound but are no records, such as named databases."""

    def as_leaves(self) -> Leaves:
        """Return the same entries as arrays."""
        key_sizes = np.array([len(key) for key in self.keys], np.int64)
        spans = np.array(self.spans, np.int64).reshape(-1, 2)
        return Leaves(self.offset, b"".join(self.keys), key_sizes, spans, self.unread)


class _Meta(NamedTuple):
    transaction: int
    version: int
    page_size: int
    entries: int
    root: int
    free_entries: int
    free_root: int
    last_page: int


def header_size(head: bytes) -> int | None:
    """Return the size of a page's header, or None if these are not an LMDB's first bytes.

    The magic number follows a page's header, whose size depends on the version and the word size.
    """
    return next((size for size in (12, 16, 24) if head[size : size + 4] == _MAGIC), None)


class PageTree:
    """The main database, as its latest transaction left it."""

    def __init__(self, stream: FileStream) -> None:
        self._stream = stream
        self._read_kept = functools.lru_cache(_KEPT_PAGES)(self._read)
        self._header = header_size(bytes(stream.read_at(0, 28))) or 16
        self._word = "I" if self._header == 12 else "Q"
        first = self._meta(0)
        meta = max(first, self._meta(first.page_size))
        self.entries = meta.entries
        self.page_size = meta.page_size
        self._root = meta.root
        self._is_old = meta.version == _VERSION_0_9
        self._pages = min(meta.last_page + 1, stream.size // self.page_size)
        # LMDB does not write the pages that one transaction took and freed, so a file may end early.
        absent = meta.last_page + 1 - self._pages
        if absent and self._free_pages_past_end(meta) != absent:
            raise CuratorError(
                f"{stream.path} is an LMDB that is cut short: it has {stream.size:,} of "
                f"{(meta.last_page + 1) * self.page_size:,} bytes. The copy or download did not finish."
            )

    def leaves(self) -> Iterator[Leaves]:
        """Yield the leaves in key order. A corrupt page takes the place of all that lay under it."""
        return self._leaves(self._root) if self.entries else iter(())

    def key_from(self, start: bytes) -> bytes | None:
        """Return the first key that does not sort before `start`, if there is one that can be read."""
        found = self._entry_from(start)
        return found[0] if found else None

    def value(self, key: bytes) -> bytes | None:
        """Return a key's value, or None if there is no such key that can be read."""
        found = self._entry_from(key)
        return bytes(self._stream.read_exactly(*found[1])) if found and found[0] == key else None

    def _entry_from(self, start: bytes) -> tuple[bytes, tuple[int, int]] | None:
        """Descend to the leaf where `start` belongs. If all its keys sort earlier, go on to the next leaf."""
        number = self._root
        following: int | None = None
        for _ in range(2 * _MAX_DEPTH if self.entries else 0):
            try:
                page, children = self._read_kept(number)
            except (ValueError, IndexError, struct.error):  # Indexing lists the damage.
                return None
            if children:
                at = bisect.bisect_right(page.keys, start, 1) - 1
                number = children[at]
                following = children[at + 1] if at + 1 < len(children) else following
            elif (at := bisect.bisect_left(page.keys, start)) < len(page.keys):
                return (page.keys[at], page.spans[at]) if page.spans[at][1] <= MAX_RECORD_BYTES else None
            elif following is None:
                return None
            else:
                number = following
                following = None
        return None

    def _free_pages_past_end(self, meta: _Meta) -> int:
        """Count the free pages past the end. Each value in their tree is a length, then page numbers."""
        word = np.dtype(f"<{self._word}")
        found: set[int] = set()
        if not meta.free_entries:
            return 0
        for page in self._leaves(meta.free_root):
            for start, size in page.spans.tolist():
                value = np.frombuffer(self._stream.read_exactly(start, size), word, size // word.itemsize)
                numbers = value[1 : 1 + int(value[0])] if len(value) else value
                found.update(numbers[(numbers >= self._pages) & (numbers <= meta.last_page)].tolist())
        return len(found)

    def _leaves(self, root: int) -> Iterator[Leaves]:
        """Walk a tree. Neighbours are read together if all are usual leaves, and otherwise one by one."""
        waiting = [[root]]
        seen = np.zeros(self._pages, bool)
        pages_at_once = _BYTES_AT_ONCE // self.page_size
        while waiting:
            numbers = waiting.pop()
            if len(numbers) == 1:
                found, children = self._visit(numbers[0], seen)
                starts = range(0, len(children), pages_at_once)
                waiting += [children[start : start + pages_at_once] for start in reversed(starts)]
                if not children:
                    yield found
            elif leaves := self._visit_together(np.array(numbers), seen):
                yield leaves
            else:
                waiting += [[number] for number in reversed(numbers)]

    def _visit(self, number: int, seen: Mask) -> tuple[Leaves, list[int]]:
        try:
            if seen[number]:
                raise ValueError("it is reached twice")
            seen[number] = True
            page, children = self._read(number)
        except (ValueError, IndexError, OverflowError, struct.error) as error:
            cause = error if isinstance(error, ValueError) else "it points outside itself or the file"
            offset = min(number, self._pages) * self.page_size
            return Leaves(offset, fault=f"a page cannot be read: {cause}"), []
        return Leaves(page.offset) if children else page.as_leaves(), children

    def _visit_together(self, numbers: Ints, seen: Mask) -> Leaves | None:
        if numbers.max() >= self._pages or seen[numbers].any() or len(distinct(numbers)) < len(numbers):
            return None
        paging = Paging(self._pages, self.page_size, self._header, self._word, self._is_old)
        leaves = read_usual_leaves(self._stream, paging, numbers)
        seen[numbers] = leaves is not None
        return leaves

    def _meta(self, offset: int) -> _Meta:
        # Two trees: free pages, then data.
        shape = struct.Struct("<4sI2wIHH5wIHH5w2w".replace("w", self._word))
        data = self._stream.read_at(offset + self._header, shape.size)
        if len(data) < shape.size or data[:4] != _MAGIC:
            raise CuratorError(
                f"{self._stream.path} is not a whole LMDB: its first pages are missing or corrupt."
            )
        fields = shape.unpack(data)
        _, version, _, _, page_size, *_, free_entries, free_root = fields[:12]
        *_, entries, root, last_page, transaction = fields[12:]
        if version not in (_VERSION_0_9, _VERSION_1_0) or page_size not in _PAGE_SIZES:
            raise CuratorError(f"{self._stream.path} is an LMDB of an unknown version, or is corrupt.")
        return _Meta(transaction, version, page_size, entries, root, free_entries, free_root, last_page)

    def _read(self, number: int) -> tuple[Page, list[int]]:
        """Read a page. Return a leaf's entries, and a branch's children with their first keys."""
        origin = number * self.page_size
        header = self._header
        data = bytes(self._stream.read_at(origin, self.page_size))
        kind, lower = struct.unpack_from("<HH", data, header - 6)
        if kind & 0xFF not in (_BRANCH, LEAF) or struct.unpack_from(f"<{self._word}", data)[0] != number:
            raise ValueError("its header is corrupt")
        base = 0 if self._is_old else header  # Version 1.0 counts from the end of the header.
        page = Page(origin, [], [], [])
        children = []
        node_count = max(lower + base - header, 0) // 2
        for pointer in struct.unpack_from(f"<{node_count}H", data, header):
            size, flags, key_size = NODE.unpack_from(data, base + pointer)
            key = base + pointer + NODE.size
            if kind & _BRANCH:
                children.append(size | flags << 32 if self._word == "Q" else size)
                page.keys.append(data[key : key + key_size])
                continue
            padding = 0 if self._is_old else key_size & 1
            start = key + key_size + padding
            if flags in (_NAMED_DATABASE, _SEVERAL_VALUES, _SEVERAL_VALUES | _NAMED_DATABASE):
                what = "the named database" if flags == _NAMED_DATABASE else "the several values of the key"
                name = data[key : key + key_size].rstrip(b"\0").decode(errors="backslashreplace")
                page.unread.append(f"{what} “{name}”")
                continue
            if flags == IN_OVERFLOW_PAGES:
                start = struct.unpack_from(f"<{self._word}", data, start)[0] * self.page_size + header
                end = self._pages * self.page_size
            elif flags:
                raise ValueError("an entry's flags are corrupt")
            else:
                start = origin + start
                end = origin + len(data)
            if start + size > end:
                raise ValueError("a value's size is corrupt")
            page.keys.append(data[key : key + key_size])
            page.spans.append((start, size))
        return page, children
