"""The skeletons that Curator and the user know, and which one a layout's landmarks have."""

from __future__ import annotations

import functools
import math
import re
import zlib
from dataclasses import replace
from pathlib import Path

from curator import folders, schema
from curator.errors import CuratorError
from curator.geometry.skeleton import Skeleton as Skeleton
from curator.layouts.specs import LandmarkSpec

VERSION = 1


def read_skeleton(path: Path) -> Skeleton:
    """Read and check a skeleton's TOML file."""
    return schema.read_toml(path, Skeleton, VERSION, validate)


def save_skeleton(skeleton: Skeleton) -> None:
    """Add a skeleton to the user's own."""
    validate(skeleton)
    # Two names may differ only in the characters that a file's name cannot hold.
    checksum = zlib.crc32(skeleton.name.encode(errors="replace"))
    stem = re.sub(r"[\W_]", "-", skeleton.name)[:80] + f"-{checksum:08x}"
    schema.write_toml(folders.config("skeletons", f"{stem}.toml"), skeleton, VERSION)
    _in_folders.cache_clear()


def validate(skeleton: Skeleton) -> None:
    """Refuse a skeleton that refers to points which it does not have."""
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


def is_built_in(skeleton: Skeleton) -> bool:
    """Whether every copy of Curator has this skeleton."""
    return _in_folders(folders.resources() / "skeletons").get(skeleton.name) == skeleton


def skeletons_in(spec: LandmarkSpec | None) -> tuple[Skeleton, ...]:
    """Return the skeletons that the data states, unless the user has chosen another."""
    if spec is None:
        return ()
    if spec.stated and spec.stated[0].name == spec.skeleton:
        return spec.stated
    named = skeletons().get(spec.skeleton or "")
    return (named,) if named and spec.count in (0, len(named.points)) else ()


def class_skeleton(spec: LandmarkSpec | None, class_id: int | None) -> Skeleton | None:
    """Return a class's own skeleton, which may have fewer points than the records have room for."""
    return next((each for each in skeletons_in(spec) if not each.classes or class_id in each.classes), None)


def skeleton_of(spec: LandmarkSpec | None, count: int, class_id: int | None = None) -> Skeleton:
    """Return the skeleton of `count` points, for a class if one is given. An unknown one has no name."""
    if spec is None:
        return _skeleton(None, count)
    if not spec.stated or spec.stated[0].name != spec.skeleton:
        return _skeleton(skeletons().get(spec.skeleton or ""), count)
    own = class_skeleton(spec, class_id) or spec.stated[0]
    return _padded(own, count) if count == spec.count else _skeleton(own, count)


def unpadded_skeleton(spec: LandmarkSpec | None, count: int, class_id: int | None) -> Skeleton:
    """Return a class's skeleton in sets of `count` points, without those that only fill its set up."""
    own = class_skeleton(spec, class_id)
    is_shorter = own is not None and bool(own.classes) and len(own.points) < count
    return own if own and is_shorter else skeleton_of(spec, count, class_id)


def numbered_points(count: int) -> tuple[str, ...]:
    """Make names for points that have none."""
    return tuple(f"point {number}" for number in range(count))


@functools.lru_cache(maxsize=32)
def _skeleton(named: Skeleton | None, count: int) -> Skeleton:
    if named and len(named.points) == count:
        return named
    return Skeleton("", numbered_points(count))


@functools.lru_cache(maxsize=256)
def _padded(skeleton: Skeleton, count: int) -> Skeleton:
    own_count = len(skeleton.points)
    if own_count >= count:
        return _skeleton(skeleton, count)
    return replace(skeleton, points=skeleton.points + numbered_points(count)[own_count:], shape=())
