"""The Python API: the window's own functions behind a sequence of records. It imports no Qt."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from curator import schema
from curator.arrays import Array, Ints, Pixels
from curator.batch.jobs import ExportJob, plan_jobs
from curator.batch.queue import ALL, QueuedDataset, Scope
from curator.charts import Chart, Measure, feature_charts, layout_charts
from curator.containers import Revision
from curator.dataset.confirming import is_in_doubt
from curator.dataset.splits import SPLIT, split_of_record
from curator.document import (
    Document,
    Drop,
    Edit,
    Operation,
    Recovery,
    SetFeatures,
    Step,
    bulk_changes,
    bulk_edits,
)
from curator.document.class_renaming import rename_class
from curator.document.edits_file import read_edits
from curator.document.history import History
from curator.document.review import read_review, take_review
from curator.errors import CuratorError, Remedy, explain, naming
from curator.export import Plan, Report, handover
from curator.jobs import SILENT
from curator.layouts import Annotation, Editor, Frame, Label, Layout
from curator.layouts.class_edits import label_changes
from curator.messages import Feature, Kind
from curator.messages.values import from_json
from curator.opening import open_document
from curator.remote import locate
from curator.save.in_place import save

if TYPE_CHECKING:
    from curator.audit import Finding
    from curator.compare.report import Diff
    from curator.document import Snapshot
    from curator.document.query import Query
    from curator.models.runner import Runner
    from curator.predictions.evaluation import Evaluation

PathLike = str | Path
KEYWORDS = {
    Remedy.ALLOW_LOSS: "allow_loss=True",
    Remedy.ALLOW_REENCODING: "allow_loss=True",
    Remedy.OVERWRITE: "overwrite=True",
    Remedy.SKIP_DAMAGED: "skip_damaged=True",
    Remedy.SKIP_UNMATCHED: "skip_unmatched=True",
    Remedy.REVIEW: "Records.import_review",
    Remedy.SPLIT: "split=",
    Remedy.RESIZE: 'resize="WIDTHxHEIGHT"',
    Remedy.RENUMBER_CLASSES: "renumber_classes=True or remap_classes=",
    Remedy.CONVERT_LAYOUT: "to_layout=",
    Remedy.WRITE_DATUMS: 'format="lmdb"',
    Remedy.MAKE_SOURCES_ALIKE: "to_layout=, resize=, remap_classes=",
    Remedy.CHOOSE_LAYOUT: "layout= in curator.open",
    Remedy.LABEL_MAP: "label_map= in curator.open",
    Remedy.IMAGE_FOLDER: "image.root of layout= in curator.open",
    Remedy.SCHEMA: "proto= in curator.open",
    Remedy.EDIT_FEATURE: "Records.set",
    Remedy.PAIR_CLASSES: "classes=",
    Remedy.ALLOW_DOWNLOAD: "download=True",
    Remedy.START_FORMAT: "start_format=",
    Remedy.YOLO_LINES: "yolo_lines= in curator.open",
}


@contextmanager
def _naming_keywords() -> Iterator[None]:
    """Add the keyword for its remedy to a refusal, unless a call further in has done so."""
    try:
        yield
    except CuratorError as error:
        if error.remedy in KEYWORDS and KEYWORDS[error.remedy] not in str(error):
            error.args = (explain(error, KEYWORDS),)
        raise


def _run_export(job: ExportJob) -> Report:
    report = job.run()
    return replace(report, notes=tuple(explain(note, KEYWORDS) for note in report.notes))


def _running(model: PathLike, may_download: bool, scheduler: str | None) -> AbstractContextManager[Runner]:
    from curator.jobs.cluster import cluster_at
    from curator.models.runner import running

    def ask(download: str) -> None:
        if not may_download:
            raise CuratorError(f"{download} Allow the download.", remedy=Remedy.ALLOW_DOWNLOAD)

    return running(str(model), ask, cluster_at(scheduler))


@dataclass(frozen=True)
class Item:
    """One record, with the edits made so far."""

    number: int
    frame: Frame
    dropped: bool
    note: str = ""
    split: str | None = None
    """The one that it states, or else what the name of its file or folder suggests."""

    @property
    def features(self) -> dict[str, Array]:
        """A copy of each feature's values, by name."""
        return {name: feature.values.copy() for name, feature in self.frame.whole.items()}

    @property
    @_naming_keywords()
    def image(self) -> Pixels:
        """The pixels as displayed: height × width × 3 bytes of RGB, or × 1 of grey."""
        return self.frame.image.pixels().copy()

    @property
    def annotation(self) -> Annotation:
        """The boxes, classes and landmarks, in pixels."""
        return self.frame.annotation

    @property
    def label(self) -> Label | None:
        """The class of the whole record, if the layout has one."""
        return self.annotation.label

    @property
    def frames(self) -> list[Frame]:
        """Every image of a sequence. `image` and `annotation` are those of the first."""
        return list(self.frame.every())


