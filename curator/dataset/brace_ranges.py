"""Shards that are named by a range of numbers, as in `train-{0000..0127}.tar`."""

import re
from pathlib import Path

from curator.errors import CuratorError
from curator.remote import is_remote

MAX_SHARDS = 100_000
_RANGE = re.compile(r"\{(?P<first>\d{1,9})\.\.(?P<last>\d{1,9})\}")


def expand_ranges(path: Path) -> list[Path]:
    """Return the files that a range in a file's name stands for. Any other path stands for itself."""
    found = _RANGE.search(path.name)
    if found is None or (not is_remote(path) and path.exists()):
        return [path]
    numbers = range(int(found["first"]), int(found["last"]) + 1)
    if not 0 < len(numbers) <= MAX_SHARDS:
        raise CuratorError(f"The range in {path} must count upwards, over at most {MAX_SHARDS:,} shards.")
    width = len(found["first"])
    return [path.with_name(path.name.replace(found[0], f"{number:0{width}d}", 1)) for number in numbers]
