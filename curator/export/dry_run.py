"""What a plan would write, told before anything is written."""

import math
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from zlib_ng import zlib_ng

from curator.arrays import Ints
from curator.containers.checksums import FOOTER, HEADER
from curator.dataset.summary import unread_parts
from curator.document import Snapshot
from curator.errors import explaining
from curator.export import sidecars
from curator.export.ordering.choice import Choice, Groups, choose
from curator.export.ordering.sharding import places_of
from curator.export.plan import Plan
from curator.export.task import Task, confirmed_task
from curator.export.transforms import Rewriter
from curator.export.transforms.features import is_kept
from curator.export.uploading import working_place
from curator.export.writing.arrays import only_blob
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor
from curator.layouts import Frame, Undecodable
from curator.save.copying import Selection

_SAMPLE_RECORDS = 32
_SAMPLE_BYTES = 16 << 20
_FRAMING = HEADER + FOOTER
_PAGE = 4096


@dataclass(frozen=True)
class Preview:
    files: dict[Path, int]
    """What would be written, with the number of records in each."""
    estimated_bytes: int
    free_bytes: int
    overwrites: tuple[Path, ...]
    """What would be replaced or removed."""
    losses: tuple[str, ...]
    """What the target cannot hold."""
    working_bytes: int = 0
    """The room that working files take beside the output, until the export ends."""
    companions: tuple[Path, ...] = ()
    """The label map, index files and manifest."""
    notes: tuple[str, ...] = ()


def preview(
    snapshot: Snapshot,
    out: Path,
    plan: Plan,
    progress: Progress = SILENT,
    records: Ints | None = None,
    groups: Groups | None = None,
    executor: Executor | None = None,
) -> Preview:
    """A plan that rewrites records reads them all. Losses and existing files are listed, and not refused."""
    task = confirmed_task(snapshot, out, replace(plan, allow_loss=True), progress.part(0, 0.2), executor)
    snapshot = task.snapshot
    choice = choose(snapshot, task.recipe, progress.part(0.2, 0.3), records, groups, executor)
    rewriter = Rewriter(task.recipe)
    selection = Selection.of(snapshot, choice.numbers, plan.skip_damaged)
    copies = np.ones(len(choice.numbers), np.int64)
    reading = progress.part(0.3, 0.9)
    if task.recipe.rewrites:
        copies = np.fromiter((rewriter.count(*record) for record in selection.records(reading)), np.int64)
    sample = _sample(task, choice.numbers[copies > 0], progress.part(0.9, 1))
    sizes = np.full(copies.sum(), sum(map(len, sample)) // max(len(sample), 1) + _FRAMING)
    if plan.shard_size and not task.recipe.rewrites:
        payloads = (payload for _, payload, _ in selection.records(reading))
        sizes = np.fromiter(map(len, payloads), np.int64) + _FRAMING
    shards = task.shards(_places(choice, copies, plan), sizes)
    files = Counter[Path]()
    tally = rewriter.tally
    for shard in shards:
        files[shard.path] += len(shard.rows)
    label_map = sidecars.label_map(out, task.recipe, tally.class_names if task.form else {})
    targets = [*task.targets(shards), *label_map]
    with explaining(f"write {out}"):
        folder = next(path for path in working_place(out).resolve().parents if path.exists())
        free = shutil.disk_usage(folder).free
    return Preview(
        dict(files),
        _estimate(task, sample, int(sizes.sum()), len(sizes)),
        free,
        tuple(task.destination.overwrites(targets)),
        (
            *unread_parts(snapshot.dataset),
            *tally.losses(),
            *_beyond_format(task, rewriter, choice, progress.part(1, 1)),
        ),
        int(sizes.sum()) if task.spools else 0,
        tuple(path for path in targets if path not in files),
        (*task.remarks(choice, tally), *tally.omissions()),
    )


def _places(choice: Choice, copies: Ints, plan: Plan) -> Ints:
    numbers = np.repeat(choice.numbers, copies)
    splits = np.repeat(choice.splits, copies)
    which_copy = np.arange(len(numbers)) - np.repeat(copies.cumsum() - copies, copies)
    return places_of(numbers, which_copy, splits, plan)


def _sample(task: Task, numbers: Ints, progress: Progress) -> list[bytes]:
    """Payloads as they would be written, from all over the dataset."""
    snapshot = task.snapshot
    rewriter = Rewriter(task.recipe)
    payloads = list[bytes]()
    spread = np.linspace(0, len(numbers) - 1, min(_SAMPLE_RECORDS, len(numbers)), dtype=int)
    for number, _ in progress.parts(numbers[spread].tolist()):
        payload = snapshot.payload(number)
        made = rewriter.rewrite(number, payload, None) if task.recipe.rewrites else [(payload, None)]
        payloads += [each for each, _ in made]
        if sum(map(len, payloads)) > _SAMPLE_BYTES:
            break
    return payloads


def _estimate(task: Task, sample: list[bytes], total: int, count: int) -> int:
    if not sample:
        return 0
    if task.form and task.form.compression != "none":
        joined = b"".join(sample)
        return total * len(zlib_ng.compress(joined)) // max(len(joined), 1)
    if task.form and task.form.container == "lmdb" and total / count > _PAGE / 2:
        return count * math.ceil(total / count / _PAGE) * _PAGE  # A large value takes whole pages.
    if task.form or (task.set_format and task.set_format.is_folder):
        return total
    if task.plan.format == "npy":
        return len(sample[0])
    layout = Rewriter(task.recipe).layout
    dataset = task.snapshot.dataset
    frames = (Frame(layout, dataset.decode(payload)) for payload in sample)
    if task.plan.format == "mean":
        return 4 * _values_in_an_image(frames)
    stored = next(frames).record.get(layout.image.feature)
    pixels = sum(map(len, stored.values)) if stored and not stored.is_numeric else 0
    return count * (len(sample[0]) - pixels)


def _values_in_an_image(frames: Iterator[Frame]) -> int:
    """Of the first that can be read."""
    for frame in frames:
        with suppress(Undecodable):
            return math.prod(frame.image.shape)
    return 0


def _beyond_format(task: Task, rewriter: Rewriter, choice: Choice, progress: Progress) -> list[str]:
    plan = task.plan
    if plan.format == "npy":
        return only_blob(map(task.snapshot.record, choice.numbers.tolist()))[1]
    if not task.set_format:
        return []
    from curator.document.query import query_for

    names = [feature.name for feature in query_for(task.snapshot, progress).schema()]
    kept = [name for name in names if is_kept(name, plan.keep_features, plan.drop_features)]
    return task.set_format.leaves_out(rewriter.layout, kept)
