"""Which annotation set, if any, the user's paths are."""

import glob
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from curator.containers import is_named_like_records
from curator.errors import CuratorError, explaining
from curator.exchange.readers import photos
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.registry import READERS
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import IMAGE_SUFFIX

_CANDIDATE = re.compile(
    r".*(\.(json|xml|txt|ya?ml|data|pts|[ct]sv|bin|idx\d?|lst)|ubyte(\.gz)?)", re.IGNORECASE
)
_OTHER_IMAGE = re.compile(r".*\.(hei[cf]|avif|jxl|cr[23]|nef|arw|dng)", re.IGNORECASE)
_FILES_GLANCED_AT = 200


def is_annotation_set(path: Path) -> bool:
    """Whether a file or folder would be imported. This reads only the beginning of a few files."""
    try:
        if not path.is_dir():
            return path.is_file() and not is_named_like_records(path) and _reader_of(path) is not None
        files = list(itertools.islice(Survey().walk(path, depth=4), _FILES_GLANCED_AT))
        return not any(map(is_named_like_records, files)) and bool(_group_by_reader(files, Survey()))
    except (OSError, CuratorError):
        return False


def expand_paths(paths: Sequence[str | Path]) -> list[Path]:
    """Absolute paths, with the matches of a pattern in its place."""
    found: list[str] = []
    for path in (os.path.abspath(Path(each).expanduser()) for each in paths):  # noqa: PTH100 - keeps a link's name.
        matches = [] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
        found += matches or [path]
    return list(map(Path, dict.fromkeys(found)))


def recognise(paths: Sequence[Path], survey: Survey) -> tuple[SetReader, list[Path]] | None:
    """The reader and its files, or None unless every path is part of an annotation set."""
    chosen: dict[SetReader, list[Path]] = defaultdict(list)
    for path in paths:
        with explaining(f"read {path}"):
            if path.is_dir():
                survey.folders.append(path)
                reader, files = _recognise_folder(path, survey)
            else:
                reader = _reader_of_named(path)
                files = [path]
        if reader is None and len(paths) > 1 and IMAGE_SUFFIX.search(path.name) and path.is_file():
            reader = photos.READER
        if reader is None:
            return None
        chosen[reader] += files
    if len(chosen) > 1 and photos.READER in chosen and not survey.folders:
        survey.note("Images that were named beside annotation files count only where those name them")
        del chosen[photos.READER]
    if len(chosen) > 1:
        one, other = (f"{files[0].name} is {reader.title}" for reader, files in list(chosen.items())[:2])
        raise CuratorError(f"These cannot be one dataset: {one}, but {other}. Open them one at a time.")
    return next(((reader, list(dict.fromkeys(files))) for reader, files in chosen.items()), None)


def _reader_of(path: Path, stored: Path | None = None) -> SetReader | None:
    head = FileHead(path, stored)
    return next((reader for reader in READERS if reader.recognises(head)), None)


def _reader_of_named(path: Path) -> SetReader | None:
    """Find the reader for a file that the user named.

    A list of another kind is refused with the cause. In a folder, it would be passed over.
    """
    if not path.is_file() or is_named_like_records(path):
        return None
    if _CANDIDATE.fullmatch(path.name) and FileHead(path).is_blank:
        raise CuratorError(f"{path} is empty.")
    if reader := _reader_of(path):
        return reader
    head = FileHead(path)
    if head.mostly(lambda line: line.names_image):
        line = next(line for line in head.lines if line.names_image)
        raise CuratorError(
            f"{path}, line {line.number}: this fits none of the lists that Curator reads. The image's name "
            "must be followed by one label, by boxes of 4 numbers, or by MTCNN's offsets or landmarks."
        )
    return None


def _recognise_folder(folder: Path, survey: Survey) -> tuple[SetReader | None, list[Path]]:
    """Find a folder's preferred reader and its files, and note what that leaves out."""
    if any(is_named_like_records(folder / name) for name in survey.listing(folder).files):
        return None, []
    files = list(survey.walk(folder))
    found = _group_by_reader(survey.progress.over(files), survey)
    reader = next((reader for reader in READERS if reader in found), None)
    if reader is None or (reader is photos.READER and any(map(is_named_like_records, files))):
        return None, []
    own = set(found[reader])
    places = {(path.parent, path.suffix.lower()) for path in own} if reader is not photos.READER else set()
    for path in files:
        suffix = path.suffix.lower()
        if _OTHER_IMAGE.fullmatch(path.name):
            survey.note("Images in formats that Curator does not read were left out", path.name)
        elif path not in own and suffix != ".txt" and (path.parent, suffix) in places:
            survey.note(f"Files that are not {reader.title} were passed over", path.name)
    for other, others in found.items():
        if other is not photos.READER and other.title != reader.title:
            survey.note(
                f"The folder also holds {other.title}, which opens if you name its file", others[0].name
            )
    return reader, found[reader]


def _is_empty_annotation_file(path: Path) -> bool:
    """Whether a file is blank by mistake. A blank .txt is how YOLO says that there are no objects."""
    return path.suffix.lower() != ".txt" and FileHead(path).is_blank


def _group_by_reader(files: Iterable[Path], survey: Survey) -> dict[SetReader, list[Path]]:
    """Sort a folder's files by their readers. Names decide which files are looked into."""
    found = defaultdict(list)
    for path in files:
        if IMAGE_SUFFIX.search(path.name):
            found[photos.READER].append(path)
        elif _CANDIDATE.fullmatch(path.name):
            try:
                reader = _reader_of(survey.watch(path), survey.locate(path))
            except OSError:
                survey.note("Files that cannot be read were left out", path.name)
                continue
            if reader:
                found[reader].append(path)
            elif _is_empty_annotation_file(survey.locate(path)):
                survey.note("Annotation files that are empty were passed over", path.name)
    return found
