"""What a model has said of each image, kept in the user's cache folder, so that a run can be resumed."""

import hashlib
import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress

from crc32c import crc32c

from curator import cache, folders

_SHELF = "model-results"
_SHELF_BYTES = 16 << 30
_TABLE = "create table if not exists results (digest blob primary key, result blob, checksum integer)"


class ResultCache:
    """One database for each model and task. What is missing, damaged or cannot be written is only a miss."""

    def __init__(self, key: object) -> None:
        self._path = folders.cache(_SHELF, hashlib.sha256(ascii(key).encode()).hexdigest())
        self._database: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._database = sqlite3.connect(self._path)
            self._execute("pragma synchronous = off")
            self._execute(_TABLE)
            os.utime(self._path)

    def get(self, digest: bytes) -> bytes | None:
        for result, checksum in self._execute(
            "select result, checksum from results where digest = ?", digest
        ):
            if isinstance(result, bytes) and crc32c(digest + result) == checksum:
                return result
        return None

    def put(self, results: Mapping[bytes, bytes]) -> None:
        for digest, result in results.items():
            self._execute("replace into results values (?, ?, ?)", digest, result, crc32c(digest + result))
        if self._database:
            with suppress(sqlite3.Error):
                self._database.commit()

    def close(self) -> None:
        if self._database:
            self._database.close()
        cache.trim(_SHELF_BYTES, _SHELF)

    def _execute(self, statement: str, *values: object) -> list[tuple[object, ...]]:
        if self._database is None:
            return []
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.OperationalError:  # The disk is full, or another run holds the lock.
            return []
        except sqlite3.DatabaseError:  # The file is damaged. The next run starts another.
            self._database.close()
            self._database = None
            with suppress(OSError):
                self._path.unlink()
            return []
