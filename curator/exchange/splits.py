"""The splits of a set's images, where its format does not state them."""

import functools
import os
import re
from pathlib import Path

from curator.dataset.splits import split_in_folders, split_in_name
from curator.exchange.entries import AnnotationSet

_FILLER = re.compile(r"[-_.](labels?|annotations?|list)$|^(labels?|annotations?|list)[-_.]", re.IGNORECASE)


def complete_splits(found: AnnotationSet, named: Path) -> None:
    """Take a split from the folders inside the set, where a reader gave none or only a file's name.

    A name that all images share is no split, unless it is a usual one.
    """
    top = named if named.is_dir() else named.parent

    @functools.cache
    def split_of(given: str | None, folders: tuple[str, ...]) -> str | None:
        if given and split_in_name(given):
            return _FILLER.sub("", given)
        shared = len(os.path.commonprefix([top.parts, folders]))  # noqa: RUF071 - these are tuples of parts.
        return split_in_folders(folders[shared:]) or given

    for entry in found.entries:
        place = entry.file or entry.image
        if isinstance(place, Path) and not entry.label_name:  # A class may be called “train”.
            entry.split = split_of(entry.split, place.parts[:-1])
    splits = {entry.split for entry in found.entries}
    if len(splits) == 1 and not split_in_name(splits.pop() or ""):
        for entry in found.entries:
            entry.split = None
