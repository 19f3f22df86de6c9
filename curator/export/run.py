"""Carrying out a plan."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.arrays import NO_INTS, Ints
from curator.containers import Form
from curator.containers.lmdb import lock_file
from curator.dataset.ranges import RANGE_BYTES, Range, ranges_of
from curator.dataset.summary import unread_parts
from curator.document import Snapshot
from curator.errors import Remedy, explaining
from curator.export import sidecars
from curator.export.destination import files_under
from curator.export.ordering.choice import Choice, Groups, choose
from curator.export.ordering.sharding import Shard, places_of
from curator.export.plan import Plan
from curator.export.task import Task, confirmed_task
from curator.export.transforms import LossRefused, Recipe, Rewriter, Tally
from curator.export.uploading import Uploading
from curator.export.writing import arrays
from curator.export.writing.contents import Content, Copied, Gathered, ShardJob, write_shard
from curator.export.writing.decoding import Decoder
from curator.export.writing.pieces import Piece, pieces_of
from curator.export.writing.spooling import SpoolJob, spool
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor, Processes, Threads, cores
from curator.remote import is_remote
from curator.save.staging import Staging

_WORTH_PROCESSES = 16 << 20
_SMALLEST_RANGE = 1 << 20
_RANGES = 32


@dataclass(frozen=True)
class Report:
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
    task = confirmed_task(snapshot, out, plan, progress.part(0, 0.05), executor, must_be_free=True)
    choice = choose(task.snapshot, task.recipe, progress.part(0.05, 0.1), records, groups, executor)
    written = 0.6 if is_remote(out) else 1
    with Uploading(progress.part(written, 1)) if is_remote(out) else Staging() as staging:
        return _Run(task, staging, executor or Threads()).carry_out(choice, progress.part(0.1, written))


def quickest_executor(snapshot: Snapshot, plan: Plan) -> Executor:
    """Processes, where rewriting repays their start. A script that uses them must guard its `__main__`."""
    is_large = snapshot.dataset.size > _WORTH_PROCESSES and cores() > 1
    can_reopen = all(source.is_unchanged() for source in snapshot.dataset.sources)
    return Processes() if is_large and can_reopen and Recipe.of(snapshot, plan).rewrites else Threads()


class _Run:
    def __init__(self, task: Task, staging: Staging, executor: Executor) -> None:
        self._task = task
        self._plan = task.plan
        self._staging = staging
        self._executor = executor
        self._staged: dict[Path, Path] = {}
        rewriter = Rewriter(task.recipe)
        self._layout = rewriter.layout
        self._tally = Tally(class_names=rewriter.tally.class_names)

    def carry_out(self, choice: Choice, progress: Progress) -> Report:
        task = self._task
        unread = unread_parts(task.snapshot.dataset)
        if unread and task.form and not self._plan.allow_loss:
            raise LossRefused(
                f"Curator cannot copy {unread[0]}. To export only the records, allow the loss.",
                remedy=Remedy.ALLOW_LOSS,
            )
        if task.spools:
            middle = 0.8 if task.recipe.rewrites else 0.45
            contents = self._spooled(choice, progress.part(0, middle))
        else:
            middle = 0
            contents = self._copied(choice)
        notes = task.remarks(choice, self._tally)
        label_map = sidecars.label_map(task.out, task.recipe, self._tally.class_names if task.form else {})
        differing = [path for path, data in label_map.items() if not _holds(path, data)]
        task.destination.require_free([*task.targets(contents), *differing], self._plan.overwrite)
        writing = progress.part(middle, 0.95)
        if task.form:
            counts = self._write_shards(contents, task.form, writing)
        else:
            decoder = Decoder(task.recipe, self._layout, self._tally)
            notes += self._write_decoded(contents, decoder, writing)
            counts = {task.out: decoder.count}
        self._write_companions(counts, label_map, progress.part(0.95, 1))
        progress.check()
        self._commit()
        notes += self._tally.omissions()
        notes += [f"The class names are in {path}." for path in label_map]
        return Report(counts, (*notes, *(f"Lost: {loss}." for loss in (*unread, *self._tally.losses()))))

    def _copied(self, choice: Choice) -> dict[Shard, Content]:
        task = self._task
        dataset = task.snapshot.dataset
        ranges = ranges_of(dataset, max(1, *(source.size for source in dataset.sources)))
        shards = task.shards(places_of(choice.numbers, NO_INTS, choice.splits, self._plan))
        return {
            shard: Copied(self._pieces(ranges, choice.numbers[shard.rows]), task.keeps_keys)
            for shard in shards
        }

    def _pieces(self, ranges: list[Range], numbers: Ints) -> list[Piece]:
        return pieces_of(self._task.snapshot, ranges, numbers, self._plan.skip_damaged)

    def _spooled(self, choice: Choice, progress: Progress) -> dict[Shard, Content]:
        task = self._task
        dataset = task.snapshot.dataset
        folder = self._staging.scratch(task.out)
        share = RANGE_BYTES
        if task.recipe.rewrites:  # That is slow, so even a small dataset is divided among the workers.
            share = dataset.size // _RANGES
        ranges = ranges_of(dataset, min(max(share, _SMALLEST_RANGE), RANGE_BYTES))
        with_keys = task.form is None or task.form.container == "lmdb"
        jobs = []
        for at, piece in enumerate(self._pieces(ranges, choice.numbers)):
            splits = choice.splits[np.searchsorted(choice.numbers, piece.numbers[0]) :][: len(piece.numbers)]
            jobs.append(SpoolJob(piece, splits, task.recipe, with_keys, folder / str(at)))
        spools = self._executor.map(spool, jobs, progress)
        for each in spools:
            self._tally.add(each.tally)
        whole = Gathered.of(spools, task.keeps_keys)
        places = np.concatenate([NO_INTS, *(each.places for each in spools)])
        return {shard: whole.taken(shard.rows) for shard in task.shards(places, whole.sizes)}

    def _write_shards(
        self, contents: Mapping[Shard, Content], form: Form, progress: Progress
    ) -> dict[Path, int]:
        jobs = [
            ShardJob(content, form, self._stage(shard.path), shard.path)
            for shard, content in contents.items()
        ]
        counts = {}
        for job, (path, count) in zip(jobs, self._executor.map(write_shard, jobs, progress), strict=True):
            with explaining(f"write {job.name}"):
                path.replace(job.path)
            counts[job.name] = count
        for job in jobs if form.container == "lmdb" else ():
            self._staging.reset_lock(lock_file(job.name))
        return counts

    def _write_decoded(
        self, contents: Mapping[Shard, Content], decoder: Decoder, progress: Progress
    ) -> list[str]:
        """A format that holds no records takes all splits in one go. Returns what it left out."""
        task = self._task
        if task.set_format:
            splits = {}
            for at, (shard, content) in enumerate(contents.items()):
                part = progress.part(at / len(contents), (at + 1) / len(contents))
                splits[shard.split] = decoder.items(content, part, need_images=task.set_format.is_folder)
            with explaining(f"write {task.out}"):
                return task.set_format.write(self._stage(task.out), splits, self._layout)
        (content,) = contents.values()
        if self._plan.format == "mean":
            mean = arrays.mean_blob(decoder.images(content, progress), self._plan.dialect or "bvlc")
            self._write(task.out, mean)
            return []
        blob, lost = arrays.only_blob(item.frame.whole for item in decoder.items(content, progress))
        if lost and not self._plan.allow_loss:
            raise LossRefused(
                f"A .npy file holds one array, and {task.recipe.name} has {len(lost) + 1:,}. "
                "To keep only the first, allow the loss.",
                remedy=Remedy.ALLOW_LOSS,
            )
        self._write(task.out, arrays.npy_file(blob))
        return [f"Lost: {loss}." for loss in lost]

    def _write_companions(
        self, counts: dict[Path, int], label_map: dict[Path, bytes], progress: Progress
    ) -> None:
        task = self._task
        for path, part in progress.part(0, 0.3).parts(list(counts) if self._plan.index_files else []):
            self._write(sidecars.index_path(path), sidecars.index_of(self._staged[path], part))
        for path, data in label_map.items():
            if not (_holds(path, data) and path in task.destination.inputs):
                self._write(path, data)
        if self._plan.manifest:
            files = {path.relative_to(task.out.parent).as_posix(): now for path, now in self._files().items()}
            data = sidecars.manifest(task.snapshot, self._plan, counts, files, progress.part(0.3, 1))
            self._write(sidecars.manifest_path(task.out), data)

    def _commit(self) -> None:
        destination = self._task.destination
        files = self._files()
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

    def _files(self) -> dict[Path, Path]:
        """Where each staged file is going, and where it is now."""
        return {
            target / file.relative_to(staged): file
            for target, staged in self._staged.items()
            for file in files_under(staged)
        }


def _holds(path: Path, data: bytes) -> bool:
    with explaining(f"read {path}"):
        return path.is_file() and path.read_bytes() == data
