"""Carrying out a plan."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from curator.arrays import NO_INTS, Ints
from curator.containers import Form, container_of
from curator.dataset.ranges import RANGE_BYTES, Range, ranges_of
from curator.dataset.summary import left_out_parts
from curator.document import Snapshot
from curator.errors import Remedy, explaining
from curator.export import sidecars
from curator.export.destination import files_under
from curator.export.ordering.choice import ChosenRecords, Groups, choose_records
from curator.export.ordering.sharding import Shard, make_sort_keys
from curator.export.plan import Plan
from curator.export.resolved_plan import ResolvedPlan, resolve_plan
from curator.export.same_format import Carriage, plan_carriage
from curator.export.transforms import LossRefused, Rewriter, RewriteSpec, RewriteStats
from curator.export.uploading import UploadStaging
from curator.export.writing import arrays
from curator.export.writing.chunks import Chunk, make_chunks
from curator.export.writing.contents import Content, ShardJob, SourceContent, SpooledContent, write_shard
from curator.export.writing.decoding import Decoder
from curator.export.writing.spooling import SpoolJob, spool
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor, Processes, Threads, cores
from curator.layouts.image.stored import describe_means
from curator.remote import is_remote
from curator.save.class_names import names_by_feature
from curator.save.staging import Staging

_WORTH_PROCESSES = 16 << 20
_SMALLEST_RANGE = 1 << 20
_RANGES = 32


@dataclass(frozen=True)
class Report:
    """What an export wrote, and what the user should know of it."""

    files: dict[Path, int]
    """What was written, with the number of records in each."""
    notes: tuple[str, ...] = ()


def export(
    snapshot: Snapshot,
    out: Path,
    plan: Plan,
    progress: Progress = SILENT,
    records: Ints | None = None,
    groups: Groups | None = None,
    executor: Executor | None = None,
) -> Report:
    """Write the snapshot, or these records of it. A failure or Cancel leaves nothing."""
    resolved = resolve_plan(
        snapshot, out, plan, progress.part(0, 0.05), executor, must_be_free=True, records=records
    )
    chosen = choose_records(
        resolved.snapshot,
        resolved.spec,
        progress.part(0.05, 0.1),
        records,
        groups,
        executor,
        resolved.kept_splits,
    )
    written = 0.6 if is_remote(out) else 1
    with UploadStaging(progress.part(written, 1)) if is_remote(out) else Staging() as staging:
        return _Exporter(resolved, staging, executor or Threads()).run(chosen, progress.part(0.1, written))


def quickest_executor(snapshot: Snapshot, plan: Plan) -> Executor:
    """Choose processes where rewriting repays their start, and otherwise threads.

    A script that uses processes must guard its `__main__`.
    """
    is_large = snapshot.dataset.size > _WORTH_PROCESSES and cores() > 1
    can_reopen = all(source.is_unchanged() for source in snapshot.dataset.sources)
    return Processes() if is_large and can_reopen and RewriteSpec.of(snapshot, plan).rewrites else Threads()


class _Exporter:
    """Writes one export into a staging area, and then puts it in place."""

    def __init__(self, resolved: ResolvedPlan, staging: Staging, executor: Executor) -> None:
        self._resolved = resolved
        self._plan = resolved.plan
        self._staging = staging
        self._executor = executor
        self._staged: dict[Path, Path] = {}
        rewriter = Rewriter(resolved.spec)
        self._layout = rewriter.layout
        self._stats = RewriteStats(class_names=rewriter.stats.class_names)

    def run(self, chosen: ChosenRecords, progress: Progress) -> Report:
        """Write the chosen records and the sidecar files, and commit them."""
        resolved = self._resolved
        unread = left_out_parts(resolved.snapshot.dataset, resolved.form)
        if unread and resolved.form and not self._plan.allow_loss:
            raise LossRefused(
                f"Curator cannot copy {unread[0]}. To export only the records, allow the loss.",
                remedy=Remedy.ALLOW_LOSS,
            )
        carriage = plan_carriage(resolved, chosen.numbers, progress.part(0, 0))
        if resolved.spools:
            middle = 0.8 if resolved.spec.rewrites else 0.45
            contents = self._spool_contents(chosen, progress.part(0, middle))
        else:
            middle = 0
            contents = self._copy_contents(chosen)
        notes = resolved.notes(chosen, self._stats)
        label_map = sidecars.label_map(
            resolved.out, resolved.spec, self._stats.class_names if resolved.form else {}
        )
        differing = [path for path, data in label_map.items() if not _has_content(path, data)]
        resolved.destination.require_free([*resolved.targets(contents), *differing], self._plan.overwrite)
        writing = progress.part(middle, 0.95)
        if resolved.form:
            counts = self._write_shards(contents, self._defined(resolved.form), writing)
        else:
            decoder = Decoder(resolved.spec, self._layout, self._stats)
            notes += self._write_decoded(contents, decoder, carriage, writing)
            counts = {resolved.out: decoder.count}
        for path, data in sidecars.shard_lists(resolved.out, resolved.form, contents).items():
            self._write(path, data)
        self._write_sidecars(counts, label_map, progress.part(0.95, 1))
        progress.check()
        self._commit()
        notes += [*carriage.losses, *self._stats.omissions()]
        notes += [f"The class names are in {path}." for path in label_map]
        return Report(
            counts, (*notes, *(f"Lost: {loss}." for loss in (*unread, *self._stats.losses.describe())))
        )

    def _copy_contents(self, chosen: ChosenRecords) -> dict[Shard, Content]:
        """Divide among the shards records that can be copied straight from the sources."""
        resolved = self._resolved
        dataset = resolved.snapshot.dataset
        ranges = ranges_of(dataset, max(1, *(source.size for source in dataset.sources)))
        shards = resolved.shards(make_sort_keys(chosen.numbers, NO_INTS, chosen.splits, self._plan))
        return {
            shard: SourceContent(self._chunks(ranges, chosen.numbers[shard.rows]), resolved.keeps_keys)
            for shard in shards
        }

    def _chunks(self, ranges: list[Range], numbers: Ints) -> list[Chunk]:
        return make_chunks(self._resolved.snapshot, ranges, numbers, self._plan.skip_damaged)

    def _spool_contents(self, chosen: ChosenRecords, progress: Progress) -> dict[Shard, Content]:
        """Rewrite and sort the records into working files, and divide those among the shards."""
        resolved = self._resolved
        dataset = resolved.snapshot.dataset
        folder = self._staging.scratch(resolved.out)
        share = RANGE_BYTES
        if resolved.spec.rewrites:  # That is slow, so even a small dataset is divided among the workers.
            share = dataset.size // _RANGES
        ranges = ranges_of(dataset, min(max(share, _SMALLEST_RANGE), RANGE_BYTES))
        with_keys = resolved.form is None or container_of(resolved.form).keyed
        jobs = []
        for at, chunk in enumerate(self._chunks(ranges, chosen.numbers)):
            splits = chosen.splits[np.searchsorted(chosen.numbers, chunk.numbers[0]) :][: len(chunk.numbers)]
            jobs.append(SpoolJob(chunk, splits, resolved.spec, with_keys, folder / str(at)))
        spools = self._executor.map(spool, jobs, progress)
        for each in spools:
            self._stats.merge(each.stats)
        whole = SpooledContent.of(spools, resolved.keeps_keys)
        sort_keys = np.concatenate([NO_INTS, *(each.sort_keys for each in spools)])
        return {shard: whole.take(shard.rows) for shard in resolved.shards(sort_keys, whole.sizes)}

    def _defined(self, form: Form) -> Form:
        """Give a form's schema the export's class names, and the columns that converted records need."""
        if form.schema is None or not self._stats.column_facts:
            return container_of(form).with_class_names(form, names_by_feature(self._layout))
        definition = self._resolved.spec.new_message.define(self._stats.column_facts, self._stats.class_names)
        return replace(form, schema=replace(form.schema, definition=definition))

    def _write_shards(
        self, contents: Mapping[Shard, Content], form: Form, progress: Progress
    ) -> dict[Path, int]:
        """Write each shard as a job of its own. Returns the number of records in each."""
        jobs = [
            ShardJob(content, form, self._stage(shard.path), shard.path)
            for shard, content in contents.items()
        ]
        counts = {}
        for job, (path, count) in zip(jobs, self._executor.map(write_shard, jobs, progress), strict=True):
            with explaining(f"write {job.name}"):
                path.replace(job.path)
                self._stage_other_files(path.parent, job.name)
            counts[job.name] = count
        for job in jobs:
            if lock := container_of(form).lock_file(job.name):
                self._staging.reset_lock(lock)
        return counts

    def _stage_other_files(self, attempt_folder: Path, shard: Path) -> None:
        """Stage whatever a container's writer made beside a shard, such as an index that it needs."""
        for file in sorted(attempt_folder.iterdir()):
            target = shard.with_name(file.name)
            self._resolved.destination.require_free([target], self._plan.overwrite)
            file.replace(self._stage(target))

    def _write_decoded(
        self, contents: Mapping[Shard, Content], decoder: Decoder, carriage: Carriage, progress: Progress
    ) -> list[str]:
        """Write an annotation set, a table or an array, with all its splits. Returns what it left out."""
        resolved = self._resolved
        if resolved.set_format:
            splits = {}
            for at, (shard, content) in enumerate(contents.items()):
                part = progress.part(at / len(contents), (at + 1) / len(contents))
                splits[shard.split] = decoder.items(content, part, need_images=resolved.set_format.is_folder)
            with explaining(f"write {resolved.out}"):
                writer = carriage.writer or resolved.set_format
                return writer.write(self._stage(resolved.out), splits, self._layout)
        (content,) = contents.values()
        if self._plan.format == "mean":
            blob_file, means = arrays.mean_blob(
                decoder.images(content, progress), self._plan.dialect or "bvlc"
            )
            self._write(resolved.out, blob_file)
            return [f"Mean of each channel: {describe_means(means)}."]
        blob, lost = arrays.first_blob(item.frame.whole for item in decoder.items(content, progress))
        if lost and not self._plan.allow_loss:
            raise LossRefused(
                f"A .npy file holds one array, and {resolved.spec.name} has {len(lost) + 1:,}. "
                "To keep only the first, allow the loss.",
                remedy=Remedy.ALLOW_LOSS,
            )
        self._write(resolved.out, arrays.npy_file(blob))
        return [f"Lost: {loss}." for loss in lost]

    def _write_sidecars(
        self, counts: dict[Path, int], label_map: dict[Path, bytes], progress: Progress
    ) -> None:
        resolved = self._resolved
        for path, part in progress.part(0, 0.3).parts(list(counts) if self._plan.index_files else []):
            self._write(sidecars.index_path(path), sidecars.index_of(self._staged[path], part))
        for path, data in label_map.items():
            if not (_has_content(path, data) and path in resolved.destination.inputs):
                self._write(path, data)
        if self._plan.manifest:
            files = {
                path.relative_to(resolved.out.parent).as_posix(): now
                for path, now in self._staged_files().items()
            }
            data = sidecars.manifest(resolved.snapshot, resolved.asked, counts, files, progress.part(0.3, 1))
            self._write(sidecars.manifest_path(resolved.out), data)

    def _commit(self) -> None:
        """Put the staged files in place, and remove what an earlier export left."""
        destination = self._resolved.destination
        files = self._staged_files()
        for path in files:  # A set's file names are known only now.
            destination.inputs.require_other(path)
        leftovers = destination.leftovers(files) if self._plan.overwrite else []
        for path in leftovers:
            self._staging.remove(path)
        self._staging.commit()
        destination.record(files, leftovers)

    def _stage(self, target: Path) -> Path:
        self._staged[target] = self._staging.path_for(target)
        return self._staged[target]

    def _write(self, target: Path, data: bytes) -> None:
        self._staged[target] = self._staging.write(target, data)

    def _staged_files(self) -> dict[Path, Path]:
        """Where each staged file is going, and where it is now."""
        return {
            target / file.relative_to(staged): file
            for target, staged in self._staged.items()
            for file in files_under(staged)
        }


def _has_content(path: Path, data: bytes) -> bool:
    with explaining(f"read {path}"):
        return path.is_file() and path.read_bytes() == data
