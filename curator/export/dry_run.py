"""What a plan would write, told before anything is written."""

import math
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from zlib_ng import zlib_ng

from curator.arrays import Ints
from curator.containers import container_of
from curator.containers.working_files import FOOTER, HEADER
from curator.dataset.splits import SPLIT
from curator.dataset.summary import left_out_parts
from curator.document import Snapshot
from curator.errors import explaining
from curator.export import sidecars
from curator.export.counts import Counts, count_output
from curator.export.ordering.choice import ChosenRecords, Groups, choose_records
from curator.export.ordering.sharding import make_sort_keys
from curator.export.plan import Plan
from curator.export.resolved_plan import ResolvedPlan, resolve_plan
from curator.export.same_format import Carriage, plan_carriage
from curator.export.transforms import Rewriter
from curator.export.transforms.features import is_kept
from curator.export.uploading import working_path
from curator.export.writing.arrays import first_blob
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor
from curator.layouts import Frame, Undecodable
from curator.save.copying import RecordStream

_SAMPLE_RECORDS = 32
_SAMPLE_BYTES = 16 << 20
_FRAMING = HEADER + FOOTER


@dataclass(frozen=True)
class Preview:
    """What an export would write, replace and lose."""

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
    counts: Counts | None = None
    """By dataset, split and class, if they were asked for."""


