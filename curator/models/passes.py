"""A model's pass over some records: reading them, asking the cache, and running the rest in batches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from curator.arrays import Floats, Ints
from curator.containers import DamagedRecord
from curator.document import Snapshot
from curator.errors import CuratorError, Malformed, Remedy, naming
from curator.jobs import Progress
from curator.layouts.image.pixels import Undecodable
from curator.models.pictures import Picture, region_of
from curator.models.results import ResultCache
from curator.models.runner import Runner, Task
from curator.text import counted

_MOST_WAITING_RECORDS = 20_000
_MOST_WAITING_BYTES = 256 << 20


@dataclass(eq=False)
class Outcome:
    """What the model said of one record's first image, or of its boxes."""

    record: int
    results: list[bytes] = field(default_factory=list)
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    objects: list[int] = field(default_factory=list)
    """In a pass over objects, the box of each result, and its position in the record."""
    problem: str = ""


@dataclass
class Tally:
    """What a pass did, and what it left out."""

    computed: int = 0
    cached: int = 0
    unread: int = 0
    first_problem: str = ""
    empty_boxes: int = 0
    sequences: int = 0

    def count_problems(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.problem:
                self.unread += 1
                self.first_problem = self.first_problem or f"Record {outcome.record}: {outcome.problem}"

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.unread:
            notes.append(
                f"Left out {counted(self.unread, 'record')} with no image to read. {self.first_problem}"
            )
        if self.empty_boxes:
            notes.append(f"Left out {counted(self.empty_boxes, 'box')} with no pixels inside the image.")
        if self.sequences:
            notes.append(f"The model saw only the first image of {counted(self.sequences, 'record')}.")
        return notes


@dataclass(frozen=True)
class _Due:
    """The regions of one record that the cache lacks, and their places in its results."""

    outcome: Outcome
    picture: Picture
    places: list[int]


def choose_records(snapshot: Snapshot, numbers: Ints | None = None, sample: int | None = None) -> Ints:
    """List these records, or all, in order and without the dropped ones.

    A sample is the same each time, and is part of any larger one, whose run then finds it in the cache.
    """
    chosen = np.setdiff1d(np.arange(len(snapshot)) if numbers is None else numbers, snapshot.dropped)
    if sample is None:
        return chosen
    if sample < 1:
        raise CuratorError("A sample needs at least one record.")
    return np.sort(np.random.default_rng(0).permutation(chosen)[:sample])


def require_input(snapshot: Snapshot, numbers: Ints, objects: bool = False) -> None:
    """Refuse a run that has nothing to look at. Call it before fetching a model."""
    name = snapshot.dataset.name
    if not snapshot.layout.has_image:
        raise CuratorError(f"{name} shows no images. Choose a layout that does.", remedy=Remedy.CHOOSE_LAYOUT)
    if objects and snapshot.layout.boxes is None:
        raise CuratorError(f"{name} has no boxes.")
    if not len(numbers):
        raise CuratorError("There are no records to run the model on.")


class ModelPass:
    """Runs a task on the records' images or, with `objects`, on their boxes. Unsaved edits count."""

    def __init__(self, runner: Runner, task: Task, snapshot: Snapshot, objects: bool = False) -> None:
        self.tally = Tally()
        self._runner = runner
        self._task = task
        self._snapshot = snapshot
        self._objects = objects

    def outcomes(self, numbers: Ints, progress: Progress) -> Iterator[Outcome]:
        """Yield the outcome of each record that can be read, in order. Every batch is cached as it ends."""
        require_input(self._snapshot, numbers, self._objects)
        with closing(ResultCache((self._runner.fingerprint, self._task))) as cache:
            done = 0
            while done < len(numbers):
                outcomes, due = self._gather(numbers[done:], cache, progress)
                part = progress.part(done / len(numbers), (done + len(outcomes)) / len(numbers))
                self._compute(due, cache, part)
                part.update(1)
                done += len(outcomes)
                self.tally.count_problems(outcomes)
                yield from (outcome for outcome in outcomes if not outcome.problem)
        if self.tally.unread == len(numbers):
            raise CuratorError(
                f"No image of {self._snapshot.dataset.name} can be read. {self.tally.first_problem}"
            )

    def _gather(
        self, numbers: Ints, cache: ResultCache, progress: Progress
    ) -> tuple[list[Outcome], list[_Due]]:
        """Read records until there is enough for the model to do."""
        outcomes, due = [], []
        regions = size = 0
        for number in map(int, numbers[:_MOST_WAITING_RECORDS]):
            progress.check()
            outcomes.append(outcome := Outcome(number))
            try:
                picture = self._read(outcome)
            except (DamagedRecord, Malformed, Undecodable) as error:
                outcome.problem = str(error)
                continue
            found = [cache.get(digest) for digest in picture.digests()]
            outcome.results = [result or b"" for result in found]
            places = [at for at, result in enumerate(found) if result is None]
            self.tally.cached += len(found) - len(places)
            if places:
                lacking = replace(picture, regions=tuple(picture.regions[at] for at in places))
                due.append(_Due(outcome, lacking, places))
                regions += len(places)
                size += picture.data.nbytes
            if regions >= self._runner.appetite or size >= _MOST_WAITING_BYTES:
                break
        return outcomes, due

    def _read(self, outcome: Outcome) -> Picture:
        frame = self._snapshot.frame(outcome.record)
        picture = Picture.of(frame.image)
        self.tally.sequences += frame.count > 1
        if not self._objects:
            return picture
        height, width, _ = frame.image.shape
        regions = [region_of(box, width, height) for box in frame.annotation.boxes]
        usable = [at for at, region in enumerate(regions) if region]
        self.tally.empty_boxes += len(regions) - len(usable)
        outcome.objects = usable
        outcome.boxes = frame.annotation.boxes[usable]
        return replace(picture, regions=tuple(regions[at] for at in usable))

    def _compute(self, due: Sequence[_Due], cache: ResultCache, progress: Progress) -> None:
        if not due:
            return
        with naming(self._runner.model.name):
            answers = self._runner.run(self._task, [each.picture for each in due], progress)
        fresh = {}
        for each, answer in zip(due, answers, strict=True):
            if "problem" in answer:
                each.outcome.problem = answer["problem"]
                continue
            for place, digest, result in zip(
                each.places, each.picture.digests(), answer["results"], strict=True
            ):
                each.outcome.results[place] = fresh[digest] = result.tobytes()
            self.tally.computed += len(each.places)
        cache.put(fresh)
