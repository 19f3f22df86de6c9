"""A plan as it applies to one snapshot and one destination. Previewing and exporting both begin here."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from curator.arrays import NO_INTS, Ints
from curator.containers import container_of
from curator.dataset.joining import require_all_alike
from curator.dataset.ranges import index_dataset
from curator.dataset.splits import SPLIT, split_of_source
from curator.document import Snapshot
from curator.document.confirmation import confirmed, with_layout
from curator.errors import CuratorError, Note, Remedy
from curator.exchange import WRITERS
from curator.export import sidecars
from curator.export.destination import Destination
from curator.export.formats import form_for
from curator.export.ordering.choice import ChosenRecords, KeptSplits
from curator.export.ordering.sharding import Shard, cut_into_shards
from curator.export.plan import Plan
from curator.export.transforms import RewriteSpec, RewriteStats
from curator.export.transforms.features import matches
from curator.export.transforms.mtcnn import unmet_ratios
from curator.export.validation import check_for_dataset, check_plan
from curator.jobs import Progress
from curator.jobs.executors import Executor, Processes
from curator.layouts.background import misnamed_background, reserves_class_0
from curator.layouts.skeletons import is_built_in, skeletons_in
from curator.layouts.stated_skeletons import mirror_warning


class ResolvedPlan:
    """A plan that has been checked against a snapshot and a destination.

    Making one reads no records, and raises if the plan makes no sense for them.
    """

    def __init__(
        self, snapshot: Snapshot, out: Path, plan: Plan, kept_splits: KeptSplits | None = None
    ) -> None:
        check_plan(plan)
        self.asked = plan
        self.kept_splits = kept_splits
        if kept_splits:
            plan = replace(plan, split=kept_splits.sizes, keep_splits=None)
        self.snapshot = snapshot
        self.out = out
        self.plan = plan
        """As it was asked for, but with any splits that are kept as its `split`."""
        self.spec = RewriteSpec.of(snapshot, plan)
        self.form = form_for(snapshot.dataset, self.spec)
        check_for_dataset(self.spec, self.form)
        self.set_format = WRITERS.get(plan.format or "")
        self.destination = Destination(snapshot, out, self.writes_folder)

    def require_free(self) -> None:
        """Refuse to overwrite before any work is done, if the files' names are known already."""
        if not (self.plan.shard_size or self.plan.keep_splits):
            self.destination.require_free(self.targets(self.shards(NO_INTS)), self.plan.overwrite)

    @property
    def may_keep_splits(self) -> bool:
        """Whether the dataset's own splits are written, if it has any."""
        if self.asked.keep_splits is not None:
            return self.asked.keep_splits
        return not self.asked.split and self.writes_folder

    @property
    def writes_folder(self) -> bool:
        """Whether the target is a folder of images with their annotation."""
        return self.set_format is not None and self.set_format.is_folder

    @property
    def spools(self) -> bool:
        """Whether the records pass through working files, which take as much room as they do."""
        return self.spec.rewrites or self.plan.shuffle or self.plan.shard_size is not None

    @property
    def keeps_keys(self) -> bool:
        """Whether database keys stay as they are, and are not numbered afresh."""
        is_renumbered = self.plan.shuffle or self.spec.multiplies or self.spec.target
        return len(self.snapshot.dataset.sources) == 1 and not is_renumbered

    def shards(self, sort_keys: Ints, sizes: Ints | None = None) -> list[Shard]:
        """Cut the records into shards. For a format that holds no records, a "shard" is a whole split."""
        shards = cut_into_shards(self.out, sort_keys, sizes, self.plan)
        return shards if self.form else [Shard(self.out, shard.split, shard.rows) for shard in shards]

    def targets(self, shards: Collection[Shard]) -> list[Path]:
        """All that will be written, but for the label map."""
        paths = list(dict.fromkeys(shard.path for shard in shards))
        indexes = [sidecars.index_path(path) for path in paths if self.plan.index_files]
        manifests = [sidecars.manifest_path(self.out)] if self.plan.manifest else []
        return [*paths, *sidecars.shard_lists(self.out, self.form, shards), *indexes, *manifests]

    def notes(self, chosen: ChosenRecords, stats: RewriteStats) -> list[str]:
        """What the user should know once every record has been seen, such as names that matched nothing."""
        plan = self.plan
        notes = [*self.snapshot.layout.gaps, *chosen.notes]
        if not len(chosen.numbers):
            return [*notes, "No record was chosen."]
        for pattern in (*plan.keep_features, *plan.drop_features, *plan.rename_features):
            if not any(matches(name, [pattern]) for name in stats.feature_names):
                if pattern in plan.keep_features:
                    raise CuratorError(f"No record of {self.spec.name} has the feature “{pattern}” to keep.")
                notes.append(f"No record has the feature “{pattern}”.")
        notes += [
            f"No record has the class “{old}”." for old in plan.remap_classes if old not in stats.remapped
        ]
        if plan.mirror and (warning := mirror_warning(self.spec.layout.landmarks)):
            notes.append(warning)
        if plan.changes_classes and self.spec.layout.masks.classes:
            follow = self.spec.layout.mask_has_object_classes
            notes.append(f"The class masks {'get the new ids too' if follow else 'keep their old values'}.")
        if self.form and not self.spec.rewrites and (note := container_of(self.form).rewriting_note):
            notes.append(note)
        notes += self._skeleton_notes()
        notes += self._crop_notes()
        notes += self._split_notes(chosen)
        if plan.write_label_map and not stats.class_names:
            notes.append("No class has a name, so there is no label map.")
        notes += unmet_ratios(plan.mtcnn_ratios, stats.mtcnn_crops)
        return [*notes, *self._background_notes(stats.class_names)]

    def _split_notes(self, chosen: ChosenRecords) -> list[str]:
        """Say that a whole set's splits are merged unasked, or that one for validation is not marked so."""
        is_whole = len(chosen.numbers) == len(self.snapshot) - len(self.snapshot.dropped)
        merges = self.form is not None and not self.plan.split and self.asked.keep_splits is None
        if is_whole and merges and self.spec.is_imported and SPLIT in self.snapshot.dataset.sample().kinds:
            return ["The set's splits are written together. To train on one, keep the splits."]
        split = split_of_source(self.snapshot.dataset.sources[0])
        is_held_out = split.name and not split.is_guessed and not split.name.lower().startswith("train")
        if is_held_out and self.may_keep_splits and not self.kept_splits:
            return [f"The only split, “{split.name}”, is not named in the export unless splits are kept."]
        return []

    def _skeleton_notes(self) -> list[str]:
        """Say that a set will name its points by a guess, or that a copy will not define the skeleton."""
        spec = self.spec.layout.landmarks
        if spec and spec.is_skeleton_guessed and self.writes_folder and self.plan.format != "folders":
            return [f"The points are named as in “{spec.skeleton}”, which is a guess from their number."]
        own = [each for each in skeletons_in(spec) if not is_built_in(each)]
        is_copy = self.form is not None and not self.spec.rewrites
        if spec and own and is_copy and not spec.stated:
            return [f"The records are copied as they are, so your skeleton “{own[0].name}” is not added."]
        return []

    def _crop_notes(self) -> list[str]:
        """Say that a layout for crops does not by itself cut any out of photos."""
        target = self.spec.target
        source = self.snapshot.layout
        has_photos = source.boxes is not None and not source.holds_crops
        is_cut = self.plan.mtcnn_crops or self.plan.crop_objects
        if not (target and target.holds_crops and has_photos) or is_cut:
            return []
        text = "Each whole photo is stored as one crop. For training, cut crops around the faces instead."
        return [Note(text, Remedy.MTCNN_CROPS)]

    def _background_notes(self, class_names: dict[int, str]) -> list[str]:
        """A warning if a real class has the id that the target keeps for the background."""
        layout = self.spec.target or self.spec.layout
        if self.plan.mtcnn_crops or not (self.form and reserves_class_0(layout)):
            return []
        name = misnamed_background(layout, class_names)
        if not name:
            return []
        text = (
            f"“{name}” has id 0, which the Object Detection API and SSD keep for the background. "
            "They will refuse it or not learn it. Renumber the classes, or give it another id."
        )
        return [Note(text, Remedy.RENUMBER_CLASSES)]