class _Shared:
    """What a dataset and its filtered views have in common. It can be sent to a worker process."""

    def __init__(
        self,
        paths: Sequence[PathLike],
        layout: Any,
        label_map: Path | None,
        proto: Path | None,
        yolo_lines: str | None,
    ) -> None:
        self.document: Document = open_document(paths, layout, label_map, proto, yolo_lines=yolo_lines)
        self.document.dataset.index()
        self.label_map = label_map
        self.proto = proto
        self.is_confirmed = False
        self.renumberings = 0
        """How many saves have dropped records. Each outdates the numbers that filters hold."""

    @_naming_keywords()
    def confirm_layout(self) -> None:
        """Confirm or widen the layout against every record. Only the first call scans them."""
        if not self.is_confirmed:
            self.document.confirm_layout()
            self.is_confirmed = True

    def __reduce__(self) -> tuple[Any, ...]:
        self.confirm_layout()
        document = self.document
        label_map = self.label_map if document.imported else None  # It numbers a set's classes.
        yolo_lines = document.imported.yolo_lines if document.imported else None
        paths = document.dataset.named_paths
        reopen = partial(_Shared, paths, document.layout, label_map, self.proto, yolo_lines)
        revisions = [source.revisions() for source in document.dataset.sources]
        return reopen, (), (revisions, document.history, self.renumberings)

    def __setstate__(self, state: tuple[list[tuple[Revision, ...]], History, int]) -> None:
        revisions, history, self.renumberings = state
        self.is_confirmed = True
        sources = self.document.dataset.sources
        if not all(source.holds(earlier) for source, earlier in zip(sources, revisions, strict=True)):
            raise CuratorError(f"{self.document.dataset.name} has changed since it was opened.")
        self.document.restore(Recovery(history, sources_changed=False))


