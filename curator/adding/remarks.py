"""What converting records loses and guesses."""

from collections import Counter
from dataclasses import dataclass, field

from curator.text import counted


@dataclass
class Remarks:
    """The losses and guesses of one record, or the sum of those of many."""

    losses: Counter[str] = field(default_factory=Counter)
    guesses: Counter[str] = field(default_factory=Counter)

    def lose(self, *losses: str) -> None:
        """Note what one record loses. Noting it again changes nothing."""
        self.losses |= Counter(set(losses))

    def guess(self, guess: str) -> None:
        """Note what is guessed for one record."""
        self.guesses[guess] = 1

    def include(self, other: "Remarks") -> None:
        """Add another record's."""
        self.losses.update(other.losses)
        self.guesses.update(other.guesses)


def with_counts(remarks: Counter[str]) -> tuple[str, ...]:
    """Word each remark with the number of records that it is true of."""
    return tuple(f"{text} ({counted(count, 'record')})" for text, count in sorted(remarks.items()))
