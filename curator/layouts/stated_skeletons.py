"""Skeletons that travel with the data: made from what a set states, and kept in a marker of its records."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from curator import schema
from curator.errors import CuratorError
from curator.layouts.markers import SKELETON_DEFINITION_MARKER, SKELETON_MARKER
from curator.layouts.skeletons import (
    Skeleton,
    is_built_in,
    numbered_points,
    skeletons,
    skeletons_in,
    validate,
)
from curator.layouts.specs import LandmarkSpec
from curator.messages import Feature

VERSION = 1
_STATED_NAME = "as stated"
_LONE_L = re.compile(r"^l|l$|(?<![a-z])l(?![a-z])")


def stated_skeleton(
    names: Sequence[str], edges: Sequence[Sequence[int]] = (), flip_idx: Sequence[int] = ()
) -> Skeleton:
    """Make a skeleton of what a set says. Points count from 0, and pair by `flip_idx` or else by name.

    A known skeleton of the same points fills in what is not said.
    """
    points = tuple(names) or numbered_points(len(flip_idx))
    known = next((each for each in skeletons().values() if each.points == points), None)
    skeleton = known or Skeleton(_STATED_NAME, points, pairs=pairs_by_name(points))
    segments = [tuple(edge) for edge in edges]
    if segments and segments != skeleton.segments:
        skeleton = replace(skeleton, edges=tuple(segments))
    if flip_idx and not (skeleton.pairs and list(flip_idx) == skeleton.mirror_order):
        pairs = _pairs_of(flip_idx, len(points))
        skeleton = replace(skeleton, pairs=pairs, has_no_sides=not pairs, left=None)
    validate(skeleton)
    return skeleton


def are_names(names: Sequence[str]) -> bool:
    """Whether these say more than the points' numbers do."""
    return any(name and not name.removeprefix("point ").isdecimal() for name in names)


def pairs_by_name(names: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """Pair the points whose names differ only in “left” and “right”, or in an L and an R that mean them."""
    unpaired = {name.casefold(): position for position, name in enumerate(names)}
    pairs = []
    for name in list(unpaired):
        twin = next((each for each in _right_twins(name) if each in unpaired), None)
        if twin and name in unpaired:
            pairs.append((unpaired.pop(name), unpaired.pop(twin)))
    return tuple(pairs)


def needs_flip_idx(skeleton: Skeleton) -> bool:
    """Whether a reader of the names alone would pair the points otherwise, or not know how."""
    by_name = stated_skeleton(skeleton.points)
    return skeleton.has_no_sides or by_name.mirror_order != skeleton.mirror_order


def for_classes(by_class: Mapping[int, Skeleton], class_count: int) -> tuple[Skeleton, ...]:
    """List the distinct skeletons with their classes, longest first. One that all share lists none."""
    classes: dict[Skeleton, list[int]] = {}
    for id_, skeleton in by_class.items():
        classes.setdefault(skeleton, []).append(id_)
    if len(classes) == 1 and len(by_class) >= class_count:
        return tuple(classes)
    listed = [replace(skeleton, classes=tuple(ids)) for skeleton, ids in classes.items()]
    return tuple(sorted(listed, key=lambda each: -len(each.points)))


def markers_for(stated: Sequence[Skeleton]) -> dict[str, Feature]:
    """Make the markers that name a record's skeletons, and define them unless they are built in."""
    if not stated:
        return {}
    markers = {SKELETON_MARKER: Feature.of_bytes([stated[0].name.encode(errors="replace")])}
    if not all(map(is_built_in, stated)):
        definition = {"version": VERSION, "skeletons": schema.to_plain(tuple(stated))}
        markers[SKELETON_DEFINITION_MARKER] = Feature.of_bytes(
            [json.dumps(definition, separators=(",", ":"))]
        )
    return markers


def read_definition(text: str) -> tuple[Skeleton, ...]:
    """Read the value of the marker that defines skeletons."""
    definition = schema.parse_json(text)
    if not isinstance(definition, dict) or definition.get("version") != VERSION:
        raise CuratorError(f"it is not a definition of version {VERSION}.")
    stated = schema.from_plain(tuple[Skeleton, ...], definition.get("skeletons"))
    for skeleton in stated:
        validate(skeleton)
    return stated


def mirror_warning(spec: LandmarkSpec | None) -> str | None:
    """Say why a mirror may leave landmarks under the wrong side's name, if it may."""
    if spec is None or spec.count == 1:
        return None
    used = skeletons_in(spec)
    if not used or not all(each.knows_pairs for each in used):
        return (
            "Some landmarks have no known left and right pairs, so mirroring exchanges none of those. "
            "If they have sides, choose a skeleton that pairs them."
        )
    if spec.is_skeleton_guessed:
        return f"Mirroring pairs the landmarks as “{spec.skeleton}” does, which is a guess from their number."
    return None


def _right_twins(name: str) -> Iterator[str]:
    if "left" in name:
        yield name.replace("left", "right")
    for letter in _LONE_L.finditer(name):
        yield f"{name[: letter.start()]}r{name[letter.end() :]}"


def _pairs_of(flip_idx: Sequence[int], count: int) -> tuple[tuple[int, int], ...]:
    is_order = sorted(flip_idx) == list(range(count))
    if not is_order or any(flip_idx[twin] != point for point, twin in enumerate(flip_idx)):
        raise CuratorError(f"flip_idx must list each of the {count} points once, exchanged in pairs.")
    return tuple((point, twin) for point, twin in enumerate(flip_idx) if point < twin)
