"""Which of a record's objects on disk each of its edited objects is.

A record's lists do not say so. But one step of an edit moves, deletes or adds, so it shows step by step.
"""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from curator.exchange.regions import region_keys
from curator.geometry import Instance
from curator.geometry.box import iou

Origins = list[int | None]
"""For each object, its index before. None for one that is new."""


@dataclass(frozen=True)
class Tracked:
    origins: Origins
    is_guess: bool
    """One step both moved objects and changed their number, so they were paired by their overlap."""


def track_objects(states: Sequence[Sequence[Instance]]) -> Tracked:
    """Follow a record's objects from the first of its states to the last."""
    origins: Origins = list(range(len(states[0])))
    is_guess = False
    for before, after in itertools.pairwise(states):
        step = _track_step(before, after)
        origins = [None if index is None else origins[index] for index in step.origins]
        is_guess |= step.is_guess
    return Tracked(origins, is_guess)


def _track_step(before: Sequence[Instance], after: Sequence[Instance]) -> Tracked:
    old = list(map(_key, before))
    new = list(map(_key, after))
    if new[: len(old)] == old:
        return Tracked([*range(len(old)), *[None] * (len(new) - len(old))], False)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    alike = sum(block.size for block in matcher.get_matching_blocks())
    if len(old) == len(new) and sum(one == other for one, other in zip(old, new, strict=True)) >= alike:
        return Tracked(list(range(len(old))), False)
    origins: Origins = []
    is_guess = False
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        if kind == "equal":
            origins += range(old_start, old_end)
        elif kind == "insert":
            origins += [None] * (end - start)
        elif kind == "replace":
            paired = _pair_by_overlap(before[old_start:old_end], after[start:end])
            origins += [None if index is None else old_start + index for index in paired]
            is_guess = True
    return Tracked(origins, is_guess)


def _pair_by_overlap(before: Sequence[Instance], after: Sequence[Instance]) -> Origins:
    old_boxes = np.array([each.box for each in before])
    new_boxes = np.array([each.box for each in after])
    overlaps = np.nan_to_num(iou(new_boxes[:, None], old_boxes[None]))
    origins: Origins = [None] * len(after)
    while overlaps.max() > 0:
        new, old = divmod(int(overlaps.argmax()), len(before))
        origins[new] = old
        overlaps[new, :] = 0
        overlaps[:, old] = 0
    return origins


def _key(instance: Instance) -> Hashable:
    keypoints = instance.keypoints
    points = keypoints.points.tobytes() if keypoints and keypoints.bounds() else b""
    shapes = instance.box, points, *region_keys(instance)
    return shapes, instance.class_id, instance.name, tuple(instance.attributes.values())
