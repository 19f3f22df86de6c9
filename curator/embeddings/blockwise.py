"""Work on many rows, a block on each core."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from curator.jobs import Progress

T = TypeVar("T")

_BLOCK_ROWS = 1024
_MOST_THREADS = 8
_BLOCKS_PER_THREAD = 4
"""The most whose results wait in memory."""


def map_blocks(work: Callable[[slice], T], count: int, progress: Progress) -> Iterator[T]:
    """Yield, in order, what `work` returns for each block of `count` rows.

    This keeps the cores busier than BLAS does, which shares out only the matrix products.
    """
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS)]
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    step = threads * _BLOCKS_PER_THREAD
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads, "curator-blocks") as pool:
        for start in range(0, len(blocks), step):
            for done, result in enumerate(pool.map(work, blocks[start : start + step]), start + 1):
                progress.update(done, len(blocks))
                yield result
