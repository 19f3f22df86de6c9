"""Opening an annotation set where it lies."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from curator.containers import Source
from curator.dataset import Dataset, Imported
from curator.errors import CuratorError, explaining
from curator.exchange.entries import AnnotationSet
from curator.exchange.garbage import without_collection
from curator.exchange.readers.reader import SetReader
from curator.exchange.recognition import expand_paths, note_unread_files, recognise
from curator.exchange.source import MessageSource, SetSource
from curator.exchange.splits import complete_splits
from curator.exchange.survey import MISSING, Survey
from curator.jobs import SILENT, Progress
from curator.text import collecting_guesses, counted, report_guess

_GUESSES_NAMED = 3


def open_set(
    paths: Sequence[str | Path],
    label_map: Path | None = None,
    progress: Progress = SILENT,
    pending: Mapping[Path, Path | None] | None = None,
    yolo_lines: str | None = None,
) -> Dataset | None:
    """Read a set's annotations, and the headers of its first images. None if the paths are no set.

    `pending` and `yolo_lines` are as for a `Survey`.
    """
    named = expand_paths(paths)
    survey = Survey(progress, label_map, pending, yolo_lines)
    with collecting_guesses() as guesses, without_collection():
        recognised = recognise(named, survey)
        if recognised is None:
            return None
        reader, files = recognised
        with explaining(f"import {named[0]}"):
            source = _read_source(named[0], reader, files, survey)
    survey.progress = SILENT
    for guess in () if pending else _abridge(guesses):
        report_guess(guess)
    imported = Imported(
        tuple(named),
        reader.title,
        survey.notes,
        tuple(survey.watched),
        label_map,
        tuple(survey.marked_folders),
        source.found.line_kind if isinstance(source, SetSource) else None,
        rounds_boxes=reader.rounds_boxes,
    )
    return Dataset([source], imported=imported)


def _read_source(path: Path, reader: SetReader, files: list[Path], survey: Survey) -> Source:
    found = reader.read(files, survey)
    if isinstance(found, bytes):
        return MessageSource(files[0], found)
    if not found.entries:
        raise CuratorError(_why_empty(path, survey))
    note_unread_files(survey)
    _note_unused_images(found, survey)
    complete_splits(found, path)
    source = SetSource(path, reader, found, survey)
    source.index(until=1)
    if not len(source):
        raise CuratorError(_why_empty(path, survey))
    return source


def _abridge(guesses: list[str]) -> list[str]:
    more = len(guesses) - _GUESSES_NAMED
    if more <= 0:
        return list(guesses)
    return [*guesses[:_GUESSES_NAMED], f"The encoding of {counted(more, 'more file')} was guessed too."]


def _note_unused_images(found: AnnotationSet, survey: Survey) -> None:
    entries = found.entries if survey.folders else []
    used = {entry.image for entry in entries} | {file.path for entry in entries for file in entry.mask_files}
    for folder in survey.folders:
        for image in survey.images(folder):
            if image not in used:
                survey.note(
                    "Images that no annotation names were left out", image.relative_to(folder).as_posix()
                )


def _why_empty(path: Path, survey: Survey) -> str:
    if missing := survey.remarks.get(MISSING):
        return (
            f"{path} names {counted(len(set(missing)), 'image')}, such as “{missing[0]}”, "
            "and none was found. Put them beside it, or in a folder called “images” beside it or above it."
        )
    return " ".join([f"{path} holds no images that can be imported.", *survey.notes()])
