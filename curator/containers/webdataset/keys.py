"""Which sample a member belongs to, by its name."""

import re
from typing import NamedTuple

from curator.containers.webdataset.members import Member, MemberKind, changed_member, members_of
from curator.errors import Malformed

_MAC_PREFIX = "._"
_RESERVED = re.compile(r"__[^/]*__($|/)")


class Name(NamedTuple):
    """A member's name, divided at the first dot of its last part."""

    key: str
    field: str
    """In lower case, as readers see it."""


def split_name(name: str) -> Name | None:
    """Divide a file's name. None if readers pass the file over."""
    folder, slash, last = name.rpartition("/")
    stem, dot, field = last.partition(".")
    if not stem or not dot or (name.startswith("__") and _RESERVED.match(name)):
        return None
    return Name(folder + slash + stem, field.lower())


def name_in_sample(member: Member) -> Name | None:
    """Return a member's key and field, or None if it is no part of a sample."""
    return split_name(member.name) if member.kind is MemberKind.FILE else None


def described_file(member: Member) -> str | None:
    """Return the name of the file whose attributes a Mac's `._` file holds. None for any other member."""
    folder, slash, last = member.name.rpartition("/")
    if member.kind is not MemberKind.FILE or not last.startswith(_MAC_PREFIX):
        return None
    return folder + slash + last.removeprefix(_MAC_PREFIX)


def mac_name(name: str) -> str:
    """Return the name of the `._` file that describes a file."""
    folder, slash, last = name.rpartition("/")
    return folder + slash + _MAC_PREFIX + last


def key_of(payload: bytes) -> str:
    """Return a sample's key. Raises `Malformed` unless the payload is exactly one sample."""
    keys = {name.key for name in map(name_in_sample, members_of(payload)) if name}
    if len(keys) != 1:
        raise Malformed("this is not one WebDataset sample")
    return keys.pop()


def with_key(payload: bytes, key: str) -> bytes:
    """Return a sample under another key."""
    old_key = key_of(payload)
    entries = []
    for member in members_of(payload):
        described = described_file(member)
        name = described or member.name
        if member.kind is MemberKind.FILE and name.startswith(f"{old_key}."):
            name = key + name.removeprefix(old_key)
        name = mac_name(name) if described else name
        entries.append(changed_member(payload, member, name, member.data(payload)))
    return b"".join(entries)
