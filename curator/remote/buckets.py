"""S3 and Google Cloud Storage, through fsspec. Each library finds its credentials in its usual places."""

from __future__ import annotations

import errno
import logging
import os
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from curator.errors import CuratorError
from curator.jobs import Progress
from curator.remote.store import FileInfo, Origin, Store, VersionChanged

_GCS_TIMEOUT = 300
"""For one request, which may carry 50 MiB."""
_DENIAL_HINT = (
    "For a public bucket, set CURATOR_ANONYMOUS=1; for one where the requester pays, CURATOR_REQUESTER_PAYS=1"
)


class _Bucket(Store):
    """What S3 and Google Cloud Storage have in common."""

    _files: Any
    _writer: Any

    def __init__(self, origin: Origin) -> None:
        self._bucket = origin.host
        self._is_anonymous = _setting("CURATOR_ANONYMOUS") is not None
        self._payer = _setting("CURATOR_REQUESTER_PAYS")

    @abstractmethod
    def _list(self, key: str) -> list[dict[str, Any]]: ...

    @abstractmethod
    def _version(self, info: dict[str, Any]) -> str: ...

    def entry(self, key: str) -> FileInfo:
        """Ask what the key names. An empty object with a folder's name only marks that folder."""
        if key.endswith("/"):  # It ends in the empty name between two slashes, which the libraries drop.
            if not self.is_folder(key):
                raise FileNotFoundError
            return FileInfo(is_folder=True)
        entry = self._entry(self._files.info(self._name(key)))
        if not entry.is_folder and not entry.size:
            with suppress(PermissionError):
                if self.is_folder(key):
                    return FileInfo(is_folder=True)
        return entry

    def entries(self, key: str) -> dict[str, FileInfo | None]:
        folder = f"{self._bucket}/{_prefix(key)}"
        listed: dict[str, FileInfo | None] = {}
        for info in self._list(key):
            name = info["name"].removeprefix(folder).rstrip("/")
            if not name or not info["name"].startswith(folder):  # Consoles mark a folder with "".
                continue
            entry = self._entry(info)
            namesake = listed.get(name)
            if namesake is None or entry.size or (entry.is_folder and not namesake.size):
                listed[name] = entry
        return listed

    def upload(self, file: Path, key: str, progress: Progress) -> None:
        from fsspec.callbacks import Callback

        hooks = {"progress": lambda size, value, **_: progress.update(value, max(size or 0, 1))}
        self._writer.put_file(str(file), self._name(key), callback=Callback(hooks=hooks))

    def remove(self, key: str) -> None:
        self._files.rm_file(self._name(key))

    def _name(self, key: str) -> str:
        return f"{self._bucket}/{key}".rstrip("/")

    def _entry(self, info: dict[str, Any]) -> FileInfo:
        if info["type"] == "directory":
            return FileInfo(is_folder=True)
        return FileInfo(
            info["size"], self._version(info), is_transcoded=info.get("contentEncoding") == "gzip"
        )


class S3(_Bucket):
    """A bucket in Amazon S3 or a service like it."""

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        with _requiring_extra("s3", origin):
            from botocore.exceptions import BotoCoreError
            from botocore.session import get_session
            from s3fs import S3FileSystem
        try:
            self._is_anonymous = self._is_anonymous or get_session().get_credentials() is None
        except BotoCoreError as error:
            raise CuratorError(f"Cannot use the AWS credentials: {error}") from None
        options = {
            "anon": self._is_anonymous,
            "requester_pays": bool(self._payer),
            "use_listings_cache": False,
        }
        # Reading is retried by the caller. An upload is retried here, where that repeats only one part.
        self._writer = S3FileSystem(**options)
        self._files = S3FileSystem(**options, config_kwargs={"retries": {"total_max_attempts": 1}})
        self._files.retries = 1

    def is_folder(self, key: str) -> bool:
        page = self._files.call_s3(
            "list_objects_v2", Bucket=self._bucket, Prefix=_prefix(key), MaxKeys=1, **self._files.req_kw
        )
        return not key or bool(page.get("Contents"))

    def _list(self, key: str) -> list[dict[str, Any]]:
        from fsspec.asyn import sync

        # `ls` would strip slashes from the key.
        return list(sync(self._files.loop, self._files._lsdir, self._bucket, prefix=_prefix(key)))

    def read(self, key: str, entry: FileInfo, start: int, stop: int) -> bytes:
        from fsspec.asyn import sync

        async def fetch() -> bytes:
            """`cat_file` does not pass on the ETag of what it read."""
            answer = await self._files._call_s3(
                "get_object",
                Bucket=self._bucket,
                Key=key,
                Range=f"bytes={start}-{stop - 1}",
                **self._files.req_kw,
            )
            async with answer["Body"]:
                if self._version(answer) != entry.version:
                    raise VersionChanged
                return bytes(await answer["Body"].read())

        try:
            return bytes(sync(self._files.loop, fetch))
        except OSError as error:
            if _status(error) == 416:  # It has become shorter.
                raise VersionChanged from None
            raise

    def is_transient(self, error: Exception) -> bool:
        from aiohttp import ClientError
        from botocore.exceptions import ConnectionError as NoConnection
        from botocore.exceptions import HTTPClientError, IncompleteReadError

        broken = (ClientError, NoConnection, HTTPClientError, IncompleteReadError, TimeoutError)
        is_busy = getattr(error, "errno", None) == errno.EBUSY
        return isinstance(error, broken) or is_busy or _status(error) in (408, 429, 500, 502, 503, 504)

    def cause(self, error: Exception) -> str:
        if isinstance(error, PermissionError) and self._is_anonymous:
            return "it is not public, and no AWS credentials were found or used"
        if isinstance(error, PermissionError):
            return f"{super().cause(error).rstrip('.')}. {_DENIAL_HINT}"
        return super().cause(error)

    def _version(self, info: dict[str, Any]) -> str:
        return str(info["ETag"]).strip('"')


