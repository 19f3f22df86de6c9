"""Named landmarks: what each point is, which are joined, and which exchange places in a mirror."""

from __future__ import annotations

import functools
import itertools
import math
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from curator import folders, schema
from curator.errors import CuratorError
from curator.layouts.specs import LandmarkSpec

VERSION = 1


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


def read_skeleton(path: Path) -> Skeleton:
    """Read and check a skeleton's TOML file."""
    return schema.read_toml(path, Skeleton, VERSION, _validate)


def save_skeleton(skeleton: Skeleton) -> None:
    """Add a skeleton to the user's own."""
    _validate(skeleton)
    # Two names may differ only in the characters that a file's name cannot hold.
    checksum = zlib.crc32(skeleton.name.encode(errors="replace"))
    stem = re.sub(r"[\W_]", "-", skeleton.name)[:80] + f"-{checksum:08x}"
    schema.write_toml(folders.config("skeletons", f"{stem}.toml"), skeleton, VERSION)
    _in_folders.cache_clear()


def _validate(skeleton: Skeleton) -> None:
    if not skeleton.name or not skeleton.points:
        raise CuratorError("A skeleton needs a name and at least one point.")
    for point in (point for group in skeleton.edges + skeleton.pairs for point in group):
        if not 0 <= point < len(skeleton.points):
            raise CuratorError(f"There is no point {point}. They count from 0 to {len(skeleton.points) - 1}.")
    paired = [point for pair in skeleton.pairs for point in pair]
    if any(len(pair) != 2 for pair in skeleton.pairs) or len(set(paired)) != len(paired):
        raise CuratorError("A pair is two points, and a point is in one pair at most.")
    are_places = all(len(place) == 2 and all(map(math.isfinite, place)) for place in skeleton.shape)
    if skeleton.shape and not (are_places and len(skeleton.shape) == len(skeleton.points)):
        raise CuratorError("A shape has one finite x and y for each point.")


def skeletons() -> dict[str, Skeleton]:
    """All skeletons by name: the built-in ones, then the user's own."""
    return _in_folders(folders.resources() / "skeletons", folders.config("skeletons"))


@functools.cache
def _in_folders(*places: Path) -> dict[str, Skeleton]:
    paths = [path for place in places for path in sorted(place.glob("*.toml"))]
    return {skeleton.name: skeleton for skeleton in schema.read_each(paths, read_skeleton)}


def skeleton_for(count: int, preferred: str | None = None) -> str | None:
    """The name of a skeleton with that many points."""
    fitting = [skeleton.name for skeleton in skeletons().values() if len(skeleton.points) == count]
    return preferred if preferred in fitting else next(iter(fitting), None)


def skeleton_of(spec: LandmarkSpec | None, count: int) -> Skeleton:
    """The layout's skeleton if it has `count` points, or else a nameless one with numbered points."""
    return _skeleton(skeletons().get(spec.skeleton or "") if spec else None, count)


@functools.lru_cache(maxsize=32)
def _skeleton(named: Skeleton | None, count: int) -> Skeleton:
    if named and len(named.points) == count:
        return named
    return Skeleton("", tuple(f"point {number}" for number in range(count)))
