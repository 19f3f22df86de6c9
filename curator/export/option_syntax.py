"""A plan's lists and maps as people type them: `a, b` and `old=new, other=else`. A backslash escapes."""

import re
from collections.abc import Iterable, Mapping

from curator.errors import CuratorError


def parse_words(text: str) -> tuple[str, ...]:
    """Parse `a, b`."""
    return tuple(_unescape(word) for word in _split(text, ",") if word.strip())


def parse_pairs(text: str) -> dict[str, str]:
    """Parse `old=new, other=else`."""
    pairs = {}
    for item in filter(str.strip, _split(text, ",")):
        sides = [_unescape(side) for side in _split(item, "=")]
        if len(sides) != 2 or not all(sides):
            raise CuratorError(f"“{item.strip()}” should be NAME=VALUE.")
        if sides[0] in pairs:
            raise CuratorError(f"“{sides[0]}” is given twice.")
        pairs[sides[0]] = sides[1]
    return pairs


def words_text(words: Iterable[object]) -> str:
    """Write what `parse_words` reads."""
    return ",".join(map(_escape, words))


def pairs_text(pairs: Mapping[str, object]) -> str:
    """Write what `parse_pairs` reads."""
    return ",".join(f"{_escape(key)}={_escape(value)}" for key, value in pairs.items())


def _split(text: str, separator: str) -> list[str]:
    return re.findall(rf"((?:\\.|[^{separator}])*){separator}", text + separator, re.DOTALL)


def _escape(value: object) -> str:
    return re.sub(r"([\\,=])", r"\\\1", str(value))


def _unescape(text: str) -> str:
    return re.sub(r"\\([\\,=])", r"\1", text.strip())
