"""A URL as a `Path`, so that the code above need not know where a file is."""

from __future__ import annotations

import errno
import fnmatch
import functools
import glob
import hashlib
import io
import os
import re
import stat
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self, TypeGuard, TypeVar

from curator.errors import CuratorError
from curator.jobs import Progress
from curator.remote.signatures import without_signature
from curator.remote.store import Denied, Entry, Origin, RemoteError, Store, require_waiting, retrying

T = TypeVar("T")
_URL = re.compile(r"(?P<scheme>[a-zA-Z][a-zA-Z0-9+]+)://(?P<authority>[^/?#]*)(?P<rest>.*)", re.DOTALL)
_HOST = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?")
_BUCKETS, _WEB = ("s3", "gs"), ("https", "http")
_LOOKUPS_AT_ONCE = 16
_READ_BYTES = 8 << 20

if TYPE_CHECKING:
    _LocalPath = Path
else:
    _LocalPath = type(Path())  # As a subclass of this one, it has the first say in `==`, `<` and `/`.


class RemotePath(_LocalPath):
    """It shares no state with `Path`, whose insides differ in every version of Python.

    Like `os.DirEntry`, it keeps what it first learnt of its file, so all reads are of one version.
    Its text never holds credentials.
    """

    def __new__(cls, *_: object) -> Self:
        return object.__new__(cls)

    def __init__(self, origin: Origin, key: PurePosixPath, entry: Entry | None = None) -> None:
        self.origin, self._key, self._entry = origin, key, entry
        self.failure: str | None = None
        """Why a read failed, until whoever tells the user clears it."""

    # As a name

    def __str__(self) -> str:
        return f"{self.origin.scheme}://{self.origin.host}{self._key}"

    def __repr__(self) -> str:
        return f"RemotePath({str(self)!r})"

    def __bytes__(self) -> bytes:
        return os.fsencode(str(self))

    def __fspath__(self) -> str:
        raise CuratorError(f"{self} is not on this computer, as it must be for this. Download it first.")

    def __reduce__(self) -> tuple[Any, ...]:
        return RemotePath, (self.origin, self._key, self._entry)

    def __hash__(self) -> int:
        return hash(str(self))

    def __eq__(self, other: object) -> bool:
        return is_remote(other) and (self.origin, self._key) == (other.origin, other._key)

    def __lt__(self, other: object) -> bool:
        return str(self) < str(other)

    def __gt__(self, other: object) -> bool:
        return str(self) > str(other)

    def __truediv__(self, name: str | os.PathLike[str]) -> Self:
        return self.joinpath(name)

    def __rtruediv__(self, folder: object) -> Self:
        return self

    def joinpath(self, *names: str | os.PathLike[str]) -> Self:
        return type(self)(self.origin, self._key.joinpath(*names))

    @property
    def name(self) -> str:
        return self._key.name

    @property
    def parts(self) -> tuple[str, ...]:
        return str(self / "/"), *self._key.parts[1:]

    @property
    def parent(self) -> Self:
        return self / self._key.parent

    @property
    def parents(self) -> list[Self]:
        return [self / parent for parent in self._key.parents]

    def with_name(self, name: str) -> Self:
        return self.parent / name

    def with_suffix(self, suffix: str) -> Self:
        return self.with_name(self.stem + suffix)

    def relative_to(self, other: Self) -> Path:  # type: ignore[override]
        return Path(self._key.relative_to(other._key))

    def resolve(self, strict: bool = False) -> Self:
        return self

    absolute = expanduser = resolve

    # As a file

    @property
    def entry(self) -> Entry:
        self._entry = self._entry or self._ask("read", lambda store, key: store.entry(key))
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
        """The version stands in for the inode, and there is no time."""
        entry = self.entry
        mode = stat.S_IFDIR if entry.is_folder else stat.S_IFREG
        inode = int.from_bytes(hashlib.sha256(entry.version.encode()).digest()[:7])
        return os.stat_result((mode, inode, 0, 1, 0, 0, entry.size, 0, 0, 0), {"st_mtime_ns": 0})

    def iterdir(self) -> Generator[Self]:
        try:
            entries = self._ask("list", lambda store, key: store.entries(key))
        except Denied as error:
            raise PermissionError(errno.EACCES, "its files cannot be listed") from error
        for name, entry in entries.items():
            yield type(self)(self.origin, self._key / name, entry)

    def glob(self, pattern: str, **_: object) -> Generator[Self]:
        first, _slash, rest = pattern.partition("/")
        if not glob.has_magic(first) and rest:
            yield from (self / first).glob(rest)
            return
        try:
            children = list(self.iterdir())
        except OSError:
            return
        if first == "**":
            yield from self.glob(rest or "*")
            first, rest = "*", pattern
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
        return io.BufferedReader(_Reader(self), _READ_BYTES)

    def read_bytes(self) -> bytes:
        return self.read_range(0, self.entry.size)

    def read_range(self, start: int, stop: int) -> bytes:
        entry, stop = self.entry, min(stop, self.entry.size)
        try:
            return self._ask("read", lambda s, key: s.read(key, entry, start, stop)) if start < stop else b""
        except FileNotFoundError:
            self.failure = f"Cannot read {self}: it has changed or gone since it was opened. Open it again."
            raise RemoteError(self.failure) from None
        except RemoteError as error:
            self.failure = str(error)
            raise

    @property
    def is_writable(self) -> bool:
        return self.origin.scheme in _BUCKETS

    def upload(self, file: Path, progress: Progress) -> None:
        self._entry = None
        self._ask("write", lambda store, key: store.upload(file, key, progress))

    def unlink(self, missing_ok: bool = False) -> None:
        self._entry = None
        self._ask("remove", lambda store, key: store.remove(key))

    def rmdir(self) -> None:
        """A bucket's folder goes with its last object."""

    def _ask(self, verb: str, request: Callable[[Store, str], T]) -> T:
        require_waiting(self)
        store = _store(self.origin)
        try:
            return retrying(store, f"{verb} {self}", lambda: request(store, str(self._key)[1:]))
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "there is no such file or bucket") from None