class Records:
    """A dataset, or some of its records. Dropped records keep their place until `save`."""

    def __init__(self, shared: _Shared, numbers: Ints | None = None) -> None:
        self._shared = shared
        self._numbers = numbers
        self._renumberings = shared.renumberings

    @property
    def layout(self) -> Layout:
        """The layout in use. The first use scans all the records, to confirm it."""
        self._shared.confirm_layout()
        return self._shared.document.layout

    @property
    def numbers(self) -> Ints:
        """Each record's number in the whole dataset."""
        return np.arange(len(self)) if self._chosen is None else self._chosen.copy()

    def __len__(self) -> int:
        return len(self._shared.document.snapshot if self._chosen is None else self._chosen)

    def __getitem__(self, index: SupportsIndex) -> Item:
        number = self._number(index)
        document = self._shared.document
        if not self._shared.is_confirmed and is_in_doubt(document.dataset, document.layout, number):
            self._shared.confirm_layout()
        snapshot = document.snapshot
        frame = snapshot.frame(number)
        split = split_of_record(frame.whole, snapshot.locate(number)[0])
        return Item(number, frame, snapshot.is_dropped(number), document.notes.get(number, ""), split.name)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        document = self._shared.document
        return f"<{len(self):,} records of {document.dataset.name}, layout {document.layout.name}>"

    @_naming_keywords()
    def filter(self, where: str = "", order_by: str | None = None, descending: bool = False) -> Records:
        """Return those of these records that meet an SQL condition."""
        from curator.document.query import query_for

        shared = self._shared
        query = query_for(shared.document.snapshot)
        shared.document.adopt_layout(query.snapshot.layout)
        found = query.select(where, order_by, descending)
        own = self._chosen
        if own is not None:
            found = found[np.isin(found, own)] if order_by else own[np.isin(own, found)]
        return Records(shared, found)

    def take(self, indices: ArrayLike) -> Records:
        """Return the records at these positions."""
        return Records(self._shared, self.numbers[np.atleast_1d(np.asarray(indices, np.int64))])

    @contextmanager
    def edit(self, index: SupportsIndex, frame: int = 0) -> Iterator[Editor]:
        """Change one record's objects, in pixels. The block is one undo step, and an exception voids it."""
        number = self._number(index)
        document = self._shared.document
        self._shared.confirm_layout()
        editor = Editor(document.snapshot.frame(number, frame))
        with _naming_keywords():
            yield editor
        if changes := editor.changes:
            record = document.snapshot.record(number)  # The block may have edited it in other ways.
            document.apply(Edit("Edit objects", (Step.changing(number, record, changes),)))

    def set(self, feature: str, values: Any) -> None:
        """Give all of these records the same values, checked against the feature's kind. None removes it."""
        old = self[0].frame.whole.get(feature) if len(self) else None
        with naming(feature):
            new = None if values is None else _feature_from(values, old)
        self._apply(f"Set {feature}", SetFeatures({feature: new}))

    def relabel(self, label: Label) -> None:
        """Give all of these records one label, by id or by name."""
        kinds: dict[str, Feature] = dict(self[0].frame.whole) if len(self) else {}
        self._apply("Relabel", SetFeatures(label_changes(self.layout, kinds, label)))

    def move_to_split(self, name: str) -> None:
        """Put all of these records in one split, old or new."""
        self.set(SPLIT, name)

    @_naming_keywords()
    def merge_classes(self, old: Label, new: Label) -> int:
        """Give these records' boxes of the class `old` the class `new`. Returns how many records changed.

        Each class is an id or a name. Where boxes have no classes, the records' labels are merged.
        """
        merge = bulk_edits.merge_classes if self.layout.has_box_classes else bulk_edits.merge_labels
        document = self._shared.document
        edit = merge("Merge classes", document.snapshot, old, new, within=self._chosen)
        document.apply(edit)
        return len(edit.records)

    @_naming_keywords()
    def rename_class(self, old: Label, name: str) -> int:
        """Rename a class, given by id or name, in the whole dataset. Returns how many records changed.

        Saving writes the name to the label map too. Where boxes have no classes, a label is renamed.
        """
        self._shared.confirm_layout()
        document = self._shared.document
        edit = rename_class(document.snapshot, old, name, of_labels=not self.layout.has_box_classes)
        document.apply(edit)
        return len(edit.records)

    def scale_boxes(self, x: float, y: float | None = None, **options: Any) -> int:
        """Multiply the sides of each box. Like every bulk change, it returns how many records changed."""
        return self._change(bulk_changes.ScaleBoxes(x, x if y is None else y, **options))

    def shift_boxes(self, x: float, y: float, **options: Any) -> int:
        """Move each box right and down, by pixels."""
        return self._change(bulk_changes.ShiftBoxes(x, y, **options))

    def pad_boxes(self, x: float, y: float | None = None, **options: Any) -> int:
        """Move the edges of each box outwards, by pixels."""
        return self._change(bulk_changes.PadBoxes(x, x if y is None else y, **options))

    def square_boxes(self, **options: Any) -> int:
        """Make each box square, about its centre."""
        return self._change(bulk_changes.SquareBoxes(**options))

    def swap_xy(self, boxes: bool = True, landmarks: bool = True) -> int:
        """Exchange the stored x and y values."""
        return self._change(bulk_changes.SwapXY(boxes, landmarks))

    def reorder_points(self, order: str | Iterable[int | str], skeleton: str | None = None) -> int:
        """Keep these landmarks in this order, such as `[1, 0, 2]` or `"mean(36-41), 30"`."""
        text = order if isinstance(order, str) else ",".join(map(str, order))
        return self._change(bulk_changes.ReorderPoints(text, skeleton))

    def swap_red_blue(self, allow_loss: bool = False) -> int:
        """Exchange red and blue in each image. A JPEG is encoded again, which is a loss."""
        return self._change(bulk_changes.SwapRedBlue(allow_loss))

    def set_from(self, feature: str, expression: str) -> int:
        """Give a feature each record's value of an SQL expression."""
        return self._change(bulk_changes.SetFromExpression(feature, expression))

    @_naming_keywords()
    def add(self, what: Records | PathLike | Sequence[PathLike], allow_loss: bool = False) -> list[str]:
        """Add photos, folders of them or other records to the end of the whole dataset, as one undo step.

        They are converted to its layout. Returns what that lost and guessed.
        """
        from curator.adding import add_records
        from curator.filling import add_paths

        self._shared.confirm_layout()
        document = self._shared.document
        if isinstance(what, Records):
            other = what._shared.document.snapshot
            addition = add_records(document.snapshot, other, np.setdiff1d(what.numbers, other.dropped))
        else:
            addition = add_paths(document.snapshot, [what] if isinstance(what, str | Path) else what)
        if not allow_loss:
            addition.require_lossless()
        document.apply(addition.edit)
        return addition.notes

    @_naming_keywords()
    def remove_source(self, path: PathLike) -> None:
        """Go on without one of the dataset's files, and without its unsaved edits. The file stays."""
        document = self._shared.document
        paths = [each.resolve() for each in document.dataset.paths]
        wanted = locate(path).resolve()
        if wanted not in paths:
            raise CuratorError(f"{path} is not a source of {document.dataset.name}.")
        document.remove_source(paths.index(wanted))
        self._shared.renumberings += 1

    def drop(self) -> None:
        """Leave these records out of the next save or export."""
        self._apply("Drop", Drop())

    def tag(self, name: str, on: bool = True) -> None:
        """Put a tag on these records, or take it off. The tag "reviewed" marks them as reviewed."""
        self._shared.document.mark(name, self.numbers, on)
        self._shared.document.share_marks()

    def set_note(self, text: str) -> None:
        """Give these records a note. An empty one removes theirs."""
        self._shared.document.set_note(self.numbers, text)
        self._shared.document.share_marks()

    def export_edits(self, path: PathLike) -> None:
        """Write the whole dataset's unsaved edits as an edits file."""
        handover.export_edits(Path(path), self._shared.document.snapshot)

    @_naming_keywords()
    def apply_edits(self, path: PathLike, skip_unmatched: bool = False) -> list[str]:
        """Make the edits of an edits file, as one undo step. Returns remarks on what did not match."""
        document = self._shared.document
        remarks: list[str] = []
        edit = read_edits(
            Path(path), document.snapshot, SILENT, lambda: self.layout, skip_unmatched, remarks.append
        )
        document.apply(edit)
        document.note_inputs(path)
        return remarks

    def export_review(self, path: PathLike) -> None:
        """Write the whole dataset's unsaved edits, tags, notes and layout as a review file."""
        self._shared.confirm_layout()
        document = self._shared.document
        handover.export_review(Path(path), document.snapshot, document.marks)

    @_naming_keywords()
    def import_review(self, path: PathLike, skip_unmatched: bool = False) -> list[str]:
        """Take a review's edits, tags, notes and layout. Returns remarks on what did not match."""
        self._shared.confirm_layout()
        document = self._shared.document
        review = read_review(Path(path), document.snapshot, skip_unmatched=skip_unmatched)
        take_review(document, review)
        document.share_marks()
        document.note_inputs(path)
        return list(review.remarks)

    def undo(self) -> bool:
        """Take back the whole dataset's last edit. Returns whether there was one."""
        return self._shared.document.undo() is not None

    def redo(self) -> bool:
        """Make the last undone edit again. Returns whether there was one."""
        return self._shared.document.redo() is not None

    @_naming_keywords()
    @_naming_keywords()
    def save(self, start_format: str | None = None) -> list[str]:
        """Write the whole dataset's edits into its sources. Returns warnings about side files.

        A folder of bare photos needs a `start_format`: "coco", "yolo", "voc" or "labelme".
        """
        shared = self._shared
        renumbers = len(shared.document.snapshot.dropped) > 0 or shared.document.imported is not None
        warnings = save(shared.document, start_format=start_format)
        if renumbers:
            shared.renumberings += 1
        return warnings

    @_naming_keywords()
    def export(self, out: PathLike, **options: Any) -> Report:
        """Write a copy of these records. The keywords are the fields of `Plan`, checked as a preset's are."""
        return _run_export(ExportJob([self._queued()], locate(out), _plan_of(options)))

    def export_command(self, out: PathLike, **options: Any) -> str:
        """Return the shell command that would write what `export` does. Nothing is exported."""
        from curator.batch.command_line import command_for

        self._shared.confirm_layout()
        return command_for(ExportJob([self._queued()], locate(out), _plan_of(options)))

    @_naming_keywords()
    def check(
        self,
        *only: str,
        skip: Sequence[str] = (),
        thresholds: Mapping[str, float] | None = None,
        against: Records | None = None,
    ) -> list[Finding]:
        """Run the checks that match patterns such as `box-*`, or all. Returns these records' findings."""
        from curator.audit import choose_checks, run_audit

        names = choose_checks(only, [skip] if isinstance(skip, str) else skip)
        if against is not None and against._chosen is not None:
            raise CuratorError("Leaks are sought in a whole dataset, and not in some of its records.")
        if against is not None and "duplicate-leak" not in names:
            raise CuratorError("The patterns leave out duplicate-leak, which against= needs.")
        other = None if against is None else against._shared.document.snapshot
        findings = run_audit(self._query(), checks=names, against=other, thresholds=thresholds).findings
        wanted = None if self._chosen is None else {None, *self._chosen.tolist()}
        return [
            replace(finding, message=explain(finding.message, KEYWORDS))
            for name in findings.counts()
            for finding in findings.of_check(name)
            if wanted is None or finding.record in wanted
        ]

    @_naming_keywords()
    def use_embeddings(self, source: PathLike | Array) -> list[str]:
        """Take the dataset's embeddings: an array, a .npy file or a feature. Returns what was not judged.

        They give the check `label-suspect`, and the columns `doubt.score` and `doubt.suggested`.
        """
        from curator.embeddings.ranking import take_embeddings
        from curator.embeddings.reading import embeddings_from, read_embeddings

        query = self._query()
        if isinstance(source, str | Path):
            embeddings = read_embeddings(source, query)
            self._shared.document.note_inputs(source)
        else:
            embeddings = embeddings_from(np.asarray(source), "The array", query)
        ranked = take_embeddings(embeddings, query)
        document = self._shared.document
        is_stored = isinstance(source, str | Path)
        document.attach(ranked.changes, document.history.as_saved if is_stored else None)
        return list(ranked.notes)

    @_naming_keywords()
    def use_probabilities(self, source: PathLike | Array) -> list[str]:
        """Judge the labels by a classifier's probabilities: an array, or a CSV or .npy file."""
        from curator.embeddings.probabilities import opinions_from, read_probabilities

        if isinstance(source, str | Path):
            opinions = read_probabilities(Path(source), self._query())
            self._shared.document.note_inputs(source)
        else:
            opinions = opinions_from(np.asarray(source), "The array", self._query())
        document = self._shared.document
        is_stored = isinstance(source, str | Path)
        document.attach({opinions.kind: opinions}, document.history.as_saved if is_stored else None)
        return list(opinions.gaps)

    def map(self, seed: int = 0) -> Array:
        """Return each record's x and y on the dataset's map, or NaN where it has no embedding."""
        from curator.embeddings.map_layout import record_places

        return record_places(self._shared.document.snapshot, seed=seed)[self.numbers]

    def similar(self, index: SupportsIndex, count: int = 1000) -> Records:
        """Return the dataset's records whose embeddings are most like this one's, which is first."""
        from curator.embeddings.neighbours import similar_records
        from curator.embeddings.vectors import require_embeddings

        snapshot = self._shared.document.snapshot
        embeddings = require_embeddings(snapshot, "Finding similar records")
        return Records(self._shared, similar_records(embeddings, snapshot, self._number(index), count))

    def outliers(self) -> Records:
        """Return these records, with those first whose embeddings are least like any other's."""
        from curator.embeddings.outliers import measure_outliers, outliers_kind
        from curator.embeddings.vectors import OBJECT_EMBEDDINGS, embeddings_of, require_embeddings

        snapshot = self._shared.document.snapshot
        of_objects = None if embeddings_of(snapshot) else embeddings_of(snapshot, OBJECT_EMBEDDINGS)
        embeddings = of_objects or require_embeddings(snapshot, "Finding outliers")
        outliers = measure_outliers(embeddings, snapshot)
        self._shared.document.attach({outliers_kind(embeddings): outliers})
        return self.filter(order_by=outliers.column, descending=True)

    @_naming_keywords()
    def use_predictions(
        self, source: PathLike, confidence: float = 0.5, skip_unmatched: bool = False
    ) -> list[str]:
        """Take a detector's boxes: COCO results, a folder of YOLO text, or "image/detection". Returns notes.

        They give four checks of boxes, and from `confidence` on the columns `eval.…` and `prediction.…`.
        """
        from curator.predictions.evaluation import require_confidence
        from curator.predictions.predictions import PREDICTIONS
        from curator.predictions.reading import load_predictions

        require_confidence(confidence)
        document = self._shared.document
        predictions = load_predictions(document, [Path(source)], skip_unmatched)
        document.attach({PREDICTIONS: replace(predictions, confidence=confidence)})
        return list(predictions.notes)

    def evaluate(self, confidence: float = 0.5) -> Evaluation:
        """Measure the predictions against these records: mAP, each class's figures, and the confusions."""
        from curator.predictions.evaluation import evaluate

        return evaluate(self._query(), confidence, self._chosen)

    @_naming_keywords()
    def accept_predictions(self, confidence: float) -> int:
        """Add the predictions from a confidence on that have no box yet. Returns how many records changed."""
        from curator.predictions.proposals import accept_all

        document = self._shared.document
        edit = accept_all(document.snapshot, document.marks, confidence, self._chosen)
        document.apply(edit)
        document.share_marks()
        return len(edit.records)

    @_naming_keywords()
    def embed(
        self,
        model: PathLike | None = None,
        objects: bool = False,
        out: PathLike | None = None,
        sample: int | None = None,
        download: bool = False,
        scheduler: str | None = None,
    ) -> list[str]:
        """Embed these records' images or boxes, and use the result. Returns what was left out."""
        from curator.embeddings.ranking import take_embeddings
        from curator.models.catalogue import EMBEDDER
        from curator.models.embedding import embed
        from curator.models.embedding_file import write_embeddings

        query, numbers = self._model_input(out, sample, objects)
        with _running(model or EMBEDDER, download, scheduler) as runner:
            embedded = embed(runner, query.snapshot, numbers, objects)
        if out:
            write_embeddings(Path(out), embedded, query.snapshot)
        ranked = take_embeddings(embedded.embeddings, query)
        self._shared.document.attach(ranked.changes)
        return [*embedded.tally.notes, *ranked.notes]

    @_naming_keywords()
    def predict(
        self,
        model: PathLike | None = None,
        out: PathLike | None = None,
        min_score: float = 0.05,
        classes: Mapping[str, str] | None = None,
        sample: int | None = None,
        download: bool = False,
        scheduler: str | None = None,
    ) -> list[str]:
        """Run a detector on these records, and use its predictions. Returns what was left out or guessed."""
        from curator.models.catalogue import DETECTOR
        from curator.models.detection import detect
        from curator.models.detection_file import image_ids, write_detections
        from curator.predictions.predictions import PREDICTIONS

        query, numbers = self._model_input(out, sample)
        ids = image_ids(query, numbers) if out else {}
        with _running(model or DETECTOR, download, scheduler) as runner:
            predictions = detect(runner, query, numbers, min_score, classes).predictions
        if out:
            is_partial = len(predictions.covered) < len(query.snapshot)
            write_detections(Path(out), predictions, ids, is_partial)
        self._shared.document.attach({PREDICTIONS: predictions})
        return [explain(note, KEYWORDS) for note in predictions.notes]

    def charts(self) -> list[str]:
        """List the titles that `chart` takes."""
        return list(_measures(self._query()))

    def chart(self, title: str) -> Chart | None:
        """Return the numbers behind one of the window's charts, or None if there are no values."""
        query = self._query()
        measures = _measures(query)
        if title not in measures:
            raise CuratorError(f"No chart is called “{title}”. There are: {', '.join(measures)}.")
        return measures[title](query, "" if self._chosen is None else "finding('these')")

    def close(self) -> None:
        """Close the files, for this and every other view of the dataset. Unsaved edits are lost."""
        self._shared.document.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _chosen(self) -> Ints | None:
        if self._numbers is not None and self._renumberings != self._shared.renumberings:
            raise CuratorError(
                "A save has dropped records and renumbered the rest, or a source was removed. Filter again."
            )
        return self._numbers

    @_naming_keywords()
    def _query(self) -> Query:
        """Scan the dataset. In the query, `finding('these')` selects these records."""
        from curator.document.query import Query, query_for

        whole = query_for(self._shared.document.snapshot)
        return Query(whole.on_disk, whole.snapshot, sets={"these": self.numbers})

    def _model_input(
        self, out: PathLike | None, sample: int | None, objects: bool = False
    ) -> tuple[Query, Ints]:
        """Choose the records for a model, and refuse what would fail only after its run."""
        from curator.export.inputs import require_not_input
        from curator.models.passes import choose_records, require_input

        self._shared.confirm_layout()
        query = self._query()
        if out:
            require_not_input(Path(out), query.snapshot)
        numbers = choose_records(query.snapshot, self._chosen, sample)
        require_input(query.snapshot, numbers, objects)
        return query, numbers

    def _queued(self) -> QueuedDataset:
        shared = self._shared
        return QueuedDataset(
            shared.document.snapshot,
            shared.document.dataset.named_paths,
            scope=ALL if self._chosen is None else Scope("These", self._chosen),
            is_borrowed=True,
            label_map=shared.label_map,
            schema=shared.proto,
        )

    def _number(self, index: SupportsIndex) -> int:
        position = range(len(self))[operator.index(index)]
        return position if self._chosen is None else int(self._chosen[position])

    @_naming_keywords()
    def _change(self, change: bulk_changes.BulkChange) -> int:
        self._shared.confirm_layout()
        document = self._shared.document
        edit = change.edit(document.snapshot, self.numbers)
        document.apply(edit)
        return len(edit.records)

    def _apply(self, title: str, operation: Operation) -> None:
        self._shared.document.apply(Edit.on(title, self.numbers, operation))


