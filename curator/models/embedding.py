"""Embedding images or objects with a model."""

from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints
from curator.document import Snapshot
from curator.embeddings.vectors import Embeddings
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.models.passes import ModelPass, Tally
from curator.models.runner import Runner, Task

_TASK = Task("embedding.embed", version=1, settings={})


@dataclass(frozen=True)
class Embedded:
    """The result of a run, in order of record and object."""

    embeddings: Embeddings
    objects: Ints
    """For objects, the position of each in its record."""
    tally: Tally


def embed(
    runner: Runner, snapshot: Snapshot, numbers: Ints, objects: bool = False, progress: Progress = SILENT
) -> Embedded:
    """Make a float16 unit vector for each of these records, or for each of their boxes."""
    model_pass = ModelPass(runner, _TASK, snapshot, objects)
    vectors, boxes = bytearray(), bytearray()
    records: list[int] = []
    positions: list[int] = []
    for outcome in model_pass.outcomes(numbers, progress):
        records += [outcome.record] * len(outcome.results)
        positions += outcome.objects
        vectors += b"".join(outcome.results)
        boxes += outcome.boxes.astype(np.float64).tobytes()
    if not records:
        raise CuratorError("These records have no boxes to embed.")
    embeddings = Embeddings(
        runner.model.title,
        np.frombuffer(vectors, np.float16).reshape(len(records), -1),
        np.array(records, np.int64),
        np.frombuffer(boxes, np.float64).reshape(-1, 4) if objects else None,
    )
    return Embedded(embeddings, np.array(positions, np.int64), model_pass.tally)
