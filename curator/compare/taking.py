"""Making records of ours equal to another version's, as an ordinary edit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from curator.arrays import Ints
from curator.compare.changes import Part
from curator.compare.comparison import Comparison, are_stored_alike
from curator.compare.image_diff import CLASS_MASK, class_plane, compare_masks, instance_mask
from curator.compare.object_diff import class_of, label_of
from curator.compare.record_diff import FrameDiff, RecordDiff
from curator.document import Drop, Edit, Snapshot, Step
from curator.errors import CuratorError, naming
from curator.geometry import Keypoints, Mask
from curator.jobs import SILENT, Progress
from curator.layouts import Editor, Frame, Label
from curator.layouts.class_table import ClassTable
from curator.layouts.clipboard import copy_object, paste_object
from curator.layouts.image.image_edits import image_file, replace_image
from curator.layouts.markers import MARKERS
from curator.layouts.shapes import areas, attributes
from curator.layouts.shapes.codec import BLANKS
from curator.messages import Changes, Record, changed, differences
from curator.object_class import ObjectClass
from curator.text import counted


def take_theirs(comparison: Comparison, numbers: Ints, progress: Progress = SILENT) -> Edit:
    """Give these of our records whatever differs in theirs. Those that they lack are dropped."""
    ours = comparison.ours
    copies_whole = not comparison.annotations_only and are_stored_alike(ours, comparison.theirs)
    is_paired = comparison.is_paired[numbers]
    steps = []
    for number in progress.over(numbers[is_paired].tolist()):
        with naming(f"Record {number}"):
            diff = comparison.record_diff(number)
            wanted = diff.theirs.whole if copies_whole else _converted(diff, ours)
            steps += _steps_to(number, diff.ours.whole, wanted)
    removed = np.setdiff1d(numbers[~is_paired], ours.dropped)
    if len(removed):
        steps.append(Step.on(removed, Drop()))
    if not steps and (comparison.measures["parts"][numbers[is_paired]] & Part.MASKS).any():
        raise CuratorError("Their shapes cannot be taken: this dataset has no place for that kind.")
    return Edit(f"Take {counted(len(numbers), 'record')} from {comparison.title}", tuple(steps))


def take_ours(now: Snapshot, earlier: Snapshot, numbers: Ints, progress: Progress = SILENT) -> Edit:
    """Put these records back as they were in an earlier snapshot. Those added since are dropped."""
    old = numbers[numbers < len(earlier)]
    steps = []
    for number in progress.over(np.intersect1d(old, now.history.touched).tolist()):
        steps += _steps_to(number, now.record(number), earlier.record(number))
    restored = np.setdiff1d(np.intersect1d(old, now.dropped), earlier.dropped)
    added = np.setdiff1d(numbers[numbers >= len(earlier)], now.dropped)
    if len(restored):
        steps.append(Step.on(restored, Drop(dropped=False)))
    if len(added):
        steps.append(Step.on(added, Drop()))
    return Edit(f"Keep our {counted(len(numbers), 'record')}", tuple(steps))


def _steps_to(number: int, record: Record, wanted: Record) -> list[Step]:
    changes = differences(record, wanted)
    return [Step.changing(number, record, changes)] if changes else []


def _converted(diff: RecordDiff, ours: Snapshot) -> Record:
    """Return our record with their pixels and objects, stored in our layout."""
    if diff.ours.count != diff.theirs.count:
        raise CuratorError("The two versions have different numbers of frames.")
    record = diff.ours.whole
    for frame in diff.frames:
        editor = Editor(Frame(ours.layout, record, frame.ours.number))
        if frame.has_other_pixels:
            replace_image(editor, image_file(frame.theirs.image)[0])
            record = changed(record, editor.changes)
            editor = Editor(Frame(ours.layout, record, frame.ours.number))
        _take_objects(editor, FrameDiff(editor.frame, frame.theirs, diff.precision))
        record = changed(record, editor.changes)
    if diff.annotations_only or not ours.dataset.message.has_free_features:
        return record
    return changed(record, _plain_features(diff))


def _plain_features(diff: RecordDiff) -> Changes:
    """Take the features to which neither layout gives a meaning."""
    meant = set(MARKERS)
    for side in (diff.ours, diff.theirs):
        meant.update(side.layout.used_features, attributes.list_names(side.layout, side.whole))
    changes = differences(diff.ours.whole, diff.theirs.whole)
    return {name: feature for name, feature in changes.items() if name not in meant}


def _take_objects(editor: Editor, diff: FrameDiff) -> None:
    """Change only what differs, so that matched objects keep their place and their attributes."""
    objects = diff.objects
    theirs = objects.theirs
    if objects.has_other_label:
        editor.set_label(_in_our_terms(label_of(theirs), ClassTable(editor.layout.label.names)))
    _take_class_mask(editor, diff)
    for own, other in objects.pairs:
        _take_object(editor, diff, own, other)
    if len(objects.matches.only_ours):
        editor.delete(objects.matches.only_ours.tolist())
    for other in objects.matches.only_theirs.tolist():
        instance = theirs.instance(other)
        clipping = copy_object(diff.theirs, other)
        class_ = _our_class(editor, class_of(theirs, other))
        instance = replace(instance, class_id=class_.id, attributes=clipping.instance.attributes)
        index = paste_object(editor, clipping._replace(instance=instance, image_size=theirs.size))
        if diff.theirs.record.get(diff.theirs.layout.masks.instances or ""):
            _take_mask(editor, diff, index, other)


def _take_object(editor: Editor, diff: FrameDiff, own: int, other: int) -> None:
    theirs = diff.objects.theirs
    parts = {change.part for change in diff.objects.changes_of(own, other)}
    box = theirs.box(other)
    if Part.BOXES in parts and box is not None:
        editor.move_box(own, box)
    if Part.CLASSES in parts:
        class_ = _our_class(editor, class_of(theirs, other))
        if class_.key is None:
            raise CuratorError(f"Object {own} has no class in the other version.")
        editor.set_class([own], class_.key, class_.name)
    if Part.LANDMARKS in parts:
        unlabelled = Keypoints.of(np.full(editor.annotation.points.shape[1:], np.nan))
        editor.set_shape(own, theirs.keypoints(other) or unlabelled)
    before = editor.record
    for kind in diff.objects.changed_outlines(own, other):
        if editor.layout.codec_of(kind):
            editor.place_shape(own, theirs.shape(other, kind) or BLANKS[kind])
    masks = compare_masks(diff.ours, diff.theirs, [(own, other)])
    if any(change.subject == f"mask of {own}" for change in masks):
        _take_mask(editor, diff, own, other)
    region = editor.annotation.region(own) if own < len(editor.annotation) else None
    if region is not None and differences(before, editor.record):
        editor.set(areas.measure_region(editor.layout, editor.record, editor.annotation, own, region))


def _take_class_mask(editor: Editor, diff: FrameDiff) -> None:
    name = editor.layout.masks.classes
    if not name or not any(
        change.subject == CLASS_MASK for change in compare_masks(diff.ours, diff.theirs, [])
    ):
        return
    plane = class_plane(diff.theirs, editor.annotation.size)
    if plane is None:
        editor.set({name: None})
        return
    our_names = editor.layout.class_names
    for value, their_name in diff.theirs.layout.class_names.items():
        if our_names.get(value, their_name) != their_name and (plane == value).any():
            raise CuratorError(
                f"In their class mask {value} is “{their_name}”, and in ours “{our_names[value]}”."
            )
    editor.set_class_mask(plane)


def _take_mask(editor: Editor, diff: FrameDiff, own: int, other: int) -> None:
    if editor.layout.codec_of(Mask):
        editor.place_shape(own, instance_mask(diff.theirs, other, editor.annotation.size))


def _our_class(editor: Editor, theirs: ObjectClass) -> ObjectClass:
    """Find our id for their class. Theirs is used only where it cannot mean another class of ours."""
    table = ClassTable(editor.layout.objects.names)
    table.add_boxes(editor.frame.annotation)
    return (
        ObjectClass.of_label(_in_our_terms(theirs, table), theirs.name) if theirs.key is not None else theirs
    )


def _in_our_terms(theirs: ObjectClass, ours: ClassTable) -> Label:
    if theirs.key is None:
        raise CuratorError("The other version has no label.")
    known = ours.id_of(theirs.name or "")
    if known is not None:
        return known
    return theirs.name if theirs.name and theirs.id in ours.names else theirs.key
