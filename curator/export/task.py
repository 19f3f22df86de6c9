"""A plan as it applies to one snapshot and one destination. Previewing and exporting both begin here."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from curator.arrays import NO_INTS, Ints
from curator.dataset.joining import require_all_alike
from curator.dataset.ranges import index_dataset
from curator.document import Snapshot
from curator.document.confirmation import confirmed, with_layout
from curator.errors import CuratorError, Note, Remedy
from curator.exchange import WRITERS
from curator.export import sidecars
from curator.export.destination import Destination
from curator.export.formats import form_for
from curator.export.ordering.choice import Choice
from curator.export.ordering.sharding import Shard, shards_of
from curator.export.plan import Plan
from curator.export.transforms import Recipe, Tally
from curator.export.transforms.features import matches
from curator.export.validation import check_plan, check_recipe
from curator.jobs import Progress
from curator.jobs.executors import Executor, Processes
from curator.layouts.background import misnamed_background, reserves_class_0


class Task:
    """Making one reads nothing, and raises if the plan makes no sense for the snapshot."""

    def __init__(self, snapshot: Snapshot, out: Path, plan: Plan) -> None:
        check_plan(plan)
        self.snapshot = snapshot
        self.out = out
        self.plan = plan
        self.recipe = Recipe.of(snapshot, plan)
        self.form = form_for(snapshot.dataset, self.recipe)
        check_recipe(self.recipe, self.form)
        self.set_format = WRITERS.get(plan.format or "")
        self.destination = Destination(snapshot, out, bool(self.set_format and self.set_format.is_folder))

    def require_free(self) -> None:
        """Where the names are known beforehand, a refusal to overwrite need not wait for the work."""
        if not self.plan.shard_size:
            self.destination.require_free(self.targets(self.shards(NO_INTS)), self.plan.overwrite)

    @property
    def spools(self) -> bool:
        """Whether the records pass through working files, which take as much room as they do."""
        return self.recipe.rewrites or self.plan.shuffle or self.plan.shard_size is not None

    @property
    def keeps_keys(self) -> bool:
        is_renumbered = self.plan.shuffle or self.recipe.multiplies or self.recipe.target
        return len(self.snapshot.dataset.sources) == 1 and not is_renumbered

    def shards(self, places: Ints, sizes: Ints | None = None) -> list[Shard]:
        """For a format that holds no records, a "shard" is a whole split."""
        shards = shards_of(self.out, places, sizes, self.plan)
        return shards if self.form else [Shard(self.out, shard.split, shard.rows) for shard in shards]

    def targets(self, shards: Iterable[Shard]) -> list[Path]:
        """All that will be written, but for the label map."""
        paths = list(dict.fromkeys(shard.path for shard in shards))
        indexes = [sidecars.index_path(path) for path in paths if self.plan.index_files]
        manifests = [sidecars.manifest_path(self.out)] if self.plan.manifest else []
        return [*paths, *indexes, *manifests]

    def remarks(self, choice: Choice, tally: Tally) -> list[str]:
        """What the user should know once every record has been seen. Names that met nothing may be slips."""
        plan = self.plan
        notes = [*self.snapshot.layout.gaps, *choice.notes]
        if not len(choice.numbers):
            return [*notes, "No record was chosen."]
        for pattern in (*plan.keep_features, *plan.drop_features, *plan.rename_features):
            if not any(matches(name, [pattern]) for name in tally.feature_names):
                if pattern in plan.keep_features:
                    raise CuratorError(
                        f"No record of {self.recipe.name} has the feature “{pattern}” to keep."
                    )
                notes.append(f"No record has the feature “{pattern}”.")
        notes += [
            f"No record has the class “{old}”." for old in plan.remap_classes if old not in tally.remapped
        ]
        if plan.write_label_map and not tally.class_names:
            notes.append("No class has a name, so there is no label map.")
        layout = self.recipe.target or self.recipe.layout
        if (
            self.form
            and reserves_class_0(layout)
            and (name := misnamed_background(layout, tally.class_names))
        ):
            notes.append(
                Note(
                    f"“{name}” has id 0, which the Object Detection API and SSD keep for the background. "
                    "They will refuse it or not learn it. Give it another id.",
                    Remedy.REMAP_CLASSES,
                )
            )
        return notes


def confirmed_task(
    snapshot: Snapshot,
    out: Path,
    plan: Plan,
    progress: Progress,
    executor: Executor | None,
    must_be_free: bool = False,
) -> Task:
    """The task, with a layout that holds for every record if the plan depends on the layout."""
    check_plan(plan)
    early = None
    with suppress(CuratorError):  # What the plan misses, such as boxes, may begin in later records.
        early = Task(snapshot, out, plan)
    if early and must_be_free:
        early.require_free()
    scanner = None if isinstance(executor, Processes) else executor
    if early is None or _depends_on_layout(early):
        snapshot = confirmed(snapshot, progress, scanner)
    elif len(snapshot.dataset.sources) > 1:
        index_dataset(snapshot.dataset, progress.part(0, 0.8), scanner)
        layout = require_all_alike(snapshot.dataset, snapshot.layout, progress=progress.part(0.8, 1))
        snapshot = with_layout(snapshot, layout)
    if early and early.snapshot is snapshot:
        return early
    task = Task(snapshot, out, plan)
    if must_be_free:
        task.require_free()
    return task


def _depends_on_layout(task: Task) -> bool:
    plan = task.plan
    recipe = task.recipe
    converts = recipe.target or plan.format not in (None, task.snapshot.dataset.form.container)
    chooses = plan.where or plan.samples or plan.stratify or plan.group_duplicates
    reads_classes = plan.remap_classes or plan.write_label_map
    return bool(converts or chooses or reads_classes or recipe.changes_pixels)
