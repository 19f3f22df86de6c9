"""Where files can be staged, and whether their targets may be replaced."""

import os
import stat
import sys
from pathlib import Path

from curator.errors import CuratorError, explaining

_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def staging_name(save_id: str) -> str:
    return f".curator-{save_id}"


def staging_parent(target: Path) -> Path:
    """Choose the folder to stage in: the one above the target's, since TensorFlow's globs match dot files."""
    folder = _nearest_existing_parent(target)
    is_same_device = folder.parent.stat().st_dev == folder.stat().st_dev and not os.path.ismount(folder)
    return folder.parent if is_same_device and _is_writable(folder.parent) else folder


def require_writable(target: Path) -> None:
    """Refuse a target that may not be replaced. A rename alone would go over a read-only file."""
    with explaining(f"write {target}"):
        folder = _nearest_existing_parent(target)
        if not folder.is_dir():
            raise CuratorError(f"Cannot write {target}: {folder} is not a folder.")
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise CuratorError(f"Cannot write {target}: it is not an ordinary file.")
        if target.exists() and not _is_writable(target):
            raise CuratorError(f"Cannot write {target}: it is read-only.")
        if not _is_writable(folder):
            raise CuratorError(f"Cannot write {target}: its folder is read-only.")


def _nearest_existing_parent(path: Path) -> Path:
    return next(parent for parent in path.parents if parent.exists())


def _is_writable(path: Path) -> bool:
    if sys.platform == "win32" and path.is_dir():
        return True  # Windows marks customised folders, such as Documents, read-only, and writes there still.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & _ANY_WRITE_BIT)
