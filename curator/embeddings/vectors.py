"""A vector for each of some records, or for each of their objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.document import Snapshot
from curator.document.attachments import GONE, NewNumbers
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress

if TYPE_CHECKING:
    from curator.document.query.scopes import Scope

EMBEDDINGS = "embeddings"
OBJECT_EMBEDDINGS = "object embeddings"
BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Rows never move, so whatever is worked out for each row stays true. Only `records` changes."""

    title: str
    vectors: Array
    """Floats of any width and any length, perhaps mapped from a file. Read them with `unit` or `blocks`."""
    records: Ints
    """The record of each row, or `GONE`."""
    boxes: Floats | None = None
    """For objects: the box that each row was made of, as xyxy in the pixels of the first frame.

    An object is known by its box, because edits change its position in the record.
    """
    source: str | None = None
    """The file or feature that they were read from, as the command line would name it."""
    is_kind_stated: bool = False
    """Whether their file said that they are of records, or of boxes."""
    memo: dict[str, Any] = field(default_factory=dict, repr=False)
    """What has been worked out from the vectors alone. Renumbered copies share it."""

    @property
    def kind(self) -> str:
        """The name under which it is attached."""
        return EMBEDDINGS if self.boxes is None else OBJECT_EMBEDDINGS

    def live_rows(self, snapshot: Snapshot) -> Ints:
        """List the rows whose records exist and are not dropped."""
        exists = (self.records != GONE) & (self.records < len(snapshot))
        return np.flatnonzero(exists & ~np.isin(self.records, snapshot.dropped))

    def unit(self, rows: Ints | slice) -> Array:
        """Return these rows as float32, each of length 1."""
        return normalise(np.array(self.vectors[rows], np.float32))

    def blocks(self, rows: Ints, progress: Progress = SILENT) -> Iterator[tuple[slice, Array]]:
        """Yield the unit vectors of these rows a few thousand at a time, each with its part of `rows`."""
        for start in progress.over(range(0, len(rows), BLOCK_ROWS)):
            part = slice(start, start + BLOCK_ROWS)
            yield part, self.unit(rows[part])

    def renumbered(self, new_numbers: NewNumbers) -> Embeddings:
        return replace(self, records=new_numbers(self.records))

    def scopes(self, snapshot: Snapshot) -> Mapping[str, Scope]:
        return {}


def normalise(block: Array) -> Array:
    """Scale each row to length 1, in place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
    block /= np.maximum(lengths, np.finfo(np.float32).tiny)[:, None]
    return block


def embeddings_of(snapshot: Snapshot, kind: str = EMBEDDINGS) -> Embeddings | None:
    """Return the embeddings that are attached, of the records or of their objects."""
    attachment = snapshot.attachments.get(kind)
    return attachment if isinstance(attachment, Embeddings) else None


def require_embeddings(snapshot: Snapshot, purpose: str) -> Embeddings:
    """Return the records' embeddings, or refuse what needs them."""
    embeddings = embeddings_of(snapshot)
    if embeddings is None:
        raise CuratorError(f"{purpose} needs embeddings, with a row for each record.")
    return embeddings
