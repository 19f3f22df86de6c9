"""Named landmarks: what each point is, which are joined, and which exchange places in a mirror."""

import functools
import itertools
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Skeleton:
    """The names of a set's points, and how they are joined and paired."""

    name: str
    points: tuple[str, ...]
    edges: tuple[tuple[int, ...], ...] = ()
    """Chains of points, each joined to the next."""
    pairs: tuple[tuple[int, ...], ...] = ()
    """A left point and its right twin."""
    left: Literal["image", "subject"] | None = None
    """Whose left the names mean, if that is known."""
    shape: tuple[tuple[float, ...], ...] = ()
    """Where each point usually lies, as fractions of the object's box."""
    has_no_sides: bool = False
    """It is known that no two points exchange places in a mirror."""
    classes: tuple[int, ...] = ()
    """The ids of the classes that it is for, where a dataset has several kinds. None means all."""

    @property
    def knows_pairs(self) -> bool:
        return bool(self.pairs) or self.has_no_sides or len(self.points) < 2

    @functools.cached_property
    def segments(self) -> list[tuple[int, int]]:
        """The pairs of points that a line joins."""
        return [segment for chain in self.edges for segment in itertools.pairwise(chain)]

    @functools.cached_property
    def mirror_order(self) -> list[int]:
        """For each point, the one that takes its place in a mirror image."""
        order = list(range(len(self.points)))
        for left, right in self.pairs:
            order[left] = right
            order[right] = left
        return order

    @functools.cached_property
    def sides(self) -> list[int]:
        """For each point, -1 on the left, 1 on the right and 0 in the middle."""
        sides = [0] * len(self.points)
        for left, right in self.pairs:
            sides[left] = -1
            sides[right] = 1
        return sides