def preview(
    snapshot: Snapshot,
    out: Path,
    plan: Plan,
    progress: Progress = SILENT,
    records: Ints | None = None,
    groups: Groups | None = None,
    executor: Executor | None = None,
    count_by: Sequence[tuple[str, int]] = (),
) -> Preview:
    """Work out what `export` would do, and write nothing.

    A plan that rewrites records reads them all. Losses and existing files are listed, and not refused.
    `count_by` asks for `counts`, and gives the name and length of each dataset in the snapshot.
    """
    resolved = resolve_plan(
        snapshot, out, replace(plan, allow_loss=True), progress.part(0, 0.2), executor, records=records
    )
    snapshot = resolved.snapshot
    chosen = choose_records(
        snapshot, resolved.spec, progress.part(0.2, 0.3), records, groups, executor, resolved.kept_splits
    )
    rewriter = Rewriter(resolved.spec)
    stream = RecordStream.of(snapshot, chosen.numbers, plan.skip_damaged)
    copies = np.ones(len(chosen.numbers), np.int64)
    reading = progress.part(0.3, 0.9)
    if resolved.spec.rewrites:
        copies = np.fromiter((rewriter.count(*record) for record in stream.records(reading)), np.int64)
    sample = _sample_payloads(resolved, chosen.numbers[copies > 0], progress.part(0.9, 1))
    sizes = np.full(copies.sum(), sum(map(len, sample)) // max(len(sample), 1) + _FRAMING)
    if plan.shard_size and not resolved.spec.rewrites:
        payloads = (payload for _, payload, _ in stream.records(reading))
        sizes = np.fromiter(map(len, payloads), np.int64) + _FRAMING
    shards = resolved.shards(_sort_keys(chosen, copies, plan), sizes)
    files = Counter[Path]()
    stats = rewriter.stats
    for shard in shards:
        files[shard.path] += len(shard.rows)
    label_map = sidecars.label_map(out, resolved.spec, stats.class_names if resolved.form else {})
    targets = [*resolved.targets(shards), *label_map]
    with explaining(f"write {out}"):
        folder = next(path for path in working_path(out).resolve().parents if path.exists())
        free = shutil.disk_usage(folder).free
    carriage = plan_carriage(resolved, chosen.numbers, progress.part(1, 1))
    counts = None
    if count_by:
        counts = count_output(resolved, chosen, copies, shards, count_by, progress.part(1, 1))
    return Preview(
        files=dict(files),
        estimated_bytes=_estimate_bytes(resolved, sample, int(sizes.sum()), len(sizes)),
        free_bytes=free,
        overwrites=tuple(resolved.destination.overwrites(targets)),
        losses=(
            *left_out_parts(snapshot.dataset, resolved.form),
            *carriage.losses,
            *stats.losses.describe(),
            *_format_losses(resolved, carriage, rewriter, chosen, progress.part(1, 1)),
        ),
        working_bytes=int(sizes.sum()) if resolved.spools else 0,
        companions=tuple(path for path in targets if path not in files),
        notes=(*resolved.notes(chosen, stats), *stats.omissions()),
        counts=counts,
    )


def _sort_keys(chosen: ChosenRecords, copies: Ints, plan: Plan) -> Ints:
    numbers = np.repeat(chosen.numbers, copies)
    splits = np.repeat(chosen.splits, copies)
    which_copy = np.arange(len(numbers)) - np.repeat(copies.cumsum() - copies, copies)
    return make_sort_keys(numbers, which_copy, splits, plan)


def _sample_payloads(resolved: ResolvedPlan, numbers: Ints, progress: Progress) -> list[bytes]:
    """Payloads as they would be written, from all over the dataset."""
    snapshot = resolved.snapshot
    rewriter = Rewriter(resolved.spec)
    payloads = list[bytes]()
    spread = np.linspace(0, len(numbers) - 1, min(_SAMPLE_RECORDS, len(numbers)), dtype=int)
    for number, _ in progress.parts(numbers[spread].tolist()):
        payload = snapshot.payload(number)
        made = rewriter.rewrite(number, payload, None) if resolved.spec.rewrites else [(payload, None)]
        payloads += [each for each, _ in made]
        if sum(map(len, payloads)) > _SAMPLE_BYTES:
            break
    return payloads


def _estimate_bytes(resolved: ResolvedPlan, sample: list[bytes], total: int, count: int) -> int:
    """Estimate the size on disk of `count` records that take `total` bytes as TFRecord."""
    if not sample:
        return 0
    if resolved.form and resolved.form.compression != "none":
        joined = b"".join(sample)
        return total * len(zlib_ng.compress(joined)) // max(len(joined), 1)
    page = container_of(resolved.form).page_bytes if resolved.form else 0
    if page and total / count > page / 2:
        return count * math.ceil(total / count / page) * page  # A large value takes whole pages.
    if resolved.form or (resolved.set_format and resolved.set_format.is_folder):
        return total
    if resolved.plan.format == "npy":
        return len(sample[0])
    layout = Rewriter(resolved.spec).layout
    dataset = resolved.snapshot.dataset
    frames = (Frame(layout, dataset.decode(payload)) for payload in sample)
    if resolved.plan.format == "mean":
        return 4 * _values_in_an_image(frames)
    stored = next(frames).record.get(layout.image.feature)
    pixels = sum(map(len, stored.values)) if stored and not stored.is_numeric else 0
    return count * (len(sample[0]) - pixels)


def _values_in_an_image(frames: Iterator[Frame]) -> int:
    """The number of values in the first image that can be read."""
    for frame in frames:
        with suppress(Undecodable):
            return math.prod(frame.image.shape)
    return 0


def _format_losses(
    resolved: ResolvedPlan, carriage: Carriage, rewriter: Rewriter, chosen: ChosenRecords, progress: Progress
) -> list[str]:
    """What an annotation set, a table or an array has no place for."""
    plan = resolved.plan
    if plan.format == "npy":
        return first_blob(map(resolved.snapshot.record, chosen.numbers.tolist()))[1]
    if not resolved.set_format:
        return []
    from curator.document.query import query_for

    names = [feature.name for feature in query_for(resolved.snapshot, progress).schema()]
    kept = [name for name in names if is_kept(name, plan.keep_features, plan.drop_features)]
    if plan.split and resolved.writes_folder:
        kept = [name for name in kept if name != SPLIT]
    return (carriage.writer or resolved.set_format).leaves_out(rewriter.layout, kept)