class _Reader(io.RawIOBase):
    def __init__(self, path: RemotePath) -> None:
        self._path, self._at = path, 0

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
    return isinstance(path, RemotePath)


def identity(path: Path, with_signature: bool = False) -> str:
    """A name for what a path leads to, fit to be stored: a URL's query is part of it, but only as a hash.

    A signature is new each time that the same file is signed, so it is left out unless it is asked for.
    """
    if not is_remote(path):
        return str(path.resolve())
    parameters = [each for each in path.origin.query.split("&") if each]
    if not with_signature:
        parameters = without_signature(parameters)
    if not parameters:
        return str(path)
    return f"{path}?{hashlib.sha256(ascii(parameters).encode()).hexdigest()[:32]}"


def locate(name: str | Path) -> Path:
    """What a user named, as a path that has yet to look at its file. A refusal never quotes the URL."""
    if is_remote(name):
        return name / "."
    if not isinstance(name, str) or not (url := _URL.fullmatch(name)):
        return Path(os.path.expanduser(name))  # noqa: PTH111 - `Path.expanduser` raises on “~backup”.
    scheme, key, query = url["scheme"].lower(), url["rest"], ""
    userinfo, _, host = url["authority"].rpartition("@")
    if scheme in _WEB:
        key, _, query = key.partition("#")[0].partition("?")
    elif scheme not in _BUCKETS:
        raise CuratorError(f"Curator reads s3://, gs://, https:// and http://, but not {scheme}://.")
    elif userinfo or ":" in host or re.search(r"\?[\w-]+=", key):
        raise CuratorError(f"Leave credentials and options out of a URL that begins with {scheme}://.")
    if not _HOST.fullmatch(host):
        raise CuratorError(f"The URL names no valid {'host' if scheme in _WEB else 'bucket'}.")
    return RemotePath(Origin(scheme, host, userinfo, query), PurePosixPath("/", key.lstrip("/")))


def look_up(paths: Iterable[Path]) -> None:
    """Have the remote ones look at their files together, which saves a round trip for each."""
    if unknown := [path for path in paths if is_remote(path) and path._entry is None]:
        unknown[0].exists()  # A server that is down then fails once.
        with ThreadPoolExecutor(_LOOKUPS_AT_ONCE) as pool:
            list(pool.map(RemotePath.exists, unknown[1:]))
