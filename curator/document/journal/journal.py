"""A document's history and marks in SQLite, written as they change, so that they survive a crash."""

from __future__ import annotations

import hashlib
import json
import secrets
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from curator import folders
from curator.containers import Stamp
from curator.document.edits import Edit
from curator.document.journal.contents import Contents
from curator.document.journal.tables import VERSION, Summary, load, migrate, store, summarise
from curator.document.journal.write_count import WriteCount
from curator.errors import CuratorError, explaining
from curator.remote import identity

_FILE_SUFFIXES = ("-wal", "-shm", "")
_CORRUPTION = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_BAD_VALUES = (KeyError, IndexError, TypeError, ValueError, AttributeError, zlib.error)


class _Corrupt(CuratorError):
    """SQLite cannot read the journal, and never will."""


class _Newer(CuratorError):
    """The journal is in a later format."""


class Journal:
    """The SQLite file of one list of sources. It is created by the first write."""

    def __init__(self, sources: Sequence[Path]) -> None:
        self._names = json.dumps([identity(path) for path in sources])
        self.path = _path_for(self._names)
        self.notice: str | None = None
        """What became of a journal that could not be read, or was taken away."""
        self._path_without_queries = _path_for(json.dumps([str(path.resolve()) for path in sources]))
        self._connection: sqlite3.Connection | None = None
        self._inodes: list[int | None] = []
        self._written: Contents | None = None
        self._writes = 0
        self._lock = threading.Lock()

    @classmethod
    def at(cls, path: Path) -> Journal:
        """Return the journal in this file, to be read or deleted."""
        journal = cls([])
        journal.path = path
        journal._path_without_queries = path
        return journal

    @staticmethod
    def summary_of(path: Path) -> Summary | None:
        """Look into a journal and leave it as it is. None if it is missing, damaged or newer."""
        with suppress(sqlite3.Error, OSError, *_BAD_VALUES):
            if path.is_file():
                with closing(sqlite3.connect(path, timeout=0.2)) as database:
                    return summarise(database) if _version(database) <= VERSION else None
        return None

    def read(self, fingerprint: list[Stamp]) -> Contents:
        """Read the contents. If an interrupted save has replaced the sources, they are as it leaves them."""
        with explaining(f"read {self.path}"):
            self._use_older_name(fingerprint)
            contents = self._load()
        self._written = contents
        self._report_lost_writes()
        if contents is None:
            return Contents(fingerprint)
        if contents.receipt and contents.receipt.fingerprint == fingerprint:
            return contents.after(contents.receipt)
        return replace(contents, receipt=None)

    def write(
        self, contents: Contents, durably: bool = False, encoded: Mapping[Edit, str] | None = None
    ) -> None:
        """Store what differs from the last write that succeeded. A journal that has gone is written anew."""
        if self._has_vanished():
            self.delete()
            self.notice = f"The journal {self.path} was removed while in use. Curator has written it again."
        with self._transaction() as database:
            if self._written is None:
                for table in ("state", "edits", "origins", "marks", "guesses"):
                    database.execute(f"DELETE FROM {table}")
                database.execute("INSERT INTO state VALUES ('sources', ?)", [self._names])
            store(database, self._written, contents, encoded or {})
            database.execute("REPLACE INTO state VALUES ('writes', ?)", [self._writes + 1])
        self._written = contents
        self._writes += 1
        WriteCount(self.path).write(0 if contents.is_spent else self._writes)
        # With a receipt, files are about to be renamed, so this must survive a power cut too.
        if durably or contents.receipt:
            with self._transaction() as database:
                database.execute("PRAGMA wal_checkpoint(FULL)")

    def close(self) -> None:
        """Close the file, and remove it if it holds nothing for the next run."""
        if self._written and self._written.is_spent:
            self.delete()
        elif self._written and self._has_vanished():
            with suppress(CuratorError):  # The count of writes will tell the next run.
                self.write(self._written)
        self._disconnect()

    def delete(self) -> None:
        self._disconnect()
        self._written = None
        WriteCount(self.path).remove()
        for suffix in _FILE_SUFFIXES:
            with suppress(OSError):
                self.path.with_name(self.path.name + suffix).unlink()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _has_vanished(self) -> bool:
        """Tell whether the files were removed or replaced. SQLite would go on writing, and say nothing."""
        return self._connection is not None and self._current_inodes() != self._inodes

    def _current_inodes(self) -> list[int | None]:
        inodes: list[int | None] = []
        for suffix in ("", "-wal"):
            try:
                inodes.append(self.path.with_name(self.path.name + suffix).stat().st_ino)
            except OSError:
                inodes.append(None)
        return inodes

    def _use_older_name(self, fingerprint: list[Stamp]) -> None:
        """Switch to a journal of version 1, whose name left out the queries of its URLs."""
        if self.path != self._path_without_queries and not self.path.exists():
            summary = self.summary_of(self._path_without_queries)
            if summary and [stamp for each in summary.known.sources for stamp in each.stamps] == fingerprint:
                self.path = self._path_without_queries

    def _load(self) -> Contents | None:
        """Load the contents. A journal that cannot be read is kept, and another takes its place."""
        if not self.path.exists():
            return None
        try:
            with self._transaction() as database:
                if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                    raise ValueError("the database is damaged")
                writes = database.execute("SELECT value FROM state WHERE name = 'writes'").fetchone()
                self._writes = int(writes[0]) if writes else 0
                return load(database)
        except _Newer:
            self.notice = (
                f"A newer Curator keeps its own edits of this dataset, in {self.path}. They are not shown."
            )
            self.path = self.path.with_suffix(f".v{VERSION}.sqlite")
            return self._load()
        except (_Corrupt, *_BAD_VALUES):
            self._set_aside()
            return None

    def _report_lost_writes(self) -> None:
        write_count = WriteCount(self.path)
        if write_count.read() <= self._writes:
            return
        write_count.remove()
        if self._written is None:
            self.notice = (
                f"This dataset had unsaved edits, tags or a chosen layout, but their journal, {self.path}, "
                "has been removed or emptied. They cannot be restored."
            )
        else:
            self.notice = f"The journal {self.path} is incomplete: the latest edits or tags are missing."

    def _set_aside(self) -> None:
        self._disconnect()
        WriteCount(self.path).remove()
        kept = self.path.with_suffix(f".{secrets.token_hex(4)}.corrupt")
        with explaining(f"move {self.path}"):
            for suffix in _FILE_SUFFIXES:
                with suppress(FileNotFoundError):
                    self.path.with_name(self.path.name + suffix).rename(f"{kept}{suffix}")
        self.notice = (
            f"The journal of earlier edits is corrupt, so they cannot be restored. It is kept as {kept}."
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connect() as database:
                yield database
        except (sqlite3.Error, OSError) as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            kind = _Corrupt if primary_code in _CORRUPTION else CuratorError
            raise kind(f"The journal {self.path} cannot be used: {error}.") from error

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(self.path, check_same_thread=False)
            try:
                version = _version(connection)
                if version > VERSION:
                    raise _Newer(f"The journal {self.path} was written by a newer Curator.")
                connection.execute("PRAGMA synchronous = NORMAL")
                connection.execute("PRAGMA checkpoint_fullfsync = ON")  # For macOS, as in `sync_file`.
                if version < VERSION:
                    migrate(connection, version)
            except BaseException:
                connection.close()
                raise
            self._connection = connection
            self._inodes = self._current_inodes()
        return self._connection


def stored_journals() -> list[Path]:
    """List every journal of this user, latest first."""
    try:
        return sorted(folders.data("journals").glob("*.sqlite"), key=lambda path: -path.stat().st_mtime_ns)
    except OSError:
        return []


def _path_for(names: str) -> Path:
    return folders.data("journals", hashlib.sha256(names.encode()).hexdigest()[:32] + ".sqlite")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
