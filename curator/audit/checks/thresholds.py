"""The numbers that a user can set for a check. Every front end lists them from these declarations."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from curator.audit.findings import Hits
from curator.errors import CuratorError


@dataclass(frozen=True)
class Threshold:
    """One number that decides when a check fires."""

    default: float
    least: float
    most: float
    meaning: str

    @property
    def span(self) -> str:
        """The values that it takes, in words."""
        return f"{self.least:g} to {self.most:g}"

    def parse(self, value: object) -> float:
        """Read a number or its text, and refuse one that is out of range."""
        try:
            number = float(str(value))
        except ValueError:
            raise CuratorError(f"“{value}” is not a number. Give one from {self.span}.") from None
        if not self.least <= number <= self.most:
            raise CuratorError(f"{number:g} is out of range. Give a number from {self.span}.")
        return number


@dataclass(frozen=True, eq=False)
class Tunable:
    """A check's function, which takes the evidence, and each of its thresholds as a keyword."""

    function: Callable[..., Iterable[Hits]]
    thresholds: Mapping[str, Threshold]


def tunable(**thresholds: Threshold) -> Callable[[Callable[..., Iterable[Hits]]], Tunable]:
    """Declare the thresholds of a check. Users know each as the check's name, a dot and its keyword."""
    return lambda function: Tunable(function, thresholds)
