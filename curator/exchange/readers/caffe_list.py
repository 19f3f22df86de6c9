"""Caffe's lists of `path label`."""

from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, Entry
from curator.exchange.finder import Finder
from curator.exchange.lines import lines_of, whole
from curator.exchange.readers.reader import Head, Reader
from curator.exchange.survey import Survey


def _recognises(head: Head) -> bool:
    return head.mostly(lambda line: line.names_image and line.count_after_path == 1)


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = Finder(survey)
    entries = []
    for path in files:
        for position, line in enumerate(survey.progress.over(lines_of(survey.text(path)))):
            if position == 0 and not line.names_image and not line.count_after_path:
                survey.note("A first line that names no image was taken for a heading", path.name)
                continue
            with line.of(path):
                if len(line.words) != line.path_length + 1:
                    raise CuratorError("a line is the path of an image and one label.")
                label = whole(line.words[-1])
            if image := finder.listed(line.path, path):
                entries.append(Entry(image, line.path, label=label, split=path.stem))
    return AnnotationSet(entries, survey.class_names(files[0].parent, first=0, levels=1))


READER = Reader("Caffe list", _recognises, _read)
