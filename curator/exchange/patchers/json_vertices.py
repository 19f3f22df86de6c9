"""Changing the vertices of an outline in JSON. A number that stays keeps its spelling."""

from collections.abc import Sequence

from curator.exchange.lines import parse_number
from curator.text_patches.json_text import Node, Verbatim
from curator.text_patches.numbers import NumberStyle


def respell(numbers: Sequence[Node], values: Sequence[float], style: NumberStyle) -> list[Verbatim]:
    """Spell x, y, x, y and so on. A value that is among `numbers` is spelt as it is there."""
    words = {(at % 2, parse_number(node.value)): node.text for at, node in enumerate(numbers)}
    return [Verbatim(words.get((at % 2, value)) or style.spell(value)) for at, value in enumerate(values)]


def set_numbers(numbers: Sequence[Node], words: Sequence[Verbatim]) -> None:
    """Write again those of the numbers whose values differ."""
    for node, word in zip(numbers, words, strict=True):
        if parse_number(node.value) != parse_number(word.strip('"')):
            node.set(word)