@_naming_keywords()
def open(
    paths: PathLike | Sequence[PathLike],
    layout: PathLike | Layout | None = None,
    label_map: PathLike | None = None,
    proto: PathLike | None = None,
    yolo_lines: str | None = None,
) -> Records:
    """Open files, folders, globs or annotation sets as one dataset. Nothing is written until `save`."""
    paths = [paths] if isinstance(paths, str | Path) else paths
    names = locate(label_map) if label_map else None
    return Records(_Shared(paths, layout, names, Path(proto) if proto else None, yolo_lines))


@_naming_keywords()
def new(
    path: PathLike,
    layout: PathLike | Layout = "object-detection",
    classes: Sequence[str] = (),
    skeleton: str | None = None,
) -> Records:
    """Write an empty dataset, and open it: an LMDB for one of Caffe's layouts, and else a TFRecord file."""
    from curator.adding.creating import create_empty, starting_layout

    chosen = create_empty(locate(path), starting_layout(layout, classes, skeleton))
    records = open(path, chosen)
    records._shared.document.adopt_layout(chosen)
    return records


@_naming_keywords()
def export_all(
    datasets: Sequence[Records], out: PathLike, merge: bool = False, **options: Any
) -> list[Report]:
    """Export each dataset into the folder `out`, under its own name. With `merge`, write all to `out`."""
    if not datasets:
        raise CuratorError("There are no datasets to export.")
    queue = [records._queued() for records in datasets]
    return [_run_export(job) for job in plan_jobs(queue, locate(out), _plan_of(options), merge)]


