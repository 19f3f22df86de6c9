"""Starting a dataset, and adding to one whatever some paths hold. Every front end comes through here."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from curator.adding import Addition, add_incoming, add_records
from curator.adding.creating import create_empty
from curator.adding.incoming import find_photos, read_photos
from curator.dataset import Dataset
from curator.document import Document, Snapshot
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.opening import open_document
from curator.remote import locate


def new_document(path: Path, layout: Layout, progress: Progress = SILENT) -> Document:
    """Write an empty dataset, and open it. Nothing that exists is written over."""
    layout = create_empty(path, layout)
    progress.update(1)
    return Document(Dataset.open([path.absolute()]), layout)


def add_paths(snapshot: Snapshot, paths: Sequence[str | Path], progress: Progress = SILENT) -> Addition:
    """Prepare to add photos, folders of them, or all the records of a dataset or an annotation set."""
    if photos := find_photos([locate(path) for path in paths]):
        return add_incoming(snapshot, partial(read_photos, photos), progress)
    with open_document(paths, progress=progress.part(0, 0.1)) as other:
        other.dataset.index(progress.part(0.1, 0.2))
        addition = add_records(
            snapshot, other.snapshot, np.arange(len(other.snapshot)), progress.part(0.2, 1)
        )
        damage = [f"What could not be read: {stretch}" for stretch in other.dataset.damage]
        notes = other.imported.notes if other.imported else ()
    return Addition(addition.edit, (*damage, *addition.losses), (*notes, *addition.guesses))
