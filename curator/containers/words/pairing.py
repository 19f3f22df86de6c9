"""Finding the entries that share a picture's number, by their keys and without an index."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from curator.containers.lmdb_pages import PageTree
from curator.containers.words.payloads import COUNT_KEY, ENTRY, PICTURE, VALUE, WORD, join

NUMBERED_KEY = re.compile(rb"([A-Za-z_]{1,64})-(\d{1,18})")
MAX_KINDS = 32
"""Of entries: each prefix is one kind, and so is each key with no number."""
_AFTER_DIGITS = b"-:"


@dataclass(frozen=True)
class Numbering:
    """How the pictures are numbered. It is the `options` of such a database's form."""

    first: int
    digits: int
    count: int | None
    """None if the numbers have gaps. They then stay as they are."""
    stated_count: bytes | None
    """The value of `num-samples`."""

    def suffix(self, number: int) -> bytes:
        """Spell a number as the keys do."""
        return b"%0*d" % (self.digits, number)


class Pairing:
    """Makes up the payloads of one database."""

    def __init__(self, tree: PageTree, prefixes: list[bytes], numbering: Numbering) -> None:
        self._tree = tree
        self._prefixes = prefixes
        self.numbering = numbering

    @classmethod
    def find(cls, tree: PageTree) -> Self | None:
        """Return the pairing of a database that has numbered pictures and words, and None for any other."""
        first = NUMBERED_KEY.fullmatch(tree.key_from(PICTURE + b"-") or b"")
        if first is None or first[1] != PICTURE:
            return None
        kinds = list(_kinds(tree))
        prefixes = [prefix for prefix, is_numbered in kinds if is_numbered and prefix != PICTURE]
        if WORD not in prefixes or len(kinds) > MAX_KINDS:
            return None
        count = _count_pictures(tree, int(first[2]), len(first[2]))
        unnumbered = len(kinds) - len(prefixes) - 1
        # Further entries may be there for only some of the pictures, so their number proves nothing.
        has_gaps = count is None or (prefixes == [WORD] and tree.entries != 2 * count + unnumbered)
        numbering = Numbering(
            int(first[2]), len(first[2]), None if has_gaps else count, tree.value(COUNT_KEY)
        )
        return cls(tree, prefixes, numbering)

    def payload(self, key: bytes, value: bytes) -> bytes:
        """Return the payload of an entry. That of one which belongs to no picture is its value."""
        numbered = NUMBERED_KEY.fullmatch(key)
        if numbered and numbered[1] == PICTURE:
            others = {prefix: self._tree.value(b"%s-%s" % (prefix, numbered[2])) for prefix in self._prefixes}
            return join({PICTURE: value} | {name: each for name, each in others.items() if each is not None})
        if key == COUNT_KEY or (numbered and self._has_picture(numbered)):
            return join({ENTRY: key, VALUE: value})
        return value

    def _has_picture(self, numbered: re.Match[bytes]) -> bool:
        key = b"%s-%s" % (PICTURE, numbered[2])
        return numbered[1] in self._prefixes and self._tree.key_from(key) == key


def _kinds(tree: PageTree) -> Iterator[tuple[bytes, bool]]:
    """Yield each prefix of numbered keys and each other key, until there are too many."""
    start = b""
    for _ in range(MAX_KINDS + 1):
        key = tree.key_from(start)
        if key is None:
            return
        numbered = NUMBERED_KEY.fullmatch(key)
        yield (numbered[1], True) if numbered else (key, False)
        start = numbered[1] + _AFTER_DIGITS if numbered else key + b"\0"


def _count_pictures(tree: PageTree, first: int, digits: int) -> int | None:
    """Count the numbers from the first picture's to the last one's. None if they outgrow their digits."""

    def is_past_last(number: int) -> bool:
        found = NUMBERED_KEY.fullmatch(tree.key_from(b"%s-%0*d" % (PICTURE, digits, number)) or b"")
        return found is None or found[1] != PICTURE

    numbers = range(first, 10**digits)
    count = bisect.bisect_left(numbers, True, key=is_past_last)
    return count if count < len(numbers) else None
