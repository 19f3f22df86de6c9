"""The text file that tells Caffe which HDF5 files to read, and the names that such files have."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from curator.containers.hdf5.library import SIGNATURE
from curator.errors import CuratorError
from curator.remote import is_remote
from curator.text import read_text

MODEL_NAMES = re.compile(r".*\.(caffemodel|solverstate|weights)\.h5")
"""Caffe and Keras keep models in HDF5 too."""
_SUFFIXES = (".h5", ".hdf5", ".hd5", ".hdf")
_NUMBERED_SHARD = re.compile(r"[^/\\]+-\d+-of-\d+")
_LIST_SUFFIXES = (".txt", ".list", ".lst", ".h5list")
_MAX_LIST_BYTES = 16 << 20
_HEAD_BYTES = 4096


def is_shard_name(name: str) -> bool:
    return name.endswith(_SUFFIXES) and not MODEL_NAMES.fullmatch(name)


def read_list(path: Path) -> list[Path] | None:
    """Return the files that a list names, in order. None if the path is no such list."""
    if not _may_be_list(path):
        return None
    lines = [line.strip() for line in read_text(path, _MAX_LIST_BYTES).splitlines()]
    lines = [line for line in lines if line]
    if not lines or not _names_hdf5(lines[0], path):
        return None
    return [_find(name, path) for line in lines for name in _names_in(line)]


def list_text(shards: Sequence[Path]) -> str:
    """Write a list to lie beside the shards. It stays true when their folder is moved."""
    return "".join(f"{shard.name}\n" for shard in shards)


def _may_be_list(path: Path) -> bool:
    if is_remote(path) or path.suffix.lower() not in _LIST_SUFFIXES or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"").lower()  # UTF-16 has zeros between the letters.
    return any(suffix.encode() in head for suffix in (*_SUFFIXES, "-of-"))


def _names_hdf5(line: str, list_file: Path) -> bool:
    """Go by the suffix. A numbered shard beside the list has none, so its first bytes decide."""
    if not _NUMBERED_SHARD.fullmatch(line):
        return line.lower().endswith(_SUFFIXES)
    try:
        with list_file.with_name(line).open("rb") as file:
            return file.read(len(SIGNATURE)) == SIGNATURE
    except (OSError, ValueError):
        return False


def _names_in(line: str) -> list[str]:
    """Split a line at spaces, as Caffe does, unless they are inside one name."""
    words = line.split()
    return words if all(word.lower().endswith(_SUFFIXES) for word in words) else [line]


def _find(name: str, list_file: Path) -> Path:
    """Find a listed file.

    Caffe takes a name from its working folder, which is usually the list's own or one above it.
    Failing that the set has been moved, so the name's last parts are tried beside the list.
    """
    folder = list_file.absolute().parent
    written = name.replace("\\", "/")
    parts = [part for part in PureWindowsPath(name).parts if part.strip("\\/") and ":" not in part]
    is_on_network = written.startswith("//")
    candidates = [] if is_on_network else [base / written for base in (folder, *folder.parents)]
    candidates += [folder.joinpath(*parts[skip:]) for skip in range(len(parts))]
    for candidate in candidates:
        try:
            if candidate.is_file():
                return candidate.resolve() if ".." in candidate.parts else candidate
        except (OSError, ValueError):
            continue
    raise CuratorError(f"{list_file} lists “{name}”, which is neither in its folder nor in one above it.")
