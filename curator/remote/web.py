"""Files on a web server, by ranges. A folder is a page of links, as servers generate them."""

from __future__ import annotations

import html
import re
import ssl
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import responses
from urllib.parse import quote, unquote, urljoin

from urllib3 import BaseHTTPResponse, Retry, exceptions

from curator.remote import connections
from curator.remote.store import FileInfo, Origin, Store, VersionChanged
from curator.text import size_text

MAX_UNRANGED_BYTES = 16 << 20
"""A server that ignores ranges sends the file from its start every time."""
_MAX_PAGE_BYTES = 16 << 20
_LINK = re.compile(r"""href=(?:"([^"?#]+)"|'([^'?#]+)')""", re.IGNORECASE)
_SAFE_CHARACTERS = "/%:@!$&'()*+,;="
"""A key keeps the spelling that it has in the URL, because a signature covers that."""
_UNVERSIONED = "unversioned "
_ABSENT = (404, 410)
_DENIED = (401, 403)
_BUSY = (408, 429, 500, 502, 503, 504)
_PAST_THE_END = 416


class StatusError(Exception):
    """An answer whose status is no success."""

    def __init__(self, answer: BaseHTTPResponse) -> None:
        self.status = answer.status
        self.retry_after = 0.0
        with suppress(exceptions.InvalidHeader):
            self.retry_after = Retry().get_retry_after(answer) or 0.0


class Web(Store):
    """The files of an HTTP server."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._locations: dict[tuple[str, FileInfo], str] = {}
        """Where redirects led. Hosts limit the requests to the address that redirects, not to the data."""

    def entry(self, key: str) -> FileInfo:
        try:
            return self._file_entry(key)
        except (FileNotFoundError, StatusError) as error:
            # Not every server redirects a folder's name to the one that ends in a slash.
            if key and not self.is_transient(error) and self.is_folder(key):
                return FileInfo(is_folder=True)
            raise

    def is_folder(self, key: str) -> bool:
        try:
            with self._get(self._url(f"{key}/".lstrip("/"))) as (answer, url):
                return _is_listing(answer, url)
        except (FileNotFoundError, StatusError) as error:
            if self.is_transient(error):
                raise
            return False

    def entries(self, key: str) -> dict[str, FileInfo | None]:
        try:
            with self._get(self._url(f"{key}/".lstrip("/"))) as (answer, url):
                page = answer.read(_MAX_PAGE_BYTES).decode(errors="replace") if _is_page(answer) else ""
        except (FileNotFoundError, StatusError) as error:
            if self.is_transient(error):
                raise
            raise PermissionError("the server does not list its files") from None
        base = url.partition("?")[0]
        names: dict[str, FileInfo | None] = {}
        for double_quoted, single_quoted in _LINK.findall(page):
            link = urljoin(base, html.unescape(double_quoted or single_quoted))
            folder, _, name = link.removesuffix("/").rpartition("/")
            if unquote(f"{folder}/") == unquote(base) and unquote(name).strip("."):
                names[name] = None
        return names

    def read(self, key: str, entry: FileInfo, start: int, stop: int) -> bytes:
        data = b""
        while start + len(data) < stop:  # A server may send less of a range than was asked for.
            data += self._read_some(key, entry, start + len(data), stop)
        return data

    def is_transient(self, error: Exception) -> bool:
        if isinstance(error, StatusError):
            return error.status in _BUSY
        if isinstance(error, ValueError) or isinstance(_root_cause(error), ssl.SSLCertVerificationError):
            return False
        return isinstance(error, exceptions.HTTPError | ConnectionError | TimeoutError)

    def asked_wait(self, error: Exception) -> float:
        return error.retry_after if isinstance(error, StatusError) else 0.0

    def cause(self, error: Exception) -> str:
        if isinstance(error, StatusError):
            hint = ". If it needs a password or a signature, give the whole URL: Curator stores neither"
            answer = f"{error.status} {responses.get(error.status, '')}".strip()
            return f"the server answered {answer}{hint if error.status in _DENIED else ''}"
        if isinstance(error, exceptions.ProxySchemeUnknown):
            return "the proxy is not one for http:// or https://"
        if isinstance(error, ValueError):
            return "the URL is not valid"
        root = _root_cause(error)
        if isinstance(error, exceptions.ProxyError):
            return f"the proxy failed: {super().cause(root)}"
        if isinstance(root, exceptions.HTTPError) or not isinstance(root, OSError):
            return "the server's answer broke off"  # The library's own words may quote a signed URL.
        return super().cause(root)

    def _file_entry(self, key: str) -> FileInfo:
        """Ask for a file's size and version with a GET, because a signed URL allows no HEAD."""
        try:
            with self._get(self._url(key), "0-0") as (answer, url):
                if _is_listing(answer, url):
                    return FileInfo(is_folder=True)
                # Without a version, nothing that an earlier run cached can be trusted.
                entry = FileInfo(_size(answer), _version(answer) or _UNVERSIONED + uuid.uuid4().hex)
        except StatusError as error:
            if error.status == _PAST_THE_END:  # Not even the first byte exists.
                return FileInfo()
            raise
        self._remember(key, entry, url)
        return entry

    def _read_some(self, key: str, entry: FileInfo, start: int, stop: int) -> bytes:
        if location := self._locations.get((key, entry)):
            try:
                return self._read_from(location, key, entry, start, stop)
            except Exception as error:  # Such an address expires, so the next try begins at the first.
                self._locations.pop((key, entry), None)
                if self.is_transient(error):
                    raise
        return self._read_from(self._url(key), key, entry, start, stop)

    def _read_from(self, url: str, key: str, entry: FileInfo, start: int, stop: int) -> bytes:
        version = "" if entry.version.startswith(_UNVERSIONED) else entry.version
        try:
            with self._get(url, f"{start}-{stop - 1}") as (answer, location):
                if (_size(answer), _version(answer)) != (entry.size, version):
                    raise VersionChanged
                data = _range_in(answer, start, stop)
        except StatusError as error:
            if error.status == _PAST_THE_END:
                raise VersionChanged from None
            raise
        if not data:
            raise ConnectionError("the server's answer broke off")
        self._remember(key, entry, location)
        return data

    def _remember(self, key: str, entry: FileInfo, location: str) -> None:
        if location != self._url(key):
            self._locations[key, entry] = location

    def _url(self, key: str) -> str:
        origin = self._origin
        query = f"?{origin.query}" if origin.query else ""
        path = quote(key, safe=_SAFE_CHARACTERS, errors="surrogateescape")
        return f"{origin.scheme}://{origin.host}/{path}{query}"

    @contextmanager
    def _get(self, url: str, span: str | None = None) -> Iterator[tuple[BaseHTTPResponse, str]]:
        """Make a request. Yield the successful answer, and the URL at which redirects ended."""
        headers = {"Range": f"bytes={span}"} if span else {}
        answer, location = connections.get(url, headers, self._origin.userinfo, self._url(""))
        try:
            if answer.status in _ABSENT:
                raise FileNotFoundError
            if answer.status >= 300:
                raise StatusError(answer)
            yield answer, location
        finally:
            connections.release(answer)


