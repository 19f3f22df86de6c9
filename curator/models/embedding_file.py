"""Writing embeddings as a .npy file, with a row for every record or box. Rows that have none hold NaN."""

from pathlib import Path

import numpy as np

from curator.arrays import Ints, offsets_of
from curator.document import Snapshot
from curator.document.query import query_for
from curator.embeddings.reading import TRAILERS
from curator.embeddings.vectors import BLOCK_ROWS
from curator.errors import explaining
from curator.jobs import SILENT, Progress
from curator.models.embedding import Embedded
from curator.save.staging import Staging


def write_embeddings(path: Path, embedded: Embedded, snapshot: Snapshot, progress: Progress = SILENT) -> None:
    """Write the file whole, or not at all."""
    embeddings = embedded.embeddings
    places, count = _places(embedded, snapshot, progress)
    width = embeddings.vectors.shape[1]
    with Staging() as staging, explaining(f"write {path}"):
        with staging.path_for(path).open("wb") as file:
            header = {"descr": "<f2", "fortran_order": False, "shape": (count, width)}
            np.lib.format.write_array_header_1_0(file, header)
            for start in range(0, count, BLOCK_ROWS):
                block = np.full((min(BLOCK_ROWS, count - start), width), np.nan, "<f2")
                rows = slice(*np.searchsorted(places, [start, start + BLOCK_ROWS]))
                block[places[rows] - start] = embeddings.vectors[rows]
                file.write(block.tobytes())
            file.write(TRAILERS["record" if embeddings.boxes is None else "box"])
        staging.commit()


def _places(embedded: Embedded, snapshot: Snapshot, progress: Progress) -> tuple[Ints, int]:
    """Find each embedding's row in the file, and how many rows that has."""
    embeddings = embedded.embeddings
    if embeddings.boxes is None:
        return embeddings.records, len(snapshot)
    owners, _ = query_for(snapshot, progress).select_boxes()
    firsts = offsets_of(np.bincount(owners, minlength=len(snapshot)))
    return firsts[embeddings.records] + embedded.objects, len(owners)
