"""Renaming a class: in the layout, which a save writes to the label map, and in the records' class texts."""

from collections.abc import Mapping
from dataclasses import replace

from curator.arrays import NO_INTS, Ints, distinct
from curator.document.bulk_edits import edit_frames
from curator.document.edits import Edit, Step
from curator.document.operations import SetFeatures
from curator.document.quoting import quote_value
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.layouts import Editor, Label, Layout
from curator.layouts.class_table import ClassTable
from curator.messages import Feature, Kind
from curator.object_class import ObjectClass


def rename_class(
    snapshot: Snapshot, class_: Label, name: str, of_labels: bool, progress: Progress = SILENT
) -> Edit:
    """Make the edit that renames a class of boxes, or a label, everywhere. `class_` is an id or a name."""
    from curator.dataset.columns.classes import box_class_table, label_table
    from curator.document.query import query_for  # DuckDB is slow to load.

    layout = snapshot.layout
    query = query_for(snapshot, progress.part(0, 0.3))
    if of_labels:
        known = label_table(query.current()).under(layout.label.names)
    else:
        known = box_class_table(query.current()).under(layout.objects.names)
    old = _find_class(known, class_)
    _check_name(known, old, name)
    title = f"Rename “{old.name}” to “{name}”"
    if name == old.name:
        return Edit(title)

    def select(id_column: str, name_column: str) -> Ints:
        by_name = f"{name_column} = {quote_value(old.name or '')}"
        if old.id is None:
            return query.select(by_name)
        by_id = query.select(f"cast({id_column} as varchar) = '{old.id}'")
        return distinct(by_id, query.select(f"{id_column} is null and {by_name}"))

    renames_boxes = not of_labels or layout.objects.same_classes
    renames_labels = of_labels or layout.objects.same_classes
    steps: list[Step] = []
    if renames_boxes and layout.has_box_classes and layout.class_features.text:
        steps += _box_steps(snapshot, select("box.label", "box.name"), old, name, progress.part(0.3, 0.8))
    if renames_labels and layout.label.feature:
        is_text = old.id is None
        records = select("label", "label_name") if is_text or layout.label.text else NO_INTS
        feature = layout.label.feature if is_text else layout.label.text
        steps += _label_steps(snapshot, records, feature or "", name, progress.part(0.8, 1))
    if old.id is None:
        return Edit(title, tuple(steps))
    return Edit(title, tuple(steps), layout=_with_name(layout, old.id, name, renames_boxes, renames_labels))


def _find_class(known: Mapping[Label, str], class_: Label) -> ObjectClass:
    table = ClassTable({key: title for key, title in known.items() if isinstance(key, int)})
    if found := table.find(class_):
        return found
    if class_ not in known:
        raise CuratorError(f"There is no class “{class_}”.")
    return ObjectClass(None, str(class_))


def _check_name(known: Mapping[Label, str], old: ObjectClass, name: str) -> None:
    if not name or name != name.strip() or not name.isprintable():
        raise CuratorError("A class's name is one line of text, with no space at its ends.")
    if name != old.name and name in known.values():
        raise CuratorError(f"There is a class “{name}” already. To make them one, merge them.")


def _box_steps(
    snapshot: Snapshot, records: Ints, old: ObjectClass, name: str, progress: Progress
) -> tuple[Step, ...]:
    def rename(editor: Editor, number: int) -> None:
        annotation = editor.frame.annotation
        indices = [
            index
            for index, (id_, text) in enumerate(zip(annotation.classes, annotation.names, strict=True))
            if (text == old.name if None in (id_, old.id) else id_ == old.id)
        ]
        if indices:
            editor.set_class(indices, name if old.id is None else old.id, name)

    return edit_frames("", snapshot, dict.fromkeys(records.tolist()), rename, progress).steps


def _label_steps(
    snapshot: Snapshot, records: Ints, feature: str, name: str, progress: Progress
) -> list[Step]:
    """Set the label's text, in those of the records that have one."""
    holders = []
    for number in progress.over(records.tolist()):
        stored = snapshot.record(number).get(feature)
        if not stored or stored.kind is not Kind.BYTES:
            continue
        if len(stored) > 1:
            raise CuratorError(f"Record {number} has several values in “{feature}”, so it cannot be renamed.")
        holders.append(number)
    return [Step.on(holders, SetFeatures({feature: Feature.of_bytes([name])}))] if holders else []


def _with_name(layout: Layout, id_: int, name: str, for_boxes: bool, for_labels: bool) -> Layout:
    if for_boxes:
        layout = replace(layout, objects=replace(layout.objects, names={**layout.objects.names, id_: name}))
    if for_labels:
        layout = replace(layout, label=replace(layout.label, names={**layout.label.names, id_: name}))
    return layout
