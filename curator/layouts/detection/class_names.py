"""What the classes are called: by a label map, or by the records themselves."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from curator.errors import CuratorError, Note, Remedy
from curator.layouts.detection.sample import Sample
from curator.layouts.label_maps import LabelMap, could_be_label_map, read_label_map, with_class_names
from curator.layouts.layout import Layout

_Pairs = list[tuple[int | None, str | None]]
"""The id and the text of each class that the sample holds."""


def with_names(sample: Sample, layout: Layout, label_map: Path | None, is_borrowed: bool) -> Layout:
    """Add class names: from the given label map, the layout, a map beside the data, or the records.

    A borrowed layout was made for another dataset, so its names give way to this one's.
    """
    pairs = _seen_classes(sample, layout)
    layout, are_stated = _with_stated_names(sample, layout, is_borrowed)
    if are_stated and label_map is None:
        return layout
    chosen = read_label_map(label_map) if label_map else None
    has_classes = layout.has_object_classes or layout.label.feature
    has_names = (layout.class_names or layout.traits.described_by_tfds) and not is_borrowed
    if chosen is None and sample.class_names and not has_names:
        sample.note("Class names come from the annotation set.")
        return with_class_names(layout, dict(sorted(sample.class_names.items())))
    if chosen is None and has_classes and not has_names:
        chosen = _label_map_beside(sample, pairs)
    if chosen is None:
        seen = {id_: text for id_, text in reversed(pairs) if id_ is not None and text}
        own = dict(layout.class_names)
        if is_borrowed and any(own.get(id_, text) != text for id_, text in seen.items()):
            own = {}
        return with_class_names(layout, dict(sorted(seen.items())) | own)
    sample.note(f"Class names come from {chosen.path.name}.")
    named = with_class_names(layout, _names(sample, layout, chosen, pairs))
    return replace(named, label_map=str(chosen.path.absolute()))


def _with_stated_names(sample: Sample, layout: Layout, is_borrowed: bool) -> tuple[Layout, bool]:
    """Take the names that the source gives its class features. Say too whether it names the main classes."""

    def names_for(feature: str | None, own: Mapping[int, str]) -> Mapping[int, str]:
        stated = sample.stated_classes.get(feature or "")
        if stated is None or (own and not is_borrowed):
            return own
        sample.note(f"The class names of “{feature}” come from {stated.origin}.")
        return dict(enumerate(stated.names))

    of_objects = layout.class_features.label
    label = replace(layout.label, names=names_for(layout.label.feature, layout.label.names))
    objects = replace(layout.objects, names=names_for(of_objects, layout.objects.names))
    main = of_objects if layout.has_object_classes else layout.label.feature
    return replace(layout, label=label, objects=objects), main in sample.stated_classes


def _names(sample: Sample, layout: Layout, chosen: LabelMap, pairs: _Pairs) -> dict[int, str]:
    """Take the names from a label map.

    A bare list counts from 0, unless the records' own names or the layout say that it counts from 1.
    """
    names = chosen.for_texts({text for _, text in pairs if text})
    if not chosen.is_list:
        return names
    both = [(id_, text) for id_, text in pairs if id_ is not None and text]
    agree = [sum(names.get(id_ - start) == text for id_, text in both) for start in (0, 1)]
    ids = {id_ for id_, _ in pairs if id_ is not None}
    has_background = "background" in names[0].lower() or names[0].lower() in ("bg", "???", "none")
    usually_from_one = layout.traits.counts_from_one
    from_one = 0 not in ids and not has_background and (usually_from_one or len(names) in ids)
    start = agree.index(max(agree)) if any(agree) else int(from_one)
    sample.note(f"{chosen.path.name} gives no ids, so its first line is taken as class {start}.")
    return {id_ + start: name for id_, name in names.items()}


def _seen_classes(sample: Sample, layout: Layout) -> _Pairs:
    """The ids and texts that the records themselves hold."""
    bare = with_class_names(layout, {})
    annotations = [frame.annotation for frame in sample.frames(bare)]
    of_objects = [pair for each in annotations for pair in zip(each.classes, each.names, strict=True)]
    ids = [each.label if isinstance(each.label, int) else None for each in annotations]
    of_labels = [(id_, each.label_name) for id_, each in zip(ids, annotations, strict=True)]
    if not layout.has_object_classes:
        return of_labels
    return of_objects + of_labels if layout.objects.same_classes else of_objects


def _label_map_beside(sample: Sample, pairs: _Pairs) -> LabelMap | None:
    """Find the label map beside the data that shares most names with the records."""
    found = []
    for path in filter(could_be_label_map, sample.side_files):
        try:
            found.append(read_label_map(path))
        except CuratorError as error:
            if "label" in path.name.lower():
                sample.note(f"A label map was passed over. {error}")
    texts = {text for _, text in pairs if text}
    overlaps = [len(texts & {*each.names.values(), *each.display_names.values()}) for each in found]
    most = max(overlaps, default=0)
    best = [each for each, overlap in zip(found, overlaps, strict=True) if overlap == most]
    if len({tuple(each.names.items()) for each in best}) > 1 and not most:
        sample.note(
            Note(f"{len(best)} label maps lie beside the data. Choose the right one.", Remedy.LABEL_MAP)
        )
        return None
    return best[0] if best and (most or not texts) else None
