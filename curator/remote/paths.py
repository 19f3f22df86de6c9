"""A URL as a `Path`, so that the code above need not know where a file is."""

from __future__ import annotations

import errno
import fnmatch
import functools
import glob
import hashlib
import io
import os
import stat
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self, TypeGuard, TypeVar

from curator.errors import CuratorError
from curator.jobs import Progress
from curator.remote import keys
from curator.remote.store import (
    Denied,
    FileInfo,
    Origin,
    RemoteError,
    Store,
    call_with_retries,
    require_waiting,
)

T = TypeVar("T")
BUCKETS = ("s3", "gs")
WEB = ("https", "http")
_READ_BYTES = 8 << 20

if TYPE_CHECKING:
    _LocalPath = Path
else:
    _LocalPath = type(Path())  # As a subclass of this one, its own `==`, `<` and `/` are tried first.

read_failure_listeners: list[Callable[[Path, str], None]] = []
"""Each is told the path and the reason when a read fails, on the thread that was reading."""


class RemotePath(_LocalPath):
    """A file or folder in a bucket or on a web server.

    It shares no state with `Path`, whose insides differ in every version of Python.

    Like `os.DirEntry`, it keeps what it first learnt of its file, so all reads are of one version. Its text
    never holds credentials.
    """

    def __new__(cls, *_: object, **__: object) -> Self:
        return object.__new__(cls)

    def __init__(
        self, origin: Origin, key: PurePosixPath, entry: FileInfo | None = None, spelling: str = ""
    ) -> None:
        """`spelling` is the key as a user wrote it, with any doubled or final slashes."""
        self.origin = origin
        self._key = key
        self._entry = entry
        self._spelling = spelling

    # As a name

    def __str__(self) -> str:
        return f"{self.origin.scheme}://{self.origin.host}{keys.key_text(self._key)}"

    def __repr__(self) -> str:
        return f"RemotePath({str(self)!r})"

    def __bytes__(self) -> bytes:
        return os.fsencode(str(self))

    def __fspath__(self) -> str:
        raise CuratorError(f"{self} is not on this computer, as it must be for this. Download it first.")

    def __reduce__(self) -> tuple[Any, ...]:
        return RemotePath, (self.origin, self._key, self._entry, self._spelling)

    def __hash__(self) -> int:
        return hash(self.parts)

    def __eq__(self, other: object) -> bool:
        return is_remote(other) and (self.origin, self.parts) == (other.origin, other.parts)

    def __lt__(self, other: object) -> bool:
        return str(self) < str(other)

    def __gt__(self, other: object) -> bool:
        return str(self) > str(other)

    def __truediv__(self, name: str | os.PathLike[str]) -> Self:
        return self.joinpath(name)

    def __rtruediv__(self, folder: object) -> Self:
        return self

    def joinpath(self, *names: str | os.PathLike[str]) -> Self:
        texts = [os.fspath(name) for name in names]
        return self._at(self._key.joinpath(*(map(keys.escape, texts) if self._is_web else texts)))

    @property
    def name(self) -> str:
        return self._plain(self._key.name)

    @property
    def anchor(self) -> str:
        return f"{self.origin.scheme}://{self.origin.host}/"

    @property
    def drive(self) -> str:
        return self.anchor.removesuffix("/")

    @property
    def root(self) -> str:
        return "/"

    @property
    def parts(self) -> tuple[str, ...]:
        return self.anchor, *map(self._plain, self._key.parts[1:])

    @property
    def parent(self) -> Self:
        return self._at(self._key.parent)

    @property
    def parents(self) -> list[Self]:
        return [self._at(parent) for parent in self._key.parents]

    @property
    def ends_in_slash(self) -> bool:
        """Whether the user wrote it as a folder."""
        return self._spelling.endswith("/")

    def with_name(self, name: str) -> Self:
        return self.parent / name

    def with_suffix(self, suffix: str) -> Self:
        return self.with_name(self.stem + suffix)

    def relative_to(self, other: Path) -> Path:  # type: ignore[override]
        if not self.is_relative_to(other):
            raise ValueError(f"{self} is not within {other}")
        return Path(*self.parts[len(other.parts) :])

    def is_relative_to(self, other: object) -> bool:  # type: ignore[override]
        return is_remote(other) and self.parts[: len(other.parts)] == other.parts

    def is_absolute(self) -> bool:
        return True

    def as_posix(self) -> str:
        return str(self)

    def resolve(self, strict: bool = False) -> Self:
        return self

    absolute = expanduser = resolve

    @property
    def _parts(self) -> list[str]:
        """Python 3.11 reads this when a local path is compared with ours. No local file has such a name."""
        return ["\0", *self.parts]

    @property
    def _is_web(self) -> bool:
        return self.origin.scheme in WEB

    def _at(self, key: PurePosixPath, entry: FileInfo | None = None) -> Self:
        return type(self)(self.origin, key, entry)

    def _plain(self, name: str) -> str:
        return keys.unescape(name) if self._is_web else name

    # As a file

    def as_meant(self) -> Self:
        """Return the path that the user meant, where doubled or final slashes make a difference."""
        path = self
        literal = self._at(keys.literal_key(self._spelling))
        if self._spelling and literal != self:
            with suppress(RemoteError):
                if literal.exists() or (not self.exists() and literal.parent._is_folder()):
                    path = literal
        if self.ends_in_slash and path._is_folder():
            return self._at(path._key, FileInfo(is_folder=True))
        return path

    def _is_folder(self) -> bool:
        try:
            return self._request("read", lambda store, key: store.is_folder(key))
        except (FileNotFoundError, Denied):
            return False

    @property
    def entry(self) -> FileInfo:
        """What the server says of this path. It is asked once."""
        self._entry = self._entry or self._request("read", lambda store, key: store.entry(key))
        return self._entry

    def exists(self, **_: bool) -> bool:
        try:
            return self.entry is not None
        except FileNotFoundError:
            return False

    def is_dir(self, **_: bool) -> bool:
        return self.exists() and self.entry.is_folder

    def is_file(self, **_: bool) -> bool:
        return self.exists() and not self.entry.is_folder

    def stat(self, **_: bool) -> os.stat_result:
        """Return a status in which the version stands in for the inode, and there is no time."""
        entry = self.entry
        mode = stat.S_IFDIR if entry.is_folder else stat.S_IFREG
        inode = int.from_bytes(hashlib.sha256(entry.version.encode()).digest()[:7])
        return os.stat_result((mode, inode, 0, 1, 0, 0, entry.size, 0, 0, 0), {"st_mtime_ns": 0})

    def iterdir(self) -> Generator[Self]:
        try:
            entries = self._request("list", lambda store, key: store.entries(key))
        except Denied as error:
            raise PermissionError(errno.EACCES, "its files cannot be listed") from error
        for name, entry in entries.items():
            yield self._at(self._key / name, entry)

    def glob(self, pattern: str, **_: object) -> Generator[Self]:
        first, _slash, rest = pattern.partition("/")
        # A folder that exists is taken as it is, even if its name looks like a pattern, as “set [1]” does.
        if rest and (not glob.has_magic(first) or ("[" in first and (self / first)._is_folder())):
            yield from (self / first).glob(rest)
            return
        try:
            children = list(self.iterdir())
        except OSError:
            return
        if first == "**":
            yield from self.glob(rest or "*")
            first = "*"
            rest = pattern
        for child in children:
            is_hidden = child.name.startswith(".") and not first.startswith(".")
            if is_hidden or not fnmatch.fnmatchcase(child.name, first):
                continue
            if not rest:
                yield child
            elif child.is_dir():
                yield from child.glob(rest)

    def open(self, mode: str = "r", *_: object, **__: object) -> io.BufferedReader:  # type: ignore[override]
        if mode != "rb":
            raise CuratorError(f"Cannot write {self}: only an export can go to a URL.")
        return io.BufferedReader(_RangeReader(self), _READ_BYTES)

    def read_bytes(self) -> bytes:
        return self.read_range(0, self.entry.size)

    def read_range(self, start: int, stop: int) -> bytes:
        """Fetch the bytes from `start` to `stop`, of the version that was first seen."""
        entry = self.entry
        stop = min(stop, entry.size)
        if start >= stop:
            return b""

        def read(store: Store, key: str) -> bytes:
            data = store.read(key, entry, start, stop)
            if len(data) != stop - start:
                raise OSError(f"the server sent {len(data):,} bytes where {stop - start:,} were asked for")
            return data

        try:
            return self._request("read", read)
        except FileNotFoundError:
            reason = f"Cannot read {self}: it has changed or gone since it was opened. Open it again."
            self._report_failure(reason)
            raise RemoteError(reason) from None
        except RemoteError as error:
            self._report_failure(str(error))
            raise

    def _report_failure(self, reason: str) -> None:
        for listener in list(read_failure_listeners):
            listener(self, reason)

    @property
    def is_writable(self) -> bool:
        return self.origin.scheme in BUCKETS

    def require_bucket(self) -> None:
        """Refuse a bucket that does not exist. One that merely cannot be listed may still take an upload."""
        try:
            with suppress(RemoteError):
                self._request("list", lambda store, _: store.is_folder(""))
        except FileNotFoundError:
            raise CuratorError(f"Cannot write {self}: there is no bucket “{self.origin.host}”.") from None

    def upload(self, file: Path, progress: Progress) -> None:
        """Store a local file at this path."""
        self._entry = None
        self._request("write", lambda store, key: store.upload(file, key, progress))

    def unlink(self, missing_ok: bool = False) -> None:
        self._entry = None
        self._request("remove", lambda store, key: store.remove(key))

    def rmdir(self) -> None:
        """Do nothing: a bucket's folder goes with its last object."""

    def _request(self, verb: str, request: Callable[[Store, str], T]) -> T:
        require_waiting(self)
        store = _store(self.origin)
        try:
            return call_with_retries(
                store, f"{verb} {self}", lambda: request(store, keys.key_text(self._key)[1:])
            )
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "there is no such file or bucket") from None


class _RangeReader(io.RawIOBase):
    def __init__(self, path: RemotePath) -> None:
        self._path = path
        self._at = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._at

    def readinto(self, buffer: Any) -> int:
        data = self._path.read_range(self._at, self._at + len(buffer))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


@functools.lru_cache(maxsize=64)
def _store(origin: Origin) -> Store:
    from curator.remote import buckets, web

    return {"s3": buckets.S3, "gs": buckets.Gcs}.get(origin.scheme, web.Web)(origin)


def is_remote(path: object) -> TypeGuard[RemotePath]:
    """Tell whether a path is a URL."""
    return isinstance(path, RemotePath)
