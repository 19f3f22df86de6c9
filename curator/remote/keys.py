"""How the part of a URL after the host is held as a `PurePosixPath`, and how its names are spelt."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

_EMPTY = "\0"
"""Stands for the empty name between two slashes, which a path would drop but a bucket's key can have."""
_ESCAPED_SLASH = re.compile(r"(%2[fF])")


def tidy_key(spelling: str) -> PurePosixPath:
    """Make a key with doubled slashes made single, as they are mostly a slip."""
    return PurePosixPath("/", spelling.lstrip("/"))


def literal_key(spelling: str) -> PurePosixPath:
    """Make a key that keeps its doubled slashes."""
    names = spelling.removeprefix("/").rstrip("/").split("/")
    return PurePosixPath("/", *(name or _EMPTY for name in names)) if any(names) else PurePosixPath("/")


def key_text(key: PurePosixPath) -> str:
    """Spell a key as it is in the URL."""
    return str(key).replace(_EMPTY, "")


def unescape(text: str) -> str:
    """Decode a web address's percent signs. An escaped slash stays, since no name can hold one."""
    pieces = _ESCAPED_SLASH.split(text)
    pieces[::2] = [unquote(piece, errors="surrogateescape") for piece in pieces[::2]]
    return "".join(pieces)


def escape(text: str) -> str:
    """Encode names for a web address. Only what would otherwise be misread there is escaped."""
    return re.sub(r"%(?!2[fF])|[?#]", lambda found: quote(found[0]), text)
