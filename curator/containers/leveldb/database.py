"""A LevelDB's tables and logs as one sequence: the newest value of each key, in key order."""

import heapq
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from curator.arrays import GrowingInts
from curator.containers.format import ContainerFormat, Framework
from curator.containers.keyed import KeyedSource
from curator.containers.leveldb.entries import EntryFile, KeyVersion, ValueLocation
from curator.containers.leveldb.log import LogFile
from curator.containers.leveldb.manifest import Manifest, read_manifest
from curator.containers.leveldb.table import TableFile
from curator.containers.source import BATCH_BYTES, BATCH_RECORDS, Batch, Damage, Form, Source
from curator.containers.streams import Stream
from curator.errors import CuratorError, explaining

_CURRENT = "CURRENT"
_MANIFEST_NAME = re.compile(rb"MANIFEST-\d+")
_DATABASE_FILE = re.compile(r"CURRENT|LOCK|LOG(\.old)?|MANIFEST-\d+|\d{6,}\.(ldb|sst|log)")
_LOCATION_FIELDS = len(ValueLocation._fields)
_ENTRIES_AT_ONCE = 2048


class LevelDbSource(KeyedSource):
    """A LevelDB folder. Only keys and the locations of values are held in memory."""

    def __init__(self, path: Path, manifest_path: Path) -> None:
        manifest = read_manifest(manifest_path)
        self._files: list[EntryFile] = []
        self._locations = GrowingInts()
        self._bytes_found = 0
        runs = self._sorted_runs(path, manifest)
        streams = [part.stream for part in self._files]
        files = [path / _CURRENT, manifest_path, *(stream.path for stream in streams)]
        super().__init__(path, Form(FORMAT.name, folder=True), files, streams)
        self.damage = manifest.damage
        self._entries = _newest_values(runs)

    def read(self, number: int) -> bytes:
        location = ValueLocation(
            *self._locations.values[number * _LOCATION_FIELDS : (number + 1) * _LOCATION_FIELDS].tolist()
        )
        return self._files[location.file].value(location)

    def batch(self, start: int, stop: int) -> Batch:
        locations = self._locations.values[
            start * _LOCATION_FIELDS : min(stop, start + BATCH_RECORDS) * _LOCATION_FIELDS
        ]
        ends = locations.reshape(-1, _LOCATION_FIELDS)[:, -1].cumsum()
        numbers = range(start, start + max(int(np.searchsorted(ends, BATCH_BYTES)), 1))
        return Batch.of(start, list(map(self.read, numbers)), list(map(self.key, numbers)))

    def close(self) -> None:
        for part in self._files:
            part.stream.close()

    def take_index(self, earlier: Source) -> None:
        """Index afresh: a location means nothing to a source that has not read the logs itself."""
        self.index()

    def _index_more(self) -> float | None:
        entries = []
        size = 0
        for entry in self._entries:
            entries.append(entry)
            size += entry.location.size + len(entry.key)
            if size >= BATCH_BYTES or len(entries) >= _ENTRIES_AT_ONCE:
                break
        self._locations.extend(np.array([entry.location for entry in entries], np.int64).ravel())
        self._add_records([entry.key for entry in entries])
        self._bytes_found += size
        return min(self._bytes_found / self.size, 0.99) if entries else None

    def _sorted_runs(self, folder: Path, manifest: Manifest) -> list[list[EntryFile]]:
        """Open the files in use, and group them into runs that are each in key order.

        Above level 0, a level's tables do not overlap, so they are read one after another.
        """
        with explaining(f"read {folder}"):
            names = {file.name for file in folder.iterdir() if _DATABASE_FILE.fullmatch(file.name)}
        runs: dict[tuple[int, int], list[EntryFile]] = {}
        for level, number in sorted(manifest.tables, key=lambda table: _key_order(manifest.tables[table])):
            candidates = f"{number:06d}.ldb", f"{number:06d}.sst"
            if name := next((name for name in candidates if name in names), None):
                self._files.append(TableFile(folder / name, len(self._files), manifest.damage))
                run = (level, 0) if level else (level, number)
                runs.setdefault(run, []).append(self._files[-1])
            else:
                manifest.damage.append(Damage(folder / candidates[0], 0, 0, "this table is missing"))
        logs = [folder / name for name in sorted(names) if name.endswith(".log")]
        for log in logs:
            number = int(log.stem)
            if manifest.uses_log(number):
                self._files.append(LogFile(log, len(self._files), manifest.damage))
                runs[-1, number] = [self._files[-1]]
        return list(runs.values())


def _key_order(stored: bytes) -> tuple[bytes, int]:
    return stored[:-8], -int.from_bytes(stored[-8:], "little")


def _newest_values(runs: list[list[EntryFile]]) -> Iterator[KeyVersion]:
    merged = heapq.merge(*((entry for part in run for entry in part.entries()) for run in runs))
    for _, versions in itertools.groupby(merged, key=lambda entry: entry.key):
        newest = next(versions)
        if newest.is_value:
            yield newest


def recognise_folder(path: Path) -> LevelDbSource | None:
    """Open a folder whose CURRENT file names a manifest."""
    current = path / _CURRENT
    if not current.is_file():
        return None
    with explaining(f"read {current}"), current.open("rb") as file:
        name = file.read(64).strip()
    if not _MANIFEST_NAME.fullmatch(name):
        if any(path.glob("MANIFEST-*")):
            raise CuratorError(f"{current} does not name the manifest of its LevelDB.")
        return None
    return LevelDbSource(path, path / name.decode())


def recognise(path: Path, stream: Stream, head: bytes) -> LevelDbSource | None:
    """Open the database that a file belongs to. Any one of its files stands for it."""
    source = recognise_folder(path.parent) if _DATABASE_FILE.fullmatch(path.name) else None
    if source is not None:
        stream.close()
    return source


FORMAT = ContainerFormat(
    name="leveldb",
    title="Caffe LevelDB",
    suffix="_leveldb",
    framework=Framework.CAFFE,
    recognise=recognise,
    recognise_folder=recognise_folder,
    keyed=True,
    has_checksums=True,
    companions=lambda path: path.glob("*"),
)
