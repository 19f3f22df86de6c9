"""Caffe's lists of `path label`."""

from pathlib import Path

from curator.errors import CuratorError
from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.finder import ImageFinder
from curator.exchange.lines import parse_integer, split_lines
from curator.exchange.readers.reader import FileHead, SetReader
from curator.exchange.survey import Survey


def _recognises(head: FileHead) -> bool:
    return head.mostly(lambda line: line.names_image and line.count_after_path == 1)


def _read(files: list[Path], survey: Survey) -> AnnotationSet:
    finder = ImageFinder(survey)
    entries = []
    for path in files:
        for position, line in enumerate(survey.progress.over(split_lines(survey.text(path)))):
            if position == 0 and not line.names_image and not line.count_after_path:
                survey.note("A first line that names no image was taken for a heading", path.name)
                continue
            with line.naming(path):
                if len(line.words) != line.path_length + 1:
                    raise CuratorError("a line is the path of an image and one label.")
                label = parse_integer(line.words[-1])
            if image := finder.find_listed(line.path, path):
                entries.append(ImageEntry(image, line.path, label=label, split=path.stem))
    return AnnotationSet(entries, survey.class_names(files[0].parent, first=0, levels=1))


READER = SetReader("Caffe list", _recognises, _read)
