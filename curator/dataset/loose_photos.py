"""Telling a folder of shards from a folder of photos that also holds an archive, a table or a model."""

import os
from pathlib import Path

from curator.containers import has_other_uses
from curator.messages.image import IMAGE_SUFFIX

_FOLDERS_GLANCED_AT = 64


def is_mostly_photos(folder: Path) -> bool:
    """Tell whether a local folder has more image files than files that might be shards."""
    photos = 0
    packed = 0
    for visited, (_, folders, names) in enumerate(os.walk(folder)):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        photos += sum(1 for name in names if IMAGE_SUFFIX.search(name))
        packed += sum(1 for name in names if not IMAGE_SUFFIX.search(name) and has_other_uses(Path(name)))
        if visited == _FOLDERS_GLANCED_AT:
            break
    return photos > packed
