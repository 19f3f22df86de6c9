"""300-W's .pts: the landmarks of one face, between braces."""

import re
from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, Entry, Shape, visible_points
from curator.exchange.finder import Finder
from curator.exchange.lines import lines_of
from curator.exchange.readers.reader import Head, Reader
from curator.exchange.survey import Survey

_COUNT = re.compile(r"^\W*n_points\W+(\d{1,9})", re.IGNORECASE | re.MULTILINE)


def _recognises(head: Head) -> bool:
    return _COUNT.search(head.text[:200]) is not None


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = Finder(survey)
    entries = []
    for path in survey.progress.over(files):
        shape = Shape(None, "face", points=visible_points(_values(path, survey.text(path))))
        if image := finder.twin(path):
            entries.append(Entry(image, image.name, [shape]))
    return AnnotationSet(entries)


def _values(path: Path, text: str) -> list[float]:
    values = []
    stated = _COUNT.search(text)
    for line in lines_of(re.sub(r"[{}]", "", text)):
        if not line.words[0].lower().startswith(("version", "n_points", "image_size")):
            with line.of(path):
                if len(line.words) != 2:
                    raise CuratorError(f"a point is 2 numbers, not {len(line.words)}.")
                values += line.numbers()
    if stated and 2 * int(stated[1]) != len(values):
        raise CuratorError(f"{path} announces {stated[1]} points, but holds {len(values) // 2}.")
    return values


READER = Reader("300-W", _recognises, _read)