@_naming_keywords()
def diff(a: Records | PathLike, b: Records | PathLike, annotations_only: bool = False) -> Diff:
    """Compare two versions, with their edits so far, whatever their order or format."""
    from curator.compare.comparison import compare
    from curator.compare.report import report

    with ExitStack() as opened:
        sides = [side if isinstance(side, Records) else opened.enter_context(open(side)) for side in (a, b)]
        ours, theirs = map(_snapshot_of, sides)
        return report(compare(ours, theirs, annotations_only))


def _snapshot_of(records: Records) -> Snapshot:
    """Return a snapshot in which all but these records are dropped."""
    snapshot = records._shared.document.snapshot
    others = np.setdiff1d(np.arange(len(snapshot)), records.numbers)
    return snapshot.plus(Edit.on("Leave out", others, Drop())) if len(others) else snapshot


def _feature_from(values: Any, old: Feature | None) -> Feature:
    """Make a feature of one value or many, of the same kind and steps as the `old` one."""
    items = [values] if isinstance(values, str | bytes) else np.ravel(np.asarray(values, object)).tolist()
    items = [item.item() if isinstance(item, np.generic) else item for item in items]
    kind = old.kind if old is not None and old.kind is not Kind.NONE else None
    new = from_json(items, kind)
    if old and new and old.steps is not None:
        return old.with_values(new.values)
    return new


def _plan_of(options: dict[str, Any]) -> Plan:
    given = {name: schema.to_plain(value) for name, value in options.items() if value is not None}
    return schema.from_plain(Plan, given)


def _measures(query: Query) -> dict[str, Measure]:
    """Return every chart by title. A feature gives way to a chart of the same name."""
    measures = layout_charts(query.snapshot.layout)
    for title, measure in feature_charts(query.schema()).items():
        measures.setdefault(title, measure)
    return measures
