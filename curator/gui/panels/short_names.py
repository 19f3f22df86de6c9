"""Shortening file names by what they have in common."""

import re
from collections.abc import Sequence
from itertools import takewhile

_WORD = re.compile(r"[^\W_]+|.", re.DOTALL)
_SHARD_COUNT = re.compile(r"(?<=\d)-of-\d+.*")
_SHORT_ENOUGH = 16
_SHORTEST_CUT = 4


def short_names(names: Sequence[str]) -> list[str]:
    """Elide the words with which all of these long names begin or end, and keep those that differ."""
    without_counts = [_SHARD_COUNT.sub("", name) for name in names]
    if len(set(without_counts)) == len(set(names)):
        names = without_counts
    if len(set(names)) < 2 or max(map(len, names)) <= _SHORT_ENOUGH:
        return list(names)
    words = [_WORD.findall(name) for name in names]
    spare = min(map(len, words)) - 1
    head = min(_count_shared(words), spare)
    tail = min(_count_shared([each[::-1] for each in words]), spare - head)
    return [
        _elide(each[:head]) + "".join(each[head : len(each) - tail]) + _elide(each[len(each) - tail :])
        for each in words
    ]


def _count_shared(words: list[list[str]]) -> int:
    """Count the words with which all of these begin."""
    places = zip(*words, strict=False)
    return len(list(takewhile(lambda place: len(set(place)) == 1, places)))


def _elide(words: list[str]) -> str:
    text = "".join(words)
    return "…" if len(text) >= _SHORTEST_CUT else text
