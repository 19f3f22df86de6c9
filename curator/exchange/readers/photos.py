"""Images with no annotation file. Folders of them are classes, and folders above those may be splits."""

import re
from pathlib import Path

from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import LABEL_MAP, UNLABELLED_FOLDER, class_name
from curator.layouts.image import pixels

_SPLIT = re.compile(r"(train|training|val|valid|validation|dev|test|testing|eval)\d*", re.IGNORECASE)


def _recognises(head: FileHead) -> bool:
    return pixels.format_of(head.data) is not None


def _strip_common_folders(folders: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Take off the leading folders that all paths share, leaving each path at least one."""
    while len({parts[:1] for parts in folders}) == 1 and all(len(parts) > 1 for parts in folders):
        folders = [parts[1:] for parts in folders]
    return folders


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    entries = []
    below = []
    for path in files:
        top = next((top for top in survey.folders if path.is_relative_to(top)), path.parent)
        entries.append(ImageEntry(path, path.relative_to(top).as_posix()))
        below.append(path.relative_to(top).parts[:-1])
    top = survey.folders[0] if survey.folders else files[0].parent
    label_map = survey.child(top, LABEL_MAP)
    below = _strip_common_folders(below)
    if all(parts and _SPLIT.fullmatch(parts[0]) for parts in below):
        for entry, parts in zip(entries, below, strict=True):
            entry.split = parts[0]
        below = [parts[1:] for parts in below]
    classes = [class_name(parts[0]) if parts and parts[0] != UNLABELLED_FOLDER else None for parts in below]
    names = survey.class_names(top, first=0, levels=0, named=label_map)
    if len(set(classes) - {None}) > 1 or not set(classes).isdisjoint(names.values()):
        are_ids = not names and all(
            re.fullmatch(r"0|[1-9][0-9]{0,8}", name) for name in filter(None, classes)
        )
        for entry, name in zip(entries, classes, strict=True):
            entry.label_name = name
            entry.label = int(name) if name and are_ids else None
    return AnnotationSet(entries, names)


READER = SetReader("Images", _recognises, _read)
