"""HTTP requests over connections that are kept open, with the system's proxies and certificates."""

import functools
import os
import ssl
from base64 import b64encode
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3
from urllib3 import BaseHTTPResponse
from urllib3.util import make_headers, parse_url

_TIMEOUT = 15
_CONNECTIONS = 16
_MOST_REDIRECTS = 10
_WORTH_DRAINING = 64 << 10
"""Reading this much of an unwanted body is quicker than making a new connection."""


def get(url: str, headers: dict[str, str], userinfo: str, home: str) -> tuple[BaseHTTPResponse, str]:
    """Make a GET and follow redirects. Return the last answer with its body unread, and its URL.

    The name and password in `userinfo` go only to the server of the URL `home`.
    """
    for _ in range(_MOST_REDIRECTS + 1):
        sent = {"User-Agent": "Curator", **headers}
        if userinfo and _is_same_server(url, home):
            sent["Authorization"] = "Basic " + b64encode(unquote(userinfo).encode()).decode()
        answer = _pool_for(url).request(
            "GET",
            url,
            headers=sent,
            redirect=False,
            retries=False,
            timeout=_TIMEOUT,
            preload_content=False,
            decode_content=False,
        )
        location = answer.get_redirect_location()
        if not location:
            return answer, url
        release(answer)
        url = urljoin(url, _as_sent(location))
    raise OSError("the server redirects without end")


def release(answer: BaseHTTPResponse) -> None:
    """Give the connection back for the next request, or close it if much is left to read."""
    if answer.length_remaining is not None and answer.length_remaining <= _WORTH_DRAINING:
        answer.drain_conn()
    else:
        answer.close()
    answer.release_conn()


def _as_sent(location: str) -> str:
    """Headers are read as Latin-1, so bytes beyond ASCII are escaped before they can be encoded anew."""
    return "".join(letter if letter.isascii() else f"%{ord(letter):02X}" for letter in location)


def _is_same_server(url: str, home: str) -> bool:
    there = parse_url(url)
    here = parse_url(home)
    is_made_secure = there.scheme == "https" and there.port is None and here.port is None
    return there.host == here.host and (
        is_made_secure or (there.scheme, there.port) == (here.scheme, here.port)
    )


def _pool_for(url: str) -> urllib3.PoolManager:
    parts = parse_url(url)
    proxy = getproxies().get(parts.scheme or "")
    if proxy and proxy_bypass(parts.netloc or ""):
        proxy = None
    trusted = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return _pool(proxy, parts.scheme == "https", trusted, os.getpid())


@functools.lru_cache(maxsize=8)
def _pool(proxy: str | None, is_secure: bool, trusted: str | None, process: int) -> urllib3.PoolManager:
    """Make the connections for one proxy and one set of certificates.

    `process` only tells the pools apart: a forked process must not share its parent's connections.
    """
    context = _certificates(trusted) if is_secure else None
    if proxy is None:
        return urllib3.PoolManager(maxsize=_CONNECTIONS, ssl_context=context)
    parts = parse_url(proxy if "://" in proxy else f"http://{proxy}")
    headers = make_headers(proxy_basic_auth=unquote(parts.auth)) if parts.auth else None
    address = parts._replace(auth=None).url
    return urllib3.ProxyManager(address, proxy_headers=headers, maxsize=_CONNECTIONS, ssl_context=context)


def _certificates(trusted: str | None) -> ssl.SSLContext:
    """Trust the user's certificates, or else the system's and certifi's: some Pythons come with none."""
    context = ssl.create_default_context()
    if not trusted:
        context.load_verify_locations(certifi.where())
    return context
