"""The pass that decodes every image to its signature, with a document's edits laid over the result."""

import json
from collections.abc import Iterable, Sequence

import numpy as np

from curator.arrays import Buffer, Ints, distinct
from curator.audit.duplicates.similarity import THUMBNAIL_SIDE
from curator.audit.signatures import FACTS, Signatures, compute_signatures
from curator.containers import DamagedRecord
from curator.dataset.passes import ImagePass, run_pass
from curator.dataset.ranges import index_dataset
from curator.document import Snapshot
from curator.errors import Note, Remedy
from curator.jobs import Progress
from curator.jobs.executors import Executor
from curator.layouts import Layout
from curator.messages import Record
from curator.messages.opaque import PAYLOAD

_VERSION = 3


class _SignaturePass(ImagePass[Signatures]):
    key = ("signatures", _VERSION)

    def measure(self, layout: Layout, records: Iterable[Record | None], count: int) -> Signatures:
        return compute_signatures(layout, records, count)

    def to_buffers(self, result: Signatures) -> Sequence[Buffer]:
        rows = [(row, why, why.remedy and why.remedy.name) for row, why in result.problems.items()]
        problems = json.dumps(rows).encode()
        return [result.facts.tobytes(), result.thumbnails.tobytes(), problems]

    def from_buffers(self, buffers: Sequence[memoryview]) -> Signatures:
        facts, thumbnails, problems = buffers
        return Signatures(
            np.frombuffer(facts, FACTS),
            np.frombuffer(thumbnails, np.uint8).reshape(-1, THUMBNAIL_SIDE, THUMBNAIL_SIDE),
            {row: Note(why, remedy and Remedy[remedy]) for row, why, remedy in json.loads(bytes(problems))},
        )


def signatures_of_dataset(snapshot: Snapshot, progress: Progress, executor: Executor | None) -> Signatures:
    """Return a row for each record, dropped or not, with the edits in effect."""
    dataset = snapshot.dataset
    if not snapshot.layout.has_image:
        index_dataset(dataset, progress.part(0, 0), executor)
        return Signatures.empty(len(snapshot))
    on_disk = run_pass(_SignaturePass(), dataset, snapshot.layout, progress.part(0, 0.95), executor)
    edited = records_with_edited_images(snapshot)
    of_edited = signatures_of_records(snapshot, edited, progress.part(0.95, 1))
    added = np.arange(len(dataset), len(snapshot))
    of_added = [signatures_of_records(snapshot, added, progress.part(1, 1))] if len(added) else []
    return Signatures.concatenate([*on_disk, *of_added]).with_rows(edited, of_edited)


def signatures_of_records(snapshot: Snapshot, numbers: Ints, progress: Progress) -> Signatures:
    """Decode the images of a few records, with the edits in effect."""

    def read(number: int) -> Record | None:
        try:
            return snapshot.record(number)
        except DamagedRecord:
            return None

    return compute_signatures(snapshot.layout, map(read, progress.over(numbers.tolist())), len(numbers))


def records_with_edited_images(snapshot: Snapshot) -> Ints:
    """Find the records whose signatures may not be those on disk. Relabelling a million decodes none."""
    history = snapshot.history
    names = _image_features(snapshot.layout)
    steps = (
        step for edit in history.edits for step in edit.steps if not names.isdisjoint(step.operation.features)
    )
    numbers = distinct(history.orphaned, *(step.records for step in steps))
    return numbers[numbers < len(snapshot)]


def _image_features(layout: Layout) -> set[object]:
    return {*layout.image_features, PAYLOAD}
