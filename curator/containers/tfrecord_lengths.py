"""Following the lengths of TFRecord frames through a buffer, from each header to the next."""

import struct

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from curator.arrays import NO_INTS, Buffer, Ints, at_every_byte
from curator.containers.checksums import FOOTER, HEADER, sound_headers

_FRAMING = HEADER + FOOTER
_RECORDS_IN_LANE = 48
_FEWEST_LANES = 64
_MOST_STEPS = 4 * _RECORDS_IN_LANE
unpack_length = struct.Struct("<Q").unpack_from


def follow_lengths(block: Buffer, mean_size: float) -> Ints:
    """Return the offsets of the headers in a block that begins with one, up to the first that is bad.

    `mean_size` is what the payloads are expected to measure, or 0. It only has a say in the speed.
    """
    offsets, at = _follow_in_lanes(block, int(mean_size) + _FRAMING) if mean_size else (NO_INTS, 0)
    offsets = np.concatenate([offsets, _follow_one_by_one(block, at)])
    is_sound = sound_headers(block, offsets)
    return offsets if is_sound.all() else offsets[: is_sound.argmin()]


def _follow_one_by_one(block: Buffer, at: int) -> Ints:
    found = list[int]()
    last = len(block) - HEADER
    unpack = unpack_length  # A local name is quicker in this loop.
    while at <= last:
        found.append(at)
        at += unpack(block, at)[0] + _FRAMING
    return np.fromiter(found, np.int64, len(found))


def _follow_in_lanes(block: Buffer, frame_size: int) -> tuple[Ints, int]:
    """Follow the lengths from many headers at once. Return the offsets, and where to go on from.

    A lane's start may only look like a header. So it counts only if the lane before ends exactly there.
    """
    if len(block) < _FEWEST_LANES * _RECORDS_IN_LANE * frame_size:
        return NO_INTS, 0
    edges = _find_lane_edges(block, frame_size)
    at = edges[:-1]
    ends = edges[1:]
    lengths = at_every_byte(block, "<u4")
    steps = [at]
    while (at < ends).any() and len(steps) < _MOST_STEPS:
        at = np.where(at < ends, at + lengths[np.minimum(at, ends)] + _FRAMING, at)
        steps.append(at)
    arrived = int(np.logical_and.accumulate(at == ends).sum())
    visited = np.stack(steps, axis=1)[:arrived]
    return visited[visited < ends[:arrived, None]], int(edges[arrived])


def _find_lane_edges(block: Buffer, frame_size: int) -> Ints:
    """Return 0, and a sound header from each of some evenly spaced windows that has one."""
    spacing = _RECORDS_IN_LANE * frame_size
    is_zero = sliding_window_view(np.frombuffer(block, np.uint8), frame_size + HEADER)[spacing::spacing] == 0
    # Of a length under 16 MiB the fourth to the eighth byte are zero, and its checksum seldom begins so.
    is_likely = is_zero[:, 3:-9] & is_zero[:, 7:-5] & ~is_zero[:, 8:-4]
    windows, positions = np.divmod(np.flatnonzero(is_likely), frame_size)
    offsets = (windows + 1) * spacing + positions
    is_sound = sound_headers(block, offsets)
    _, firsts = np.unique(windows[is_sound], return_index=True)
    return np.concatenate([[0], offsets[is_sound][firsts]])
