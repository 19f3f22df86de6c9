"""Class names that were added or changed, for sources that state their own."""

from curator.containers import Form, Source, container_of
from curator.containers.format import ClassNames
from curator.document import Snapshot
from curator.layouts import Layout


def edited_class_names(snapshot: Snapshot) -> ClassNames:
    """Return the names of each class feature, if an edit has ever changed them. A label map keeps its own."""
    if snapshot.layout.label_map:
        return {}
    edits = snapshot.history.edits
    layouts = filter(None, (edits[at].layout for at in edits.layout_positions))
    versions = [names_by_feature(layout) for layout in layouts]
    first = names_by_feature(snapshot.base_layout or snapshot.layout)
    return {
        feature: names
        for feature, names in names_by_feature(snapshot.layout).items()
        if any(version.get(feature, names) != first.get(feature, names) for version in versions)
    }


def names_by_feature(layout: Layout) -> ClassNames:
    """Return the names that a layout gives to the ids in each of its class features."""
    names = {layout.label.feature: layout.label.names, layout.class_features.label: layout.objects.names}
    return {feature: each for feature, each in names.items() if feature}


def changed_class_names(source: Source, names: ClassNames) -> ClassNames:
    """Lay names over those that a source states. Return the result for each feature that it changes."""
    stated = {feature: dict(enumerate(each.names)) for feature, each in source.stated_classes.items()}
    merged = {feature: {**stated[feature], **names[feature]} for feature in names if feature in stated}
    return {feature: new for feature, new in merged.items() if new != stated[feature]}


def restated_forms(snapshot: Snapshot) -> dict[int, Form]:
    """Return, by position, the new form of each source that must be written again to hold the class names."""
    names = edited_class_names(snapshot)
    forms = {}
    for position, source in enumerate(snapshot.dataset.sources if names else ()):
        form = container_of(source.form).with_class_names(source.form, changed_class_names(source, names))
        if form != source.form:
            forms[position] = form
    return forms