def resolve_plan(
    snapshot: Snapshot,
    out: Path,
    plan: Plan,
    progress: Progress,
    executor: Executor | None,
    must_be_free: bool = False,
    records: Ints | None = None,
) -> ResolvedPlan:
    """Resolve a plan, first confirming the layout against every record if the plan depends on it."""
    check_plan(plan)
    early = None
    with suppress(CuratorError):  # What the plan misses, such as boxes, may begin in later records.
        early = ResolvedPlan(snapshot, out, plan)
    if early and must_be_free:
        early.require_free()
    scanner = None if isinstance(executor, Processes) else executor
    if early is None or _depends_on_layout(early):
        snapshot = confirmed(snapshot, progress, scanner)
    elif len(snapshot.dataset.sources) > 1:
        index_dataset(snapshot.dataset, progress.part(0, 0.8), scanner)
        layout = require_all_alike(snapshot.dataset, snapshot.layout, progress=progress.part(0.8, 1))
        snapshot = with_layout(snapshot, layout)
    resolved = early if early and early.snapshot is snapshot else ResolvedPlan(snapshot, out, plan)
    resolved = _with_splits_and_classes(resolved, records, progress.part(1, 1), scanner)
    _widen_grey_among_colour(resolved, progress.part(1, 1), scanner)
    if must_be_free and resolved is not early:
        resolved.require_free()
    return resolved


