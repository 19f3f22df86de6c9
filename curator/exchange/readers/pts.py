"""300-W's .pts: the landmarks of one face, between braces."""

import re
from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry, make_instance
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey
from curator.geometry import Keypoints

_COUNT = re.compile(r"^\W*n_points\W+(\d{1,9})", re.IGNORECASE | re.MULTILINE)


def _recognises(head: FileHead) -> bool:
    return _COUNT.search(head.text[:200]) is not None


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in survey.progress.over(files):
        instance = make_instance(None, "face", keypoints=Keypoints.of(_values(path, survey.text(path))))
        if image := finder.find_paired(path):
            entries.append(ImageEntry(image, image.name, [instance]))
    return AnnotationSet(entries)


def _values(path: Path, text: str) -> list[float]:
    values = []
    stated = _COUNT.search(text)
    for line in split_lines(re.sub(r"[{}]", "", text)):
        if not line.words[0].lower().startswith(("version", "n_points", "image_size")):
            with line.naming(path):
                if len(line.words) != 2:
                    raise CuratorError(f"a point is 2 numbers, not {len(line.words)}.")
                values += line.numbers()
    if stated and 2 * int(stated[1]) != len(values):
        raise CuratorError(f"{path} announces {stated[1]} points, but holds {len(values) // 2}.")
    return values


READER = SetReader("300-W", _recognises, _read)
