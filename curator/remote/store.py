"""What Curator needs of a server, and how its failures are retried and worded."""

from __future__ import annotations

import math
import os
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from curator.errors import Cancelled, CuratorError
from curator.jobs import Progress

T = TypeVar("T")
_RETRIES = 5
_FIRST_WAIT = 0.25
_LONGEST_WAIT = 30.0
MOST_ASKED_SECONDS = 120
"""How long one request waits in all at a server's own asking."""
_thread = threading.local()


class RemoteError(CuratorError):
    """The server failed. It says nothing about the records."""


class Denied(RemoteError):
    """The credentials, or the lack of them, do not allow it."""


class NotFetched(RemoteError):
    """The bytes are not in the cache, and this thread must not wait for them."""


class VersionChanged(Exception):
    """The object is no longer the version that was asked for."""


@dataclass(frozen=True)
class Origin:
    """A bucket or a web server. Only `scheme` and `host` are ever shown or stored."""

    scheme: str
    host: str
    userinfo: str = field(default="", repr=False)
    query: str = field(default="", repr=False)


@dataclass(frozen=True)
class FileInfo:
    """What a server says of a file or a folder."""

    size: int = 0
    version: str = ""
    """An ETag or a generation."""
    is_folder: bool = False
    is_transcoded: bool = False
    """Whether the server unpacks the object as it sends it, so that neither its size nor ranges hold."""


class Store(ABC):
    """The files of one bucket or web server.

    A key is a path from the origin's root. What is absent raises `FileNotFoundError`.
    """

    @abstractmethod
    def entry(self, key: str) -> FileInfo:
        """Ask what the key names."""

    @abstractmethod
    def is_folder(self, key: str) -> bool:
        """Whether the key names a folder, even if it names a file too."""

    @abstractmethod
    def entries(self, key: str) -> dict[str, FileInfo | None]:
        """List a folder by name, as a URL spells it. None is for a name that is listed with no details."""

    @abstractmethod
    def read(self, key: str, entry: FileInfo, start: int, stop: int) -> bytes:
        """Fetch a range of bytes. Raises `VersionChanged` unless they are of the version in `entry`."""

    def upload(self, file: Path, key: str, progress: Progress) -> None:
        """Store a local file under the key. The object appears whole or not at all."""
        raise NotImplementedError

    def remove(self, key: str) -> None:
        """Delete an object."""
        raise NotImplementedError

    def is_transient(self, error: Exception) -> bool:
        """Tell whether the request that failed is worth repeating."""
        return False

    def asked_wait(self, error: Exception) -> float:
        """Return how many seconds the server has asked us to wait."""
        return 0.0

    def cause(self, error: Exception) -> str:
        """Describe a failure in words that hold no credentials."""
        return str(getattr(error, "strerror", None) or error) or type(error).__name__


def allow_waiting(allowed: bool) -> None:
    """Say whether the calling thread may use the network. If not, it reads only what is cached."""
    _thread.must_not_wait = not allowed


def require_waiting(subject: object) -> None:
    """Raise `NotFetched` if the calling thread may not use the network."""
    if getattr(_thread, "must_not_wait", False):
        raise NotFetched(f"That part of {subject} has not been downloaded. Show the record, and try again.")


def call_with_retries(store: Store, action: str, request: Callable[[], T]) -> T:
    """Repeat a request after a transient failure, waiting as the server asks or twice as long each time.

    A lasting failure becomes "Cannot <action>: <cause>".
    """
    setting = os.environ.get("CURATOR_RETRIES", "")
    left = int(setting) if setting.isdecimal() else _RETRIES
    wait = _FIRST_WAIT
    patience = float(MOST_ASKED_SECONDS)
    while True:
        try:
            return request()
        except (FileNotFoundError, Cancelled):
            raise
        except VersionChanged:
            raise RemoteError(
                f"Cannot {action}: it has changed since it was opened. Open it again."
            ) from None
        except Exception as error:  # The clients' errors share no narrower base.
            asked = store.asked_wait(error)
            if not left or not store.is_transient(error) or asked > patience:
                kind = Denied if isinstance(error, PermissionError) else RemoteError
                advice = f" It asks for a wait of {math.ceil(asked):,} s." if asked else ""
                # Not chained: the client's own message may quote a signed URL, and tracebacks are logged.
                raise kind(f"Cannot {action}: {store.cause(error).rstrip('.')}.{advice}") from None
        time.sleep(max(asked, wait * random.uniform(0.75, 1.25)))
        patience -= asked
        left -= 1
        wait = min(2 * wait, _LONGEST_WAIT)
