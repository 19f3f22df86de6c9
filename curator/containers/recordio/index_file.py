"""The `.idx` beside a RecordIO file: a line for each record, with its key and its offset."""

from pathlib import Path

from curator.arrays import Ints

INDEX_SUFFIX = ".idx"
PROPERTY = "property"
TRAINING_FILE = "train.rec"
"""The one file that insightface's trainers open, and so the one that `property` describes."""


def index_path(path: Path) -> Path:
    """Return where MXNet seeks the index of this file."""
    return path.with_name(path.name.removesuffix(".rec") + INDEX_SUFFIX)


def list_path(path: Path) -> Path:
    """Return where im2rec leaves the list from which it made this file."""
    return index_path(path).with_suffix(".lst")


def property_path(path: Path) -> Path:
    """Return where insightface states the number of identities and the size of the faces."""
    return path.with_name(PROPERTY)


def index_content(keys: Ints, offsets: Ints) -> bytes:
    """Make an index as MXNet writes it."""
    return b"".join(b"%d\t%d\n" % entry for entry in zip(keys.tolist(), offsets.tolist(), strict=True))
