"""From what a user wrote to a path, and from a path to a name that can be stored."""

import hashlib
import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from curator.errors import CuratorError
from curator.remote import keys
from curator.remote.paths import BUCKETS, WEB, RemotePath, is_remote
from curator.remote.signatures import without_signature
from curator.remote.store import Origin

_URL = re.compile(r"(?P<scheme>[a-zA-Z][a-zA-Z0-9+]+)://(?P<authority>[^/?#]*)(?P<rest>.*)", re.DOTALL)
_HOST = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?")
_LOOKUPS_AT_ONCE = 16


def identity(path: Path, with_signature: bool = False) -> str:
    """Return a name that can be stored for what a path leads to. A URL's query is in it only as a hash.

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
    """Turn what a user named into a path, without looking at its file. A refusal never quotes the URL."""
    if is_remote(name):
        return RemotePath(name.origin, name._key, spelling=name._spelling)
    url = _URL.fullmatch(name) if isinstance(name, str) else None
    if url is None:
        return Path(os.path.expanduser(name))  # noqa: PTH111 - `Path.expanduser` raises on “~backup”.
    scheme = url["scheme"].lower()
    key = url["rest"]
    query = ""
    userinfo, _, host = url["authority"].rpartition("@")
    if scheme in WEB:
        key, _, query = key.partition("#")[0].partition("?")
    elif scheme not in BUCKETS:
        raise CuratorError(f"Curator reads s3://, gs://, https:// and http://, but not {scheme}://.")
    elif userinfo or ":" in host or re.search(r"\?[\w-]+=", key):
        raise CuratorError(f"Leave credentials and options out of a URL that begins with {scheme}://.")
    if not _HOST.fullmatch(host):
        raise CuratorError(f"The URL names no valid {'host' if scheme in WEB else 'bucket'}.")
    return RemotePath(Origin(scheme, host, userinfo, query), keys.tidy_key(key), spelling=key)


def look_up(paths: Iterable[Path]) -> None:
    """Fetch the sizes and versions of the remote paths at once, which saves a round trip for each."""
    if unknown := [path for path in paths if is_remote(path) and path._entry is None]:
        unknown[0].exists()  # A server that is down then fails once.
        with ThreadPoolExecutor(_LOOKUPS_AT_ONCE) as pool:
            list(pool.map(RemotePath.exists, unknown[1:]))
