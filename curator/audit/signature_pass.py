"""The pass that decodes every image. A job signs one range, and returns no pixels."""

import json
from collections.abc import Iterator

import numpy as np

from curator import cache
from curator.arrays import Ints, distinct
from curator.audit.duplicates.likeness import SIDE
from curator.audit.signatures import FACTS, Signatures, sign
from curator.containers import DamagedRecord, Source
from curator.dataset.columns.scanner import Scanner
from curator.dataset.columns.tables import without_names
from curator.dataset.ranges import Range, index_dataset, ranges_of
from curator.document import Snapshot
from curator.jobs import Progress
from curator.jobs.executors import Executor, Inline, Processes
from curator.layouts import Layout
from curator.messages import Message, Record
from curator.messages.opaque import PAYLOAD
from curator.wire import Malformed

VERSION = 2
_RANGE_BYTES = 8 << 20
_WORTH_CACHING = 32
_WORTH_PROCESSES = 1000
"""Records. Decoding runs Python code for each, which in this process would hold up the window."""


def sign_dataset(snapshot: Snapshot, progress: Progress, executor: Executor | None) -> Signatures:
    """A row for each record, dropped or not, with the edits in effect."""
    dataset = snapshot.dataset
    index_dataset(dataset, progress.part(0, 0), executor)
    if not snapshot.layout.has_image:
        return Signatures.empty(len(dataset))
    scanner = Scanner(dataset.message, without_names(snapshot.layout))
    parts = {
        part: _cached(scanner, part) for part in progress.part(0, 0).over(ranges_of(dataset, _RANGE_BYTES))
    }
    due = [part for part, signatures in parts.items() if signatures is None]
    executor = executor or (Processes() if sum(part.count for part in due) >= _WORTH_PROCESSES else Inline())
    signed = executor.map(sign_range, [(scanner, part) for part in due], progress.part(0, 0.95))
    parts.update(zip(due, signed, strict=True))
    cache.trim()
    edited = with_edited_images(snapshot)
    signatures = Signatures.joined(filter(None, parts.values()))
    return signatures.with_rows(edited, sign_records(snapshot, edited, progress.part(0.95, 1)))


def sign_range(job: tuple[Scanner, Range], progress: Progress) -> Signatures:
    scanner, part = job
    if cached := _cached(scanner, part):  # A worker on another machine has a cache of its own.
        return cached
    with part.opened(progress) as source:
        signatures = sign(scanner.layout, _records(source, scanner.message, progress), part.count)
    # An image in another file can change while the source does not.
    if part.count >= _WORTH_CACHING and scanner.layout.image.encoding != "path":
        problems = json.dumps(list(signatures.problems.items())).encode()
        cache.store(
            _key(scanner, part), [signatures.facts.tobytes(), signatures.miniatures.tobytes(), problems]
        )
    return signatures


def sign_records(snapshot: Snapshot, numbers: Ints, progress: Progress) -> Signatures:
    def read(number: int) -> Record | None:
        try:
            return snapshot.record(number)
        except DamagedRecord:
            return None

    return sign(snapshot.layout, map(read, progress.over(numbers.tolist())), len(numbers))


def with_edited_images(snapshot: Snapshot) -> Ints:
    """The records whose signatures may not be those on disk. Relabelling a million decodes none."""
    history = snapshot.history
    names = _image_features(snapshot.layout)
    steps = (
        step for edit in history.edits for step in edit.steps if not names.isdisjoint(step.operation.features)
    )
    numbers = distinct(history.orphaned, *(step.records for step in steps))
    return numbers[numbers < len(snapshot)]


def _image_features(layout: Layout) -> set[object]:
    image = layout.image
    sizes = image.height, image.width, image.channels, image.shape
    return {image.feature, *image.others, *sizes, image.format, image.digest, PAYLOAD}


def _records(source: Source, message: Message, progress: Progress) -> Iterator[Record | None]:
    for batch in source.batches():
        for row in range(len(batch)):
            if row % 16 == 0:
                progress.update(batch.first + row, len(source))
            try:
                yield message.decode(batch.payload(row)) if batch.sound[row] else None
            except Malformed:
                yield None


def _key(scanner: Scanner, part: Range) -> object:
    return "signatures", VERSION, part.key, scanner.key


def _cached(scanner: Scanner, part: Range) -> Signatures | None:
    if (buffers := cache.load(_key(scanner, part))) is None:
        return None
    facts, miniatures, problems = buffers
    return Signatures(
        np.frombuffer(facts, FACTS),
        np.frombuffer(miniatures, np.uint8).reshape(-1, SIDE, SIDE),
        dict(json.loads(bytes(problems))),
    )
