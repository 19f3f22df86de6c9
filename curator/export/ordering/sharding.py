"""The order of the records that are written, and where it is cut into shards."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.arrays import Ints
from curator.errors import CuratorError
from curator.export.ordering import draws
from curator.export.plan import MAX_SHARDS, Plan

_SIZE_SHIFT = draws.BITS - 2
"""Where in a sort key, just under the split, the size of a crop lies."""


@dataclass(frozen=True, eq=False)
class Shard:
    """One output file, and the records that go into it."""

    path: Path
    split: str | None
    rows: Ints
    """Its records in order, as positions in the array of sort keys."""


def make_sort_keys(numbers: Ints, copies: Ints, splits: Ints, plan: Plan) -> Ints:
    """Make keys that sort the records by split, and then into their order within it.

    `copies` tells apart the records that were made from one. Crops of several sizes sort by size too.
    """
    within = draws.draws(plan.seed, draws.Purpose.SHUFFLE, numbers, copies) if plan.shuffle else numbers
    if len(plan.mtcnn_sides) > 1:  # Each crop comes at one size after another, each with its mirror image.
        sizes = copies // (1 + plan.mirror) % len(plan.mtcnn_sides)
        within = sizes << _SIZE_SHIFT | within % (1 << _SIZE_SHIFT)
    return splits << draws.BITS | within


def cut_into_shards(out: Path, sort_keys: Ints, sizes: Ints | None, plan: Plan) -> list[Shard]:
    """Sort the records and divide each split into shards. Sharding by size needs `sizes`."""
    order = np.argsort(sort_keys, kind="stable")
    if len(plan.mtcnn_sides) <= 1:
        return _cut_splits(out, order, sort_keys, sizes, plan)
    crop_sizes = sort_keys[order] % (1 << draws.BITS) >> _SIZE_SHIFT
    return [
        shard
        for position, side in enumerate(plan.mtcnn_sides)
        for shard in _cut_splits(
            path_for_side(out, side), order[crop_sizes == position], sort_keys, sizes, plan
        )
    ]


def path_for_side(out: Path, side: int) -> Path:
    """Name the output for one of several sizes of crop: `crops.tfrecord` gives `crops-12.tfrecord`."""
    name, dot, suffixes = out.name.partition(".")
    return out.with_name(f"{name}-{side}{dot}{suffixes}")


def _cut_splits(out: Path, order: Ints, sort_keys: Ints, sizes: Ints | None, plan: Plan) -> list[Shard]:
    """Divide the rows in `order`, which are sorted, by split and then into shards."""
    names: list[str | None] = [*plan.split] or [None]
    edges = np.searchsorted(sort_keys[order], np.arange(1, len(names)) << draws.BITS)
    shards = []
    for name, rows in zip(names, np.split(order, edges), strict=True):
        if plan.shard_size and sizes is not None:
            cuts = _cuts_by_size(sizes[rows], plan.shard_size)
        else:
            cuts = [len(rows) * index // plan.shards for index in range(plan.shards + 1)]
        for index, (start, stop) in enumerate(itertools.pairwise(cuts)):
            path = out.with_name(f"{stem(out, name)}-{index:05d}-of-{len(cuts) - 1:05d}")
            shards.append(Shard(path if plan.is_sharded else out, name, rows[start:stop]))
    return shards


def stem(out: Path, split: str | None) -> str:
    """The name that a split's shards begin with."""
    return out.name if split is None else f"{out.name}-{split}"


def _cuts_by_size(sizes: Ints, limit: int) -> list[int]:
    """Find the edges of shards of at most `limit` bytes.

    A record that is larger than the limit has a shard to itself.
    """
    ends = np.r_[0, sizes.cumsum()]
    cuts = [0]
    while cuts[-1] < len(sizes) or len(cuts) == 1:
        fitting = int(np.searchsorted(ends, int(ends[cuts[-1]]) + min(limit, int(ends[-1])), "right")) - 1
        cuts.append(min(max(fitting, cuts[-1] + 1), len(sizes)))
        if len(cuts) > MAX_SHARDS + 1:
            raise CuratorError(f"That would make more than {MAX_SHARDS:,} shards. Choose a larger size.")
    return cuts
