"""Which annotation set, if any, the user's paths are."""

import glob
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from curator.containers import has_other_uses, is_named_like_records
from curator.dataset.loose_photos import is_mostly_photos
from curator.errors import CuratorError, explaining
from curator.exchange.readers import mask_folders, photos, voc
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.registry import READERS
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import IMAGE_SUFFIX
from curator.layouts.label_maps import could_be_label_map

_CANDIDATE = re.compile(
    r".*(\.(json|xml|txt|ya?ml|data|pts|[ct]sv|bin|idx\d?|lst)|ubyte(\.gz)?)", re.IGNORECASE
)
_OTHER_ANNOTATIONS = re.compile(
    r".*\.(jsonl|ndjson|geojson|odgt|mat|pkl|pickle|xlsx?|parquet|h5|hdf5|npz|pb|ann|gt)", re.IGNORECASE
)
_PROSE = re.compile(r"readme|licen[cs]e|copying|changelog|requirements", re.IGNORECASE)
_PICKLE = re.compile(rb"\x80[\x02-\x05][}\](c\x95]")
_FILES_GLANCED_AT = 200


def is_annotation_set(path: Path) -> bool:
    """Whether a file or folder would be imported. This reads only the beginning of a few files."""
    try:
        if not path.is_dir():
            is_candidate = path.is_file() and not is_named_like_records(path)
            return is_candidate and _preferred_reader(FileHead(path)) is not None
        files = list(itertools.islice(Survey().walk(path, depth=4), _FILES_GLANCED_AT))
        return not _promise_records(files, path) and bool(_group_by_reader(files, Survey()))
    except (OSError, CuratorError):
        return False


def _promise_records(files: Sequence[Path], folder: Path) -> bool:
    """Tell whether some of a folder's files are named like shards. An archive among photos is none."""
    named = list(filter(is_named_like_records, files))
    return bool(named) and not (all(map(has_other_uses, named)) and is_mostly_photos(folder))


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
                reader = _reader_of_named(path, survey)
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


def _preferred_reader(head: FileHead) -> SetReader | None:
    return next((reader for reader in READERS if reader.recognises(head)), None)


def _reader_of_named(path: Path, survey: Survey) -> SetReader | None:
    """Find the reader for a file that the user named. One that is plainly of another kind is refused."""
    if not path.is_file() or is_named_like_records(path):
        return None
    head = FileHead(path, survey.locate(path))
    if _CANDIDATE.fullmatch(path.name) and head.is_blank:
        raise CuratorError(f"{path} is empty.")
    if reader := _choose_reader(path, survey):
        return reader
    if _PICKLE.match(head.data):
        raise CuratorError(
            f"{path} is a Python pickle, which Curator never loads, because that can run any code. "
            "For CIFAR, use the binary version."
        )
    if head.mostly(lambda line: line.names_image):
        line = next(line for line in head.lines if line.names_image)
        raise CuratorError(
            f"{path}, line {line.number}: this fits none of the lists that Curator reads. The image's name "
            "must be followed by one label, by boxes of 4 numbers, or by MTCNN's offsets or landmarks."
        )
    return None


def _choose_reader(path: Path, survey: Survey) -> SetReader | None:
    """Find the reader for a file.

    If its beginning fits several formats, each reads it whole. One that fails drops out, and of
    the rest the preferred one is taken and the others are named.
    """
    head = FileHead(path, survey.locate(path))
    fitting = [reader for reader in READERS if reader.recognises(head)]
    if len({reader.title for reader in fitting}) > 1:
        able = [reader for reader in fitting if _can_read(reader, path, survey)]
        fitting = able or fitting[:1]
    for other in fitting[1:]:
        if other.title != fitting[0].title:
            survey.note(f"Read as {fitting[0].title}, though this also fits {other.title}", path.name)
    return fitting[0] if fitting else None


def _can_read(reader: SetReader, path: Path, survey: Survey) -> bool:
    try:
        found = reader.read([path], survey.for_trial())
    except CuratorError:
        return False
    return isinstance(found, bytes) or bool(found.entries)


def _recognise_folder(folder: Path, survey: Survey) -> tuple[SetReader | None, list[Path]]:
    """Find a folder's preferred reader and its files, and keep what that leaves out."""
    if _promise_records([folder / name for name in survey.listing(folder).files], folder):
        return None, []
    files = list(survey.walk(folder))
    found = _group_by_reader(survey.progress.over(files), survey)
    reader = next((reader for reader in READERS if reader in found), None)
    if reader is None or (reader is photos.READER and _promise_records(files, folder)):
        return None, []
    survey.note_unread_images(files)
    for other, others in found.items():
        if other is not photos.READER and other.title != reader.title:
            survey.other_formats[other.title] = others
    own = found[reader]
    images = found.get(photos.READER, [])
    lacks_xml = reader is voc.READER and all(path.suffix.lower() == ".txt" for path in own)
    if (reader is photos.READER or lacks_xml) and mask_folders.pair_images(images, survey):
        return mask_folders.READER, images
    if reader is not photos.READER and len(own) == 1:
        return _choose_reader(own[0], survey), own
    return reader, own


def note_unread_files(survey: Survey) -> None:
    """Name the annotation files in the user's folders that reading did not use."""
    for title, files in survey.other_formats.items():
        if unread := [path for path in files if path not in survey.digests]:
            survey.note(f"The folder also holds {title}, which opens if you name its file", unread[0].name)
    for path in survey.unrecognised:
        if path not in survey.digests:
            survey.note("Files that may hold annotations were not understood, and were left out", path.name)


def _group_by_reader(files: Iterable[Path], survey: Survey) -> dict[SetReader, list[Path]]:
    """Sort a folder's files by their readers. Names decide which files are looked into."""
    found = defaultdict(list)
    for path in files:
        if IMAGE_SUFFIX.search(path.name):
            found[photos.READER].append(path)
        elif _OTHER_ANNOTATIONS.fullmatch(path.name):
            survey.unrecognised.append(path)
        elif _CANDIDATE.fullmatch(path.name):
            reader = _look_into(path, survey)
            if reader:
                found[reader].append(path)
    return found


def _look_into(path: Path, survey: Survey) -> SetReader | None:
    """Find the preferred reader for a file in a folder, or else keep why there is none."""
    try:
        head = FileHead(survey.watch(path), survey.locate(path))
    except OSError:
        survey.note("Files that cannot be read were left out", path.name)
        return None
    if reader := _preferred_reader(head):
        return reader
    if head.is_blank:
        if path.suffix.lower() != ".txt":  # A blank .txt is how YOLO says that there are no objects.
            survey.note("Annotation files that are empty were passed over", path.name)
    elif not _PROSE.match(path.name) and not could_be_label_map(path):
        survey.unrecognised.append(path)
    return None