def _with_splits_and_classes(
    resolved: ResolvedPlan, records: Ints | None, progress: Progress, executor: Executor | None
) -> ResolvedPlan:
    """Settle what depends on the records' own splits and classes. They are scanned only if it matters."""
    plan = resolved.plan
    snapshot = resolved.snapshot
    may_state_split = SPLIT in snapshot.dataset.sample().kinds or len(snapshot.changed) > 0
    may_replace_split = bool(plan.split) and may_state_split and not resolved.writes_folder
    if not (resolved.may_keep_splits or may_replace_split or plan.renumber_classes):
        return resolved
    from curator.document.query import query_for  # DuckDB and Arrow are slow to load.
    from curator.export.ordering.kept_splits import find_kept_splits
    from curator.export.renumbering import find_new_ids

    query = query_for(snapshot, progress, executor)
    kept = find_kept_splits(query, plan, records) if resolved.may_keep_splits else None
    settled = ResolvedPlan(snapshot, resolved.out, plan, kept)
    settled.spec = replace(
        settled.spec,
        new_ids=find_new_ids(query, settled.spec) if plan.renumber_classes else {},
        replaces_split=may_replace_split and SPLIT in query.current().feature_counts,
    )
    return settled


def _widen_grey_among_colour(resolved: ResolvedPlan, progress: Progress, executor: Executor | None) -> None:
    """Give grey images three channels, if they must share one array with coloured ones."""
    target = resolved.spec.target
    if not (target and target.image.is_array_row and resolved.snapshot.layout.has_image):
        return
    from curator.document.query import query_for

    if 3 in query_for(resolved.snapshot, progress, executor).counts("channels"):
        coloured = replace(target, image=replace(target.image, channels=3))
        resolved.spec = replace(resolved.spec, target=coloured)


def _depends_on_layout(resolved: ResolvedPlan) -> bool:
    plan = resolved.plan
    spec = resolved.spec
    converts = spec.target or plan.format not in (None, resolved.snapshot.dataset.container.format_name)
    chooses = plan.where or plan.samples or plan.stratify or plan.group_duplicates
    reads_classes = plan.changes_classes or plan.keep_splits or plan.write_label_map
    return bool(converts or chooses or reads_classes or spec.changes_pixels or plan.polygons_to_masks)
