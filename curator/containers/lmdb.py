"""LMDB, Caffe's usual database, as a folder or as one file."""

import errno
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import lmdb
import numpy as np

from curator.arrays import Buffer, GrowingInts
from curator.containers.format import ContainerFormat, Framework, Stage
from curator.containers.keyed import KeyedSource, numbered_key
from curator.containers.lmdb_leaves import Leaves
from curator.containers.lmdb_pages import PageTree, header_size
from curator.containers.source import (
    BATCH_BYTES,
    BATCH_RECORDS,
    MAX_RECORD_BYTES,
    Batch,
    Damage,
    Form,
    Source,
    past_limit,
)
from curator.containers.streams import FileStream, Stream
from curator.containers.words.pairing import Numbering, Pairing
from curator.containers.words.payloads import SCHEMA
from curator.containers.words.writer import WordWriter
from curator.containers.writer import Writer
from curator.containers.wrong_files import describe_wrong_file
from curator.errors import CuratorError
from curator.syncing import sync_file, sync_folders
from curator.text import first_few

DATA_FILE = "data.mdb"
LOCK_FILE = "lock.mdb"
_MOST_BATCH_BYTES = 20 << 20
"""Of values. What lies between them is read too."""


class LmdbSource(KeyedSource):
    """An LMDB's main database. It is read from the pages, without the library or its lock."""

    def __init__(self, path: Path) -> None:
        folder = path.is_dir()
        self._stream = FileStream(path / DATA_FILE if folder else path)
        super().__init__(path, Form(FORMAT.name, folder=folder), [self._stream.path], [self._stream])
        self._spans = GrowingInts()
        """Two numbers for each record: the offset of its value, and the size."""
        try:
            head = bytes(self._stream.read_at(0, 512))
            problem = describe_wrong_file(head) if head else "empty. The copy or download did not finish"
            if problem:
                raise CuratorError(f"{self.files[0]} is {problem}.")
            self._tree = PageTree(self._stream)
            self._require_records()
            self._pairing = Pairing.find(self._tree)
        except BaseException:
            self.close()
            raise
        self._leaves = self._tree.leaves()
        if self._pairing:
            self.form = replace(self.form, schema=SCHEMA, options=self._pairing.numbering)

    def _require_records(self) -> None:
        """Refuse a database whose content is all in named databases, which would otherwise look empty."""
        unread: list[str] = []
        for page in self._tree.leaves():
            if len(page.spans) or page.fault:
                return
            unread += page.unread
        if unread:
            raise CuratorError(
                f"{self.path} has no records in its main database. It holds {first_few(unread)}, "
                "which Curator cannot read."
            )

    def read(self, number: int) -> bytes:
        offset, size = self._spans.values[2 * number : 2 * number + 2].tolist()
        value = bytes(self._stream.read_exactly(offset, size))
        return self._pairing.payload(self.key(number), value) if self._pairing else value

    def batch(self, start: int, stop: int) -> Batch:
        spans = self._spans.values[2 * start : 2 * min(stop, start + BATCH_RECORDS)].reshape(-1, 2)
        batch_bytes = min(self.batch_bytes, _MOST_BATCH_BYTES)
        count = max(int(np.searchsorted(spans[:, 1].cumsum(), batch_bytes)), 1)
        offsets, sizes = spans[:count].T.copy()
        begin = int(offsets.min())
        end = int((offsets + sizes).max())
        numbers = range(start, start + count)
        keys = self._keys_of(numbers)
        is_scattered = end - begin > 3 * batch_bytes
        if is_scattered or self._pairing:
            return Batch.of(start, list(map(self.read, numbers)), keys)
        buffer = self._stream.read_exactly(begin, end - begin)
        return Batch(start, buffer, offsets - begin, sizes, np.ones(len(sizes), bool), keys)

    def close(self) -> None:
        self._stream.close()

    def take_index(self, earlier: Source) -> None:
        assert isinstance(earlier, LmdbSource)
        self._spans = earlier._spans
        super().take_index(earlier)

    def index_buffers(self, start: int, stop: int) -> list[bytes]:
        ends = self._key_ends.values
        begin = self._key_start(start)
        end = self._key_start(stop)
        spans = self._spans.values[2 * start : 2 * stop]
        buffers = [spans.tobytes(), (ends[start:stop] - begin).tobytes(), bytes(self._keys[begin:end])]
        if self.unread:
            buffers.append(json.dumps(self.unread).encode())
        return buffers

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        spans, key_ends, keys, *unread = buffers
        self.unread = json.loads(bytes(unread[0])) if unread else []
        self._spans = GrowingInts.of(spans)
        self._keys = bytearray(keys)
        self._key_ends = GrowingInts.of(key_ends)

    def _index_more(self) -> float | None:
        leaves = next(self._leaves, None)
        if leaves is not None:
            self.unread += leaves.unread
            if leaves.fault:
                self._note_damage(leaves.offset, self._tree.page_size, leaves.fault)
            self._add_entries(leaves)
            return min(len(self) / self._tree.entries, 1.0)
        if len(self) != self._tree.entries and not self.damage and not self.unread:
            self._note_damage(0, 0, f"it counts {self._tree.entries:,} entries, but holds {len(self):,}")
        return None

    def _add_entries(self, leaves: Leaves) -> None:
        _, keys, key_sizes, spans, *_ = leaves
        is_kept = spans[:, 1] <= MAX_RECORD_BYTES
        if not is_kept.all():
            for offset, size in spans[~is_kept].tolist():
                self._note_damage(offset, size, past_limit(size))
            keys = np.frombuffer(keys, np.uint8)[np.repeat(is_kept, key_sizes)].tobytes()
            key_sizes = key_sizes[is_kept]
            spans = spans[is_kept]
        self._spans.extend(spans.ravel())
        self._add_joined_keys(keys, key_sizes)

    def _note_damage(self, offset: int, size: int, reason: str) -> None:
        self.damage.append(Damage(self.files[0], offset, offset + size, reason))


