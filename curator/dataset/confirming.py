"""Confirming, against every record, a layout that was made from the first ones."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from curator.containers import DamagedRecord, Source
from curator.dataset.dataset import Dataset
from curator.dataset.joining import COMPARED_RECORDS, require_alike, require_all_alike
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor
from curator.layouts import Layout
from curator.layouts.detection import Sample
from curator.layouts.detection.coverage import Coverage
from curator.layouts.detection.widening import reading_of, widen_layout, with_gaps

if TYPE_CHECKING:  # Opening a dataset must not wait for pyarrow.
    from curator.dataset.columns import Columns

_SECONDS_BETWEEN_CANCEL_CHECKS = 0.05


@dataclass
class _Survey:
    """What is known of one dataset, so that nothing is scanned or compared twice."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    columns: Columns | None = None
    has_unusual_records: bool = False
    """The dataset's sample has gained the records that are unlike the first ones."""
    asked: Layout | None = None
    confirmed: Layout | None = None
    """What `asked` turned out to be."""
    coverage: Coverage | None = None
    spot_checked: set[tuple[int, frozenset[str]]] = field(default_factory=set)


_surveys: WeakKeyDictionary[Dataset, _Survey] = WeakKeyDictionary()


def confirm_layout(
    dataset: Dataset, layout: Layout, progress: Progress = SILENT, executor: Executor | None = None
) -> Layout:
    """Check a layout against every record, and return it as they bear it out. Raises if sources conflict.

    A detected layout is widened where later records hold more. A chosen one gains `gaps`.
    """
    with _locked_survey(dataset, progress) as survey:
        if layout is not survey.confirmed and layout is not survey.asked:
            survey.confirmed = _confirm(survey, dataset, layout, progress, executor)
            survey.asked = layout
        assert survey.confirmed is not None
        return survey.confirmed


def confirmed_columns(
    dataset: Dataset, layout: Layout, progress: Progress = SILENT, executor: Executor | None = None
) -> Columns:
    """Return the columns of every record. Their `layout` is the confirmed one."""
    with _locked_survey(dataset, progress) as survey:
        if survey.columns is None:
            _scan(survey, dataset, layout, progress.part(0, 0.9), executor)
    layout = confirm_layout(dataset, layout, progress.part(0.9, 0.92), executor)
    with _locked_survey(dataset, progress) as survey:
        return _scan(survey, dataset, layout, progress.part(0.92, 1), executor)


def forget_scan(dataset: Dataset) -> None:
    """Free the columns of a dataset that a save has superseded, whoever still refers to it."""
    _surveys.pop(dataset, None)


def is_in_doubt(dataset: Dataset, layout: Layout, number: int) -> bool:
    """Say whether this record shows that the layout needs confirming. It reads a few records at most."""
    survey = _surveys.setdefault(dataset, _Survey())
    if layout is survey.confirmed:
        return False
    source, local = dataset.locate(number)
    survey.coverage = survey.coverage or Coverage(dataset.sample(), layout)
    new_features = survey.coverage.informative_features(dataset.decode(source.read(local)))
    if (id(source), new_features) in survey.spot_checked:
        return False
    if new_features or source not in dataset.sampled_sources:
        nearby = dataset.sample_of(source, range(max(local + 1 - COMPARED_RECORDS, 0), local + 1))
        if _changes_anything(dataset, layout, source, nearby):
            return True
    survey.spot_checked.add((id(source), new_features))
    return False


def _changes_anything(dataset: Dataset, layout: Layout, source: Source, nearby: Sample) -> bool:
    """Say whether some records of a source would widen the layout, or conflict with the sampled sources."""
    whole = dataset.sample()
    wider = whole.with_more(nearby.records)
    if widen_layout(layout, wider) is not layout or with_gaps(layout, wider).gaps != layout.gaps:
        return True
    samples = {each: dataset.sample_of(each) for each in dataset.sampled_sources}
    trial = replace(layout, origin="given", gaps=())  # A conflict is then reported, and not raised.
    return bool(require_alike(dataset, trial, {source: nearby} | samples).gaps)


@contextmanager
def _locked_survey(dataset: Dataset, progress: Progress) -> Iterator[_Survey]:
    """Wait for a scan that another thread is running, instead of starting a second one."""
    survey = _surveys.setdefault(dataset, _Survey())
    while not survey.lock.acquire(timeout=_SECONDS_BETWEEN_CANCEL_CHECKS):
        progress.check()
    try:
        yield survey
    finally:
        survey.lock.release()


def _confirm(
    survey: _Survey, dataset: Dataset, layout: Layout, progress: Progress, executor: Executor | None
) -> Layout:
    if dataset.is_all_sampled and len(dataset.sources) == 1:
        return with_gaps(layout, dataset.sample())
    from curator.dataset.columns import witnesses

    if not survey.has_unusual_records and not dataset.is_all_sampled:
        columns = _scan(survey, dataset, layout, progress.part(0, 0.7), executor)
        for number in witnesses.unlike_sample(columns, Coverage(dataset.sample(), layout)).tolist():
            progress.check()
            with suppress(DamagedRecord):
                dataset.later_records.append(dataset.decode(dataset.payload(number)))
        survey.has_unusual_records = True
    if dataset.later_records:
        layout = widen_layout(layout, dataset.sample())
    if len(dataset.sources) > 1:
        columns = _scan(survey, dataset, layout, progress.part(0.7, 0.95), executor)
        annotated_records = witnesses.annotated_by_source(columns, dataset)
        layout = require_all_alike(dataset, layout, annotated_records, progress.part(0.95, 1))
    return with_gaps(layout, dataset.sample())


def _scan(
    survey: _Survey, dataset: Dataset, layout: Layout, progress: Progress, executor: Executor | None
) -> Columns:
    """Scan the dataset, unless the layout of the last scan differs only in such things as class names."""
    from curator.dataset.columns import scan_columns

    columns = survey.columns
    if columns is None or columns.layout is None or _scanned_part(columns.layout) != _scanned_part(layout):
        columns = scan_columns(dataset, layout, progress, executor)
    elif columns.layout is not layout:
        columns = (
            replace(columns, layout=layout) if columns.layout == layout else columns.with_class_names(layout)
        )
    survey.columns = columns
    return columns


def _scanned_part(layout: Layout) -> Layout:
    """Return what a scan depends on. Lists that merely run parallel to the objects change no column."""
    reading = reading_of(layout)
    if layout.objects.per_image:
        return reading
    return replace(reading, objects=replace(reading.objects, lists=(), count=None))
