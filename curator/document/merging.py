"""Several snapshots as one, for an export that merges datasets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from curator.arrays import Ints
from curator.dataset import Dataset
from curator.dataset.joining import require_all_alike
from curator.document.confirmation import confirmed
from curator.document.resizing import Resizing
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.layouts.detection.conflicts import class_conflict
from curator.layouts.detection.widening import fill_missing_parts, if_held
from curator.layouts.label_maps import with_class_names


def merge_snapshots(
    parts: Sequence[tuple[Snapshot, Ints | None]], progress: Progress = SILENT
) -> tuple[Snapshot, Ints | None]:
    """Join snapshots into one, and their chosen records (None for all). Only the first may have edits."""
    if len(parts) == 1:
        return parts[0]
    snapshots: list[Snapshot] = []
    chosen = []
    offsets = [0]
    for (snapshot, records), part in progress.part(0, 0.9).parts(parts):
        snapshots.append(confirmed(snapshot, part))
        snapshot.dataset.index()
        chosen.append(np.arange(len(snapshot)) if records is None else records)
        offsets.append(offsets[-1] + len(snapshot.dataset))
    first = snapshots[0]
    layout = _common_layout(snapshots)
    sources = [source for snapshot in snapshots for source in snapshot.dataset.sources]
    dataset = Dataset(sources, first.dataset.message)
    require_all_alike(dataset, replace(layout, origin="detected"), progress=progress.part(0.9, 1))
    everything = all(records is None for _, records in parts)
    chosen = [numbers + offset for numbers, offset in zip(chosen, offsets, strict=False)]
    if first.added_count:  # Added records follow all the sources.
        resizing = Resizing.at_end(offsets[1], offsets[-1])
        chosen[0] = resizing(chosen[0])
        first = first.with_sources(dataset, resizing)
    whole = replace(first, dataset=dataset, layout=replace(layout, origin="given"))
    other_inputs = tuple(name for snapshot, _ in parts for name in snapshot.other_inputs)
    whole = replace(whole, also_read=other_inputs, marks=None)
    return whole, None if everything else np.concatenate(chosen)


def _common_layout(snapshots: Sequence[Snapshot]) -> Layout:
    """Find a layout that reads every part as its own layout does. A part may lack what others have."""
    layouts = [_in_use(snapshot) for snapshot in snapshots]
    common = layouts[0]
    for position, (snapshot, layout) in enumerate(zip(snapshots, layouts, strict=True)):
        for earlier, earlier_layout in zip(snapshots[:position], layouts, strict=False):
            _require_alike(earlier.dataset, earlier_layout, snapshot.dataset, layout)
        common = fill_missing_parts(common, layout)
    for snapshot in snapshots:
        common = fill_missing_parts(common, snapshot.layout)
    alike = [layout for layout in layouts if layout.has_box_classes == common.has_box_classes]
    return with_class_names(common, {id_: name for each in alike for id_, name in each.class_names.items()})


def _in_use(snapshot: Snapshot) -> Layout:
    """Return the layout without the boxes or landmarks that no record has."""
    layout = snapshot.layout
    sample = snapshot.dataset.sample()
    if snapshot.history.is_modified:
        return layout
    return replace(layout, boxes=if_held(layout.boxes, sample), landmarks=if_held(layout.landmarks, sample))


def _require_alike(first: Dataset, layout: Layout, other: Dataset, other_layout: Layout) -> None:
    problem = f"{other.name} cannot be merged with {first.name}"
    difference = next(_differences(layout, other_layout), None)
    if (first.message.name, first.message.dialect) != (other.message.name, other.message.dialect):
        difference = "the type of message"
    if difference:
        raise CuratorError(
            f"{problem}: their layouts differ in {difference}. Export each to the same layout first."
        )
    if layout.has_box_classes == other_layout.has_box_classes:
        conflict = class_conflict("one", other_layout.class_names, "the other", layout.class_names)
        if conflict:
            raise CuratorError(f"{problem}: {conflict}. Remap it first.")


def _differences(one: Layout, other: Layout) -> Iterator[str]:
    if one.image.feature != other.image.feature:
        yield "the image's feature"
    if "raw" in (one.image.encoding, other.image.encoding):
        for setting in ("encoding", "dtype", "channel_order", "axis_order", "height", "width", "shape"):
            if getattr(one.image, setting) != getattr(other.image, setting):
                yield f"the images' {setting.replace('_', ' ')}"
    if one.label.feature and other.label.feature and one.label.feature != other.label.feature:
        yield "the label's feature"
    for setting in ("features", "units", "packing", "convention", "when_label"):
        if one.boxes and other.boxes and getattr(one.boxes, setting) != getattr(other.boxes, setting):
            yield f"the boxes' {setting.replace('_', ' ')}"
    if one.landmarks and other.landmarks:
        for setting in ("features", "units", "packing", "order", "count", "skeleton", "visibility"):
            if getattr(one.landmarks, setting) != getattr(other.landmarks, setting):
                yield f"the landmarks' {setting}"