def recognise(path: Path, stream: Stream, head: bytes) -> LmdbSource | None:
    """Open a file that has the magic number. The data file of a folder stands for the folder."""
    if header_size(head) is None:
        return None
    stream.close()
    return LmdbSource(path.parent if path.name == DATA_FILE else path)


def recognise_folder(path: Path) -> LmdbSource | None:
    """Open a folder that has a data file."""
    return LmdbSource(path) if (path / DATA_FILE).is_file() else None


class LmdbWriter(Writer):
    """Writes through the library, in large transactions. Keys must come in order, unless `sorts` is set."""

    def __init__(self, path: Path, form: Form, sorts: bool = False) -> None:
        super().__init__(path, form)
        self._sorts = sorts
        self._pending: list[tuple[bytes, bytes]] = []
        self._pending_bytes = 0
        with self._as_system_errors():
            # Version 0 is the 0.9 file format. Caffe cannot read the newer one.
            self._environment = lmdb.open(
                str(path), subdir=form.folder, map_size=4 * BATCH_BYTES, sync=False, lock=False, lib_version=0
            )

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        self._pending.append((numbered_key(self.count) if key is None else key, payload))
        self.count += 1
        self._pending_bytes += len(payload) + 64
        if self._pending_bytes >= BATCH_BYTES:
            self._commit()

    def _commit(self) -> None:
        with self._as_system_errors():
            while True:
                try:
                    with self._environment.begin(write=True) as transaction:
                        _, added = transaction.cursor().putmulti(
                            self._pending, overwrite=False, append=not self._sorts
                        )
                    break
                except lmdb.MapFullError:
                    self._environment.set_mapsize(self._environment.info()["map_size"] * 2)
        if added != len(self._pending):
            raise CuratorError(f"Cannot write {self.path.name}: its keys are repeated or out of order.")
        self._pending = []
        self._pending_bytes = 0

    def _finish(self) -> None:
        self._commit()
        with self._as_system_errors():
            pages = self._environment.info()["last_pgno"] + 1
            used_bytes = pages * self._environment.stat()["psize"]
            self._environment.close()
        file = self.path / DATA_FILE if self.form.folder else self.path
        with file.open("r+b") as data:
            if file.stat().st_size > used_bytes:  # On Windows, LMDB gives the file the size of the whole map.
                data.truncate(used_bytes)
            sync_file(data.fileno())
        if self.form.folder:
            sync_folders([self.path])

    def _close(self) -> None:
        self._environment.close()

    @contextmanager
    def _as_system_errors(self) -> Iterator[None]:
        try:
            yield
        except lmdb.Error as error:
            raise OSError(errno.EIO, str(error).rpartition(": ")[2]) from error


def _create(path: Path, form: Form) -> Writer:
    if isinstance(form.options, Numbering):
        return WordWriter(LmdbWriter(path, form, sorts=True), form.options)
    return LmdbWriter(path, form)


def _replace_data_file(source: Source, stage: Stage) -> Writer:
    """Begin a new data file alone, so that whatever else is in the database's folder stays."""
    (staged,) = stage(source.files)
    return _create(staged, replace(source.form, folder=False))


def lock_file(database: Path) -> Path:
    """Return where the library keeps the lock of this database."""
    return database / LOCK_FILE if database.is_dir() else database.with_name(database.name + "-lock")


FORMAT = ContainerFormat(
    name="lmdb",
    title="Caffe LMDB",
    suffix="_lmdb",
    framework=Framework.CAFFE,
    recognise=recognise,
    recognise_folder=recognise_folder,
    is_shard_name=lambda name: name == DATA_FILE,
    writer=_create,
    replacer=_replace_data_file,
    keyed=True,
    page_bytes=4096,
    data_file=DATA_FILE,
    companions=lambda path: [lock_file(path)],
    companion_names=re.compile(re.escape(LOCK_FILE)),
    lock_file=lock_file,
)
