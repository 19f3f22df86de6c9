"""Working out what saving an annotation set in place does to its files. Nothing is written here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from curator.dataset import Imported
from curator.document import Snapshot
from curator.errors import CannotHold, CuratorError, Remedy, naming
from curator.exchange.changes import EntryChange, FileChanges, SetChange
from curator.exchange.orientation import orientation_of
from curator.exchange.patchers import box_table, class_folders, coco, labelme, mask_folders, voc, yolo
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher, Starter
from curator.exchange.photos import Photo
from curator.exchange.readers import photos
from curator.exchange.record_changes import RecordComparer
from curator.exchange.source import SetSource
from curator.jobs import SILENT, Progress
from curator.layouts.label_map_renaming import renamed_label_map
from curator.layouts.label_maps import extended_label_map
from curator.text import first_few

_PATCHERS = {
    "COCO": coco.PATCHER,
    "YOLO": yolo.PATCHER,
    "Pascal VOC": voc.PATCHER,
    "labelme": labelme.PATCHER,
    "CSV of boxes": box_table.PATCHER,
    "Images with masks": mask_folders.PATCHER,
    photos.READER.title: class_folders.PATCHER,
}
"""By the title of the format's readers."""

STARTERS: Mapping[str, Starter] = {
    "coco": coco.STARTER,
    "yolo": yolo.STARTER,
    "voc": voc.STARTER,
    "labelme": labelme.STARTER,
}
"""The formats that a folder of bare photos can start."""


def can_patch(imported: Imported) -> bool:
    """Tell whether sets of this format are saved in place."""
    return imported.title in _PATCHERS


def plan_save(
    snapshot: Snapshot, source: SetSource, start_format: str | None = None, progress: Progress = SILENT
) -> tuple[SetChange, FileChanges]:
    """Turn a snapshot's edits into changes to the set's files. Raises `CannotHold` for one that has no place.

    `start_format` is a key of `STARTERS`. It matters only if bare photos have been given objects.
    """
    starter = _choose_starter(snapshot, source, start_format)
    patcher = starter.patcher if starter else _PATCHERS[source.reader.title]
    old_names = source.examples.names
    names = {**old_names, **_names_of(snapshot, source)}
    comparer = RecordComparer(snapshot, patcher, names)
    entries = []
    touched = set(snapshot.history.touched.tolist())
    numbers = range(len(source)) if starter else sorted(touched.intersection(range(len(source))))
    for number in progress.over(numbers):
        photo = source.photos[number]
        if snapshot.is_dropped(number):
            entries.append(EntryChange(number, photo, is_dropped=True))
        elif number in touched:
            entries.append(comparer.compare(number, _as_annotated(photo, starter)))
        else:
            entries.append(EntryChange(number, _as_annotated(photo, starter)))
    if len(snapshot.dropped) == len(source):
        raise CannotHold("Every record is dropped, and a set with no images could not be opened again.")
    change = _set_change(entries, old_names, names)
    changes = _change_files(change, source, patcher)
    if comparer.guessed:
        changes.warnings.append(
            f"One edit both moved and added or deleted objects of {first_few(comparer.guessed)}. "
            "Which object kept its id and its other keys was judged by overlap."
        )
    return change, changes


def edit_annotations(
    snapshot: Snapshot, source: SetSource, numbers: Iterable[int], progress: Progress = SILENT
) -> dict[Path, bytes]:
    """Return the new bytes of the files that hold these records' edited objects. Nothing moves or leaves."""
    patcher = _PATCHERS[source.reader.title]
    old_names = source.examples.names
    names = {**old_names, **_names_of(snapshot, source)}
    comparer = RecordComparer(snapshot, patcher, names)
    touched = sorted(set(snapshot.history.touched.tolist()).intersection(numbers))
    entries = [
        replace(comparer.compare(number, _as_annotated(source.photos[number], None)), split=None)
        for number in progress.over(touched)
    ]
    files = PatchedFiles(source.survey)
    patcher.patch(_set_change(entries, old_names, names), source, files)
    return files.finish().writes


def _set_change(
    entries: list[EntryChange], old_names: Mapping[int, str], names: Mapping[int, str]
) -> SetChange:
    in_use = {**_names_in_use(entries), **names}
    new_names = {id_: name for id_, name in in_use.items() if old_names.get(id_, str(id_)) != name}
    return SetChange(entries, old_names, new_names)


def _choose_starter(snapshot: Snapshot, source: SetSource, start_format: str | None) -> Starter | None:
    is_bare = source.reader is photos.READER and source.examples.has_objects
    if not is_bare or not any(len(snapshot.frame(int(number)).annotation) for number in snapshot.changed):
        return None
    if source.survey.folders != [source.path]:
        raise CannotHold("These photos were not opened as one folder, so their annotations have no home.")
    if start_format is None or start_format not in STARTERS:
        message = f"{source.path} has no annotations yet. Choose their format, of {', '.join(STARTERS)}."
        raise CuratorError(message, remedy=Remedy.START_FORMAT)
    return STARTERS[start_format]


def _names_of(snapshot: Snapshot, source: SetSource) -> Mapping[int, str]:
    layout = snapshot.layout
    return layout.objects.names if source.examples.has_objects else layout.label.names


def _names_in_use(entries: list[EntryChange]) -> dict[int, str]:
    """Gather the classes of the new and edited objects. Some may be in no list yet."""
    instances = [each for entry in entries for each in (*entry.added, *(edit.new for edit in entry.edited))]
    return {each.class_id: each.name for each in instances if each.class_id is not None and each.name}


def _as_annotated(photo: Photo, starter: Starter | None) -> Photo:
    """Return a photo with the frame that its objects will have. Without any, its rotation was not read."""
    if starter:
        entry = replace(photo.entry, in_fractions=starter.in_fractions, upright=starter.upright)
        photo = replace(photo, entry=entry)
    if photo.entry.instances or not photo.is_annotated_upright:
        return photo
    return replace(photo, orientation=orientation_of(photo.read()))


def _change_files(change: SetChange, source: SetSource, patcher: Patcher) -> FileChanges:
    files = PatchedFiles(source.survey)
    patcher.patch(change, source, files)
    changes = files.finish()
    if change.new_names:
        _update_label_maps(change, source, files)
    dropped = {each.number for each in change.entries if each.is_dropped}
    if dropped:
        in_use = {photo.entry.image for number, photo in enumerate(source.photos) if number not in dropped}
        images = dict.fromkeys(source.photos[number].entry.image for number in sorted(dropped))
        changes.set_aside += [image for image in images if isinstance(image, Path) and image not in in_use]
        changes.set_aside = list(dict.fromkeys(changes.set_aside))
    return changes


def _update_label_maps(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    names = {**change.old_names, **change.new_names}
    former = {id_: [name] for id_, name in change.old_names.items()}
    for path in dict.fromkeys(label_map.path for label_map in source.survey.label_maps):
        stored = files.read(path)
        with naming(path):
            data = renamed_label_map(path, stored, names, former)
        data = extended_label_map(path, names, data) or data
        if data != stored:
            files.changes.writes[path] = data
