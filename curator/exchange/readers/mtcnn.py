"""MTCNN's lists: of training crops with offsets, and of whole images with faces in pixels."""

import re
from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import Line, parse_integer, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.geometry import Box, Instance, Keypoints

_VALUES_OF_LABEL = {0: 0, 1: 4, -1: 4, -2: 10}
_BOX_AND_LANDMARKS = 14
_NEGATIVES = re.compile(r"\bneg_?(12|24|48)\b|\b(12|24|48)[/\\]neg", re.IGNORECASE)


def _is_crops(head: FileHead) -> bool:
    """Whether a file lists training crops.

    Negatives alone look like a Caffe list, but for the names that MTCNN's scripts give them.
    """
    return head.mostly(_is_crop) and any(
        line.count_after_path != 1 or _NEGATIVES.search(f"{head.path.name} {line.path}")
        for line in filter(_is_crop, head.lines)
    )


def _is_crop(line: Line) -> bool:
    label = line.words[line.path_length] if line.count_after_path else ""
    fits = any((label, line.count_after_path) == (str(k), n + 1) for k, n in _VALUES_OF_LABEL.items())
    return fits and _names_file(line)


def _is_faces(head: FileHead) -> bool:
    return head.mostly(lambda line: _names_file(line) and _fits_faces(line.count_after_path or 1))


def _names_file(line: Line) -> bool:
    return line.names_image or "/" in line.path or "\\" in line.path


def _fits_faces(count: int) -> bool:
    return count == _BOX_AND_LANDMARKS or count % 4 == 0


def _read_crops(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries: dict[object, ImageEntry] = {}
    for path in files:
        for line in survey.progress.over(split_lines(survey.text(path))):
            with line.naming(path):
                values = line.numbers(line.path_length)
                if not values or _VALUES_OF_LABEL.get(parse_integer(values[0])) != len(values) - 1:
                    raise CuratorError(
                        "a crop's line is 0, or 1 or -1 and 4 offsets, or -2 and 10 landmark values."
                    )
            label = int(values[0])
            values = values[1:]
            instances = [make_instance(None, "face", keypoints=Keypoints.of(values))] if label == -2 else []
            if label in (1, -1):
                instances = [make_instance(Box(values[0], values[1], 1 + values[2], 1 + values[3]), "face")]
            if image := finder.find_listed(line.path, path):
                # A folder holds each kind's list and the merged one, so across files a crop counts once.
                entry = ImageEntry(image, line.path, instances, label, in_fractions=True)
                entries.setdefault((image, label, len(files) == 1 and line.number), entry)
    return AnnotationSet(list(entries.values()), are_crops=True)


def _read_faces(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries: dict[Path, ImageEntry] = {}
    for path in files:
        for line in survey.progress.over(split_lines(survey.text(path))):
            with line.naming(path):
                instances = _faces(line.numbers(line.path_length))
            if image := finder.find_listed(line.path, path):
                entries.setdefault(
                    image, ImageEntry(image, line.path, split=path.stem)
                ).instances += instances
    return AnnotationSet(list(entries.values()))


def _faces(values: list[float]) -> list[Instance]:
    if not _fits_faces(len(values)):
        raise CuratorError(f"{len(values)} numbers are neither boxes of 4, nor a box and 5 landmarks.")
    if len(values) == _BOX_AND_LANDMARKS:
        left, right, top, bottom = values[:4]
        return [make_instance(Box(left, top, right, bottom), "face", keypoints=Keypoints.of(values[4:]))]
    return [make_instance(Box(*values[at : at + 4]), "face") for at in range(0, len(values), 4)]


CROPS = SetReader("MTCNN list", _is_crops, _read_crops)
FACES = SetReader("MTCNN list", _is_faces, _read_faces)
