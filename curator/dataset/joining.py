"""Refusing sources that cannot be read as one dataset, because they are stored in different ways."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from curator.containers import Source
from curator.dataset.dataset import Dataset
from curator.errors import CuratorError, Remedy
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.layouts.detection import Sample
from curator.layouts.detection.conflicts import SourceTraits, find_conflict
from curator.layouts.detection.coverage import Coverage
from curator.layouts.detection.widening import widen_layout
from curator.remote import is_remote

COMPARED_RECORDS = 24
"""Of each source that is compared."""
_COMPARED_ON_OPENING = 12
_MOST_COMPARED = 48
_COMPARED_PER_OUTLINE = 2


class SourcesConflict(CuratorError):
    """One layout would misread some of the sources."""


def require_alike(dataset: Dataset, layout: Layout, samples: Mapping[Source, Sample]) -> Layout:
    """Raise if the sources conflict. A layout that the user gave in full is returned with that as a gap."""
    if len(samples) < 2 or dataset.imported:
        return layout
    has_namesakes = len({source.path.name for source in samples}) < len(samples)
    names = [str(source.path) if has_namesakes else source.path.name for source in samples]
    trial = _widen_to_fit(dataset, layout, samples.values())
    traits = [SourceTraits(name, sample, trial) for name, sample in zip(names, samples.values(), strict=True)]
    conflict = _conflict_of_stated_classes(dataset.sources) or find_conflict(traits)
    if conflict is None:
        return layout
    if layout.origin == "given":
        gap = f"The layout “{layout.name}” cannot suit every source: {conflict}."
        return layout if gap in layout.gaps else replace(layout, gaps=(*layout.gaps, gap))
    raise SourcesConflict(
        f"These cannot be one dataset: {conflict}. Open them one at a time, or first export each to the "
        "same layout, size and classes.",
        remedy=Remedy.MAKE_SOURCES_ALIKE,
    )


def _conflict_of_stated_classes(sources: Sequence[Source]) -> str | None:
    """Find an id to which two sources give different names. One may have more classes than another."""
    first_with_list: dict[tuple[str, tuple[str, ...]], Source] = {}
    for source in sources:
        for feature, stated in source.stated_classes.items():
            first_with_list.setdefault((feature, stated.names), source)
    first_named: dict[tuple[str, int], tuple[str, Source]] = {}
    for (feature, names), source in first_with_list.items():
        for id_, name in enumerate(names):
            earlier, other = first_named.setdefault((feature, id_), (name, source))
            if earlier != name:
                readings = f"“{earlier}” in {other.path}, but “{name}” in {source.path}"
                return f"class {id_} of “{feature}” is {readings}"
    return None


def extend_dataset(
    dataset: Dataset, sources: Sequence[Source], layout: Layout, progress: Progress = SILENT
) -> tuple[Dataset, Layout]:
    """Add sources to a dataset. Return it, and the layout widened to fit them. Raises if they conflict."""
    Dataset([dataset.sources[0], *sources])  # Refuses sources of another message.
    joint = Dataset([*dataset.sources, *sources], dataset.message)
    joint.later_records = list(dataset.later_records)
    compared = [*dataset.sampled_sources, *sources[:_COMPARED_ON_OPENING]]
    samples = {source: joint.sample_of(source) for source, _ in progress.parts(compared)}
    wider = widen_layout(layout, joint.sample())
    require_alike(joint, wider, samples)
    return joint, wider


def require_first_records_alike(dataset: Dataset, layout: Layout) -> Layout:
    """Compare what is quick to read: the first records of a few sources."""
    if len(dataset.sources) < 2:
        return layout
    are_few = len(dataset.sources) <= _COMPARED_ON_OPENING and not dataset.is_remote
    sources = dataset.sources if are_few else dataset.sampled_sources
    samples = {source: dataset.sample_of(source) for source in sources}
    for sample in samples.values():
        sample.records = sample.records[:COMPARED_RECORDS]
    return require_alike(dataset, layout, samples)


def require_all_alike(
    dataset: Dataset,
    layout: Layout,
    telling: Mapping[Source, list[int]] | None = None,
    progress: Progress = SILENT,
) -> Layout:
    """Read a few records of every source of an indexed dataset, and compare those that seem to differ.

    `telling` has, by source, the numbers of its annotated records, if a scan has found them.
    """
    if len(dataset.sources) < 2:
        return layout
    per_source = max(COMPARED_RECORDS * _COMPARED_ON_OPENING // len(dataset.sources), 1)
    outlines: Counter[object] = Counter()
    first_to_name: dict[tuple[int, str], Source] = {}
    compared: dict[Source, None] = {}
    numbers = {source: (telling or {}).get(source) or _cheap_sample(source) for source in dataset.sources}
    for source, _ in progress.parts(dataset.sources):
        sample = dataset.sample_of(source, numbers[source][: min(per_source, 4)])
        traits = SourceTraits(source.path.name, sample, layout)
        outline = traits.storage_key
        outlines[outline] += 1
        if outlines[outline] <= _COMPARED_PER_OUTLINE:
            compared[source] = None
        for pair in traits.class_pairs:
            first_to_name.setdefault(pair, source)
    ids = Counter(id_ for id_, _ in first_to_name)
    names = Counter(name for _, name in first_to_name)
    disputing = [source for (id_, name), source in first_to_name.items() if ids[id_] > 1 or names[name] > 1]
    chosen = dict.fromkeys([*list(compared)[:_MOST_COMPARED], *disputing[:_MOST_COMPARED]])
    return require_alike(dataset, layout, {each: dataset.sample_of(each, numbers[each]) for each in chosen})


def _cheap_sample(source: Source) -> list[int]:
    """Choose records from all over the source where seeking is cheap, and otherwise its first ones."""
    count = min(len(source), COMPARED_RECORDS)
    if is_remote(source.path) or source.form.compression != "none":
        return list(range(count))
    spread: list[int] = np.linspace(0, len(source) - 1, count, dtype=int).tolist()
    return list(dict.fromkeys([*spread[:1], *spread[::-1]]))


def _widen_to_fit(dataset: Dataset, layout: Layout, samples: Iterable[Sample]) -> Layout:
    """Widen the layout by those of these records that have features which the dataset's sample lacks."""
    whole = dataset.sample()
    coverage = Coverage(whole, layout)
    records = [record for sample in samples for record in sample.records]
    novel = [
        record
        for record in records
        if any(not coverage.of(name).filled for name in coverage.informative_features(record))
    ]
    if not novel:
        return layout
    return widen_layout(layout, whole.with_more(novel))
