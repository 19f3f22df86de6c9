"""The words in a feature's name, from which its meaning is guessed."""

import re
from functools import lru_cache

_NOT_PLURALS = ("has", "is", "pos", "class", "radius")
_END_OF_ACRONYM = re.compile(r"(?<=[A-Z])(?=[A-Z][a-z])")


def vocabulary(text: str) -> frozenset[str]:
    """Make a set of the words in a text."""
    return frozenset(text.split())


def words(name: str) -> list[str]:
    """Split a feature's name into lower-case words and numbers, however they are joined."""
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


@lru_cache(maxsize=4096)
def stems(name: str) -> tuple[str, ...]:
    """Split a name as `words` does, and after acronyms too. Numbers and each plural s are left out."""
    found = [word for word in words(_END_OF_ACRONYM.sub(" ", name)) if not word.isdigit()]
    return tuple(word if word in _NOT_PLURALS else word.removesuffix("s") for word in found)
