"""Files in buckets and on web servers, as paths. No client library is imported until one is used."""

from curator.remote.locating import identity, locate, look_up
from curator.remote.paths import RemotePath, is_remote
from curator.remote.store import NotFetched, RemoteError, allow_waiting

__all__ = [
    "NotFetched",
    "RemoteError",
    "RemotePath",
    "allow_waiting",
    "identity",
    "is_remote",
    "locate",
    "look_up",
]