def _range_in(answer: BaseHTTPResponse, start: int, stop: int) -> bytes:
    """The bytes from `start` on that the answer holds, up to `stop`."""
    first = 0
    if answer.status == 206:
        span = re.match(r"bytes[ =](\d+)-", answer.headers["Content-Range"])
        if not span or not 0 <= start - int(span[1]) <= MAX_UNRANGED_BYTES:
            raise OSError("the server sends another range than it is asked for")
        first = int(span[1])
    elif _size(answer) > MAX_UNRANGED_BYTES:
        limit = size_text(MAX_UNRANGED_BYTES)
        raise OSError(f"the server sends no ranges, which a file over {limit} needs. Download it")
    return answer.read(stop - first)[start - first :]


def _root_cause(error: Exception) -> Exception:
    """The system's error that the library's errors wrap, or else the innermost of them."""
    while isinstance(error, exceptions.HTTPError):
        inner = [each for each in (*error.args, error.__cause__) if isinstance(each, Exception)]
        if not inner:
            break
        error = inner[0]
    return error


def _is_page(answer: BaseHTTPResponse) -> bool:
    return answer.headers.get("Content-Type", "").lower().startswith("text/html")


def _is_listing(answer: BaseHTTPResponse, url: str) -> bool:
    return url.partition("?")[0].endswith("/") and _is_page(answer)


def _size(answer: BaseHTTPResponse) -> int:
    header = answer.headers.get("Content-Range" if answer.status == 206 else "Content-Length", "")
    size = header.rpartition("/")[2]
    if not size.isdecimal():
        raise OSError("it is a web page, not the data" if _is_page(answer) else "the server gives no size")
    return int(size)


def _version(answer: BaseHTTPResponse) -> str:
    return answer.headers.get("ETag") or answer.headers.get("Last-Modified") or ""
