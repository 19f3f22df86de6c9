"""The records' new numbers after a save in which a writer moved, added or left out some of its own accord."""

from collections.abc import Mapping

import numpy as np

from curator.arrays import Ints, distinct
from curator.containers.writer import LEFT_OUT, Writer
from curator.document import Snapshot


def find_new_numbers(snapshot: Snapshot, writers: Mapping[int, Writer]) -> tuple[Ints, Ints | None]:
    """Return the records that are gone, and the new number of each other one unless they simply close up.

    `writers` are those that have finished, by the position of their source.
    """
    if all(writer.places is None for writer in writers.values()):
        return snapshot.dropped, None
    kept = np.setdiff1d(np.arange(len(snapshot)), snapshot.dropped, assume_unique=True)
    shares = np.split(kept, np.searchsorted(kept, snapshot.dataset.firsts[1:]))
    parts = []
    count = 0
    for position, share in enumerate(shares):
        writer = writers.get(position)
        places = np.arange(len(share)) if writer is None or writer.places is None else writer.places
        parts.append(np.where(places == LEFT_OUT, LEFT_OUT, places + count))
        count += len(share) if writer is None else writer.count
    numbers = np.concatenate(parts)
    dropped = distinct(snapshot.dropped, kept[numbers == LEFT_OUT])
    order = numbers[numbers != LEFT_OUT]
    return dropped, None if np.array_equal(order, np.arange(count)) else order