class Gcs(_Bucket):
    """A bucket in Google Cloud Storage. gcsfs retries by itself, with back-off."""

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        log = logging.getLogger("gcsfs")  # It logs tracebacks, and an upload's URL is a credential.
        log.handlers = [logging.NullHandler()]
        log.propagate = False
        with _requiring_extra("gcs", origin):
            from gcsfs.core import GCSFileSystem
        is_emulated = os.environ.get("STORAGE_EMULATOR_HOST", "default") not in ("", "default")
        requester_pays: bool | str = self._payer or False  # A value other than 1 names a project.
        if requester_pays == "1":
            requester_pays = True
        self._files = self._writer = GCSFileSystem(
            token="anon" if is_emulated or self._is_anonymous else None,
            requester_pays=requester_pays,
            use_listings_cache=False,
            requests_timeout=_GCS_TIMEOUT,
            skip_instance_cache=True,
        )

    def is_folder(self, key: str) -> bool:
        with self._naming_denial():
            page = self._files.call(
                "GET", "b/{}/o", self._bucket, prefix=_prefix(key), maxResults=1, json_out=True
            )
        return not key or bool(page.get("items") or page.get("prefixes"))

    def read(self, key: str, entry: FileInfo, start: int, stop: int) -> bytes:
        if entry.is_transcoded:
            raise OSError(
                "it is stored with Content-Encoding: gzip, for which Google sends no ranges. "
                "Clear that setting, or download it"
            )
        return bytes(self._files.cat_file(self._name(key), start=start, end=stop, generation=entry.version))

    def _list(self, key: str) -> list[dict[str, Any]]:
        if key.endswith("/"):
            raise PermissionError("gcsfs cannot list a folder that has an empty name")
        with self._naming_denial():
            return list(self._files.ls(self._name(key), detail=True))

    @contextmanager
    def _naming_denial(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # gcsfs has no class for a denial.
            if str(error).startswith("Forbidden") or getattr(error, "code", None) == 401:
                raise PermissionError(self.cause(error)) from None
            raise

    def cause(self, error: Exception) -> str:
        return " ".join(word.partition("?")[0] for word in super().cause(error).split())

    def _version(self, info: dict[str, Any]) -> str:
        return str(info["generation"])


def _prefix(key: str) -> str:
    return f"{key}/" if key else ""


def _setting(name: str) -> str | None:
    """The value of an environment variable, unless it is empty or 0."""
    value = os.environ.get(name, "")
    return None if value in ("", "0") else value


def _status(error: Exception) -> int | None:
    """Return the HTTP status behind an error.

    s3fs turns botocore's error into an `OSError`, and keeps it as the cause or the context.
    """
    response = getattr(error.__cause__ or error.__context__, "response", None)
    return response.get("ResponseMetadata", {}).get("HTTPStatusCode") if isinstance(response, dict) else None


@contextmanager
def _requiring_extra(extra: str, origin: Origin) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise CuratorError(
            f"{origin.scheme}:// needs the extra “{extra}”. "
            f"Install it with: pip install 'record-curator[{extra}]'"
        ) from error
