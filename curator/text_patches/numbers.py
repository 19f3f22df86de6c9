"""Spelling new numbers as a file spells its others."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

PIXEL_DECIMALS = 2
FRACTION_DECIMALS = 6
_DECIMALS = re.compile(r"[.,]([0-9]*)")


@dataclass(frozen=True)
class NumberStyle:
    """How many decimals a number has, and its decimal mark."""

    most: int
    least: int = 0
    """Zeros at the end are kept up to this many decimals."""
    mark: str = "."

    @classmethod
    def like(cls, words: Iterable[str], decimals: int, keeps_whole: bool = False) -> NumberStyle:
        """Take the style of some numbers, with `decimals` as the precision.

        With `keeps_whole`, whole numbers get whole neighbours: programs that read them often take no others.
        """
        matches = [_DECIMALS.search(word) for word in words if word]
        digits = [match[1] if match else "" for match in matches]
        least = min(map(len, digits), default=0)
        is_padded = least == 1 or any(each.endswith("0") for each in digits)
        mark = "," if any(match and match[0].startswith(",") for match in matches) else "."
        if keeps_whole and not any(each.strip("0") for each in digits):
            decimals = 0
        return cls(decimals, least if is_padded else min(least, 1), mark)

    def spell(self, value: float) -> str:
        rounded = round(value, self.most) + 0.0  # Adding zero takes the sign off -0.0.
        whole, _, digits = f"{rounded:.{self.most}f}".partition(".")
        digits = digits.rstrip("0").ljust(self.least, "0")
        return f"{whole}{self.mark}{digits}" if digits else whole

    def differs(self, old: float, new: float) -> bool:
        """Tell whether a value has changed by enough to be written again."""
        return bool(abs(new - old) > 0.5 * 10.0**-self.most)
