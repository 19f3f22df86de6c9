"""A whole run of an embedder or a detector, from the model's name to the file of results.

What would fail only at the end is refused before the model is fetched.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from curator.arrays import Ints
from curator.document import Snapshot
from curator.document.query import query_for
from curator.export.inputs import require_writable
from curator.models.catalogue import DETECTOR, EMBEDDER
from curator.models.detection import MIN_SCORE, Detected, detect
from curator.models.detection_file import image_ids, write_detections
from curator.models.embedding import Embedded, embed
from curator.models.embedding_file import write_embeddings
from curator.models.passes import choose_records, require_input
from curator.models.runner import Caller, running


@dataclass(frozen=True)
class Run:
    """Which model is to look at which records, and where its results go."""

    model: str | None = None
    """A name or a folder. None stands for the default."""
    numbers: Ints | None = None
    """None stands for all the records."""
    sample: int | None = None
    out: Path | None = None


def run_embedder(snapshot: Snapshot, run: Run, caller: Caller, objects: bool = False) -> Embedded:
    """Embed images or boxes. The snapshot's layout should be confirmed."""
    numbers = _records_for(snapshot, run, objects)
    with running(run.model or EMBEDDER, caller) as runner, caller.bar("Embedding") as progress:
        embedded = embed(runner, snapshot, numbers, objects, progress)
    if run.out:
        write_embeddings(run.out, embedded, snapshot)
    return embedded


def run_detector(
    snapshot: Snapshot,
    run: Run,
    caller: Caller,
    min_score: float = MIN_SCORE,
    renames: Mapping[str, str] | None = None,
) -> Detected:
    """Find boxes. The snapshot's layout should be confirmed."""
    numbers = _records_for(snapshot, run)
    query = query_for(snapshot, executor=caller.cluster)
    ids = image_ids(query, numbers) if run.out else {}
    with running(run.model or DETECTOR, caller) as runner, caller.bar("Predicting") as progress:
        detected = detect(runner, query, numbers, min_score, renames, progress)
    if run.out:
        write_detections(run.out, detected.predictions, ids, detected.is_partial)
    return detected


def _records_for(snapshot: Snapshot, run: Run, objects: bool = False) -> Ints:
    if run.out:
        require_writable(run.out, snapshot)
    numbers = choose_records(snapshot, run.numbers, run.sample)
    require_input(snapshot, numbers, objects)
    return numbers
